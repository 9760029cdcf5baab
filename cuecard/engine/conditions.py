"""What stands between any request and its tool, by whatever route it came: identity and preconditions."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from cuecard.core.calls import Outcome, Request
from cuecard.core.codec import plain
from cuecard.core.predicates import predicate
from cuecard.core.record import Reply, ToolCall
from cuecard.core.templates import lookup
from cuecard.definition.tools import Precondition
from cuecard.engine.secrets import guard_fields
from cuecard.engine.work import Work
from cuecard.tools.calling import call
from cuecard.tools.tool import Tool

MAX_DEPTH = 4
"""How far the reads that a precondition names may have preconditions of their own."""


async def guarded_call(work: Work, tool: Tool, request: Request, depth: int = 0) -> Outcome:
    """Bind, check, call and record."""
    started = time.perf_counter()
    bound = {name: lookup({"std": work.d.std}, path.split(".")) for name, path in tool.settings.bind.items()}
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
        return await _read(work, check, request, depth) is True
    condition, tools = predicate(rule.condition), work.kit.tools
    for name in dict.fromkeys(path[0] for path in condition.paths if path[0] in tools):
        if name not in values:
            values[name] = await _read(work, tools[name], request, depth)
    scope = work.d.scope(work.d.frame(request.run), values, stale=True)
    present = all(lookup(scope, path, ...) is not ... for path in condition.paths)
    return present and condition.holds(scope, work.d.voice.style)


async def _read(work: Work, tool: Tool, guarded: Request, depth: int) -> Any:
    """A fresh read, with the guarded call's own arguments where the names agree, and otherwise slots."""
    d = work.d
    if depth >= MAX_DEPTH:
        raise _UnmetError(Outcome("failed", error="Its preconditions depend on each other in a circle."))
    known = d.filled | guarded.args
    args = {name: known[name] for name in tool.signature.parameters if name in known}
    outcome = await guarded_call(work, tool, Request(tool.name, args, tool.name, guarded.run), depth + 1)
    if outcome.status == "refused":
        raise _UnmetError(outcome)
    if outcome.status == "done":
        try:
            observation = tool.adapter.adapt(outcome.data, now=d.now, locale=d.locale, tool=tool.name)
            outcome.error = observation.error
        except Exception as error:
            outcome.error = repr(error)
    if outcome.error:
        raise _UnmetError(
            Outcome("failed", error=f"Its precondition's read {tool.name} failed: {outcome.error}")
        )
    if tool.name in work.kit.tools and guard_fields(work, observation):
        work.turn.tool_calls[-1].raw = tool.adapter.masked(observation.data)
    return observation.data
