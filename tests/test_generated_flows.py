"""The guarantees hold for flows that are made up at random, read by a model that answers at random."""

import json
import random
import re

import pytest

from cuecard import Assistant, Refusal, Result, tool
from cuecard.core.errors import DefinitionError
from cuecard.testing import ScriptedModel
from tests.transcript import Talk

FLOWS = ["one", "two", "three", "four"]
NUMBERS = ["a", "b", "c"]
PATTERNS = ["completed", "correction", "cancel_flow", "continue_interrupted", "internal_error", "chitchat"]
RESPONSES = {
    **{f"utter_ask_{slot}": f"{slot}?" for slot in [*NUMBERS, "more", "sure"]},
    "utter_ask_ok": "Pay {a}?",
    "utter_stock": "Stock {look.version} and {version}.",
    "utter_plain": "Noted.",
    "utter_bad": "Not that.",
}
EXPECTED = re.compile(
    r"^plan: |^draft: |^\w+: OSError|stopped at|arguments are not valid|with no confirmation"
)


def block(rng, index):
    """A few steps that belong together. A flow calls only later ones, so that calls never go round."""
    slot = rng.choice(NUMBERS)
    ask = {"collect": slot, "ask_before_filling": rng.random() < 0.3, "optional": rng.random() < 0.2}
    confirm = {"collect": "ok", "confirms": True, "optional": rng.random() < 0.1}
    pay = {"action": "pay"} | ({"undo": "refund"} if rng.random() < 0.3 else {})
    choices = [
        [ask],
        [ask | {"rejections": [{"if": f"slots.{slot} = 3", "utter": "utter_bad"}]}],
        [{"collect": "a", "ask_before_filling": rng.random() < 0.5}, confirm, pay],
        [{"collect": "a"}, confirm, ask, pay],
        [{"action": "look"}, ask, {"action": "utter_stock"}],
        [{"collect": "b"}, {"action": "note"}],
        [{"set_slots": [{slot: rng.choice([None, 1])}]}],
        [{"action": "utter_plain"}],
        *([[{"call": rng.choice(FLOWS[index + 1 :])}]] * 2 if FLOWS[index + 1 :] else []),
    ]
    return [dict(step) for step in rng.choice(choices)]


def flow(rng, index):
    blocks = [block(rng, index) for _ in range(rng.randint(1, 4))]
    for number, steps in enumerate(blocks):
        steps[0]["id"] = f"s{number}"
    for steps in blocks:
        if rng.random() < 0.35:
            jump = {"if": "slots.more", "then": f"s{rng.randrange(len(blocks))}"}
            onward = {"else": [{"action": "utter_plain"}]}
            steps.append({"collect": "more", "ask_before_filling": True, "next": [jump, onward]})
    link = [{"link": rng.choice([name for name in FLOWS if name != FLOWS[index]])}]
    steps = [step for steps in blocks for step in steps] + (link if rng.random() < 0.25 else [])
    return {"description": f"Flow {FLOWS[index]}.", "steps": steps}


def pattern(rng, name):
    does = {"correction": "action_correct_flow_slot", "cancel_flow": "action_cancel_flow"}
    act = {"action": does.get(name, "utter_plain")}
    ask = {
        "collect": "sure",
        "ask_before_filling": True,
        "next": [{"if": "slots.sure", "then": [act]}, {"else": "done"}],
    }
    return {"description": "A repair that asks.", "steps": [ask, {"id": "done", "action": "utter_plain"}]}


class World:
    """Every write moves the version on. What a tool does depends only on its arguments and the version."""

    def __init__(self):
        self.version = 0

    def write(self, value):
        if value == 4:
            raise Refusal("No.", ask=["a", None][self.version % 2])
        self.version += 1
        if value == 5:
            raise OSError("down")

    def tools(self):
        @tool(read_only=True)
        def look():
            return Result({"version": self.version}, slots={"version": self.version})

        def pay(a: int):
            self.write(a)

        def refund(a: int):
            self.version += 1

        @tool(confirm=False)
        def note(b: int):
            self.write(b)

        return [look, pay, refund, note]


