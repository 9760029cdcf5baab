"""Keeping an author's coroutines off the loop that answers requests, which one that blocks would stall."""

import asyncio
from copy import copy
from functools import wraps
from typing import Any

from cuecard.desk import Desk


def keep_tools_apart(desk: Desk) -> None:
    """Call it on the loop of a server that cuecard owns, to which no client of a tool can be bound."""
    desk.assistant.resources.lanes.uses_callers_loop = False
    if desk.chat:
        desk.chat.model = _bound_to(asyncio.get_running_loop(), desk.chat.model)


def _bound_to(loop: asyncio.AbstractEventLoop, model: Any) -> Any:
    """The model that tools are given. Its connections are the server's, so its requests run on that loop."""

    @wraps(model._agenerate)
    async def generate(*args: Any, **named: Any) -> Any:
        request = asyncio.run_coroutine_threadsafe(model._agenerate(*args, **named), loop)
        return await asyncio.wrap_future(request)

    bound = copy(model)
    vars(bound).update(_agenerate=generate, disable_streaming=True)
    return bound
