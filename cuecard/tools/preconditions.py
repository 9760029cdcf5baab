"""What stands between any request and its tool, by whatever route it came: identity and preconditions."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cuecard.core.bridge import run_io
from cuecard.core.calls import Journal, Outcome, Request
from cuecard.core.codec import plain
from cuecard.core.masking import secrets_of
from cuecard.core.observation import Observation
from cuecard.core.predicates import predicate
from cuecard.core.record import Reply, Status, ToolCall
from cuecard.core.session import Fetched
from cuecard.core.templates import lookup
from cuecard.definition.tools import Precondition
from cuecard.dialogue.dialogue import Dialogue
from cuecard.tools.adapter.secrets import secrets_in
from cuecard.tools.adapting import adapt
from cuecard.tools.api import ToolContext
from cuecard.tools.calling import call
from cuecard.tools.tool import Tool
from cuecard.tools.writes import WriteJudge

MAX_DEPTH = 4
"""How far the reads that a precondition names may have preconditions of their own."""


class _UnmetError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def _why_refused(outcome: Outcome, unbound: list[str]) -> str:
    if unbound:
        return f"The session has no {unbound[0]}."
    if "unmet" in outcome.values:
        return f"This precondition does not hold: {outcome.values['unmet']}"
    return " ".join(reply.text or reply.response or "" for reply in outcome.replies) or "It gave no reason."


def _extras(outcome: Outcome) -> dict[str, Any]:
    """The keyword arguments of the `Result` or the `Refusal` that gave this outcome."""
    if outcome.status == "refused":
        said = outcome.replies[0] if outcome.replies else Reply(text="")
        given: dict[str, Any] = {"reason": said.text, "response": said.response, "ask": outcome.ask}
    else:
        names = ("slots", "responses", "exact", "then", "restart", "pause", "reminders")
        given = {name: getattr(outcome, name) for name in names}
        given["say"] = [reply.model_dump(exclude_defaults=True) for reply in outcome.replies]
    extras = {name: value for name, value in given.items() if value} | outcome.values
    return plain(extras) if extras else {}


@dataclass
class Caller:
    """Makes one turn's calls, and enters each in its record."""

    dialogue: Dialogue
    tools: Mapping[str, Tool]
    journal: Journal
    context: Callable[[], ToolContext]
    observations: list[Observation]
    """Takes each result that is typed here."""
    log: list[ToolCall] | None = None
    """Takes the entries of calls that run beside others, in place of the turn's record."""

    @property
    def entries(self) -> list[ToolCall]:
        return self.dialogue.turn.tool_calls if self.log is None else self.log

    def bound(self, tool: Tool, request: Request) -> Request:
        """The request with the arguments that only the trusted side may give."""
        std = {"std": self.dialogue.std}
        bound = {name: lookup(std, path.split(".")) for name, path in tool.settings.bind.items()}
        return replace(request, args=request.args | bound)

    async def consult(self, read: Tool, guarded: Request) -> Outcome:
        """A fresh read with a bound request's arguments, such as its preview."""
        try:
            return await self._read(read, guarded, 0)
        except _UnmetError as unmet:
            return unmet.outcome

    async def call(self, tool: Tool, request: Request, depth: int = 0) -> Outcome:
        """Bind, check, call and record. A write's result comes back typed, and a read's raw."""
        started, request = time.perf_counter(), self.bound(tool, request)
        entry = ToolCall(name=tool.name, args=plain(request.args), write=request.key is not None)
        if unbound := [
            path for name, path in tool.settings.bind.items() if request.args.get(name) in (None, "")
        ]:
            outcome = Outcome("refused", replies=[Reply(text="", response="utter_identity_needed")])
        else:
            barred = None

            async def allowed() -> Outcome | None:
                nonlocal barred
                return (barred := await self.barred(tool, request, depth))

            typed = partial(self.typed, tool, request, entry)
            outcome = await call(tool, request, self.context(), self.journal, allowed, typed)
            entry.extras = None if barred else _extras(outcome)
            self.dialogue.turn.secrets += secrets_in(entry.extras)
        entry.outcome, entry.replayed, entry.error = outcome.status, outcome.replayed, outcome.error
        entry.refusal = _why_refused(outcome, unbound) if outcome.status == "refused" else None
        entry.ms = round((time.perf_counter() - started) * 1000, 2)
        self.entries.append(entry)
        return outcome

    async def typed(self, tool: Tool, request: Request, entry: ToolCall, outcome: Outcome) -> Outcome:
        """The outcome with its raw result read by the tool's adapter. `entry` gets what may be stored."""
        if outcome.typed:
            return outcome
        raw, outcome = outcome.data, replace(outcome, typed=True)
        judge = WriteJudge(self.dialogue, tool, request) if request.key and outcome.status == "done" else None
        if request.purpose == "handoff":
            taken = WriteJudge(self.dialogue, tool, request).hands_over(raw)
            return replace(outcome, data=None if taken else False)
        observation, entry.raw = None, None if is_observed(request, outcome) else raw
        unread: Status = "unknown" if request.key else "failed"
        try:
            if is_observed(request, outcome):
                observation = await run_io(partial(self._adapt, tool, raw, entry, judge))
                status = unread if observation.error else outcome.status
                outcome = replace(outcome, status=status, data=observation.data, error=observation.error)
            outcome = judge.judged(outcome, raw, observation) if judge else outcome
        except Exception as error:
            outcome = replace(outcome, status=unread, data=None, error=f"Its result cannot be read: {error}")
        # What a failed write returned is no evidence for a reply.
        if observation and (outcome.status == "done" or observation.error):
            self.observations.append(observation)
        entry.outcome, entry.error = outcome.status, outcome.error
        return outcome

    def _adapt(self, tool: Tool, raw: Any, entry: ToolCall, judge: WriteJudge | None) -> Observation:
        now, locale = self.dialogue.now, self.dialogue.locale
        read = partial(
            adapt, tool.adapter, raw, tool.settings.timeout, now=now, locale=locale, tool=tool.name
        )
        observation = read()
        if judge and observation.error and judge.branches_on(raw, observation):
            observation = read(envelopes=False)
        self.dialogue.turn.secrets += secrets_of(observation)
        entry.raw = tool.adapter.storable(observation)
        return observation

    async def barred(self, tool: Tool, request: Request, depth: int = 0) -> Outcome | None:
        """None if the call may go ahead. Whatever cannot be established counts against it."""
        values: dict[str, Any] = {"args": request.args}
        for index, rule in enumerate(tool.settings.requires):
            try:
                if not await self._holds(rule, tool.checks.get(index), request, values, depth):
                    replies = [Reply(text="", response=rule.utter)]
                    values["unmet"] = rule.wording
                    return Outcome("refused", replies=replies, values=values, ask=rule.ask)
            except _UnmetError as unmet:
                return unmet.outcome
        return None

    async def _holds(
        self, rule: Precondition, check: Tool | None, request: Request, values: dict[str, Any], depth: int
    ) -> bool:
        if callable(rule.condition):
            assert check
            return (await self._read(check, request, depth)).data is True
        dialogue, condition = self.dialogue, predicate(rule.condition)
        slots: dict[str, Any] = {}
        for root, *rest in condition.paths:
            if root in values:
                continue
            if root in self.tools:
                values[root] = (await self._read(self.tools[root], request, depth)).data
            elif earlier := self._earlier_read(request, root, rest):
                again = await self._read(self.tools[earlier.tool], request, depth, earlier.args)
                values[earlier.name] = again.data
                slots |= dict.fromkeys(earlier.slots) | again.slots
        scope = dialogue.scope(dialogue.frame(request.run), values, slots=slots, stale=True)
        present = all(lookup(scope, path, ...) is not ... for path in condition.paths)
        return present and condition.holds(scope, dialogue.voice.style)

    def _earlier_read(self, request: Request, root: str, rest: list[str]) -> Fetched | None:
        """The read behind a result that a step named with `as`, or behind a slot that a tool set."""
        dialogue, slot = self.dialogue, rest[0] if root == "slots" and rest else None
        read = dialogue.scope(dialogue.frame(request.run)).fetched(root)
        read = read or next((read for read in dialogue.session.fetched if slot in read.slots), None)
        tool = self.tools.get(read.tool) if read and not read.lasting else None
        return read if tool and tool.settings.read_only else None

    async def _read(
        self, tool: Tool, guarded: Request, depth: int, args: dict[str, Any] | None = None
    ) -> Outcome:
        """A fresh read. By default it has the guarded call's arguments where names agree, or else slots."""
        if depth >= MAX_DEPTH:
            raise _UnmetError(Outcome("failed", error="Its preconditions depend on each other in a circle."))
        if args is None:
            known = self.dialogue.filled | guarded.args
            args = {name: known[name] for name in tool.signature.parameters if name in known}
        request = Request(tool.name, args, tool.name, guarded.run)
        outcome = await self.call(tool, request, depth + 1)
        entry = self.entries[-1]
        if outcome.status == "refused":
            raise _UnmetError(outcome)
        if isinstance(outcome.data, bool):
            entry.raw = outcome.data
        else:
            outcome = await self.typed(tool, request, entry, outcome)
        if outcome.error:
            cause = f"Its precondition's read {tool.name} failed: {outcome.error}"
            raise _UnmetError(Outcome("failed", error=cause))
        return outcome


def is_observed(request: Request, outcome: Outcome) -> bool:
    """Prose for a card is shown as written, even if it looks like a table or a date."""
    prose = request.purpose == "generate" and isinstance(outcome.data, str)
    return (
        outcome.status == "done" and outcome.data is not None and not (prose or request.purpose == "handoff")
    )
