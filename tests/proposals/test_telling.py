import pytest

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, define, said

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


CLAIMS = """
responses:
  sorry: {text: I am sorry about that.}
  utter_confirm_open_claim: 'Open a claim for "{description}"?'
guidelines:
  problem: {condition: Something is lost., action: Open a claim., tools: [open_claim], responses: [sorry]}
"""


def open_claim(description: str):
    """Open a claim."""


def lost_shirt(mode):
    call = 'CallTool(open_claim, {"description": "One of the shirts is missing"})'

    def model(asked):
        if asked.task == "plan":
            return plan("Reply(sorry)", call, guidelines=["problem"])
        return {"draft": "Which shirt?", "choice": None, "quality": "low", "unanswered": []}

    return Talk(define(CLAIMS, open_claim, mode=mode), ScriptedModel(model))("one of my shirts is missing!")


def test_a_call_that_lacks_a_value_asks_for_it_after_an_approved_reply():
    assert said(lost_shirt("strict")) == ["sorry", "utter_missing_params"]


def test_the_authors_confirmation_may_show_a_paraphrase():
    assert lost_shirt("fluid").text.endswith('Open a claim for "One of the shirts is missing"?')


def test_the_first_of_two_writes_is_told_before_the_second_is_asked_about():
    @tool
    def pay(bill: str):
        return {"paid": 40}

    guidelines = {
        "g": {"condition": "Always.", "tools": ["extend", "pay"], "responses": ["extended", "paid"]}
    }
    responses = {"extended": "Until {extend.end}.", "paid": "You paid {pay.paid}."}
    calls = plan('CallTool(extend, {"hire": "H-1"})', 'CallTool(pay, {"bill": "B-2"})', guidelines=["g"])
    model = ScriptedModel(
        [calls, plan(YES, "Reply(extended)", guidelines=["g"]), {"draft": "The hire is H-1."}]
    )
    talk = Talk(Assistant(tools=[extend, pay], guidelines=guidelines, responses=responses), model)
    talk("Extend H-1 and pay B-2")
    assert said(talk("yes")) == ["extended", "utter_ask_call_confirmed"]
    turn = talk("yes. and did my hire get extended?")
    assert ([reply.text for reply in turn.replies], turn.errors) == (["You paid 40.", "The hire is H-1."], [])


def two_calls(*answers):
    @tool
    def cancel(visit: str):
        return {"ok": True}

    guidelines = {"g": {"condition": "Always.", "tools": ["extend", "cancel"]}}
    model = ScriptedModel([plan(*each, guidelines=["g"]) for each in answers] + [{"draft": None}] * 2)
    return Talk(Assistant(tools=[extend, cancel], guidelines=guidelines), model)


def made(turn):
    return [call.args for call in turn.tool_calls if call.write]


def cancelling(visit):
    return f'CallTool(cancel, {{"visit": "{visit}"}})'


def test_a_call_that_was_refused_beside_another_request_does_not_come_back():
    talk = two_calls(
        [cancelling("V-1")], ["SetSlot(call_confirmed, false)", 'CallTool(extend, {"hire": "H-1"})']
    )
    talk("Cancel V-1")
    assert said(talk("no, leave that, and extend H-1 please")) == [
        "utter_call_declined",
        "utter_ask_call_confirmed",
    ]
    turn = talk("yes")
    assert made(turn) == [{"hire": "H-1"}] and "V-1" not in turn.text


def test_a_yes_stands_beside_a_call_that_is_already_queued():
    talk = two_calls([cancelling("V-1"), cancelling("V-2")], [YES, cancelling("V-2")])
    talk("Cancel V-1 and V-2")
    turn = talk("yes, and the June one too")
    assert made(turn) == [{"visit": "V-1"}] and "V-2" in turn.text
    assert made(talk("yes please")) == [{"visit": "V-2"}]


def test_a_yes_beside_a_new_call_of_the_same_tool_loses_neither():
    talk = two_calls([cancelling("V-1")], [YES, cancelling("V-2")])
    talk("Cancel V-1")
    turns = [talk(message) for message in ("yes, and also V-2", "yes please", "sure")]
    assert sorted(args["visit"] for turn in turns for args in made(turn)) == ["V-1", "V-2"]


def test_a_reply_whose_read_the_write_has_outdated_reads_again():
    ends = ["May"]

    @tool(read_only=True)
    def look():
        return {"end": ends[-1]}

    @tool
    def prolong():
        ends.append("June")
        return {"ok": True}

    guidelines = {"g": {"condition": "Always.", "tools": ["look", "prolong"], "responses": "ending"}}
    model = ScriptedModel(
        [plan("CallTool(look, {})", guidelines=["g"]), plan("Reply(ending)", guidelines=["g"])]
    )
    responses = {"ending": "It ends in {look.end}."}
    talk = Talk(Assistant(tools=[look, prolong], guidelines=guidelines, responses=responses), model)
    assert talk("When does my hire end?").text == "It ends in May."
    model.add(plan("CallTool(prolong, {})", guidelines=["g"]), plan(YES, "Reply(ending)", guidelines=["g"]))
    talk("Prolong my hire")
    turn = talk("yes. and when does it end then?")
    assert (turn.replies[-1].text, turn.model_calls, turn.errors) == ("It ends in June.", 1, [])
