import pytest

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, said

YES, HOURS = "SetSlot(call_confirmed, true)", "We open at nine."


@tool
def extend(hire: str):
    return {"end": "June"}


def at_the_confirmation(mode="strict", result="It now ends in {extend.end}."):
    assistant = Assistant(
        mode=mode,
        tools=[extend],
        guidelines={"g": {"condition": "Extending.", "tools": "extend", "responses": "extended"}},
        responses={"extended": result, "hours": HOURS},
    )
    model = ScriptedModel()
    talk = Talk(assistant, model, local_reader=False)

    def send(message, *answers):
        model.add(*answers)
        return talk(message)

    send("Extend H-1", plan('CallTool(extend, {"hire": "H-1"})', guidelines=["g"]))
    return send


def about_hours():
    return {"draft": HOURS}, {"choice": "hours", "quality": "high"}


@pytest.mark.parametrize("mode", ["strict", "composited", "fluid"])
@pytest.mark.parametrize(
    ("result", "told"), [("Until {extend.end}.", "extended"), ("Until {extend.day}.", "utter_call_done")]
)
def test_a_write_is_told_first_and_once_beside_a_question(mode, result, told):
    send = at_the_confirmation(mode, result)
    turn = send("yes. and when do you open?", plan(YES, "SearchAndReply()", draft=HOURS), *about_hours())
    assert said(turn) == [told, "hours"]


@pytest.mark.parametrize(("other", "after"), [("hours", ["hours"]), ("extended", [])])
def test_a_write_is_told_first_and_once_beside_a_reply(other, after):
    turn = at_the_confirmation()("yes. and when is it?", plan(f"Reply({other})", YES), {"draft": None})
    assert said(turn) == ["extended", *after]


def test_a_write_is_told_though_the_draft_is_about_something_else():
    assert said(at_the_confirmation()("yes", *about_hours())) == ["extended", "hours"]


def test_an_offered_reply_may_be_chosen_without_its_guideline():
    send = at_the_confirmation()
    send("yes", {"draft": None})
    turn = send("has it been extended?", plan("Reply(extended)"))
    assert (turn.text, turn.refused) == ("It now ends in June.", [])


def test_a_refused_reply_goes_on_to_an_open_one():
    send = at_the_confirmation()
    send("no")
    turn = send("when do you open?", plan("Reply(extended)"), *about_hours())
    assert (said(turn), len(turn.refused)) == (["hours"], 1)
