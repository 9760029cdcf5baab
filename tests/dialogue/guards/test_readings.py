"""What a model reads is stored or put to the customer. Only what it invents is turned away."""

from datetime import UTC, date, datetime

import pytest

from cuecard import Assistant, tool
from cuecard.language.evidence import Evidence
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, called, define, said

CLUB = """
slots:
  fee: int
  town: text
  hour: text
  agreed: text
  pin: {type: text, sensitive: true}
  term: {type: categorical, values: [monthly, yearly]}
  ok: bool
flows:
  join:
    description: Join.
    steps:
      - collect: town
        rejections: [{if: "slots.town = 'the moon'", utter: utter_too_far}]
      - collect: term
        rejections: [{if: "not ({'monthly' 'yearly'} contains slots.term)", utter: utter_no_such_term}]
      - collect: fee
        next: [{if: slots.fee > 900, then: [{action: utter_noted, next: END}]}, {else: confirm}]
      - {id: confirm, collect: ok, confirms: true}
      - action: enrol
  visit:
    description: Visit.
    steps: [{collect: town}, {collect: hour}, {collect: agreed}, {collect: pin}, {action: utter_noted}]
responses:
  utter_ask_town: Where?
  utter_ask_term: Which term?
  utter_ask_fee: How much?
  utter_ask_hour: When?
  utter_ask_agreed: Agreed?
  utter_ask_pin: PIN?
  utter_ask_ok: {template: "Join{% if fee > 20 %} for {{ fee }}{% endif %}?"}
  utter_too_far: Too far.
  utter_no_such_term: "There is no {term} term."
  utter_noted: Noted.
"""
AT_FEE = ("monthly in Leeds", "StartFlow(join)", "SetSlot(town, Leeds)", "SetSlot(term, monthly)")


def enrol(town: str, fee: int):
    pass


def club(model=None, **keys):
    return Talk(define(CLUB, enrol, **keys), model, local_reader=False)


def test_a_reading_is_read_back_in_the_confirmation_that_shows_it():
    talk = club()
    talk(*AT_FEE)
    assert talk("a monkey", "SetSlot(fee, 500)", "Quote(a monkey)").text == "Join for 500?"
    assert talk("yes", "SetSlot(ok, true)").tool_calls[0].args == {"town": "Leeds", "fee": 500}


@pytest.mark.parametrize("fee", [10, 1000], ids=["the template leaves it out", "the branch has none"])
def test_a_reading_that_no_confirmation_will_show_gets_its_own_question(fee):
    talk = club()
    talk(*AT_FEE)
    turn = talk("the usual", f"SetSlot(fee, {fee})", "Quote(the usual)")
    assert turn.text.endswith("s that right?") and "fee" not in turn.slots
    assert said(talk("no", "SetSlot(value_is_right, false)")) == ["utter_ask_fee"]


def ordering(slot, shown="{{ it }}"):
    definition = {
        "slots": {"it": slot, "ok": "bool"},
        "flows": {
            "order": {
                "description": "Order.",
                "steps": [{"collect": "it"}, {"collect": "ok", "confirms": True}, {"action": "utter_done"}],
            }
        },
        "responses": {
            "utter_ask_it": "What?",
            "utter_ask_ok": {"template": shown + "?"},
            "utter_done": "Done.",
        },
    }
    talk = Talk(Assistant(definition), local_reader=False, locale="en_GB")
    talk("order", "StartFlow(order)")
    return talk


@pytest.mark.parametrize(
    ("slot", "first", "second", "question"),
    [
        ("money", "500 GBP", "£400", "£400.00?"),
        ({"type": "list", "items": "int"}, "[500]", "[400]", "400?"),
    ],
)
def test_a_correction_ends_the_doubt_about_the_value_that_it_replaces(slot, first, second, question):
    talk = ordering(slot)
    assert said(talk("a monkey", f"SetSlot(it, {first})", "Quote(a monkey)")) == ["utter_ask_ok"]
    turn = talk("make it £400", f"SetSlot(it, {second})")
    assert said(turn)[-1] == "utter_ask_ok" and turn.text.endswith(question) and "500" not in turn.text


def test_a_doubted_item_that_stays_in_its_list_must_still_be_shown():
    talk = ordering(
        {"type": "list", "items": "int"}, "{% if it | length > 1 %}{{ it[-1] }}{% else %}{{ it }}{% endif %}"
    )
    talk("a monkey", "SetSlot(it, [500])", "Quote(a monkey)")
    turn = talk("and 400", "AddItem(it, 400)")
    assert "500" in turn.text


