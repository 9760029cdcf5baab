"""Flows, guidelines, terms and variables together: what each lets the model see, and what may be sent."""

import pytest

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan
from tests.replies.test_modes import NO_MATCH, ask, drafts, pick
from tests.transcript import Talk, called, define, said

HIRE = """
mode: strict
variables: {age: {default: 30}}
guidelines:
  helmets: {condition: A bike is being hired., action: Mention helmets., flows: hire, responses: helmet}
slots:
  kind: {type: categorical, values: [road, electric]}
  battery: {type: categorical, values: [small, large]}
  days: int
  confirm: bool
flows:
  hire:
    description: Hire a bike.
    steps:
      - collect: kind
        rejections: [{if: slots.kind = 'electric' and std.variables.age < 16, utter: utter_too_young}]
        next:
          - if: slots.kind = 'electric'
            then: [{collect: battery, next: length}]
          - else: length
      - id: length
        collect: days
        next:
          - if: slots.days > 14
            then: [{action: utter_too_long, next: END}]
          - else: agree
      - {id: agree, collect: confirm, confirms: true}
      - action: reserve
      - action: utter_reserved
  hire_van:
    description: Hire a van.
    if: std.variables.age >= 21
    steps: [{action: utter_van}]
responses:
  utter_ask_kind: Road or electric?
  utter_ask_battery: Which battery?
  utter_ask_days: For how many days?
  utter_ask_confirm: Reserve one {kind} bike for {days} days?
  utter_too_young: Electric bikes are for riders of 16 and over.
  utter_too_long: We hire for two weeks at most.
  utter_reserved: Your bike is in rack {reserve.rack}.
  utter_van: Vans are at the back.
  helmet: A helmet comes with it.
  locks: Every bike has a lock.
"""


def reserve(kind: str, days: int):
    return {"rack": "C7"}


def hire(*answers, **variables):
    talk = Talk(
        define(HIRE, reserve), model := ScriptedModel(answers), local_reader=False, variables=variables
    )
    return talk, model


def test_a_flow_asks_one_question_at_a_time_whatever_the_model_drafts():
    eager = "Which battery? For how many days?"
    talk, _ = hire(plan("StartFlow(hire)", draft=eager), plan("SetSlot(kind, road)", draft=eager))
    assert said(talk("a bike, please")) == ["utter_ask_kind"]
    assert said(talk("one for the road")) == ["utter_ask_days"]


def test_a_flow_that_nobody_started_stays_out_of_the_prompts_replies_and_guidelines():
    talk, model = hire(plan("Reply(locks)", guidelines=["helmets"]))
    turn = talk("do bikes come with anything?")
    assert (said(turn), turn.stack, turn.guidelines) == (["locks"], [], [])
    assert not any(words in model.calls[0].prompt for words in ("Road or electric", "helmet"))


def test_a_later_steps_words_cannot_be_chosen_early():
    talk, _ = hire(plan("Reply(utter_ask_days)", draft="For how many days?"), pick("utter_ask_days"))
    talk("a bike", "StartFlow(hire)")
    assert said(talk("what comes next?", faults=True)) == [NO_MATCH, "utter_ask_kind"]


def test_a_changed_answer_goes_back_and_takes_the_other_branch():
    talk, _ = hire()
    talk("a road bike for 3 days", "StartFlow(hire)", "SetSlot(kind, road)", "SetSlot(days, 3)")
    assert said(talk("electric, rather", "SetSlot(kind, electric)"))[-1] == "utter_ask_battery"
    assert talk("the large one", "SetSlot(battery, large)").text == "Reserve one electric bike for 3 days?"


def test_a_flow_that_its_own_rule_ends_calls_no_tool():
    talk, _ = hire()
    turn = talk("a road bike for 40 days", "StartFlow(hire)", "SetSlot(kind, road)", "SetSlot(days, 40)")
    assert (said(turn)[0], called(turn), turn.stack) == ("utter_too_long", [], [])


def test_a_finished_flow_calls_its_tool_once_and_reports_the_result():
    talk, _ = hire()
    talk("a road bike for 3 days", "StartFlow(hire)", "SetSlot(kind, road)", "SetSlot(days, 3)")
    assert talk("yes", "SetSlot(confirm, true)").replies[0].text == "Your bike is in rack C7."
    talk("yes", "SetSlot(confirm, true)")
    assert [name for turn in talk.turns for name in called(turn)] == ["reserve"]


