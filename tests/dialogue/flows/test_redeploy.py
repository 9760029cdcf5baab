import pytest

from cuecard import Assistant
from cuecard.core.errors import StoreError
from cuecard.core.session import SessionState
from tests.transcript import Talk, called, said

A, B, C, OK, SAVE = (
    {"collect": "a"},
    {"collect": "b"},
    {"collect": "c"},
    {"collect": "ok", "confirms": True},
    {"action": "save"},
)


def save(a: int): ...


def deploy(*steps, saver=None, name="form", a="int", question="Save {a}?"):
    assistant = Assistant(
        slots={"a": a, "b": "int", "c": "int", "ok": "bool"},
        responses={f"utter_ask_{slot}": f"{slot}?" for slot in "abc"} | {"utter_ask_ok": question},
        flows={name: {"description": "Form.", "steps": list(steps)}},
        tools=[save],
    )
    return Talk(assistant, saver=saver)


def begun(*steps):
    talk = deploy(*steps)
    talk("500", "StartFlow(form)", "SetSlot(a, 500)")
    return talk


@pytest.mark.parametrize("steps", [(A, B, C), (A, B, C, OK, SAVE)])
def test_a_flow_carries_on_if_what_it_has_passed_is_unchanged(steps):
    assert said(deploy(*steps, saver=begun(A, B).saver)("/SetSlots(b=2)")) == ["utter_ask_c"]


def test_a_new_step_before_the_question_restarts_the_flow_with_its_answers():
    turn = deploy(C, A, B, saver=begun(A, B).saver)("/SetSlots(b=2)")
    assert (said(turn), turn.slots) == (["utter_inform_code_change", "utter_ask_c"], {"a": 500, "b": 2})


def test_a_new_rule_applies_to_a_value_that_awaits_confirmation():
    limited = A | {"rejections": [{"if": "slots.a > 100", "utter": "utter_refused"}]}
    turn = deploy(limited, OK, SAVE, saver=begun(A, OK, SAVE).saver)("yes")
    assert (called(turn), said(turn)[-2:]) == ([], ["utter_refused", "utter_ask_a"])


def test_a_flow_that_is_gone_is_stopped_with_a_notice():
    turn = deploy(A, name="other", saver=begun(A, B).saver)("/SetSlots(b=2)")
    assert (said(turn)[0], turn.stack) == ("utter_inform_flow_gone", [])


def test_a_changed_flow_that_has_written_is_not_gone_over_again():
    talk = begun(A, OK, SAVE, B)
    talk("yes")
    turn = deploy(C, A, OK, SAVE, B, saver=talk.saver)("yes")
    assert (called(turn), turn.stack) == ([], [])


def test_a_session_from_a_newer_release_is_refused_and_not_overwritten():
    with pytest.raises(StoreError, match="newer"):
        SessionState.restore({"format": 99})


@pytest.mark.parametrize(
    ("change", "asked"),
    [
        ({}, None),
        ({"question": "Save {a} twice?"}, "utter_ask_ok"),
        ({"a": {"type": "int", "max_value": 100}}, "utter_ask_a"),
    ],
)
def test_a_confirmation_stored_without_its_terms_stands_only_if_valid_and_the_same(
    monkeypatch, change, asked
):
    with monkeypatch.context() as patched:
        patched.setattr("cuecard.dialogue.turns.note_terms", lambda dialogue: None)
        saver = begun(A, OK, SAVE).saver
    turn = deploy(A, OK, SAVE, saver=saver, **change)("yes")
    assert called(turn) == ([] if asked else ["save"])
    assert not asked or said(turn)[-1] == asked