def test_a_confirmation_shows_a_phone_number_in_its_national_form():
    talk = ordering("phone", "{{ it | phone }}")
    words = "oh two oh, seven nine four six, oh nine five eight"
    assert talk(words, "SetSlot(it, +442079460958)", f"Quote({words})").text == "020 7946 0958?"


def test_a_read_back_beside_another_answer_names_its_slot():
    answer = plan("SetSlot(fee, 0)", "SearchAndReply()", draft="You can write to the club.")
    talk = club(ScriptedModel([answer]))
    talk(*AT_FEE)
    assert talk("zilch. and who do I complain to").text.endswith("For the fee I have 0. Is that right?")


def test_a_reading_for_a_later_question_is_not_dropped():
    talk = club()
    turn = talk("join in the Big Apple", "StartFlow(join)", "SetSlot(town, New York)", "Quote(the Big Apple)")
    assert turn.text == "For the town I have New York. Is that right?"
    assert talk("yes", "SetSlot(value_is_right, true)").slots["town"] == "New York"


def test_a_quote_that_the_customer_never_wrote_vouches_for_nothing():
    turn = club()("join", "StartFlow(join)", "SetSlot(town, New York)", "Quote(the Big Apple)")
    assert said(turn) == ["utter_ask_town"]


def test_a_yes_does_not_cover_a_doubted_change():
    talk = club()
    talk(*AT_FEE)
    talk("50", "SetSlot(fee, 50)")
    turn = talk("yes, up north", "SetSlot(ok, true)", "SetSlot(town, York)")
    assert not called(turn) and turn.text.endswith("I have Leeds so far. Do you mean York?")
    assert not called(talk("yes", "SetSlot(value_is_right, true)"))


def test_strict_mode_reads_back_the_customers_words_and_never_the_models():
    talk = club(mode="strict")
    talk("join", "StartFlow(join)")
    turn = talk("in the Big Apple", "SetSlot(town, New York)", "Quote(Big Apple)")
    assert turn.text == "Big Apple, is that right?"


def test_a_change_that_cannot_be_read_back_is_named_as_not_made():
    talk = club(mode="strict")
    talk(*AT_FEE)
    assert (
        said(talk("50, up north", "SetSlot(fee, 50)", "SetSlot(town, York)"))[0] == "utter_value_not_caught"
    )


def test_a_digression_cannot_read_a_value_that_the_customer_has_yet_to_see():
    talk = club()
    talk("join for a monkey", "StartFlow(join)", "SetSlot(fee, 500)", "Quote(a monkey)")
    assert "fee" not in talk("visit", "StartFlow(visit)").slots


@pytest.mark.parametrize("mode", ["fluid", "strict"])
def test_a_yes_in_a_text_slot_and_a_secret_are_never_read_back(mode):
    talk = club(mode=mode)
    turn = talk("Leeds at 9pm", "StartFlow(visit)", "SetSlot(town, Leeds)", "SetSlot(hour, 9pm)")
    assert turn.slots["hour"] == "9pm"
    assert said(talk("sure", "SetSlot(agreed, True)")) == ["utter_ask_pin"]
    assert "4711" not in talk("my usual", "SetSlot(pin, 4711)").text


def test_refusing_read_backs_ends_in_a_way_out():
    talk = club()
    talk("join", "StartFlow(join)")
    for _ in range(3):
        talk("up north", "SetSlot(town, York)")
        turn = talk("no", "SetSlot(value_is_right, false)")
    assert "utter_stuck" in said(turn)


def test_a_models_pointer_is_recorded_so_that_a_replay_means_the_same():
    value = {"command": "SetSlot", "slot": "fee", "value": 500, "words": "a monkey, say"}
    talk, again = club(ScriptedModel([{"commands": [value]}])), club()
    talk(*AT_FEE), again(*AT_FEE)
    turn = talk("a monkey, say")
    assert again("a monkey, say", *turn.proposed).text == turn.text == "Join for 500?"


@pytest.mark.parametrize("command", ["InvalidAnswer(term, weekly)", "SetSlot(term, weekly)"])
def test_an_invalid_answer_reaches_the_steps_rejection(command):
    talk = club()
    talk(*AT_FEE[:3])
    assert talk("weekly please", command).text == "There is no weekly term.\nWhich term?"


def test_an_invalid_answer_that_breaks_no_rule_gets_its_types_rejection():
    talk = club()
    talk(*AT_FEE)
    assert said(talk("lots", "InvalidAnswer(fee, lots)")) == ["utter_int_slot_rejection", "utter_ask_fee"]


