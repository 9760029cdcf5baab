"""Whom a sign-in tool's result identifies. Whatever is not clearly a customer is a wrong guess."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from cuecard.core.bridge import run_io
from cuecard.core.calls import Outcome, Request
from cuecard.tools.adapter.secrets import without_secrets
from cuecard.tools.preconditions import Caller
from cuecard.tools.proposals.attempts import Attempts
from cuecard.tools.proposals.ids import Ownership, is_code
from cuecard.tools.writes.signs import SignReader


async def identify(caller: Caller, request: Request) -> Outcome:
    """Try a guess. The outcome's `values` are the customer's profile, or `locked` if no guess is left."""
    dialogue, sign_in = caller.dialogue, caller.dialogue.definition.sign_in
    assert sign_in
    visitor = dialogue.context.variables.get(sign_in.attempts_by or "")
    if visitor in (None, "") or not (shelf := caller.context().shelf):
        return await _try(caller, request)
    attempts = Attempts(shelf, str(visitor), dialogue.now)
    if not await run_io(partial(attempts.take, sign_in.attempts)):
        return Outcome("refused", values={"locked": True}, typed=True)
    outcome = await _try(caller, request)
    if outcome.status == "done":
        await run_io(attempts.give_back)
    return outcome


async def _try(caller: Caller, request: Request) -> Outcome:
    tool, sign_in = caller.tools[request.tool], caller.dialogue.definition.sign_in
    assert sign_in
    outcome = await caller.call(tool, request)
    if not isinstance(outcome.data, bool):
        outcome = await caller.typed(tool, request, caller.entries[-1], outcome)
    if outcome.status != "done":
        return Outcome(outcome.status, replies=outcome.replies, error=outcome.error, typed=True)
    signs = SignReader(tool.name, request.args).signs(outcome.data)
    profile = (
        {}
        if any(s.kind != "pending" for s in signs)
        else _profile(outcome.data, request.args, sign_in.argument)
    )
    if not profile:
        caller.entries[-1].outcome = "refused"
    return Outcome("done" if profile else "refused", values=profile, typed=True)


def _profile(data: Any, args: Mapping[str, Any], argument: str) -> dict[str, Any]:
    if isinstance(data, list) and len(data) == 1:
        data = data[0]
    if data is True:
        data = args.get(argument)
    if not isinstance(data, dict):
        is_id = is_code(data) and len(str(data).split()) == 1
        return {"id": data} if is_id else {}
    people = Ownership(argument=argument)
    keys = [argument, "id", *(key for key in data if people.named({key: data[key]}))]
    found = next((data[key] for key in keys if is_code(data.get(key))), None)
    if found is None:
        inner = [value for value in data.values() if isinstance(value, dict)]
        return _profile(inner[0], args, argument) if len(inner) == 1 else {}
    hidden = without_secrets(data)
    single = {k: v for k, v in data.items() if not isinstance(v, dict | list) and hidden[k] is v}
    return single | {"id": found}
