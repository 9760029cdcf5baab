"""Stubs are tools, so their calls meet the same validation, consent and journal as the real ones'."""

import inspect
from copy import deepcopy
from dataclasses import replace
from functools import update_wrapper
from typing import Any

from cuecard.assistant import Assistant
from cuecard.rasa.events import result_of
from cuecard.testing.conversations.format import Stub
from cuecard.tools.api import DECLARED, Refusal, Result, tool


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
