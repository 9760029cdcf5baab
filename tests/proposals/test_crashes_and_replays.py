import json
import shutil
from types import SimpleNamespace

import pytest

from cuecard import Assistant
from cuecard.assistant import locate
from cuecard.core.errors import StoreError
from cuecard.stores import turns
from cuecard.stores.shelf import Shelf
from cuecard.stores.writes import Writes
from cuecard.testing import ScriptedModel, proposal
from cuecard.testing.conversations import run_tests
from tests.proposals.conftest import cancel, exchange, move, shop_of, writes
from tests.transcript import said

THREE = proposal(move("L-1003"), cancel("L-1002"), cancel("L-1003"))


def counted():
    made = []
    assistant = Assistant.load("retail")
    for name in ("cancel_order", "change_address"):
        tool = assistant.resources.tools[name]
        tool.bound = lambda args, context, bound=tool.bound: (
            made.append(args["order_id"]),
            bound(args, context),
        )[1]
    return assistant, made


def failing_on(number, real):
    seen = []

    def fail(*args):
        seen.append(args)
        if len(seen) >= number:
            raise StoreError("gone")
        return real(*args)

    return fail


@pytest.mark.parametrize("reply", ["yes", "Yes, I found them cheaper elsewhere."])
@pytest.mark.parametrize(
    ("owner", "name", "number"), [(Writes, "begin", 2), (Writes, "begin", 3), (turns, "append", 1)]
)
def test_a_crash_in_mid_batch_repeats_nothing_and_the_rest_is_finished(
    tmp_path, monkeypatch, reply, owner, name, number
):
    assistant, made = counted()
    with assistant.open(ScriptedModel([THREE, proposal(accepts=[1, 2, 3])]), tmp_path / "db") as desk:
        desk.session("s", customer="C-100").send("Change all of it")
        with monkeypatch.context() as patch, pytest.raises(StoreError):
            patch.setattr(owner, name, failing_on(number, getattr(owner, name)))
            desk.session("s").send(reply)
    with assistant.open(ScriptedModel(), tmp_path / "db") as desk:
        turn = desk.session("s").send(reply)
    assert (made, [outcome for *_, outcome in writes(turn)]) == (["L-1003", "L-1002", "L-1003"], ["done"] * 3)
    assert said(turn)[:3] == ["utter_call_made", "utter_done_cancel_order", "utter_done_cancel_order"]


def test_a_write_whose_outcome_was_lost_is_told_as_unknown(tmp_path, monkeypatch):
    assistant, made = counted()
    with assistant.open(ScriptedModel([THREE]), tmp_path / "db") as desk:
        desk.session("s", customer="C-100").send("Change all of it")
        with monkeypatch.context() as patch, pytest.raises(StoreError):
            patch.setattr(Writes, "finish", failing_on(2, Writes.finish))
            patch.setattr(Writes, "begin", failing_on(3, Writes.begin))
            desk.session("s").send("yes")
        turn = desk.session("s").send("yes")
        reading = SimpleNamespace(shelf=Shelf(desk.db), idempotency_key=None)
        assert shop_of(assistant).read_order(reading, "L-1003")["status"] == "packing"
    assert (made, said(turn)[:3]) == (
        ["L-1003", "L-1002"],
        ["utter_call_made", "utter_call_unknown", "utter_calls_not_tried"],
    )


def test_a_fork_that_accepts_other_calls_repeats_none():
    assistant, made = counted()
    with assistant.open(ScriptedModel([proposal(move("L-1002"), move("L-1003"))])) as desk:
        session = desk.session(customer="C-100")
        session.send("Move both")
        session.send("Only 2")
        session.fork(1).send("yes")
    assert made == ["L-1003", "L-1002"]


def test_a_recorded_conversation_plays_again_with_no_model(tmp_path):
    shutil.copytree(locate("retail"), folder := tmp_path / "shop", ignore=shutil.ignore_patterns("tests"))
    steps = [
        {"user": "Swap my light for the black one. What would two cost?"},
        {"user": "ada@example.com"},
        {"bot": "Two would be $83.00."},
        {"utter": "utter_confirm_calls"},
        {"user": "Yes, that one suits my desk."},
        {"tool_called": "exchange_items"},
    ]
    (file := tmp_path / "case.yml").write_text(
        json.dumps({"test_cases": [{"test_case": "swap", "steps": steps}]})
    )
    answers = [
        proposal(sign_in=True),
        proposal(("get_product", {"product_id": "P-LAMP"})),
        proposal(exchange(), draft="Two would be $83.00[[=2*41.50]]."),
        proposal(accepts=[1]),
    ]
    with ScriptedModel(answers) as model:
        assert not run_tests(folder, [file], model=model, record=True).failed
    report = run_tests(folder, [file])
    assert report.results[0].status == "passed" and not any(
        turn.model_calls for turn in report.results[0].turns
    )
