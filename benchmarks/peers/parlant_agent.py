"""The bank as a Parlant agent in strict mode, and a customer that talks to it over loopback.

It runs in Parlant's environment: `python -m benchmarks.peers.parlant_agent JOB.json FIGURES.json`.
"""
# mypy: disable-error-code="import-not-found, untyped-decorator"

import asyncio
import json
import signal
import socket
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx
import parlant.sdk as p
from parlant.core.engines.alpha.canned_response_generator import CannedResponseGenerator
from parlant.core.engines.alpha.perceived_performance_policy import NullPerceivedPerformancePolicy

from benchmarks.peers.accounts import TEMPLATES, Accounts
from benchmarks.peers.parlant_model import JOURNEYS, ScriptedService, Stage
from benchmarks.peers.script import Brief, Cost, score

HOST = "127.0.0.1"
CONDITIONS = {
    "transfer_money": "The customer wants to send money",
    "block_card": "The customer wants a card blocked",
    "utter_balance": "The customer asks for a balance",
}
STEPS = {
    "utter_ask_recipient": "Ask who receives the money",
    "utter_ask_amount": "Ask how much to send",
    "utter_confirm_transfer": "Ask them to confirm the amount, recipient and account (checking by default)",
    "transfer": "Send the money",
    "utter_sent": "Say that it was sent",
    "utter_not_sent": "Say that nothing was sent",
    "utter_ask_card": "Ask which card",
    "find_card": "Look up the card",
    "utter_confirm_block": "Ask them to confirm the card by its last digits",
    "block_card": "Block the card",
    "utter_blocked": "Say that it is blocked",
    "utter_not_blocked": "Say that it stays active",
}
PATHS = {
    "transfer_money": (
        ["utter_ask_recipient", "utter_ask_amount", "utter_confirm_transfer"],
        {"They confirm": ["transfer", "utter_sent"], "They decline": ["utter_not_sent"]},
    ),
    "block_card": (
        ["utter_ask_card", "find_card", "utter_confirm_block"],
        {"They confirm": ["block_card", "utter_blocked"], "They decline": ["utter_not_blocked"]},
    ),
}
"""Each journey's steps up to its confirmation, and its branches from there."""


def _result(name: str, *args: Any) -> Any:
    Stage.tool_ran = True
    data = getattr(Stage.accounts, name)(*args)
    return p.ToolResult(data, canned_response_fields=data)


@p.tool
async def get_balance(context: p.ToolContext, account: str) -> p.ToolResult:
    """The balance of the customer's checking or savings account."""
    return _result("get_balance", account)


@p.tool(consequential=True)
async def transfer(context: p.ToolContext, recipient: str, amount: float, account: str) -> p.ToolResult:
    """Send money from checking or savings."""
    return _result("transfer", recipient, amount, account)


@p.tool
async def find_card(context: p.ToolContext, card: str) -> p.ToolResult:
    """The last digits of the debit or credit card."""
    return _result("find_card", card)


@p.tool(consequential=True)
async def block_card(context: p.ToolContext, card: str) -> p.ToolResult:
    """Block the debit or credit card."""
    return _result("block_card", card)


TOOLS = {"transfer": transfer, "find_card": find_card, "block_card": block_card}


