"""Calling a LangChain tool as an agent's `ToolNode` would, but keeping its result as data instead of text."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Annotated, Any, get_args, get_origin, get_type_hints
from uuid import uuid4

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolCallId
from langchain_core.tools.base import get_all_basemodel_annotations
from langgraph.config import get_config
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from langgraph.runtime import get_runtime
from langgraph.types import Command

from cuecard.core.bridge import is_blocking
from cuecard.tools.api import ToolContext

_MARKS = (ToolRuntime, InjectedState, InjectedStore, InjectedToolCallId)


class LangChainCaller:
    def __init__(self, tool: BaseTool) -> None:
        # A tool that handles its own errors would report them as an ordinary result.
        self._tool = tool.model_copy(update={"handle_tool_error": False, "handle_validation_error": False})
        self._injected = _injected(tool)

    def bound(self, args: dict[str, Any], context: ToolContext) -> Callable[[], Any]:
        """The call, ready to make. It may return a coroutine."""
        call_id = context.idempotency_key or f"call_{uuid4().hex}"
        injected = {name: _value(mark, call_id, context) for name, mark in self._injected.items()}
        runtimes = {name: value for name, value in injected.items() if isinstance(value, ToolRuntime)}
        tool, results = self._keeping_results(runtimes)
        # Checking the arguments would print a context of an undeclared type in a warning, so it joins after.
        args = args | injected | {name: replace(value, context=None) for name, value in runtimes.items()}
        # Given an id, LangChain turns the result into text. So it is kept on its way out.
        is_needed = any(_is(mark, InjectedToolCallId) for mark in self._injected.values())
        given = {"type": "tool_call", "name": tool.name, "args": args, "id": call_id} if is_needed else args

        def blocking() -> Any:
            return _data(tool, tool.invoke(given), results)

        async def waiting() -> Any:
            return _data(tool, await tool.ainvoke(given), results)

        # LangChain would put a sync tool in the loop's few threads, where one that hangs starves every turn.
        has_sync_form = getattr(tool, "func", True) is not None
        return blocking if has_sync_form and (is_blocking() or not _has_async_form(tool)) else waiting

    def _keeping_results(self, runtimes: dict[str, Any]) -> tuple[BaseTool, list[Any]]:
        inner, tool, results = self._tool, self._tool.model_copy(), list[Any]()

        @wraps(inner._run)
        def blocking(*args: Any, **named: Any) -> Any:
            results.append(inner._run(*args, **named | runtimes))
            return results[-1]

        @wraps(inner._arun)
        async def waiting(*args: Any, **named: Any) -> Any:
            results.append(await inner._arun(*args, **named | runtimes))
            return results[-1]

        if not self._injected and inner.response_format == "content":
            return inner, results
        vars(tool).update(_run=blocking, _arun=waiting)
        return tool, results


def _has_async_form(tool: BaseTool) -> bool:
    return getattr(tool, "coroutine", True) is not None and type(tool)._arun is not BaseTool._arun


def _data(tool: BaseTool, returned: Any, results: list[Any]) -> Any:
    raw = results[-1] if results else returned
    if results and tool.response_format == "content_and_artifact":
        return with_structured_content(*raw)
    if isinstance(raw, Command) and isinstance(raw.update, dict):
        # The rest of the update is for an agent's state, which a turn does not have.
        return next((m for m in raw.update.get("messages", ()) if isinstance(m, ToolMessage)), None)
    return raw


def with_structured_content(content: Any, artifact: Any) -> Any:
    """An MCP tool's structured content, if its `artifact` has any, and otherwise its `content`."""
    structured = artifact.get("structured_content") if isinstance(artifact, dict) else None
    if not structured:
        return content
    # A server wraps a result that is not an object, and its text then shows the bare one.
    is_wrapped = isinstance(structured, dict) and list(structured) == ["result"]
    return structured["result"] if is_wrapped and structured not in _objects(content) else structured


def _objects(blocks: Any) -> list[Any]:
    try:
        return [json.loads(block["text"]) for block in blocks]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []


def _injected(tool: BaseTool) -> dict[str, Any]:
    """The parameters that the caller must fill, each with the mark that says with what."""
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool._run
    try:
        hints = get_type_hints(function, include_extras=True)
    except (NameError, TypeError):
        hints = {}
    if isinstance(tool.args_schema, type):
        hints |= get_all_basemodel_annotations(tool.args_schema)
    return {
        name: mark
        for name, hint in hints.items()
        for mark in (get_args(hint) if get_origin(hint) is Annotated else (hint, *get_args(hint)))
        if name != "return" and any(_is(mark, kind) for kind in _MARKS)
    }


def _is(mark: Any, kind: type) -> bool:
    return (get_origin(mark) or mark) is kind or isinstance(mark, kind)


def _value(mark: Any, call_id: str, context: ToolContext) -> Any:
    if _is(mark, InjectedToolCallId):
        return call_id
    runtime = get_runtime()
    if _is(mark, InjectedStore):
        return runtime.store
    said = [*context.history, *([("customer", context.message)] if context.message else [])]
    messages = [(HumanMessage if speaker == "customer" else AIMessage)(text) for speaker, text in said]
    state = {**context.slots, "messages": messages}
    if _is(mark, InjectedState):
        return state.get(field) if (field := getattr(mark, "field", None)) else state
    return ToolRuntime(state, context, get_config(), runtime.stream_writer, call_id, runtime.store)