@pytest.mark.parametrize(("age", "open_to_them"), [(19, False), (21, True)])
def test_a_flow_is_offered_and_started_only_for_a_customer_who_qualifies(age, open_to_them):
    talk, model = hire(*[plan("StartFlow(hire_van)")] * 3, age=age)
    assert ("utter_van" in said(talk("have you got something bigger?"))) is open_to_them
    assert ("hire_van" in model.calls[0].prompt) is open_to_them


def test_a_guideline_and_a_flows_rule_hold_in_the_same_turn():
    talk, _ = hire(plan("SetSlot(kind, electric)", "Reply(helmet)", guidelines=["helmets"]), age=14)
    talk("a bike", "StartFlow(hire)")
    turn = talk("electric, and is there a helmet?")
    assert set(said(turn)[:-1]) == {"helmet", "utter_too_young"}
    assert said(turn)[-1] == "utter_ask_kind"


@pytest.mark.parametrize(
    "wanted",
    [
        {"description": "Mend a punctured tyre."},
        {"description": "Workshop job B.", "examples": ["my tyre has a puncture"]},
    ],
    ids=["description", "example"],
)
def test_the_right_flow_among_many_is_found(wanted):
    flows = {f"f{n}": {"description": f"Renew licence form {n}."} for n in range(60)} | {"mend": wanted}
    assistant = Assistant(
        flows={name: flow | {"steps": [{"action": "utter_ok"}]} for name, flow in flows.items()},
        responses={"utter_ok": "OK."},
    )
    with ScriptedModel([plan("StartFlow(mend)")]) as model:
        Talk(assistant, model, local_reader=False)("can you fix a flat tyre?")
    assert "mend" in model.calls[0].prompt and model.calls[0].prompt.count("Renew licence") < 60


def test_a_greeting_that_a_guideline_asks_for_is_not_improvised_in_strict_mode():
    guidelines = {"warm": {"condition": "They say hello.", "action": "Greet them in Welsh."}}
    answers = [plan("ChitChat()", draft="Bore da!", guidelines=["warm"]), pick(None, "low")]
    [reply] = ask("strict", answers, "hello", guidelines=guidelines).replies
    assert reply.source == "template" and "Bore da" not in reply.text


OFFER = {
    "guidelines": {"wet": {"condition": "It is raining.", "action": "Offer a cape.", "responses": "cape"}},
    "responses": {"cape": "Would you like a rain cape?"},
}


def test_a_guidelines_response_is_sent_only_when_it_applies():
    assert said(ask("strict", [plan("Reply(cape)", guidelines=["wet"])], **OFFER)) == ["cape"]
    assert said(ask("strict", drafts("Would you like a rain cape?", pick("cape")), **OFFER)) == [NO_MATCH]


def test_a_guideline_that_the_first_reply_leaves_unmet_gets_the_follow_up():
    selection = pick("hours", "partial", follow_up="cape")
    answers = drafts("We open 9 to 5. Do you want a cape?", selection, guidelines=["wet"])
    assert said(ask("strict", answers, **OFFER)) == ["hours", "cape"]


def test_a_follow_up_has_its_own_fields_filled():
    selection = pick("hours", "partial", follow_up="sorry", fields={"issue": "the locked door"})
    turn = ask("strict", drafts("We open 9 to 5. Sorry about that.", selection), "why the locked door?")
    assert turn.replies[1].text == "I'm sorry about the locked door."


@pytest.mark.parametrize("mode", ["strict", "fluid"])
def test_a_guideline_does_not_carry_over_to_a_turn_where_it_no_longer_holds(mode):
    answers = [plan("Reply(cape)", guidelines=["wet"]), plan("Reply(cape)", draft="Enjoy the sun.")]
    talk = Talk(Assistant(mode=mode, **OFFER), ScriptedModel(answers), local_reader=False)
    assert said(talk("it's pouring")) == ["cape"]
    turn = talk("the sun is out")
    assert (turn.guidelines, said(turn)) == ([], [NO_MATCH if mode == "strict" else "Enjoy the sun."])


