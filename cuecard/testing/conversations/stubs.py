"""Stubs are tools, so their calls meet the same validation, consent and journal as the real ones'."""

import inspect
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import replace
from functools import partial, update_wrapper
from typing import Any

from cuecard.assistant import Assistant
from cuecard.core.codec import plain
from cuecard.core.record import Reply
from cuecard.dialogue.flows.choices import members
from cuecard.rasa.events import result_of
from cuecard.testing.conversations.format import RecordedCall, Stub
from cuecard.testing.conversations.suite import Conversation
from cuecard.testing.conversations.timeline import same
from cuecard.tools.api import DECLARED, NotRunError, Refusal, Result, ToolContext, tool
from cuecard.tools.tool import Tool


def stub_tool(assistant: Assistant, name: str, stub: Stub) -> Any:
    """A tool with the parameters and settings of the assistant's own `name`, which does as `stub` says."""
    initial = {slot: about.initial_value for slot, about in assistant.definition.slots.items()}

    def stubbed(**arguments: Any) -> Result:
        if stub.error:
            raise RuntimeError(stub.error)
        if stub.refuse:
            raise Refusal(stub.refuse) if isinstance(stub.refuse, str) else Refusal(**stub.refuse)
        return replace(result_of(stub.events, stub.responses, initial), data=deepcopy(stub.result))

    real = assistant.resources.tools.get(name)
    if real is None:
        return tool(stubbed, name=name, read_only=True)
    if real.langchain:
        declared = (real.target.metadata or {}).get(DECLARED, {})
        Parameter = inspect.Parameter
        vars(stubbed)["__signature__"] = inspect.Signature(
            [
                Parameter(parameter, Parameter.KEYWORD_ONLY, default=Parameter.empty if required else None)
                for parameter, required in real.signature.parameters.items()
            ]
        )
        stubbed.__doc__ = real.target.description
    else:
        declared = getattr(real.target, DECLARED, {})
        update_wrapper(stubbed, real.target)
    return tool(stubbed, **declared | real.settings.model_dump() | {"name": name})


class RecordedTools:
    """Has a newly loaded assistant's tools, preconditions and previews answer as a case's `calls` say."""

    def __init__(self, assistant: Assistant, conversation: Conversation) -> None:
        self._waiting: list[RecordedCall] = []
        self._past: list[RecordedCall] = []
        for each in assistant.resources.tools.values():
            may_run = conversation.real_writes or each.name in conversation.stubs
            if not may_run:
                each.happened = None
            for part in filter(None, [each, each.preview, *each.checks.values()]):
                real = part.bound if may_run or part.settings.read_only else _not_run
                vars(part)["bound"] = partial(self._bound, part, real)

    def expect(self, calls: Iterable[RecordedCall]) -> None:
        """Begin a turn, in which these calls are to be made."""
        self._waiting = list(calls)

    def _bound(
        self, called: Tool, real: Callable[..., Any], args: dict[str, Any], context: ToolContext
    ) -> Any:
        """The turn's next such call answers. Failing that, a read gets the answer that it last had."""
        waiting = [call for call in self._waiting if call.tool == called.name]
        past = [call for call in reversed(self._past) if call.tool == called.name]
        usable = [*waiting, *past] if called.settings.read_only else waiting
        found = next(iter([*(call for call in usable if _within(call.args, plain(args))), *waiting]), None)
        if found is None:
            return real(args, context)
        self._waiting = [call for call in self._waiting if call is not found]
        self._past.append(found)
        return partial(_answer, found)


def _within(recorded: Any, given: Any) -> bool:
    """A tool is also given its defaults, which a record leaves out."""
    if isinstance(recorded, dict) and isinstance(given, dict):
        return all(_within(value, given.get(name)) for name, value in recorded.items())
    if isinstance(recorded, list) and isinstance(given, list):
        return len(recorded) == len(given) and all(map(_within, recorded, given))
    return same(recorded, given)


def _answer(call: RecordedCall) -> Result:
    extras = deepcopy(call.extras)
    if call.outcome == "refused":
        raise Refusal(**extras)
    if call.outcome != "done":
        raise (NotRunError if call.outcome == "failed" else RuntimeError)(call.error or "It failed.")
    said = extras.pop("say", [])
    replies = [Reply(**each) if isinstance(each, dict) else each for each in members(said)]
    return Result(deepcopy(call.result), say=replies, **extras)


def _not_run(args: dict[str, Any], context: ToolContext) -> Any:
    raise NotRunError("The case has `real_writes: false`, and no recorded call or stub for this write.")
