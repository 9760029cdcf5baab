from datetime import UTC, datetime

import pytest
from pydantic import BaseModel

from cuecard.testing import ScriptedModel
from tests.transcript import Talk, define, said

SHOP = """
slots:
  size: {type: categorical, values: [Small, Large], synonyms: {Large: [big]}}
  count: {type: int, min_value: 1, max_value: 9, validation: {rejections: [{if: slots.count = 4, utter: utter_unlucky}], refill_utter: utter_again}}
  name: text
  member: {type: bool, initial_value: false, mappings: [{type: controlled}]}
  wrap: {type: bool, initial_value: false}
  note: text
flows:
  order:
    description: Order.
    steps:
      - collect: size
        next:
          - if: slots.size = 'Large'
            then: [{action: utter_heavy, next: count}]
          - else: count
      - {id: count, collect: count, rejections: [{if: slots.count = 7, utter: utter_unlucky}]}
      - collect: wrap
      - call: identify
      - action: utter_ordered
  identify:
    description: Identify.
    if: false
    persisted_slots: [name]
    steps: [{collect: name}]
  join:
    description: Join.
    persisted_slots: [member]
    nlu_trigger: [{intent: join_us}]
    steps: [{set_slots: [{member: true}]}, {link: survey}]
  survey:
    description: Survey.
    if: slots.member
    run_pattern_completed: false
    nlu_trigger: [{intent: {name: survey}}]
    steps: [{collect: note, ask_before_filling: true, optional: true}]
  spin:
    description: Spin.
    steps: [{id: a, noop: true, next: a}]
responses:
  utter_ask_size:
    - text: Size?
      buttons: [{title: The small one, payload: /SetSlots(size=small)}]
  utter_ask_count: How many?
  utter_again: Another number?
  utter_ask_name: Name?
  utter_ask_note: Any comments?
  utter_heavy: That is heavy.
  utter_unlucky: Not that number.
  utter_ordered:
    - text: "{count} {size} for {name}."
    - {text: "{count} for member {name}.", condition: slots.member}
    - {text: "{count} by text.", channel: sms}
"""
DONE = "utter_can_do_something_else"


@pytest.fixture
def talk():
    return Talk(define(SHOP))


def test_a_flow_branches_calls_another_and_resets_its_slots(talk):
    assert said(talk("order", "StartFlow(order)")) == ["utter_ask_size"]
    assert said(talk("big", "SetSlot(size, big)")) == ["utter_heavy", "utter_ask_count"]
    turn = talk("two", "SetSlot(count, 2)")
    assert [(p.flow, p.inside, p.step) for p in turn.stack] == [("order", ["identify"], "collect_name")]
    turn = talk("Li", "SetSlot(name, Li)")
    assert turn.replies[0].text == "2 Large for Li."
    assert (turn.flow, turn.slots) == (None, {"member": False, "wrap": False, "name": "Li"})


def test_a_called_flows_persisted_slot_is_not_asked_again(talk):
    talk(
        "2 small for Li", "StartFlow(order)", "SetSlot(size, small)", "SetSlot(count, 2)", "SetSlot(name, Li)"
    )
    assert (
        talk("3 small", "StartFlow(order)", "SetSlot(size, small)", "SetSlot(count, 3)").replies[0].text
        == "3 Small for Li."
    )


@pytest.mark.parametrize(
    ("value", "replies"),
    [
        ("7", ["utter_unlucky", "utter_again"]),
        ("4", ["utter_unlucky", "utter_again"]),
        ("12", ["utter_range_slot_rejection", "utter_again"]),
        ("2.5", ["utter_int_slot_rejection", "utter_again"]),
    ],
)
def test_a_value_that_breaks_a_rule_is_explained_and_asked_again(talk, value, replies):
    talk("small", "StartFlow(order)", "SetSlot(size, small)")
    turn = talk(value, f"SetSlot(count, {value})")
    assert (said(turn), "count" in turn.slots) == (replies, False)


def test_a_guard_holds_against_a_model_and_a_payload_but_not_a_link(talk):
    for turn in (talk("survey", "StartFlow(survey)"), talk("/survey")):
        assert (turn.flow, said(turn)) == (None, ["utter_cannot_handle"])
    assert talk("/join_us").flow == "survey"


def test_a_linked_flow_can_be_cancelled(talk):
    talk("join", "StartFlow(join)")
    turn = talk("stop", "CancelFlow()")
    assert (turn.stack, turn.text) == ([], "OK, I won't go on with that (survey).")


def test_a_slot_that_is_always_asked_cannot_be_filled_early(talk):
    assert said(talk("join, great", "StartFlow(join)", "SetSlot(note, great)")) == ["utter_ask_note"]