def test_a_slot_is_cleared_and_asked_for_again():
    talk = club()
    talk(*AT_FEE)
    turn = talk("forget the town", "SetSlot(town, null)")
    assert (said(turn), turn.slots) == (["utter_ask_town"], {"term": "monthly"})


def test_a_slot_is_set_in_another_open_flow():
    talk = club()
    talk(*AT_FEE)
    talk("visit", "StartFlow(visit)")
    assert talk("I'm joining in York", "SetSlot(town, York)", "ForFlow(join)").flow == "visit"
    assert "town" not in talk.turns[-1].slots
    assert talk("cancel", "CancelFlow()").slots["town"] == "York"


def test_an_answer_that_advances_the_flow_never_counts_toward_stuck():
    talk = club()
    talk("join", "StartFlow(join)")
    for _ in range(2):
        talk("the moon", "SetSlot(town, the moon)")
    assert "utter_stuck" not in said(talk("Leeds, weekly", "SetSlot(town, Leeds)", "SetSlot(term, weekly)"))
    assert "utter_stuck" not in said(talk("weekly", "SetSlot(term, weekly)"))


@pytest.mark.parametrize(
    ("texts", "value", "holds"),
    [
        (["Tom Baker, 3rd March 91"], date(1991, 3, 3), True),
        (["3rd March", "1991"], date(1991, 3, 3), True),
        (["3rd March 91"], date(1992, 3, 3), False),
        (["疼的话四五分吧"], 5, True),
        (["疼的话四五分吧"], 6, False),
    ],
)
def test_evidence_in_parts(texts, value, holds):
    evidence = Evidence(datetime(2027, 1, 2, tzinfo=UTC))
    for text in texts:
        evidence.add(text)
    assert evidence.supports(value) is holds


@pytest.mark.parametrize(("edit", "content"), [("2999 元/人", "2999 元/人"), ("1999 元/人", "3299 元/人")])
def test_a_card_edit_may_keep_the_cards_own_words(edit, content):
    model = ScriptedModel(lambda call: plan(f"EditCard({edit})") if call.task == "plan" else "3299 元/人")
    with Assistant.load("listing").open(model) as desk:
        session = desk.session()
        session.send("优化价格")
        assert session.send("太贵了，2999吧").cards[-1].content == content


@pytest.mark.parametrize(("town", "shown"), [("North Leeds", True), ("York", False)])
def test_a_guidelines_write_reads_an_argument_back_only_if_it_has_a_source(town, shown):
    guidelines = {"joins": {"condition": "They want to join.", "action": "Enrol them.", "tools": ["enrol"]}}
    call = f'CallTool(enrol, {{"town": "{town}", "fee": 50}})'
    turn = club(guidelines=guidelines)("enrol me in N Leeds for 50", "ApplyGuideline(joins)", call)
    assert (town in turn.text, called(turn)) == (shown, [])


NURSERY = """
slots: {plant: text, badge: text, ok: bool}
flows:
  login: {description: Log in., steps: [{collect: badge}]}
  buy:
    description: Buy.
    steps:
      - action: stock
      - &plant {collect: plant, options: {from: stock.plants, value: id, label: name}}
      - {collect: ok, confirms: true}
  reserve: {description: Reserve., steps: [{call: login}, {action: stock}, *plant, {action: utter_noted}]}
responses:
  utter_ask_badge: Badge?
  utter_ask_plant: Which?
  utter_ask_ok: Buy {labels.plant}?
  utter_noted: Noted {plant}.
"""
PLANTS = ["small fern", "large fern", "cactus"]


def nursery(model=None, plants=PLANTS):
    @tool(read_only=True)
    def stock():
        return {"plants": [{"id": f"P{n}", "name": name} for n, name in enumerate(plants, 1)]}

    return Talk(define(NURSERY, stock), model, local_reader=False)


def shown(turn):
    return [button.title for button in turn.buttons]


def wants(words):
    return f"I want {words}", "StartFlow(buy)", f"SetSlot(plant, {words})"


def test_the_model_matches_an_early_description_and_a_replay_needs_no_model():
    message, *commands = wants("the biggest fern")
    with ScriptedModel([plan(*commands), {"fitting": [2]}]) as model:
        turn = nursery(model)(message)
    assert turn.text == nursery()(message, *turn.proposed).text == "Buy large fern?"