@pytest.mark.parametrize("mode", ["strict", "fluid"])
def test_an_overridden_guideline_loses_its_response_and_its_say_in_a_generative_field(mode):
    guidelines = {
        "usual": {"condition": "A route is wanted.", "action": "Praise the hills.", "responses": "hills"},
        "child": {"condition": "A child rides too.", "action": "Pick the flat one.", "overrides": "usual"},
    }
    responses = {"hills": "Take the hill route.", "route": {"template": "Take {{ generative.route }}."}}
    selection = pick("route", fields={"route": "the canal path"}, follow_up="hills")
    answers = drafts("Go along the canal.", selection, guidelines=["usual", "child"])
    message = "the hills or the canal path, with my son?"
    turn = ask(mode, answers, message, guidelines=guidelines, responses=responses)
    assert turn.text == "Take the canal path."
    assert "Pick the flat one." in ask.prompts[1] and "Praise the hills." not in ask.prompts[1]


def test_a_guideline_shapes_the_format_of_a_generative_field():
    guidelines = {"loud": {"condition": "They name a fault.", "action": "Write the fault in capitals."}}
    answers = drafts("Sorry.", pick("sorry", fields={"issue": "THE BELL"}), guidelines=["loud"])
    assert ask("strict", answers, "the bell broke", guidelines=guidelines).text == "I'm sorry about THE BELL."
    assert "in capitals" in ask.prompts[1]


def test_a_generative_field_may_repeat_what_the_customer_claims():
    answers = drafts("Sorry to hear it.", pick("sorry", fields={"issue": "the 900 punctures"}))
    assert ask("strict", answers, "explain the 900 punctures").text == "I'm sorry about the 900 punctures."


def test_numbers_fill_a_template_exactly_even_zero():
    @tool(read_only=True)
    def stock():
        return {"free": 0, "total": 12, "price": 1234.5}

    keys = {
        "currency": "USD",
        "tools": [stock],
        "guidelines": {"stock": {"condition": "They ask what is free.", "tools": "stock"}},
        "responses": {"n": {"template": "{{ stock.free }} of {{ stock.total }}, {{ stock.price | money }}"}},
    }
    answers = [plan("CallTool(stock, {})", guidelines=["stock"]), plan("Reply(n)")]
    assert ask("strict", answers, **keys).text == "0 of 12, $1,234.50"


@pytest.mark.parametrize(
    ("context", "sent"),
    [
        ({}, "Welcome."),
        ({"customer": {"id": "7", "name": "Li"}}, "Welcome back, Li."),
        ({"variables": {"plan": "annual"}}, "Welcome, member."),
    ],
)
def test_what_is_known_of_the_customer_picks_the_variation(context, sent):
    greeting = [
        {"condition": "std.customer.id", "template": "Welcome back, {{ std.customer.name }}."},
        {"condition": "std.variables.plan = 'annual'", "text": "Welcome, member."},
        {"text": "Welcome."},
    ]
    keys = {"responses": {"utter_greet": greeting}, "variables": {"plan": {"default": "none"}}}
    assert ask("strict", [], None, context=context, **keys).text == sent


def test_the_description_and_the_terms_that_bear_on_a_message_reach_the_model_and_back_its_words():
    glossary = {f"Form {n}": f"Tax paper number {n}." for n in range(100, 130)}
    glossary["Night Owl"] = {"description": "Hire from 7 pm for $6.", "synonyms": ["evening deal"]}
    draft = "It means hiring from 7 pm, for $6."
    keys = {"glossary": glossary, "description": "A gruff bike mechanic."}
    assert ask("fluid", drafts(draft), "what is the evening deal?", **keys).text == draft
    assert "A gruff bike mechanic." in ask.prompts[0] and "Hire from 7 pm" in ask.prompts[0]
    assert ask.prompts[0].count("Tax paper") < 10


def test_a_client_hears_that_work_has_begun_then_the_reply_then_that_the_turn_is_over():
    responses = OFFER["responses"] | {"wait": {"text": "One moment.", "tags": "preamble"}}
    assistant = Assistant(guidelines=OFFER["guidelines"], responses=responses)
    with assistant.open(ScriptedModel([plan("Reply(cape)", guidelines=["wet"])]), local_reader=False) as desk:
        session = desk.session()
        assert said(session.start()) == ["utter_greet"]
        assert [event["type"] for event in session.stream("it's pouring")] == ["preamble", "reply", "turn"]
