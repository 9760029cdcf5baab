"""Looking things up for a model, and checking its writes before the customer is asked."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from pydantic import ValidationError

from cuecard.core.bridge import run_io
from cuecard.core.calls import Outcome, Request
from cuecard.core.codec import decode, encode, plain, quoted
from cuecard.core.record import CallCheck, ToolCall
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.proposals.view import as_called, looked_up, reason_of
from cuecard.language.facts import find_facts, tokens
from cuecard.tools.preconditions import Caller
from cuecard.tools.proposals.ids import KnownIds, Ownership, leaves
from cuecard.tools.proposals.labels import Labeller
from cuecard.tools.together import together
from cuecard.tools.tool import Tool, causes_of

Call = Mapping[str, Any]
"""A `tool` with its `args`. `trusted` marks one that code made."""

MOST_RECORDED_CHARACTERS = 10_000
LONGEST_SHOWN = 2000
PROSE_WORDS = 8
_NOT_THEIRS = "Nothing shows that it is this customer's. Use an id from their own results."


class _RefusedError(Exception):
    def __init__(self, why: str, outcome: Outcome | None = None) -> None:
        self.outcome = replace(outcome or Outcome("refused"), error=why, data=None, typed=True)


class CallChecker:
    """Answers a request for several calls with one outcome for each, in `parts`."""

    def __init__(self, caller: Caller) -> None:
        self.caller, self.dialogue = caller, caller.dialogue
        self.tracer = Tracer(self.dialogue, trusted=False)

    async def answer(self, request: Request) -> Outcome:
        begun = request.args.get("unless_begun")
        if begun and await run_io(partial(self.caller.journal.knows, replace(request, key=begun))):
            # The turn is being run again after a crash. Its own writes are no change of terms.
            return Outcome("done", typed=True)
        one = self._look_up if request.purpose == "look_up" else self._check
        # Each has its own record, so that the turn's does not depend on which answers first.
        tasks = [_Task(replace(self.caller, log=[]), call, request.run) for call in request.args["calls"]]
        parts = await together([partial(self._guarded, one, task) for task in tasks])
        for task in tasks:
            self.dialogue.turn.tool_calls += task.entries
            self.dialogue.turn.checks += task.checks
        return Outcome("done", parts=parts, typed=True)

    @cached_property
    def ownership(self) -> Ownership:
        profile, sign_in = self.dialogue.profile, self.dialogue.definition.sign_in
        ids = [value for key, value in profile.items() if key == "id" or key.endswith("_id")]
        known = frozenset(map(str, ids)) if profile["id"] is not None else frozenset()
        return Ownership(known, sign_in.argument if sign_in else "")

    @cached_property
    def known(self) -> KnownIds:
        return KnownIds(looked_up(self.dialogue), self.ownership)

    async def _guarded(self, one: Any, task: "_Task") -> Outcome:
        try:
            outcome: Outcome = await one(task)
        except _RefusedError as refused:
            return refused.outcome
        return outcome

    async def _look_up(self, task: "_Task") -> Outcome:
        tool, trusted = task.tool, task.call.get("trusted")
        args = dict(task.call["args"]) if trusted else self._typed(task)
        unknown = [] if trusted else self.known.unknown(tool.signature, args)
        request = Request(tool.name, args, tool.name, task.run)
        outcome = await task.caller.call(tool, request)
        entry = task.entries[-1]
        outcome = await task.caller.typed(tool, request, entry, outcome)
        is_private = bool(self.ownership.ids) and not tool.settings.public
        # What is refused reads alike whether or not the record exists.
        is_doubtful = is_private and bool(unknown) and not tool.is_scoped
        is_foreign = is_private and self.ownership.is_foreign(outcome.data)
        if is_foreign or (is_doubtful and not self.ownership.is_own(outcome.data)):
            entry.outcome, entry.raw = "refused", None
            task.note("owner", _NOT_THEIRS)
        if outcome.status != "done":
            return outcome
        if is_private:
            outcome.data = self.ownership.without_foreign(outcome.data)
            task.checks += [CallCheck(call=task.text, check="owner")] if unknown else []
        if len(quoted(masked := tool.adapter.masked(outcome.data))) <= MOST_RECORDED_CHARACTERS:
            entry.observation = plain(masked)
        unproven = [str(value) for _, value in unknown] if tool.settings.public else []
        return replace(outcome, args=args, values=outcome.values | {"unproven": unproven})

    async def _check(self, task: "_Task") -> Outcome:
        """Its `data` has the typed arguments, and all that the confirmation shows of them."""
        tool, args = task.tool, self._typed(task)
        if not task.call.get("trusted"):
            unknown = ", ".join(
                f"{key} {quoted(value)}" for key, value in self.known.unknown(tool.signature, args)
            )
            task.note("ids", unknown and f"No result for this customer has {unknown}. Look it up first.")
            task.note("values", self._unfounded(tool, args))
        request = task.caller.bound(tool, Request(tool.name, args, tool.name, task.run))
        barred = await task.caller.barred(tool, request)
        task.note("preconditions", self._reason(barred) if barred else None, barred)
        labeller = Labeller(self.dialogue, tool.signature, args, self.known)
        labels, preview = labeller.labels(args), await self._preview(task, request)
        data = {
            "args": args,
            "labels": labels,
            "shown": labeller.shown(labels),
            "subject": labeller.subject(args),
            "target": next((k for k, v in args.items() if self.known.is_id(tool.signature, k, v)), None),
            "preview": preview,
            "note": labeller.preview(preview),
            "sources": labeller.sources,
        }
        return Outcome("done", data, typed=True)

    def _typed(self, task: "_Task") -> dict[str, Any]:
        tool, given = task.tool, task.call["args"]
        # A model may repeat the identity that code gives anyway.
        args = {name: value for name, value in given.items() if name not in tool.settings.bind}
        if stray := [name for name in args if name not in tool.signature.parameters]:
            task.note("types", f"It has no argument {quoted(stray[0])}.")
        request = task.caller.bound(tool, Request(tool.name, args, tool.name, task.run))
        if any(request.args[name] in (None, "") for name in tool.settings.bind):
            task.note("types", "It needs a customer who is signed in.")
        try:
            valid = tool.validated(request.args)
        except ValidationError as error:
            task.note("types", f"Its arguments are not valid ({causes_of(error)}).")
        ordered = {name: valid[name] for name in tool.signature.parameters if name in valid}
        task.note("types", tool.schema_fault(request.args))
        typed, _ = tool.signature.check(ordered, self.dialogue.now)
        return {name: typed.get(name, decode(encode(value))) for name, value in ordered.items()}

    def _unfounded(self, tool: Tool, args: dict[str, Any]) -> str | None:
        """A value that the customer is going to see needs no other evidence."""
        signature, tracer = tool.signature, self.tracer
        response = self.dialogue.definition.responses.get(f"utter_confirm_{tool.name}")
        roots = {part for path in response.paths for part in path[:2]} if response else args.keys()
        for name, value in args.items():
            is_shown = tool.settings.needs_consent and name in roots
            choices = [leaf for key, leaf in leaves(signature.schema()[name]) if key in ("enum", "const")]
            for key, leaf in (pair for pair in leaves(value, name) if plain(pair[1]) not in choices):
                if is_shown and len(str(leaf)) > LONGEST_SHOWN:
                    return f"{key} is over {LONGEST_SHOWN} characters."
                is_free = leaf not in (None, "") and not self.known.is_id(signature, key, leaf)
                if is_free and not (tracer.printable(leaf) if is_shown else self._is_supported(tool, leaf)):
                    return f"No message or result gave {key} {quoted(leaf)}. Ask, or omit it."
        return None

    def _is_supported(self, tool: Tool, value: Any) -> bool:
        """Prose for a write that needs no yes, such as a summary, is the model's own but for its figures."""
        evidence = self.tracer.evidence
        if tool.settings.needs_consent or not (isinstance(value, str) and len(tokens(value)) >= PROSE_WORDS):
            return evidence.supports(value)
        return all(map(evidence.holds, find_facts(value, self.dialogue.now, self.dialogue.locale)))

    async def _preview(self, task: "_Task", request: Request) -> Any:
        declared = task.tool.settings.preview
        tool = self.caller.tools[declared] if isinstance(declared, str) else task.tool.preview
        if tool is None:
            return None
        outcome = await task.caller.consult(tool, request)
        task.note("preview", None if outcome.status == "done" else self._reason(outcome), outcome)
        return outcome.data

    def _reason(self, outcome: Outcome) -> str:
        return reason_of(self.dialogue, outcome)


class _Task:
    """One call, with what is noted of it."""

    def __init__(self, caller: Caller, call: Call, run: int) -> None:
        self.caller, self.call, self.run = caller, call, run
        self.tool, self.text = caller.tools[call["tool"]], as_called(call)
        self.entries: list[ToolCall] = caller.entries
        self.checks: list[CallCheck] = []

    def note(self, check: Any, why: str | None, outcome: Outcome | None = None) -> None:
        """Record a check. With a reason, it has failed, and the call goes no further."""
        self.checks.append(CallCheck(call=self.text, check=check, passed=not why, why=why or ""))
        if why:
            raise _RefusedError(why, outcome)
