"""Flows that come round again, write more than once, or share a read."""

import json

import pytest

from cuecard import Refusal, Result, tool
from tests.transcript import Talk, called, define, said

FLOWS = """
slots: {name: int, amount: int, tip: int, ok: bool, more: bool, fee: int, offer: int}
flows:
  batch:
    description: Pay several sums.
    steps:
      - {id: top, collect: amount, ask_before_filling: true}
      - {collect: ok, confirms: true}
      - action: pay
      - {collect: more, ask_before_filling: true, next: [{if: slots.more, then: top}, {else: END}]}
  cleared:
    description: Pay several sums.
    steps:
      - {id: top, call: once}
      - {collect: more, ask_before_filling: true}
      - {set_slots: [{amount: null}], next: [{if: slots.more, then: top}, {else: END}]}
  twice:
    description: Pay two sums.
    steps: [{call: once}, {set_slots: [{amount: null}]}, {call: once}]
  once:
    description: Pay.
    steps: [{collect: amount}, {collect: ok, confirms: true}, {action: pay}]
  linked:
    description: Pay, and go on.
    steps: [{call: once}, {link: batch}]
  cart:
    description: Fill a cart.
    steps:
      - collect: name
      - {id: top, collect: amount, ask_before_filling: true}
      - action: add
      - {collect: more, ask_before_filling: true, next: [{if: slots.more, then: top}, {else: END}]}
  quoted:
    description: Pay with a fee.
    steps: [{collect: amount}, {action: quote}, {collect: ok, confirms: true, utter: utter_fee}, {action: pay}]
  enquire:
    description: Ask about a fee.
    steps: [{collect: amount, ask_before_filling: true}, {action: quote}, {action: utter_fee}]
  tipped:
    description: Tip.
    steps: [{action: suggest}, {collect: tip}, {collect: ok, confirms: true, utter: utter_tip}, {action: leave}]
  held:
    description: Hold, then charge.
    steps: [{action: hold, undo: release}, {action: charge}]
  capped:
    description: Pay a small sum.
    steps: [{collect: amount, rejections: [{if: slots.amount > 9, utter: utter_too_much}]}, {link: settle}]
  settle:
    description: Settle.
    steps:
      - {collect: ok, confirms: true}
      - action: pay
      - link: capped
  capped_twice:
    description: Pay a small sum.
    steps: [{collect: amount, rejections: [{if: slots.amount > 9, utter: utter_too_much}]}, {link: once}]
  booked:
    description: Hold, and go on to something else.
    steps: [{action: hold, undo: release}, {link: enquire}]
  poll:
    description: Never end.
    steps: [{id: top, action: seats, next: top}]
responses:
  utter_ask_name: Number?
  utter_ask_amount: How much?
  utter_too_much: Too much.
  utter_ask_tip: Tip?
  utter_ask_ok: Pay {amount}?
  utter_ask_more: More?
  utter_tip: Tip {tip} on {suggest.bill}?
  utter_fee: {template: "{{ amount }} costs {{ fee }}{{ ' less an offer' if offer else '' }}."}
"""


@pytest.fixture
def done():
    return []


