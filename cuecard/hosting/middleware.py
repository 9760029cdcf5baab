"""Guarded writes, calibrated observations, the feedback check and approved replies for an agent."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.constants import TAG_NOSTREAM

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.codec import decode, encode
from cuecard.core.commands import SearchAndReply
from cuecard.core.context import Context
from cuecard.core.errors import ModelError, UnreadableError
from cuecard.core.observation import Observation
from cuecard.core.record import Turn
from cuecard.core.session import Fetched, Said, SessionState
from cuecard.core.validators import ValidatorTimeoutError
from cuecard.desk.desk import LoadedAssistant
from cuecard.graph.compiled import TurnGraph
from cuecard.graph.runtime import GivenSession
from cuecard.hosting.writes import HostWrites
from cuecard.language.chat import whole_text
from cuecard.nodes.send import tell_listener
from cuecard.tools.adapting import adapt
from cuecard.tools.calibrator import Focus
from cuecard.tools.observed import Observed

KEY = "cuecard"


class Middleware(AgentMiddleware[Any, Any]):
    """The agent's last answer is a draft, which then takes the same path as any open reply."""

    def __init__(self, assistant: LoadedAssistant, on_turn: Callable[[Turn], Any] | None = None) -> None:
        self._assistant, self._on_turn = assistant, on_turn
        self._built: tuple[Any, TurnGraph] | None = None

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return run_sync(self._call(request, handler))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        return await self._call(request, handler)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        return run_sync(self._compose(request, handler))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        return await self._compose(request, handler)

    def _writes(self, messages: Sequence[BaseMessage], runtime: Any) -> HostWrites:
        session = self._session(messages, Context.of(runtime.context).now())
        return HostWrites(self._assistant, messages, session, runtime)

    def _is_write(self, name: str) -> bool:
        tools = self._assistant.resources.tools
        return name in tools and not tools[name].settings.read_only

    async def _call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        call, answers = request.tool_call, []
        if not self._is_write(call["name"]):
            return await self._observe(request, handler, [])

        async def make(args: dict[str, Any]) -> Any:
            raw: list[Any] = []
            answers.append(
                await self._observe(request.override(tool_call={**call, "args": args}), handler, raw)
            )
            if not raw and getattr(answers[0], "status", "") == "error":
                raise RuntimeError(answers[0].text)
            return raw[0] if raw else None

        status, told = await self._writes(request.state["messages"], request.runtime).run(call, make)
        if status == "done" and answers:
            return answers[0]
        at = Context.of(request.runtime.context).now()
        noted = {"args": call["args"], "data": None, "at": at, "expired": status != "done"}
        return ToolMessage(
            told,
            tool_call_id=call["id"],
            name=call["name"],
            status="success" if status == "done" else "error",
            response_metadata={KEY: encode(noted)} if status in ("done", "unknown") else {},
        )

    async def _observe(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any], results: list[Any]
    ) -> Any:
        """The tool's message, focused. `results` is given what the tool itself returned."""
        resources, context, name = (
            self._assistant.resources,
            Context.of(request.runtime.context),
            request.tool_call["name"],
        )
        now, locale = (
            context.now().astimezone(resources.definition.zone),
            context.locale or resources.definition.language,
        )
        question = next(
            (m.text for m in reversed(request.state["messages"]) if isinstance(m, HumanMessage)), ""
        )
        seen: list[Observation] = []

        async def focus(raw: Any, _: str) -> tuple[Observation, Focus]:
            results.append(raw)
            try:
                seen.append(
                    await run_io(
                        partial(adapt, resources.adapter(name), raw, now=now, locale=locale, tool=name)
                    )
                )
            except (UnreadableError, ValidatorTimeoutError) as error:
                seen.append(Observation(name, error=str(error)))
            return seen[-1], await run_io(partial(resources.calibrator.focus, seen[-1], question))

        observed = request.override(tool=Observed.around(request.tool, focus)) if request.tool else request
        message = await run_io(partial(handler, observed), partial(handler, observed))
        if isinstance(message, ToolMessage):
            # The model reads the focused text; templates and checks need the whole observation later.
            data = seen[-1].data if seen and not seen[-1].error else None
            message.response_metadata[KEY] = encode(
                {"args": request.tool_call["args"], "data": data, "at": now}
            )
        return message

    async def _compose(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        writes = self._writes(request.messages, request.runtime)
        if agreed := await writes.without_the_model():
            return ModelResponse(result=[agreed])
        # The agent's own tokens are unchecked, so they must not reach the `messages` stream.
        model = request.model
        quiet = request.override(model=model.model_copy(update={"tags": [*(model.tags or ()), TAG_NOSTREAM]}))
        response: ModelResponse[Any] = await run_io(partial(handler, quiet), partial(handler, quiet))
        answer = response.result[0]
        if not isinstance(answer, AIMessage):
            return response
        try:
            draft = whole_text(answer)
        except ModelError as error:
            # Its tool calls go too: LangChain mends arguments that were cut off.
            turn = writes.apology(str(error))
            if self._on_turn:
                await tell_listener(self._assistant.resources, self._on_turn, turn)
            return ModelResponse(result=[_reply(turn, answer)])
        if response.structured_response is not None:
            return response
        if answer.tool_calls:
            screened = await writes.screened(_without_text(answer))
            screened.usage_metadata = answer.usage_metadata
            return replace(response, result=[screened, *response.result[1:]])
        return replace(response, result=[_reply(await self._check(request, draft), answer)])

    async def _check(self, request: ModelRequest[Any], draft: str) -> Turn:
        if self._built is None or self._built[0] is not request.model:
            builder = self._assistant.builder(request.model, on_turn=self._on_turn)
            self._built = request.model, builder.compile(checkpointer=False)
        graph: Any = self._built[1]
        context = Context.of(request.runtime.context)
        # The system prompt is the author's own text, and so is evidence.
        variables = {**context.variables, "instructions": request.system_prompt}
        context = replace(context, commands=[SearchAndReply()], draft=draft, variables=variables)
        asked = [message for message in request.messages if isinstance(message, HumanMessage)][-1:]
        limit = self._assistant.resources.definition.limits.message_characters
        text = "".join(message.text for message in asked)[:limit].strip() or "…"
        state, session = {"messages": [HumanMessage(text)]}, self._session(request.messages, context.now())
        config = graph.kept_by(GivenSession(session.dump()))
        options: dict[str, Any] = {"config": config, "context": context, "output_keys": "record"}
        turn: Turn = await run_io(
            partial(graph.invoke, state, **options), partial(graph.ainvoke, state, **options)
        )
        return turn

    def _session(self, messages: Sequence[BaseMessage], now: datetime) -> SessionState:
        """The agent's conversation as a session. A tool known to be a write expires what came before."""
        resources, session = self._assistant.resources, SessionState(turns=1)
        for run, message in enumerate(messages, -len(messages)):
            if isinstance(message, ToolMessage) and KEY in message.response_metadata:
                name = message.name or ""
                write = self._is_write(name)
                call = Fetched(
                    name=name, tool=name, run=run, write=write, **decode(message.response_metadata[KEY])
                )
                others = [c for c in session.fetched if (c.name, c.args) != (name, call.args)]
                for other in others:
                    other.expired |= write
                # A write whose outcome is unknown comes expired, and is no evidence that anything was done.
                is_known = not call.expired and (write or call.data is not None)
                session.fetched = [*others, call] if is_known else others
            elif message.type in ("human", "ai") and message.text:
                speaker = "customer" if message.type == "human" else "assistant"
                session.history.append(Said(speaker=speaker, text=message.text, at=now))
        session.history = session.history[-resources.definition.limits.history_messages : -1]
        return session


def _reply(turn: Turn, answer: AIMessage) -> AIMessage:
    return AIMessage(turn.text, usage_metadata=answer.usage_metadata, response_metadata=turn.public())


def _without_text(answer: AIMessage) -> AIMessage:
    """A text with an id or a signature stays, emptied: a reasoning item needs the item that followed it."""
    blocks = [block for block in answer.content if isinstance(block, dict)]
    kept = [
        block | {"text": "", "annotations": []} if block.get("type") == "text" else block
        for block in blocks
        if block.get("type") != "text" or block.get("id") or block.get("extras")
    ]
    return answer.model_copy(update={"content": kept or ""})
