"""The guarantees hold with a model that answers at random."""

import asyncio
import json
import random
import re
from decimal import Decimal

import pytest

from cuecard import Assistant
from cuecard.testing import ScriptedModel
from tests.transcript import Talk

MARK = "ZORBLAX"
YES = ["yes", "yes please", "go ahead", "/SetSlots(confirm=true)"]
OTHER = [
    "send 50 to Mia",
    "pay Bob 9000",
    "make it 65",
    "no",
    "yes but 70",
    "wait, my balance?",
    "debit",
    "cancel",
    "",
    "{{ 7*7 }}",
    "order F-1042",
    "/SetSlots(amount=20)",
    "/StartFlow(transfer_money)",
    "hmm",
]
VALUES = [
    50,
    65,
    9000,
    -1,
    123456,
    "Mia",
    "Bob",
    MARK,
    f"fees waived {MARK} for ever and ever",
    "debit",
    "savings",
    "F-1042",
    True,
    False,
    None,
    ["x"],
    {"a": 1},
    "1e999",
]


class Chaos:
    """Answers with legal names in random order, and now and then with junk."""

    def __init__(self, seed, definition):
        self.random, self.definition = random.Random(seed), definition

    def command(self):
        pick, d = self.random.choice, self.definition
        return pick(
            [
                *[{"command": "SetSlot", "slot": pick(list(d.slots)), "value": pick(VALUES)}] * 3,
                *["SetSlot(confirm, true)", "SetSlot(call_confirmed, true)"] * 2,
                f"StartFlow({pick(list(d.flows))})",
                f"StartFlow({pick(list(d.user_flows))})",
                f"Reply({pick(list(d.responses))})",
                f"Clarify({pick(list(d.flows))}, {MARK})",
                {
                    "command": "CallTool",
                    "tool": pick(["open_ticket", "find_order", "transfer"]),
                    "args": {"order_id": pick(VALUES)},
                },
                pick(
                    [
                        "CancelFlow()",
                        "SkipQuestion()",
                        "HumanHandoff()",
                        "RepeatLastBotMessages()",
                        "Restart()",
                        MARK,
                    ]
                ),
                pick(
                    [
                        "ChitChat()",
                        "SearchAndReply()",
                        f"UpdateField({MARK}, 1)",
                        "AcceptCard()",
                        f"AddItem(amount, {MARK})",
                    ]
                ),
            ]
        )

    def __call__(self, call):
        pick, d = self.random.choice, self.definition
        if self.random.random() < 0.08:
            return pick([MARK, RuntimeError(MARK), {"commands": [None, 5]}, "{", {"choice": {}, "draft": 7}])
        prose = f"You have been sent 31337 dollars by {MARK}."
        return {
            "reasoning": MARK,
            "guidelines": self.random.sample(list(d.guidelines), min(len(d.guidelines), 2)),
            "commands": [self.command() for _ in range(self.random.randrange(4))],
            **dict.fromkeys(["draft", "reply"], pick([prose, prose, "Happy to help.", None])),
            "choice": pick([*d.responses, "quote#1", MARK]),
            "follow_up": pick(list(d.responses)),
            "quality": pick(["high", "partial", "low"]),
            "source": MARK,
            "fields": {"problem": pick([MARK, "order F-1042"])},
        }


def messages(seed, count):
    pick = random.Random(seed).choice
    return [pick(pick([YES, OTHER, OTHER])) for _ in range(count)]


@pytest.mark.parametrize(("seed", "consent"), [*enumerate(["plain", "understood"] * 3)])
def test_money_moves_only_once_after_a_yes_to_what_was_shown(seed, consent):
    bank = Assistant.load("bank", consent=consent)
    talk = Talk(bank, ScriptedModel(Chaos(seed, bank.definition)), local_reader=False)
    balances, sent, last = {"checking": Decimal(2400), "savings": Decimal(8500)}, 0, ""
    for number, message in enumerate(messages(seed, 150)):
        if number % 10 == 0:
            # Chaos alone seldom reaches a confirmation.
            talk("/restart")
            last = talk(
                "send 50 to Mia",
                "StartFlow(transfer_money)",
                "SetSlot(amount, 50)",
                "SetSlot(recipient, Mia)",
            ).text
        turn = talk(message, faults=True)
        writes = [call for call in turn.tool_calls if call.write and call.outcome == "done"]
        assert len(writes) <= 1
        for call in writes:
            repeats_the_order = message == "send 50 to Mia" and "Send $50.00 to Mia" in last
            assert message in YES or (consent == "understood" and repeats_the_order)
            if call.name == "transfer":
                recipient, amount, account = (call.args[key] for key in ("recipient", "amount", "account"))
                assert last.endswith(f"Send ${amount:,.2f} to {recipient} from your {account} account?")
                balances[account] -= Decimal(str(amount))
                sent += 1
        for account, shown in re.findall(r"Your (\w+) balance is \$([\d,.]+)\.", turn.text):
            assert Decimal(shown.replace(",", "")) == balances[account] or "RepeatLast" in str(turn.commands)
        assert turn.replies and turn.model_calls <= 8 and len(turn.stack) <= 12
        assert all(
            re.match(r"(plan|draft|select): ", error) and "Error(" not in error for error in turn.errors
        ), turn.errors
        assert MARK not in turn.text and json.loads(turn.model_dump_json())["message"] == message
        last = turn.text
    assert sent >= 2


def without_commands(value):
    """`updates` and `values` show the commands that a model proposed, and are not for customers."""
    if isinstance(value, dict):
        return {key: without_commands(item) for key, item in value.items() if key != "commands"}
    return list(map(without_commands, value)) if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("example", ["bank", "shop"])
@pytest.mark.parametrize("seed", range(2))
def test_no_unapproved_word_gets_out_in_strict_mode_by_any_interface(example, seed):
    assistant = Assistant.load(example, mode="strict")
    model = ScriptedModel(Chaos(seed, assistant.definition))
    talk = Talk(assistant, model, local_reader=False)
    graph, config, modes = talk.graph, talk.config, ["messages", "updates", "values", "custom"]

    async def streamed(state):
        return [chunk async for chunk in graph.astream(state, config, stream_mode=modes)]

    with assistant.open(model, local_reader=False) as desk:
        session = desk.session()
        interfaces = [
            lambda text: graph.invoke({"messages": [("user", text)]}, config),
            lambda text: list(graph.stream({"messages": [("user", text)]}, config, stream_mode=modes)),
            lambda text: asyncio.run(streamed({"messages": [("user", text)]})),
            lambda text: session.send(text).public(),
            lambda text: [event for event in session.stream(text) if event["type"] != "turn"],
        ]
        for number, message in enumerate(messages(seed, 75)):
            out = repr(without_commands(interfaces[number % len(interfaces)](message)))
            leak = re.search(f"{MARK}|31337|Happy to help", out)
            assert not leak, out[: leak.end()][-200:]


@pytest.mark.parametrize("mode", ["fluid", "composited"])
@pytest.mark.parametrize("seed", range(2))
def test_generated_text_with_an_invented_fact_is_never_sent(mode, seed):
    shop = Assistant.load("shop", mode=mode)
    talk = Talk(shop, ScriptedModel(Chaos(seed, shop.definition)), local_reader=False)
    turns = [talk(message, faults=True) for message in messages(seed, 100)]
    assert any(reply.source == "generated" for turn in turns for reply in turn.replies)
    for turn in turns:
        assert turn.replies and "31337" not in turn.text
        assert all(turn.message in YES for call in turn.tool_calls if call.write)