@pytest.fixture
def talk(done):
    def pay(amount: int):
        done.append(amount)

    def leave(tip: int):
        done.append(tip)

    @tool(confirm=False)
    def add(amount: int):
        done.append(amount)

    @tool(read_only=True)
    def quote(amount: int):
        return Result(slots={"fee": amount // 10} | ({"offer": 1} if amount > 80 else {}))

    @tool(read_only=True)
    def suggest():
        return Result({"bill": 40}, slots={"tip": 4})

    @tool(read_only=True)
    def seats():
        return {"free": 0}

    @tool(confirm=False)
    def hold():
        done.append("held")

    def release():
        done.append("released")

    @tool(confirm=False)
    def charge():
        raise Refusal("Declined.")

    tools = (pay, leave, add, quote, suggest, seats, hold, release, charge)
    return Talk(define(FLOWS, *tools, limits={"steps_per_turn": 1000}))


def give(talk, **slots):
    for slot, value in slots.items():
        turn = talk(f"/SetSlots({slot}={value})")
    return turn


@pytest.mark.parametrize("flow", ["batch", "cleared", "twice", "linked"])
def test_a_slot_that_a_write_used_is_answered_when_the_flow_asks_for_it_again(talk, done, flow):
    talk(f"/StartFlow({flow})")
    give(talk, amount=5, ok=True)
    if flow in ("batch", "cleared"):
        give(talk, more=True)
    assert give(talk, amount=6).text == "Pay 6?"
    give(talk, ok=True)
    assert done == [5, 6]


@pytest.mark.parametrize("flow", ["cleared", "twice"])
def test_a_correction_in_the_second_round_leaves_the_first_alone(talk, done, flow):
    talk(f"/StartFlow({flow})")
    give(talk, amount=5, ok=True)
    if flow == "cleared":
        give(talk, more=True)
    give(talk, amount=6)
    assert give(talk, amount=7).replies[-1].text == "Pay 7?"
    give(talk, ok=True)
    assert done == [5, 7]


def test_a_rewind_neither_asks_again_for_what_was_written_nor_loses_the_next_write(talk, done):
    talk("/StartFlow(cart)")
    assert said(give(talk, name=1, amount=5))[-1] == said(give(talk, name=2))[-1] == "utter_ask_more"
    give(talk, more=True, name=3, amount=6)
    assert done == [5, 6]


def test_a_long_loop_does_not_grow_the_session(talk):
    talk("/StartFlow(batch)")
    sizes = []
    for _ in range(20):
        give(talk, amount=5, ok=True, more=True)
        sizes.append(len(json.dumps(talk.graph.get_state(talk.config).values["session"])))
    assert sizes[-1] < sizes[5] + 50


def test_a_digression_does_not_leave_its_own_reading_in_the_interrupted_flow(talk):
    talk("/StartFlow(quoted)")
    give(talk, amount=50)
    talk("/StartFlow(enquire)")
    assert give(talk, amount=90).replies[-1].text == "50 costs 5."


def test_a_read_that_runs_again_takes_back_the_slots_that_it_no_longer_sets(talk):
    talk("/StartFlow(quoted)")
    assert give(talk, amount=90).text == "90 costs 9 less an offer."
    assert give(talk, amount=50).replies[-1].text == "50 costs 5."


def test_renewing_a_read_keeps_the_customers_own_answer(talk, done):
    talk("/StartFlow(tipped)")
    give(talk, tip=9, ok=True)
    assert done == [9]


def test_a_refusal_that_ends_a_flow_undoes_its_writes(talk, done):
    assert said(talk("/StartFlow(held)"))[0] == "Declined."
    assert done == ["held", "released"]


def test_a_flow_that_goes_round_in_circles_is_cancelled(talk):
    turn = talk("/StartFlow(poll)", faults=True)
    assert said(turn) == ["utter_internal_error_rasa"] and not turn.stack
    assert not called(talk("hello"))


def test_a_write_that_did_not_run_is_not_said_to_have_gone_through():
    def pay(amount: int):
        pass

    def wrap(name: int):
        pass

    yaml = """
    slots: {amount: int, name: int, ok: bool}
    flows:
      both:
        description: Two writes.
        steps: [{collect: amount}, {collect: ok, confirms: true}, {action: pay}, {collect: ok, confirms: true}, {action: wrap}]
    responses: {utter_ask_amount: How much?, utter_ask_ok: Sure?}
    """
    talk = Talk(define(yaml, pay, wrap))
    talk("/StartFlow(both)")
    give(talk, amount=5, ok=True)
    assert said(talk("/SetSlots(ok=true)", faults=True)) == ["utter_error_midway"]


def test_a_display_that_cannot_be_filled_gives_way_to_the_plain_value():
    yaml = """
    slots: {amount: {type: int, display: "{{ value.cents }}"}, name: int}
    flows: {ask: {description: Ask., steps: [{collect: amount}, {collect: name}]}}
    responses: {utter_ask_amount: How much?, utter_ask_name: Number?}
    """
    talk = Talk(define(yaml))
    talk("/StartFlow(ask)")
    give(talk, amount=5)
    assert give(talk, amount=6).replies[0].text == "OK, I've changed the amount to 6."


def test_a_read_takes_back_the_slots_that_it_set_in_an_earlier_run(talk):
    talk("/StartFlow(enquire)")
    give(talk, amount=90)
    talk("/StartFlow(enquire)")
    assert give(talk, amount=50).replies[0].text == "50 costs 5."


@pytest.mark.parametrize(("flow", "rounds"), [("capped", 0), ("capped", 2), ("capped_twice", 0)])
def test_a_correction_after_a_link_meets_the_rules_of_the_flow_that_asked(talk, done, flow, rounds):
    talk(f"/StartFlow({flow})")
    for _ in range(rounds):
        give(talk, amount=1, ok=True)
    give(talk, amount=5)
    assert said(give(talk, amount=50))[-2:] == ["utter_too_much", "utter_ask_amount"]
    give(talk, amount=6, ok=True)
    assert done == [*[1] * rounds, 6]


def test_cancelling_a_linked_flow_leaves_the_finished_one_standing(talk, done):
    talk("/StartFlow(booked)")
    assert "utter_already_done" in said(talk("/CancelFlow()"))
    assert done == ["held"]
