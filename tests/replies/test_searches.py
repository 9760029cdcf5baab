"""A guideline's search: the model chooses its words, and what it finds is put to use."""

import pytest

from cuecard import tool
from cuecard.testing import ScriptedModel, plan
from tests.replies.test_guidelines import call, pick
from tests.transcript import Talk, called, define, said

GARDEN = """
currency: GBP
slots: {product: text, sure: bool}
guidelines:
  stock: {condition: They ask about products., action: Look them up., tools: [search], responses: [prices]}
responses:
  prices: {template: "{% for p in search.found %}{{ p.name }}: {{ p.price | money }}. {% endfor %}"}
  cafe: {text: The cafe opens daily., examples: [is the cafe open]}
  utter_ask_product: Which product?
  utter_ask_sure: Order {product}?
flows:
  order: {description: Order a product., steps: [{collect: product}, {collect: sure, confirms: true}]}
"""


@tool(read_only=True)
def search(query: str):
    return {"found": [{"name": "Glazed pot", "price": 15}, {"name": "Oak bench", "price": 240}]}


def send(message, *answers, mode="fluid"):
    model = ScriptedModel(list(answers))
    turn = Talk(define(GARDEN, search, mode=mode), model, local_reader=False)(message)
    model.assert_done()
    return turn


def looks_for(query, *more):
    return plan(call("search", query=query), *more, guidelines=["stock"])


@pytest.mark.parametrize(
    ("mode", "query"), [("fluid", "beech hedging"), ("strict", "glazed terracotta"), ("strict", "bench")]
)
def test_a_read_may_look_for_words_of_the_models_choice(mode, query):
    message = "are there benches, and is terracotta dearer than glazed?"
    assert called(send(message, looks_for(query), plan("Reply(prices)"), mode=mode)) == ["search"]


@pytest.mark.parametrize(
    ("mode", "query"), [("fluid", "Smith"), ("fluid", "pot A-1043"), ("strict", "beech")]
)
def test_but_not_for_a_name_or_an_id_that_nobody_gave_nor_in_strict_mode_for_any_new_word(mode, query):
    assert called(send("is there a pot?", looks_for(query), {"draft": None}, mode=mode)) == []


def test_a_reply_that_gives_the_prices_of_the_drafts_sum_does_not_contradict_it():
    answers = looks_for("pots"), plan(draft="Pots are £15, so 3 come to £45."), pick("prices", "partial")
    assert said(send("how much are 3 pots?", *answers, mode="strict"))[0] == "prices"


def test_no_call_is_spent_on_a_reply_that_lacks_the_drafts_amount():
    turn = send("how much are 3 pots?", looks_for("pots"), plan(draft="Pots are £15, so 3 come to £45."))
    assert (turn.text, turn.model_calls) == ("Pots are £15, so 3 come to £45.", 2)


def test_what_was_found_fills_an_empty_slot_and_gives_no_consent():
    found = plan("SetSlot(product, Glazed pot)", "SetSlot(sure, true)")
    turn = send("order your cheapest pot", looks_for("pot", "StartFlow(order)"), found)
    assert said(turn)[-1] == "utter_ask_sure"
    assert turn.slots == {"product": "Glazed pot"}


def test_a_part_left_beside_an_approved_reply_is_named_and_flagged():
    turn = send("any oak, and is the cafe open?", looks_for("oak", "Reply(cafe)"), plan("SearchAndReply()"))
    assert said(turn) == ["cafe", "utter_part_unanswered"]
    assert turn.flags
