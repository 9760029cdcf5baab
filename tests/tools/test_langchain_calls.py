"""LangChain tools that expect an agent around them, and an MCP server's structured content."""

import asyncio
from datetime import date
from typing import Annotated

import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId
from langchain_core.tools import tool as langchain_tool
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from cuecard import Assistant, tool


def telling(target, text="{find.status}", **settings):
    steps = [{"action": "find"}, {"action": "utter_found"}]
    return Assistant(
        tools=[tool(target, name="find", **settings or {"read_only": True})],
        flows={"status": {"description": "Status.", "steps": steps}},
        responses={"utter_found": {"template": text.replace("{", "{{ ").replace("}", " }}")}},
    )


def with_runtime(runtime: ToolRuntime) -> dict:
    """Find."""
    return {"status": f"{runtime.context.customer} said {runtime.state['messages'][-1].text}"}


async def with_typed_runtime(runtime: ToolRuntime[None, dict]) -> dict:
    """Find."""
    return with_runtime(runtime)


def with_id(call: Annotated[str, InjectedToolCallId]) -> dict:
    """Find."""
    return {"status": "ada said hello" if call else None, "day": date(2027, 1, 1)}


def with_command(call: Annotated[str, InjectedToolCallId]) -> Command:
    """Find."""
    return Command(update={"messages": [ToolMessage('{"status": "ada said hello"}', tool_call_id=call)]})


def with_state(
    said: Annotated[list, InjectedState("messages")], store: Annotated[object, InjectedStore()]
) -> dict:
    """Find."""
    return {"status": f"{store.get(('people',), 'me').value['name']} said {said[-1].text}"}


@pytest.mark.filterwarnings("error:Pydantic")
@pytest.mark.parametrize("function", [with_runtime, with_typed_runtime, with_id, with_command, with_state])
def test_what_an_agent_would_inject_is_given(function):
    store = InMemoryStore()
    store.put(("people",), "me", {"name": "ada"})
    graph, state = telling(langchain_tool(function)).compile(store=store), {"messages": [("user", "hello")]}
    options = {"context": {"customer": "ada", "commands": ["StartFlow(status)"]}, "output_keys": "record"}
    for turn in (graph.invoke(state, **options), asyncio.run(graph.ainvoke(state, **options))):
        assert turn.replies[0].text == "ada said hello", turn.tool_calls


def test_a_writes_call_id_is_its_idempotency_key():
    @langchain_tool
    def write(runtime: ToolRuntime) -> dict:
        """Write."""
        return {"same": runtime.tool_call_id == runtime.context.idempotency_key and "same"}

    with telling(write, "{find.same}", confirm=False).open() as desk:
        assert desk.session().send("go", commands=["StartFlow(status)"]).replies[0].text == "same"


@pytest.mark.filterwarnings("ignore:.*langchain.mcp")
def test_an_mcp_tools_structured_content_is_its_result():
    from fastmcp import FastMCP
    from fastmcp.tools import ToolResult
    from langchain.mcp import MCPAdapter

    server = FastMCP("orders")

    @server.tool
    def prose() -> ToolResult:
        return ToolResult(content="Found the order.", structured_content={"status": "shipped"})

    @server.tool
    def listed() -> list[dict]:
        return [{"status": "shipped"}]

    @server.tool
    def named_result() -> dict:
        return {"result": "shipped"}

    texts = {"prose": "{find.status}", "listed": "{find[0].status}", "named_result": "{find.result}"}

    async def converse():
        async with MCPAdapter(server) as adapter:
            for each in await adapter.list_tools():
                async with telling(each, texts.pop(each.name)).open() as desk:
                    turn = await desk.session().asend("go", commands=["StartFlow(status)"])
                assert turn.replies[0].text == "shipped", (each.name, turn.errors)

    asyncio.run(converse())
    assert not texts
