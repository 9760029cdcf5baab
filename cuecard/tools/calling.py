"""The one path by which any tool is called: validated, timed out and, for a write, journalled."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from langgraph.errors import GraphBubbleUp
from pydantic import ValidationError

from cuecard.core.bridge import run_io
from cuecard.core.calls import Journal, Outcome, Request
from cuecard.core.codec import plain
from cuecard.core.lanes import CallTimeoutError, StuckError
from cuecard.core.masking import where_raised
from cuecard.core.record import Reply
from cuecard.core.validators import ValidatorTimeoutError
from cuecard.tools.api import NotRunError, Refusal, Result, ToolContext
from cuecard.tools.tool import Tool, causes_of

log = logging.getLogger("cuecard")


Allowed = Callable[[], Awaitable[Outcome | None]]
"""Evaluates the preconditions: None lets the call go ahead."""
Typing = Callable[[Outcome], Awaitable[Outcome]]
"""Puts a write's result through the adapter, so that the journal holds no raw result."""


async def call(
    tool: Tool, request: Request, context: ToolContext, journal: Journal, allowed: Allowed, typed: Typing
) -> Outcome:
    try:
        args = tool.validated(request.args)
    except ValidationError as error:
        return Outcome("failed", error=f"Its arguments are not valid ({causes_of(error)}).")
    except ValidatorTimeoutError as error:
        if request.key is not None and await run_io(partial(journal.knows, request)):
            return Outcome("unknown", error=str(error))
        return Outcome("failed", error=str(error))
    if request.key is None:
        return await allowed() or await _run(tool, args, context)
    context = replace(context, idempotency_key=request.key)
    # The journal comes first: a write that is already done may well have made its preconditions false.
    earlier = await run_io(partial(journal.begin, request))
    if earlier is not None:
        same = plain(earlier.args) == plain(request.args)
        if (earlier.status in ("refused", "failed") or earlier.rejected) and not same:
            # That attempt changed nothing, so it does not stand in the way of one with other values.
            return await call(tool, replace(request, key=f"{request.key}+"), context, journal, allowed, typed)
        is_open = earlier.status == "unknown" and same
        if is_open and (found := await _looked_up(tool, args, context, is_over=not tool.settings.idempotent)):
            return await _finished(tool, request, journal, await typed(replace(found, replayed=True)))
        if not (is_open and tool.settings.idempotent) or await allowed():
            return await typed(replace(earlier, replayed=True, args=None if same else earlier.args))
    try:
        barred = None if earlier else await allowed()
        outcome = await typed(barred or await _run(tool, args, context))
        if outcome.status == "unknown" and (found := await _looked_up(tool, args, context, is_over=False)):
            outcome = await typed(found)
    except GraphBubbleUp:
        if earlier is None:
            await run_io(partial(journal.suspend, request))
        raise
    return await _finished(tool, request, journal, outcome)


async def _looked_up(
    tool: Tool, args: dict[str, Any], context: ToolContext, *, is_over: bool
) -> Outcome | None:
    """How a write of unknown outcome ended, if the tool has a way to ask and gets an answer.

    Unless it `is_over`, the write may yet take effect, so only a yes counts.
    """
    if tool.happened is None:
        return None
    named = {name: value for name, value in args.items() if name in tool.happened.signature.parameters}
    answer = await _run(tool.happened, named, context)
    if answer.status != "done":
        log.warning("Asking whether %s happened ended as %s", tool.name, answer.status)
        return None
    if answer.data is False and is_over:
        return Outcome("failed", error="It was interrupted, and had no effect.", rejected=True)
    # An empty list of matches must not be taken for a receipt.
    return replace(answer, data=None if answer.data is True else answer.data) if answer.data else None


async def _finished(tool: Tool, request: Request, journal: Journal, outcome: Outcome) -> Outcome:
    try:
        await run_io(partial(journal.finish, request, outcome))
    except Exception:
        # The write has happened and the customer must hear so. Its entry stays open, which bars a repeat.
        log.exception("The outcome of %s could not be journalled", tool.name)
    return outcome


async def _run(tool: Tool, args: dict[str, Any], context: ToolContext) -> Outcome:
    try:
        result = await tool.lanes.call(tool, tool.settings.timeout, tool.bound(args, context))
    except Refusal as refusal:
        source = "template" if refusal.response else "tool"
        reply = Reply(
            text="" if refusal.response else refusal.reason, source=source, response=refusal.response
        )
        replies = [reply] if refusal.response or refusal.reason else []
        return Outcome("refused", replies=replies, values=refusal.values, ask=refusal.ask)
    except GraphBubbleUp:
        raise
    except (NotRunError, StuckError) as error:
        return Outcome("failed", error=str(error))
    except Exception as error:
        log.debug("The tool %s raised %s", tool.name, where_raised(error))
        own = f"{type(error).__name__}: {error}".removesuffix(": ")
        cause = str(error) if isinstance(error, CallTimeoutError) else own
        return Outcome("failed" if tool.settings.read_only else "unknown", error=cause)
    if not isinstance(result, Result):
        return Outcome("done", result)
    said = [result.say] if isinstance(result.say, str) else result.say
    replies = [item if isinstance(item, Reply) else Reply(text=item, source="tool") for item in said]
    outcome = Outcome("done", result.data, dict(result.slots), replies, responses=list(result.responses))
    outcome.reminders = [dict(reminder) for reminder in result.reminders]
    return replace(
        outcome, exact=result.exact, then=list(result.then), restart=result.restart, pause=result.pause
    )