def generated(seed, world):
    rng = random.Random(seed)
    while True:
        flows = {name: flow(rng, index) for index, name in enumerate(FLOWS)}
        flows |= {f"pattern_{name}": pattern(rng, name) for name in PATTERNS if rng.random() < 0.15}
        slots = dict.fromkeys([*NUMBERS, "version"], "int") | dict.fromkeys(["ok", "more", "sure"], "bool")
        try:
            return Assistant(
                slots=slots,
                flows=flows,
                responses=RESPONSES,
                tools=world.tools(),
                on_handoff=lambda handoff: True,
            )
        except DefinitionError:
            continue


def move(rng, last):
    """A message, and what the model makes of it: mostly an answer to the question, so that flows get on."""
    number, asked = rng.choice([1, 1, 2, 2, 3, 4, 5, 6]), (last or "").removeprefix("utter_ask_")
    answer = [f"SetSlot({asked}, {number if asked in NUMBERS else rng.random() < 0.75})"]
    others = [
        *[f"StartFlow({rng.choice(FLOWS)})", f"SetSlot({rng.choice(NUMBERS)}, {number})"] * 4,
        *["CancelFlow()", "SkipQuestion()", "ChitChat()", "SearchAndReply()", "RepeatLastBotMessages()"],
        *[
            "SetSlot(ok, true)",
            "HumanHandoff()",
            "Clarify(one, two)",
            f"SetSlot({rng.choice(NUMBERS)}, null)",
        ],
    ]
    commands = answer if asked != last and rng.random() < 0.8 else []
    commands += rng.sample(others, rng.choice([0, 0, 0, 1, 2]) if commands else rng.randint(1, 3))
    rng.shuffle(commands)
    message = "yes" if asked == "ok" and rng.random() < 0.8 else f"it is {number}"
    return message, OSError("down") if rng.random() < 0.04 else {"commands": commands, "draft": None}


def play(seed, turns):
    rng, world, answer = random.Random(seed), World(), {}
    model = ScriptedModel(lambda call: answer["plan"] if call.task == "plan" else {"draft": None})
    talk = Talk(generated(seed, world), model, local_reader=False)
    replay = Talk(generated(seed, World()), ScriptedModel(lambda call: {"draft": None}), local_reader=False)
    last, agreed, failed = None, [], False
    for _ in range(turns):
        message, answer["plan"] = move(rng, last and last.response)
        before, paused = world.version, bool(talk.turns and talk.turns[-1].paused)
        event = {"event": "hand_back"} if paused and rng.random() < 0.7 else {}
        turn = talk(message, faults=True, **event)
        assert all(EXPECTED.search(error) for error in turn.errors), turn.errors
        assert turn.replies or turn.paused
        if "SetSlot(ok, true)" in turn.commands:
            assert message == "yes" and last.response == "utter_ask_ok"
            agreed.append(last.text)
        if last and len(turn.proposed) == 1 and re.match(rf"SetSlot\({last.text[0]}, \d", turn.proposed[0]):
            assert last.text[1:] != "?" or not turn.refused, "An answer to the question was turned away."
        steps = [event.value for event in turn.events if event.kind == "step"]
        if "action_pay" in steps and turn.commands == ["SetSlot(ok, true)"]:
            assert turn.tool_calls or "changed" in turn.text, "A write that was agreed to was passed over."
        for call in turn.tool_calls:
            if call.name == "pay":
                agreed.remove(f"Pay {call.args['a']}?")
        for shown in re.findall(r"Stock (\d+) and (\d+)", turn.text):
            assert before <= int(shown[0]) <= world.version and shown[0] == shown[1]
        session = talk.graph.get_state(talk.config).values["session"]
        assert len(json.dumps(session)) < 40_000 and len(turn.stack) <= 16
        failed |= any(error.startswith("plan") for error in turn.errors)
        if not failed:
            again = replay(message, *turn.proposed or ["CannotHandle()"], faults=True, **event)
            assert (again.text, again.slots, again.stack) == (turn.text, turn.slots, turn.stack)
        last = turn.replies[-1] if turn.replies else None
    return talk.turns


@pytest.mark.parametrize("seed", range(6))
def test_the_guarantees_hold_in_any_flow(seed):
    assert len(play(seed, 50)) == 50
