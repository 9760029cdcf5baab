import asyncio
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, InjectedToolCallId, StructuredTool, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import InjectedState

from cuecard.tools.observed import observe

ORDER = {"id": "A1", "shipping_fee": Decimal("4.50"), "carrier": "Northline", "shipped_at": "2 hours ago"}
SCHEMA = {"type": "object", "properties": {"number": {"type": "string"}}, "required": ["number"]}


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def answer(wrapped, question, *, asynchronous=False, arguments=None):
    call = {"name": wrapped.name, "args": {"number": "A1"} if arguments is None else arguments, "id": "c1"}
    agent = create_agent(Model(messages=iter([AIMessage("", tool_calls=[call]), "Done."])), [wrapped])
    state = {"messages": [("user", "How much is the fee?"), ("assistant", "4.50"), ("user", question)]}
    return (asyncio.run(agent.ainvoke(state)) if asynchronous else agent.invoke(state))["messages"][-2]


@tool
def plain(number: str):
    """Find an order."""
    return ORDER | {"id": number}


@tool
async def waiting(number: str):
    """Find an order."""
    return ORDER


@tool
def with_runtime(number: str, runtime: ToolRuntime):
    """Find an order."""
    assert runtime.tool_call_id == "c1"
    return ORDER


@tool
def with_state(number: str, state: Annotated[dict, InjectedState], call: Annotated[str, InjectedToolCallId]):
    """Find an order."""
    assert state["messages"] and call == "c1"
    return ORDER


class Subclassed(BaseTool):
    name: str = "subclassed"
    description: str = "Find an order."

    def _run(self, number: str):
        return ORDER


from_json_schema = StructuredTool(
    name="remote", description="Find.", args_schema=SCHEMA, func=lambda number: ORDER
)


@pytest.mark.parametrize(
    ("inner", "asynchronous"),
    [(plain, False), (plain, True), (waiting, True)]
    + [(each, False) for each in (with_runtime, with_state, Subclassed(), from_json_schema)],
)
def test_an_agents_tool_answers_the_latest_human_message(inner, asynchronous):
    wrapped = observe(inner, timezone="Asia/Shanghai", clock=lambda: datetime(2024, 3, 15, 2, 22, tzinfo=UTC))
    assert convert_to_openai_tool(wrapped) == convert_to_openai_tool(inner)
    message = answer(wrapped, "When did it leave?", asynchronous=asynchronous)
    assert '"Mar 15, 2024, 8:22 AM"' in message.content and '"A1"' in message.content
    assert message.content.index("Northline") < message.content.index("4.50")


def test_outside_an_agent_the_question_comes_from_the_config():
    seen = []
    wrapped = observe(plain.func, on_focus=lambda observation, focus: seen.append(observation.data["id"]))
    text = wrapped.invoke({"number": "B2"}, {"configurable": {"question": "Which carrier?"}})
    assert text.index("Northline") < text.index("4.50") and seen == ["B2"]


def test_an_artifact_is_passed_on():
    @tool(response_format="content_and_artifact")
    def find(number: str):
        """Find an order."""
        return '{"carrier": "Northline"}', b"pdf"

    message = answer(observe(find), "Which carrier?")
    assert (message.artifact, '- carrier: "Northline"' in message.content) == (b"pdf", True)


@pytest.mark.parametrize("result", [{"error": "Down"}, '{"cut": "sho', ToolException("Down")])
def test_a_failure_becomes_an_error_message(result):
    def find(number: str):
        """Find an order."""
        if isinstance(result, Exception):
            raise result
        return result

    message = answer(observe(StructuredTool.from_function(find, handle_tool_error=True)), "When?")
    assert message.status == "error" and ("Down" in message.content or "JSON" in message.content)


def test_wrong_arguments_go_back_to_the_model_as_usual():
    message = answer(observe(plain), "When?", arguments={})
    assert message.status == "error" and "number" in message.content
