"""What stands between any request and its tool, by whatever route it came: identity and preconditions."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from cuecard.core.calls import Outcome, Request
from cuecard.core.codec import plain
from cuecard.core.predicates import predicate
from cuecard.core.record import Reply, ToolCall
from cuecard.core.session import Fetched
from cuecard.core.templates import lookup
from cuecard.definition.tools import Precondition
from cuecard.graph.secrets import guard_fields
from cuecard.graph.work import Work
from cuecard.tools.calling import call
from cuecard.tools.tool import Tool

MAX_DEPTH = 4
"""How far the reads that a precondition names may have preconditions of their own."""


async def guarded_call(work: Work, tool: Tool, request: Request, depth: int = 0) -> Outcome:
    """Bind, check, call and record."""
    started = time.perf_counter()
    bound = {
        name: lookup({"std": work.dialogue.std}, path.split(".")) for name, path in tool.settings.bind.items()
    }
    request = replace(request, args=request.args | bound)
    if any(value in (None, "") for value in bound.values()):
        outcome = Outcome("refused", replies=[Reply(text="", response="utter_identity_needed")])
    else:
        allowed = partial(_preconditions, work, tool, request, depth)
        outcome = await call(tool, request, work.tool_context(), work.rig.journal, allowed)
    work.turn.tool_calls.append(
        ToolCall(
            name=tool.name,
            args=plain(request.args),
            outcome=outcome.status,
            write=request.key is not None,
            replayed=outcome.replayed,
            error=outcome.error,
            raw=outcome.data,
            ms=round((time.perf_counter() - started) * 1000, 2),
        )
    )
    return outcome


class _UnmetError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


async def _preconditions(work: Work, tool: Tool, request: Request, depth: int) -> Outcome | None:
    """None if the call may go ahead. Whatever cannot be established counts against it."""
    values: dict[str, Any] = {"args": request.args}
    for index, rule in enumerate(tool.settings.requires):
        try:
            if not await _holds(work, rule, tool.checks.get(index), request, values, depth):
                return Outcome(
                    "refused", replies=[Reply(text="", response=rule.utter)], values=values, ask=rule.ask
                )
        except _UnmetError as unmet:
            return unmet.outcome
    return None


async def _holds(
    work: Work, rule: Precondition, check: Tool | None, request: Request, values: dict[str, Any], depth: int
) -> bool:
    if callable(rule.condition):
        assert check
        return (await _read(work, check, request, depth)).data is True
    dialogue, condition, tools = work.dialogue, predicate(rule.condition), work.resources.tools
    slots: dict[str, Any] = {}
    for root, *rest in condition.paths:
        if root in values:
            continue
        if root in tools:
            values[root] = (await _read(work, tools[root], request, depth)).data
        elif earlier := _earlier_read(work, request, root, rest):
            again = await _read(work, tools[earlier.tool], request, depth, earlier.args)
            values[earlier.name] = again.data
            slots |= dict.fromkeys(earlier.slots) | again.slots
    scope = dialogue.scope(dialogue.frame(request.run), values, slots=slots, stale=True)
    present = all(lookup(scope, path, ...) is not ... for path in condition.paths)
    return present and condition.holds(scope, work.dialogue.voice.style)


def _earlier_read(work: Work, request: Request, root: str, rest: list[str]) -> Fetched | None:
    """The read behind a result that a step named with `as`, or behind a slot that a tool set."""
    dialogue, slot = work.dialogue, rest[0] if root == "slots" and rest else None
    call = dialogue.scope(dialogue.frame(request.run)).fetched(root)
    call = call or next((call for call in dialogue.session.fetched if slot in call.slots), None)
    tool = work.resources.tools.get(call.tool) if call and not call.lasting else None
    return call if tool and tool.settings.read_only else None


async def _read(
    work: Work, tool: Tool, guarded: Request, depth: int, args: dict[str, Any] | None = None
) -> Outcome:
    """A fresh read. By default it has the guarded call's arguments where names agree, and otherwise slots."""
    dialogue = work.dialogue
    if depth >= MAX_DEPTH:
        raise _UnmetError(Outcome("failed", error="Its preconditions depend on each other in a circle."))
    if args is None:
        known = dialogue.filled | guarded.args
        args = {name: known[name] for name in tool.signature.parameters if name in known}
    outcome = await guarded_call(work, tool, Request(tool.name, args, tool.name, guarded.run), depth + 1)
    if outcome.status == "refused":
        raise _UnmetError(outcome)
    if outcome.status == "done" and isinstance(outcome.data, bool | None):
        return outcome
    if outcome.status == "done":
        try:
            observation = tool.adapter.adapt(
                outcome.data, now=dialogue.now, locale=dialogue.locale, tool=tool.name
            )
            outcome.error = observation.error
        except Exception as error:
            outcome.error = repr(error)
    if outcome.error:
        raise _UnmetError(
            Outcome("failed", error=f"Its precondition's read {tool.name} failed: {outcome.error}")
        )
    if tool.name in work.resources.tools:
        guard_fields(work, observation)
        work.turn.tool_calls[-1].raw = tool.adapter.storable(observation)
    return replace(outcome, data=observation.data)
