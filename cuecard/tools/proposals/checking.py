"""The checks on every call that a model makes, under a policy or a guideline. Reads are also run here."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from pydantic import ValidationError

from cuecard.core.bridge import run_io
from cuecard.core.calls import Outcome, Request
from cuecard.core.codec import decode, encode, plain, quoted
from cuecard.core.record import CallCheck, Reply, ToolCall
from cuecard.dialogue.proposals.view import as_called, looked_up, reason_of
from cuecard.tools.preconditions import Caller
from cuecard.tools.proposals.ids import KnownIds, Ownership
from cuecard.tools.proposals.labels import Labeller, is_sum
from cuecard.tools.proposals.receipts import news_in
from cuecard.tools.proposals.values import ValueCheck
from cuecard.tools.together import together
from cuecard.tools.tool import Tool, causes_of

Call = Mapping[str, Any]
"""A `tool` with its `args`. `trusted` marks one that code made, and `guided` a guideline's."""

MOST_RECORDED_CHARACTERS = 10_000
_NOT_THEIRS = "Nothing shows that it is this customer's. Use an id from their own results."


class _RefusedError(Exception):
    def __init__(self, why: str, outcome: Outcome | None = None) -> None:
        self.outcome = replace(outcome or Outcome("refused"), error=why, data=None, typed=True)


class CallChecker:
    """Answers a request for several calls with one outcome for each, in `parts`."""

    def __init__(self, caller: Caller) -> None:
        self.caller, self.dialogue = caller, caller.dialogue
        definition = self.dialogue.definition
        self.checks_owners = definition.policy is not None or definition.sign_in is not None
        """An assistant with neither has not said that records belong to customers."""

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

    def with_news(self, request: Request, outcome: Outcome) -> Outcome:
        """A finished write's outcome, with the words for what its result adds."""
        tool = self.caller.tools[request.tool]
        news = news_in(tool, request.args, outcome.data, self.known)
        text = Labeller(self.dialogue, tool.signature, request.args, self.known).preview(news)
        told = {"text": text, "has_sum": any(is_sum(key, value) for key, value in news.items())}
        return replace(outcome, values=outcome.values | {"result_news": told}) if news else outcome

    @cached_property
    def ownership(self) -> Ownership:
        profile, sign_in = self.dialogue.profile, self.dialogue.definition.sign_in
        ids = [value for key, value in profile.items() if key == "id" or key.endswith("_id")]
        known = frozenset(map(str, ids)) if profile["id"] is not None else frozenset()
        return Ownership(known, sign_in.argument if sign_in else "")

    @cached_property
    def known(self) -> KnownIds:
        return KnownIds(looked_up(self.dialogue), self.ownership)

    @cached_property
    def values(self) -> ValueCheck:
        return ValueCheck(self.dialogue, self.known)

    async def _guarded(self, one: Any, task: "_Task") -> Outcome:
        try:
            outcome: Outcome = await one(task)
        except _RefusedError as refused:
            return refused.outcome
        return outcome

    async def _look_up(self, task: "_Task") -> Outcome:
        tool, trusted = task.tool, task.call.get("trusted")
        args = dict(task.call["args"]) if trusted else self._typed(task)
        if task.guided:
            self._check_values(task, args)
        unknown = [] if trusted else self._unknown_ids(tool, args)
        request = Request(tool.name, args, tool.name, task.run)
        outcome = await task.caller.call(tool, request)
        entry = task.entries[-1]
        outcome = await task.caller.typed(tool, request, entry, outcome)
        is_private = self.checks_owners and bool(self.ownership.ids) and not tool.settings.public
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
            unknown = ", ".join(f"{key} {quoted(value)}" for key, value in self._unknown_ids(tool, args))
            task.note("ids", unknown and f"No result for this customer has {unknown}. Look it up first.")
            self._check_values(task, args)
        request = task.caller.bound(tool, Request(tool.name, args, tool.name, task.run))
        barred = await task.caller.barred(tool, request)
        task.note("preconditions", self._reason(barred) if barred else None, barred)
        labeller = Labeller(self.dialogue, tool.signature, args, self.known)
        labels, preview = labeller.labels(args), await self._preview(task, request)
        target = next((k for k, v in args.items() if self.known.is_id(tool.signature, k, v)), None)
        data = {
            "args": args,
            "labels": labels,
            "shown": labeller.shown(labels),
            "subject": labeller.subject(args),
            "target": target,
            "preview": preview,
            "note": labeller.preview(preview),
            "receipt": labeller.receipt(target),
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
            told = Outcome("refused", replies=[Reply(text="", response="utter_identity_needed")])
            task.note("types", "It needs a customer who is signed in.", told)
        try:
            valid = tool.validated(request.args)
        except ValidationError as error:
            if withheld := self.values.withheld(task.call):
                task.note("values", withheld, self._faults(task))
            task.note("types", f"Its arguments are not valid ({causes_of(error)}).", self._faults(task))
        ordered = {name: valid[name] for name in tool.signature.parameters if name in valid}
        why = tool.schema_fault(request.args)
        task.note("types", why, self._faults(task) if why else None)
        # A guideline's values must all have been given, so a nested field's default is left to the tool.
        typed, _ = tool.signature.check(args if task.guided else ordered, self.dialogue.now)
        return {name: typed.get(name, decode(encode(value))) for name, value in ordered.items()}

    def _unknown_ids(self, tool: Tool, args: dict[str, Any]) -> list[tuple[str, Any]]:
        return self.known.unknown(tool.signature, args) if self.checks_owners else []

    def _check_values(self, task: "_Task", args: dict[str, Any]) -> None:
        why = self.values.unfounded(task.tool, task.call, args)
        task.note("values", why, self._faults(task) if why else None)

    def _faults(self, task: "_Task") -> Outcome | None:
        """A refusal that names all the arguments which the customer could still give or mend."""
        if not task.guided:
            return None
        signature, given = task.tool.signature, task.call["args"]
        _, invalid = signature.check(given, self.dialogue.now)
        # Leaving out a value that the model gave would make a different call from the one it meant.
        withheld = task.call.get("withheld", ())
        absent = {name for name, required in signature.parameters.items() if required and name not in given}
        faults = {
            "missing": [name for name in signature.parameters if name in absent or name in withheld],
            "invalid": {name: given[name] for name in invalid},
        }
        return Outcome("refused", values={"argument_faults": faults}) if any(faults.values()) else None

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
        self.guided = bool(call.get("guided"))
        self.entries: list[ToolCall] = caller.entries
        self.checks: list[CallCheck] = []

    def note(self, check: Any, why: str | None, outcome: Outcome | None = None) -> None:
        """Record a check. With a reason, it has failed, and the call goes no further."""
        self.checks.append(CallCheck(call=self.text, check=check, passed=not why, why=why or ""))
        if why:
            raise _RefusedError(why, outcome)
