"""What a provider can cache stays the same from turn to turn, and stays small for a large assistant."""

import json

import pytest

from benchmarks.prefixes import conversation_calls, unchanged_share
from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan
from tests.contract import schemas
from tests.transcript import Talk, define


def starts(calls):
    return {(call.task, json.dumps(call.schema), call.messages[0].text) for call in calls}


@pytest.mark.parametrize("example", ["shop", "retail"])
def test_each_task_has_one_schema_and_one_static_text_and_they_are_most_of_what_is_sent(example):
    calls = conversation_calls(example)
    assert len(starts(calls)) == len({call.task for call in calls})
    assert unchanged_share(calls) >= 0.7


def test_neither_a_guard_nor_a_second_open_flow_changes_them():
    guarded = define("""
        slots: {code: text, size: text}
        flows:
          unlock: {description: Unlock., persisted_slots: [code], steps: [{collect: code}]}
          order: {description: Order., steps: [{collect: size}]}
          vault: {description: Open the vault., if: slots.code, steps: [{collect: size}]}
        responses: {utter_ask_code: "Code?", utter_ask_size: "Size?"}
    """)
    model = ScriptedModel(
        [
            plan("StartFlow(order)"),
            plan("StartFlow(unlock)"),
            plan("SetSlot(code, elm)"),
            plan("StartFlow(vault)"),
        ]
    )
    talk = Talk(guarded, model, local_reader=False)
    turns = [talk(message) for message in ("order", "unlock", "elm", "the vault")]
    assert (len(starts(model.calls)), turns[-1].flow) == (1, "vault")
    assert ["- vault" in call.prompt for call in (model.calls[0], model.calls[-1])] == [False, True]


def test_an_interview_opens_and_goes_on_with_the_same():
    model = ScriptedModel(lambda call: plan(draft="What is your word?"))
    talk = Talk(Assistant.load("lesson"), model, local_reader=False)
    talk(None), talk("Hello")
    assert (len(model.calls), len(starts(model.calls))) == (2, 1)


def first_schema(assistant):
    model = ScriptedModel(lambda call: plan("ChitChat()", draft="Hello."))
    Talk(assistant, model, local_reader=False)("hello", faults=True)
    return model.calls[0].schema


@pytest.mark.parametrize("example", ["airline", "bank", "intake", "listing", "orders"])
def test_an_examples_schema_keeps_every_providers_rules(example):
    schema = first_schema(Assistant.load(example))
    assert [rules(schema) for rules in (schemas.openai, schemas.anthropic, schemas.gemini)] == [None] * 3


def test_long_lists_of_names_stay_out_of_the_schema():
    flows = {f"flow_{n}": {"description": "Help.", "steps": [{"action": "utter_hello"}]} for n in range(60)}
    assert "flow_1" not in json.dumps(first_schema(Assistant.load("bank", flows=flows)))
