"""Rendered prompts are committed, so that a change shows in the diff. UPDATE_SNAPSHOTS=1 rewrites them."""

import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan, proposal
from tests.transcript import Talk

LOOK_UP = plan('CallTool(find_order, {"order_id": "F-1042"})', guidelines=["order_status"])
CASES = {
    "bank": (
        ["send 50 to Mia", "no, 65"],
        [
            plan("StartFlow(transfer_money)", "SetSlot(amount, 50)", "SetSlot(recipient, Mia)"),
            plan("SetSlot(amount, 65)"),
        ],
    ),
    "shop": (
        ["where is F-1042?"],
        [LOOK_UP, plan(draft="It weighs 77 kg."), {"draft": "Your tent is on its way."}],
    ),
    "retail": (
        ["I'm Ada Moss, zip 97205. Cancel my kettle, I no longer need it.", "When would I get the money?"],
        [
            proposal(sign_in=True),
            proposal(("find_by_name", {"full_name": "Ada Moss", "zip_code": "97205"})),
            proposal(("cancel_order", {"order_id": "L-1002", "reason": "no longer needed"})),
            proposal(draft="Within 5 working days."),
        ],
    ),
    "lesson": (
        [None, "I have to go"],
        [plan(draft="Hello! What is your word?"), plan("EndInterview(customer_left)", draft="Bye!"), {}],
    ),
}


@pytest.mark.parametrize("example", CASES)
def test_the_prompts_are_as_committed(example):
    messages, answers = CASES[example]
    with ScriptedModel(answers) as model:
        talk = Talk(
            Assistant.load(example),
            model,
            local_reader=False,
            clock=lambda: datetime(2027, 1, 6, 9, tzinfo=UTC),
        )
        for message in messages:
            talk(message)
    last = {call.task: call.prompt for call in model.calls}
    rendered = "".join(f"======== {task}\n{prompt}\n" for task, prompt in last.items())
    snapshot = Path(__file__).parent / "snapshots" / f"{example}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(rendered, "utf-8")
    # Near ties in a shortlist may fall either way on another processor.
    assert sorted(rendered.splitlines()) == sorted(snapshot.read_text("utf-8").splitlines())


def test_the_picture_in_the_manual_is_todays_graph():
    picture, drawn = Path(__file__).parent.parent / "docs/images/graph.svg", Assistant().picture().svg()
    if os.environ.get("UPDATE_SNAPSHOTS"):
        picture.write_text(drawn, "utf-8")
    assert picture.read_text("utf-8") == drawn
