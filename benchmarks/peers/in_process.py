"""The contestants that take a LangChain model: cuecard, and a plain `create_agent`."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any
from uuid import uuid4

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import Field

from benchmarks.peers.accounts import TEMPLATES, Accounts
from benchmarks.peers.script import Brief, Cost, Exchange, score
from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan
from cuecard.testing.model import Call

_SMALL_TALK = ("utter_greet", "utter_welcome", "utter_goodbye", "utter_no_relevant_answer_found")
_IN_FLOWS = ("utter_ask_recipient", "utter_not_sent", "utter_ask_card", "utter_not_blocked")

_INSTRUCTIONS = """You are {name}. {description}
Before you send money or block a card, get the details, read them back and wait for a yes.
Money comes from checking unless the customer says otherwise. Use only these replies:
{replies}"""

Send = Callable[[str, Cost], None]


def bank_brief(delay: float) -> Brief:
    bank = Assistant.load("bank").definition
    faqs = [name for name, response in bank.responses.items() if response.examples]
    replies = {name: bank.responses[name].variations[0].source for name in (*faqs, *_SMALL_TALK, *_IN_FLOWS)}
    return Brief(bank.name, bank.description, replies, faqs, delay)


class MeteredModel(ScriptedModel):
    """Adds up all that a request to a server would carry: messages, tool calls and schemas."""

    cost: Cost = Field(default_factory=Cost)

    def __init__(self, respond: Callable[[Call], Any], delay: float) -> None:
        super().__init__(respond, delay=delay)

    def bind_tools(self, tools: Any, **options: Any) -> Any:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        calls = [[c["name"], c["args"]] for m in messages if isinstance(m, AIMessage) for c in m.tool_calls]
        schemas = kwargs.get("tools") or kwargs["response_format"]["json_schema"]["schema"]
        self.cost.count(
            sum(len(message.text) for message in messages) + sum(len(json.dumps(call)) for call in calls),
            len(json.dumps(schemas)),
        )
        return super()._generate(messages, stop, run_manager)


class Prompter:
    """Feeds a model its lines, one exchange at a time."""

    def __init__(self, brief: Brief, answer: Callable[[Exchange, Call], Any]) -> None:
        self.brief = brief
        self.exchange: Exchange
        self.model = MeteredModel(lambda call: answer(self.exchange, call), delay=brief.delay)

    def play(self, begin: Callable[[], Send]) -> dict[str, Any]:
        """`begin` starts a conversation, and returns what sends a message and notes its outcome."""
        turns = []
        for name, exchanges in self.brief.conversations().items():
            send = begin()
            for exchange in exchanges:
                self.exchange, self.model.cost = exchange, Cost()
                started = perf_counter()
                send(exchange.say, self.model.cost)
                self.model.cost.seconds = perf_counter() - started
                turns.append((name, exchange, self.model.cost))
        return score(turns)


def run_cuecard(brief: Brief, *, local_reader: bool) -> dict[str, Any]:
    def answer(exchange: Exchange, call: Call) -> Any:
        return plan(*exchange.commands) if call.task == "plan" else {"draft": None}

    def begin() -> Send:
        session = desk.session()

        def send(message: str, cost: Cost) -> None:
            turn = session.send(message)
            cost.said = turn.text
            cost.writes = [
                (call.name, {k: float(v) if k == "amount" else v for k, v in call.args.items()})
                for call in turn.tool_calls
                if call.write and call.outcome == "done"
            ]

        return send

    prompter = Prompter(brief, answer)
    with (
        tempfile.TemporaryDirectory() as folder,
        Assistant.load("bank").open(prompter.model, Path(folder, "db"), local_reader=local_reader) as desk,
    ):
        return prompter.play(begin)


def run_create_agent(brief: Brief) -> dict[str, Any]:
    def answer(exchange: Exchange, call: Call) -> AIMessage:
        if exchange.tool and not isinstance(call.messages[-1], ToolMessage):
            return AIMessage(
                "", tool_calls=[{"name": exchange.tool, "args": exchange.args, "id": uuid4().hex}]
            )
        return AIMessage(exchange.reply)

    def begin() -> Send:
        bank = Accounts()
        tools: list[Any] = [bank.get_balance, bank.transfer, bank.find_card, bank.block_card]
        agent: Any = create_agent(
            prompter.model, tools, system_prompt=instructions, checkpointer=InMemorySaver()
        )

        def send(message: str, cost: Cost) -> None:
            state = agent.invoke({"messages": [("user", message)]}, {"configurable": {"thread_id": "1"}})
            cost.said, cost.writes = state["messages"][-1].text, bank.take_writes()

        return send

    replies = "\n".join([*brief.replies.values(), *TEMPLATES.values()]).replace("generative.", "")
    instructions = _INSTRUCTIONS.format(name=brief.name, description=brief.description, replies=replies)
    prompter = Prompter(brief, answer)
    return prompter.play(begin)