@pytest.mark.parametrize(
    ("answer", "replies", "buttons"),
    [
        ({"fitting": [1, 2]}, [], PLANTS[:2]),
        ({"fitting": [9]}, ["utter_not_an_option"], PLANTS),
        (RuntimeError("down"), ["utter_no_option_fits"], PLANTS),
    ],
)
def test_only_the_fitting_options_are_shown(answer, replies, buttons):
    turn = nursery(ScriptedModel([answer]))(*wants("something leafy"), faults=True)
    assert (said(turn), shown(turn)) == ([*replies, "utter_ask_plant"], buttons)


@pytest.mark.parametrize("words", ["fern", "a nice fern"])
def test_with_no_model_the_nearest_options_are_offered(words):
    turn = nursery()(*wants(words))
    assert (said(turn), shown(turn)) == (["utter_ask_plant"], PLANTS[:2])


def test_an_answer_that_fits_several_options_narrows_them():
    talk = nursery()
    talk("buy", "StartFlow(buy)")
    turn = talk("a fern", "SetSlot(plant, fern)")
    assert (said(turn), shown(turn)) == (["utter_ask_plant"], PLANTS[:2])
    assert talk("no, the cactus", "SetSlot(plant, P3)").text == "Buy cactus?"


def test_a_sole_option_needs_no_question():
    assert nursery(plants=["cactus"])("buy", "StartFlow(buy)").text == "Buy cactus?"
    turn = nursery(plants=["cactus"])("reserve, B7", "StartFlow(reserve)", "SetSlot(badge, B7)")
    assert said(turn)[:2] == ["utter_only_option", "utter_noted"]


def test_a_sole_option_is_not_taken_for_something_else():
    assert said(nursery(plants=["cactus"])(*wants("roses")))[-1] == "utter_ask_plant"


def test_all_is_a_choice_in_any_words_and_after_a_sign_in():
    talk = nursery()
    talk("reserve, B7", "StartFlow(reserve)", "SetSlot(badge, B7)")
    assert said(talk("every plant you have", "SetSlot(plant, all)")).count("utter_noted") == 3


@pytest.mark.parametrize(
    ("fitting", "replies", "buttons"), [([1, 2], [], PLANTS[:2]), ([], ["utter_not_an_option"], PLANTS)]
)
def test_a_description_of_options_on_screen_is_matched(fitting, replies, buttons):
    script = [plan("StartFlow(buy)"), plan("SetSlot(plant, a leafy one)"), {"fitting": fitting}]
    with ScriptedModel(script) as model:
        talk = nursery(model)
        talk("buy")
        turn = talk("a leafy one")
    assert (said(turn), shown(turn)) == ([*replies, "utter_ask_plant"], buttons)


def test_a_replayed_button_keeps_the_models_match():
    def pressed(model, *recorded):
        @tool(read_only=True)
        def stock():
            return {"plants": PLANTS}

        options = {"collect": "plant", "options": {"from": "stock.plants"}}
        steps = [{"collect": "count"}, {"action": "stock"}, options, {"collect": "ok"}]
        slots = {"count": "int", "plant": "text", "ok": "bool"}
        flows, responses = (
            {"buy": {"description": "Buy.", "steps": steps}},
            {f"utter_ask_{n}": "?" for n in slots},
        )
        talk = Talk(Assistant(slots=slots, flows=flows, responses=responses, tools=[stock]), model)
        talk(*wants("the biggest fern"))
        return talk("/SetSlots(count=1)", *recorded)

    with ScriptedModel([{"fitting": [2]}]) as model:
        turn = pressed(model)
    assert turn.reader == "button"
    assert turn.slots["plant"] == pressed(None, *turn.proposed).slots["plant"] == PLANTS[1]


def test_all_is_every_option_in_any_language():
    @tool(read_only=True)
    def stock():
        return {"plants": [{"id": "P1", "name": "蕨"}, {"id": "P2", "name": "竹"}]}

    talk = Talk(define(f"language: zh\n{NURSERY}", stock))
    turn = talk("都要", "StartFlow(buy)", "SetSlot(plant, all)")
    assert (turn.slots["plant"], len(turn.stack)) == ("P1", 2)


def test_a_buttons_own_value_needs_no_evidence():
    buttons = [{"title": "At home", "payload": "/SetSlots(place=driveway)"}]
    assistant = Assistant(
        slots={"place": "text", "count": "int"},
        flows={"order": {"description": "Order.", "steps": [{"collect": "count"}, {"collect": "place"}]}},
        responses={"utter_ask_place": {"text": "Where?", "buttons": buttons}, "utter_ask_count": "How many?"},
    )
    turn = Talk(assistant)("one on the drive", "StartFlow(order)", "SetSlot(place, driveway)")
    assert (turn.slots["place"], turn.refused) == ("driveway", [])
