"""A desk's sessions as a step of a chain, and as a tool of an agent."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolRuntime

from cuecard.core.bridge import run_io, run_sync
from cuecard.core.context import Context
from cuecard.core.errors import SessionError
from cuecard.core.record import Turn
from cuecard.desk import Desk

_SETTINGS = ("customer", "locale", "variables", "channel")


def as_runnable(desk: Desk) -> Runnable[Any, AIMessage]:
    async def answer(input: Any, config: RunnableConfig) -> AIMessage:
        turn = await _send(desk, _messages(input), config, Context.of(config.get("configurable")))
        return AIMessage(turn.text, response_metadata=turn.public())

    def blocking(input: Any, config: RunnableConfig) -> AIMessage:
        return run_sync(answer(input, config))

    return RunnableLambda(blocking, answer, name="cuecard")


def as_tool(desk: Desk, name: str, description: str | None) -> BaseTool:
    """It takes no arguments: an agent that could word the message could also say yes for the customer."""
    definition = desk.assistant.definition
    tasks = " ".join(flow.description for flow in list(definition.user_flows.values())[:20])
    about = (
        f"Pass the customer's message to {definition.name}. {definition.description} {tasks} "
        "Also use it whenever the customer is answering a question that this tool asked."
    )

    async def answer(runtime: ToolRuntime[Any, Any]) -> tuple[str, dict[str, Any]]:
        turn = await _send(desk, _messages(runtime.state), runtime.config, Context.of(runtime.context))
        return turn.text, turn.public()

    def blocking(runtime: ToolRuntime[Any, Any]) -> tuple[str, dict[str, Any]]:
        return run_sync(answer(runtime))

    # Returned directly, so that the agent's model cannot reword what was approved.
    options: dict[str, Any] = {"return_direct": True, "response_format": "content_and_artifact"}
    return StructuredTool.from_function(blocking, answer, name, description or about, **options)


def _messages(input: Any) -> list[BaseMessage]:
    if isinstance(input, PromptValue):
        return input.to_messages()
    if isinstance(input, Mapping) and "messages" in input:
        input = input["messages"]
    return convert_to_messages(input if isinstance(input, list) else [input])


async def _send(
    desk: Desk, messages: Sequence[BaseMessage], config: RunnableConfig, context: Context
) -> Turn:
    configurable = config.get("configurable", {})
    id = configurable.get("session_id") or configurable.get("thread_id")
    if id is None:
        raise SessionError('Name the session: pass config={"configurable": {"thread_id": ...}}.')
    last = next((i for i in reversed(range(len(messages))) if isinstance(messages[i], HumanMessage)), None)
    if last is None:
        raise SessionError("The input holds no message from the customer.")
    settings = {name: value for name in _SETTINGS if (value := getattr(context, name))}
    session = await run_io(partial(desk.session, str(id), **settings))
    options: dict[str, Any] = {"id": messages[last].id}
    # All that the customer said since they were last answered is one message.
    shown = next((i for i in reversed(range(last)) if messages[i].type in ("ai", "tool")), None)
    if shown is not None:
        options["last_shown"] = str(messages[shown].text)
    unanswered = messages[last if shown is None else shown :]
    text = "\n".join(message.text for message in unanswered if isinstance(message, HumanMessage))
    return await run_io(partial(session.send, text, **options), partial(session.asend, text, **options))