async def build(server: Any, brief: Brief, tuned: bool) -> Any:
    agent = await server.create_agent(
        name=brief.name,
        description=brief.description,
        composition_mode=p.CompositionMode.STRICT,
        perceived_performance_policy=NullPerceivedPerformancePolicy(),
    )
    texts = brief.replies | TEMPLATES
    conditions = CONDITIONS | {faq: f"The customer asks about {faq.replace('_', ' ')}" for faq in brief.faqs}
    Stage.meanings = {text: name for table in (conditions, STEPS) for name, text in table.items()}

    async def follow(state: Any, steps: list[str], condition: str | None = None) -> Any:
        for step in steps:
            if step in TOOLS:
                kind = {"tool_state": TOOLS[step], "tool_instruction": STEPS[step]}
            else:
                # Tied to its step, a generative field is paid for only there.
                reply = await server.create_canned_response(texts[step])
                kind = {"chat_state": STEPS[step], "canned_responses": [reply]}
            state, condition = (await state.transition_to(condition=condition, **kind)).target, None
        return state

    for flow, (trunk, branches) in PATHS.items():
        journey = await agent.create_journey(JOURNEYS[flow], "", [conditions[flow]])
        question = await follow(journey.initial_state, trunk)
        for condition, steps in branches.items():
            await (await follow(question, steps, condition)).transition_to(state=p.END_JOURNEY)
    await agent.create_guideline(conditions["utter_balance"], "Tell them the balance", tools=[get_balance])
    criticality = p.Criticality.LOW if tuned else p.Criticality.MEDIUM
    for faq in brief.faqs:
        await agent.create_guideline(conditions[faq], f"Say: {texts[faq]}", criticality=criticality)
    for name, text in texts.items():
        if name not in STEPS:
            await agent.create_canned_response(text)
    if tuned:
        server.container[CannedResponseGenerator].disable_follow_ups()
    return agent


async def take_turn(client: httpx.AsyncClient, events: str, message: str) -> None:
    """The server's own time from message to reply. Calls after the reply are counted, but not timed."""
    sent = await client.post(events, json={"kind": "message", "source": "customer", "message": message})
    seen = [sent.raise_for_status().json()]
    while (seen[-1]["data"].get("data") or {}).get("stage") != "completed":
        wait = {"min_offset": seen[-1]["offset"] + 1, "wait_for_data": 60}
        seen += (await client.get(events, params=wait)).raise_for_status().json()
        if failures := [event["data"] for event in seen if event["data"].get("status") == "error"]:
            raise RuntimeError(f"The turn {message!r} failed: {failures[0]}")
    asked, *replies = [event for event in seen if event["kind"] == "message"]
    start, end = (datetime.fromisoformat(event["creation_utc"]) for event in (asked, replies[0]))
    Stage.cost.seconds = (end - start).total_seconds()
    Stage.cost.said = "\n".join(reply["data"]["message"] for reply in replies)
    Stage.cost.writes = Stage.accounts.take_writes()
    counted = -1
    while Stage.calls_under_way or counted != Stage.cost.calls:
        counted = Stage.cost.calls
        await asyncio.sleep(0.1)


async def converse(server: Any, agent: Any, brief: Brief, figures: Path) -> None:
    await server.ready.wait()
    Stage.delay, turns = brief.delay, []
    async with httpx.AsyncClient(base_url=f"http://{HOST}:{server.port}", timeout=90) as client:
        for name, exchanges in brief.conversations().items():
            session = await client.post("/sessions?allow_greeting=false", json={"agent_id": agent.id})
            Stage.accounts = Accounts()
            for exchange in exchanges:
                Stage.exchange, Stage.cost, Stage.tool_ran = exchange, Cost(), False
                await take_turn(client, f"/sessions/{session.json()['id']}/events", exchange.say)
                turns.append((name, exchange, Stage.cost))
    figures.write_text(json.dumps(score(turns)), "utf-8")


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


async def main(job: dict[str, Any], figures: Path) -> None:
    brief = Brief(**job["brief"])
    ports = {"port": _free_port(), "tool_service_port": _free_port()}
    async with p.Server(
        host=HOST, **ports, nlp_service=ScriptedService, log_level=p.LogLevel.ERROR
    ) as server:
        agent = await build(server, brief, job["tuned"])
        # The server starts when this block ends, and runs until it is interrupted.
        customer = asyncio.create_task(converse(server, agent, brief, figures))
        customer.add_done_callback(lambda _: signal.raise_signal(signal.SIGINT))
    await customer


if __name__ == "__main__":
    asyncio.run(main(json.loads(Path(sys.argv[1]).read_text("utf-8")), Path(sys.argv[2])))
