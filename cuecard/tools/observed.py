"""One wrapper that gives any LangChain agent's tool the adapter and the calibrator."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import wraps
from typing import Any, get_type_hints
from zoneinfo import ZoneInfo

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.tools import tool as as_tool
from langchain_core.utils.pydantic import is_basemodel_subclass
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.errors import UnreadableError
from cuecard.core.observation import Observation
from cuecard.core.validators import ValidatorTimeoutError
from cuecard.language.embeddings import embedder_for
from cuecard.tools.adapter import Adapter
from cuecard.tools.adapting import adapt
from cuecard.tools.calibrator import Calibrator, Focus
from cuecard.tools.langchain_calls import with_structured_content

_RUNTIME = "cuecard_runtime"


def observe(
    tool: BaseTool | Callable[..., Any],
    model: type[BaseModel] | None = None,
    *,
    transform: Callable[[Any], Any] | None = None,
    role: str = "",
    timezone: str = "UTC",
    locale: str = "en",
    clock: Callable[[], datetime] | None = None,
    embeddings: Embeddings | str | None = None,
    labeller: BaseChatModel | None = None,
    on_focus: Callable[[Observation, Focus], None] | None = None,
    **calibration: Any,
) -> BaseTool:
    """The same tool, answering with the typed fields that matter to the agent's latest human message.

    Outside an agent the question is `config["configurable"]["question"]`.

    Args:
        tool: A LangChain tool, or a function to make one from.
        model: A pydantic model that declares the result's fields. Without one, key names and forms decide.
        transform: Receives each raw result first, and returns anything that the adapter can read.
        role: What the assistant is for. Fields that suit it score higher.
        timezone: The business's zone, such as `Asia/Shanghai`.
        locale: The customer's locale, such as `en`, `en_GB` or `zh_CN`.
        clock: Returns the present. The default is the system's clock.
        embeddings: A LangChain `Embeddings`, a hub name or a folder. The default is the locale's model.
        labeller: A chat model that writes the labels that the declaration lacks.
        on_focus: Called with each observation and its `Focus`.
        calibration: `keep`, `budget` and `weights`, passed on to the `Calibrator`.
    """
    inner = tool if isinstance(tool, BaseTool) else as_tool(tool)
    zone = ZoneInfo(timezone)
    adapter = Adapter(model, transform=transform)
    calibrator = Calibrator(embedder_for(locale, embeddings), role=role, locale=locale, **calibration)

    async def focus(raw: Any, question: str) -> tuple[Observation, Focus]:
        now = clock() if clock else datetime.now(UTC)
        now = now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
        try:
            observation = await run_io(lambda: adapt(adapter, raw, now=now, locale=locale, tool=inner.name))
        except (UnreadableError, ValidatorTimeoutError) as error:
            observation = Observation(inner.name, error=str(error))
        if labeller:
            await calibrator.learn_labels(observation, labeller)
        focused = await run_io(lambda: calibrator.focus(observation, question))
        if on_focus:
            on_focus(observation, focused)
        return observation, focused

    return Observed.around(inner, focus)


class Observed(StructuredTool):
    """Shows the inner tool's schema, and leaves checking the arguments and running callbacks to it."""

    inner: BaseTool
    focus: Callable[..., Any]
    runtime_arguments: list[str]

    @classmethod
    def around(cls, inner: BaseTool, focus: Callable[..., Any]) -> "Observed":
        function = getattr(inner, "func", None) or getattr(inner, "coroutine", None)
        hints = get_type_hints(function, include_extras=True) if function else {}
        schema = inner.args_schema or inner.get_input_schema()
        if is_basemodel_subclass(schema):  # type: ignore[arg-type]
            hints |= get_type_hints(schema, include_extras=True)
        own = [
            name
            for name, hint in hints.items()
            if name == "runtime" or getattr(hint, "__origin__", hint) is ToolRuntime
        ]

        # An agent decides what to inject, such as its state, from the annotations of a tool's function.
        def signature() -> None: ...

        signature.__annotations__ = hints if own else {**hints, _RUNTIME: ToolRuntime}
        return cls(
            **{name: getattr(inner, name) for name in ("name", "description", "return_direct", "extras")},
            args_schema=schema,
            func=signature,
            inner=inner,
            focus=focus,
            runtime_arguments=own,
        )

    def run(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        tool, arguments = self._for_call(tool_input, options)
        return tool.run(arguments, *args, **options)

    async def arun(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        tool, arguments = self._for_call(tool_input, options)
        return await tool.arun(arguments, *args, **options)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        # A structured tool with no coroutine of its own would send the call to `run`.
        return await BaseTool.ainvoke(self, input, config, **options)

    def _for_call(self, arguments: Any, options: Mapping[str, Any]) -> tuple[BaseTool, Any]:
        """A copy of the inner tool that focuses its result before LangChain turns it into text."""
        runtime = None
        if isinstance(arguments, dict):
            arguments = dict(arguments)
            runtime = arguments.pop(_RUNTIME, None) or next(map(arguments.get, self.runtime_arguments), None)
        question, call_id = _question(runtime, options.get("config")), options.get("tool_call_id")

        @wraps(self.inner._run)
        def blocking(*args: Any, **named: Any) -> Any:
            return run_sync(self._answer(self.inner._run(*args, **named), question, call_id))

        @wraps(self.inner._arun)
        async def waiting(*args: Any, **named: Any) -> Any:
            return await self._answer(await self.inner._arun(*args, **named), question, call_id)

        changes = {"_run": blocking, "_arun": waiting, "response_format": "content"}
        tool = self.inner.model_copy()
        vars(tool).update(changes)
        return tool, arguments

    async def _answer(self, raw: Any, question: str, call_id: str | None) -> Any:
        artifact = raw.artifact if isinstance(raw, ToolMessage) else None
        if self.inner.response_format == "content_and_artifact":
            raw, artifact = raw
        if isinstance(raw, Command):
            return raw
        observation, focused = await self.focus(with_structured_content(raw, artifact), question)
        if call_id is None:
            return focused.text
        status = "error" if observation.error else "success"
        return ToolMessage(
            focused.text, tool_call_id=call_id, name=self.name, status=status, artifact=artifact
        )


def _question(runtime: Any, config: Mapping[str, Any] | None) -> str:
    state = getattr(runtime, "state", [])
    messages = state.get("messages", []) if isinstance(state, dict) else getattr(state, "messages", state)
    for message in reversed(convert_to_messages(messages) if isinstance(messages, list) else []):
        if isinstance(message, HumanMessage):
            return str(message.text)
    return str((config or {}).get("configurable", {}).get("question", ""))