def test_an_optional_question_is_skipped_and_a_required_one_explained(talk):
    talk("join", "StartFlow(join)")
    assert said(talk("skip", "SkipQuestion()")) == ["utter_question_skipped"]
    talk("order", "StartFlow(order)")
    assert said(talk("skip", "SkipQuestion()")) == ["utter_skip_question_answer", "utter_ask_size"]


def test_a_variation_is_chosen_by_channel_and_then_by_condition(talk):
    order = (
        "2 small for Li",
        "StartFlow(order)",
        "SetSlot(size, small)",
        "SetSlot(count, 2)",
        "SetSlot(name, Li)",
    )
    assert talk(*order, slots={"member": True}).replies[0].text == "2 for member Li."
    assert talk(*order, channel="sms").replies[0].text == "2 by text."


def test_a_button_is_pressed_by_its_payload_or_its_title(talk):
    for press in ("/SetSlots(size=small)", "the small one"):
        talk("/restart")
        talk("order", "StartFlow(order)")
        turn = talk(press)
        assert (turn.reader, turn.slots["size"]) == ("button", "Small")


def test_a_loop_that_never_waits_ends_in_an_apology(talk):
    turn = talk("spin", "StartFlow(spin)", faults=True)
    assert (said(turn), turn.stack) == (["utter_internal_error_rasa"], [])


def test_flows_named_together_run_in_that_order(talk):
    turn = talk("order and join", "StartFlow(order)", "SetSlot(size, small)", "StartFlow(join)")
    assert [(p.flow, p.status) for p in turn.stack] == [("order", "running"), ("join", "queued")]
    assert said(talk("2 for Li", "SetSlot(count, 2)", "SetSlot(name, Li)")) == [
        "utter_ordered",
        "utter_flow_next",
        "utter_ask_note",
    ]


@pytest.mark.parametrize(
    ("kind", "message", "shown"),
    [
        ("int", "twelve", "12"),
        ("float", "12.50", "12.5"),
        ("date", "next Friday", "Jan 15, 2027"),
        ("time", "half past six in the evening", "6:30 PM"),
        ("datetime", "tomorrow at 3pm", "Jan 7, 2027, 3:00 PM"),
        ("list", "olives, ham and basil", "olives, ham and basil"),
        ("bool", "yes please", "yes"),
    ],
)
def test_each_type_is_collected_with_no_model_and_survives_a_checkpoint(kind, message, shown):
    assistant = define(f"""
        timezone: Asia/Tokyo
        slots: {{x: {kind}, y: bool}}
        flows: {{ask: {{description: Ask., steps: [{{collect: x}}, {{collect: y}}, {{action: utter_x}}]}}}}
        responses: {{utter_ask_x: Well?, utter_ask_y: Sure?, utter_x: "{{x}}"}}
    """)
    talk = Talk(assistant, clock=lambda: datetime(2027, 1, 6, 3, tzinfo=UTC))
    talk("/StartFlow(ask)")
    talk(message)
    assert talk("/SetSlots(y=true)").replies[0].text == shown


@pytest.mark.parametrize("press", ["A pair", "two"])
def test_a_button_with_a_payload_in_plain_words_costs_no_model_call(press):
    question = [{"text": "How many?", "buttons": [{"title": "A pair", "payload": "two"}]}]
    assistant = define(SHOP)
    assistant.set_response("utter_ask_count", question)
    with ScriptedModel() as model:
        talk = Talk(assistant, model, local_reader=False)
        talk("small", "StartFlow(order)", "SetSlot(size, small)")
        assert talk(press).slots["count"] == 2


class Pet(BaseModel):
    name: str


def test_a_called_interview_starts_only_that_way_and_its_field_can_be_copied():
    steps = [{"call": "about"}, {"set_slots": [{"pet": {"from": "about.name"}}]}, {"action": "utter_pet"}]
    talk = Talk(
        define(
            "{slots: {pet: text}, responses: {utter_pet: 'Hello, {pet}.'}}",
            interviews={"about": {"artifact": Pet}},
            flows={"visit": {"description": "Visit.", "steps": steps}},
        )
    )
    assert talk("/StartFlow(about)").flow is None
    talk("/StartFlow(visit)")
    assert talk("Rex").replies[0].text == "Hello, Rex."


def test_a_chinese_repair_reply_prints_no_english_id():
    talk = Talk(define(SHOP, language="zh"))
    talk("small", "StartFlow(order)", "SetSlot(size, small)")
    assert talk("big", "SetSlot(size, big)").replies[0].text == "好的，内容已改为Large。"
