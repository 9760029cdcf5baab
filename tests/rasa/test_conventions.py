"""Variations on a confirmation, and on an action's place in its flow."""

import json

import pytest

from cuecard import Assistant
from tests.transcript import Talk, said

YES_NO = [{"title": "Yes", "payload": "yes"}, {"title": "No", "payload": "no"}]
PAY = [{"action": "action_pay"}, {"action": "utter_paid", "next": "END"}]
LEAVE = [{"action": "utter_left", "next": "END"}]


@pytest.fixture
def project(server, tmp_path):
    """Loads a project with the flow `go`. `server.seen` has the slots that each action was given."""
    server.seen = {}

    def load(steps, slots=None, responses=None, **flows):
        flows = {"go": {"steps": steps}} | {name: {"if": False, "steps": s} for name, s in flows.items()}
        actions = sorted({word for word in json.dumps(flows).split('"') if word.startswith("action_")})
        for name in actions:
            server.actions.setdefault(name, lambda slots, name=name: server.seen.update({name: slots}) or {})
        texts = {"utter_ask_sum": "How much?", "utter_ask_answer": "Pay {sum}?", "utter_paid": "Paid."}
        files = {
            "endpoints.yml": {"action_endpoint": {"url": "${LIBRARY_ACTIONS}"}},
            "flows.yml": {
                "flows": {name: flow | {"description": "Pay a bill."} for name, flow in flows.items()}
            },
            "domain.yml": {
                "actions": actions,
                "slots": {"sum": {"type": "float"}, "answer": {"type": "bool"}, "fine": {"type": "any"}}
                | (slots or {}),
                "responses": {
                    name: [{"text": text}]
                    for name, text in (texts | {"utter_left": "Left.", "utter_summary": "."}).items()
                }
                | (responses or {}),
            },
        }
        for name, data in files.items():
            (tmp_path / name).write_text(json.dumps(data))
        return Assistant.load(tmp_path)

    return load


def setting(*pairs):
    return [{"title": title, "payload": f"/SetSlots(answer={value})"} for title, value in pairs]


def confirmed(condition, then=PAY, otherwise=LEAVE, **keys):
    branches = [{"if": condition, "then": then}, {"else": otherwise}]
    return [{"collect": "sum"}, {"collect": "answer", "ask_before_filling": True, "next": branches} | keys]


def at_question(assistant):
    talk = Talk(assistant)
    talk("/StartFlow(go)")
    talk("/SetSlots(sum=20)")
    return talk


TEXT = {"type": "text"}
STYLES = {
    "bare branch": (TEXT, confirmed("slots.answer"), [], True),
    "negated, with plain buttons": (TEXT, confirmed("not slots.answer", LEAVE, PAY), YES_NO, "yes"),
    "text": (TEXT, confirmed("slots.answer == 'yes'"), [], "yes"),
    "text that names only the no": (TEXT, confirmed("slots.answer == 'no'", LEAVE, PAY), [], "yes"),
    "text for true": (TEXT, confirmed("slots.answer is 'True'"), [], "True"),
    "a set": (TEXT, confirmed("{'y' 'yes'} contains slots.answer"), [], "y"),
    "a pattern": (TEXT, confirmed("slots.answer matches '(?i)^(yes|ok)$'"), [], "yes"),
    "any": (
        {"type": "any"},
        confirmed("slots.answer = true"),
        setting(("Yes", "true"), ("No", "false")),
        True,
    ),
    "whole message": (
        TEXT | {"mappings": [{"type": "from_text"}]},
        confirmed("slots.answer = 'yes'"),
        [],
        "yes",
    ),
    "not always asked": (TEXT, confirmed("slots.answer = 'yes'", ask_before_filling=False), YES_NO, "yes"),
    "categorical": (
        {"type": "categorical", "values": ["No", "Yes"]},
        confirmed("slots.answer is 'Yes'"),
        [],
        "Yes",
    ),
    "other words": (
        {"type": "categorical", "values": ["proceed", "edit"]},
        confirmed("slots.answer != 'edit'"),
        [],
        "proceed",
    ),
    "by its titles": (
        {"type": "categorical", "values": ["keep", "cancel"]},
        confirmed("slots.answer = 'cancel'"),
        setting(("Yes, cancel it", "cancel"), ("No, keep it", "keep")),
        "cancel",
    ),
    "from intents": (
        TEXT
        | {"mappings": [{"type": "from_intent", "intent": i, "value": i[0] * 2} for i in ("affirm", "deny")]},
        confirmed("slots.answer = 'aa'"),
        [{"title": "Pay", "payload": "/affirm"}],
        "aa",
    ),
    "Chinese": (
        {"type": "categorical", "values": ["确认", "取消"]},
        confirmed("slots.answer = '确认'"),
        [],
        "确认",
    ),
}


@pytest.mark.parametrize(("slot", "steps", "buttons", "expected"), STYLES.values(), ids=STYLES)
def test_a_slot_used_as_yes_or_no_is_a_confirmation(server, project, slot, steps, buttons, expected):
    assistant = project(
        steps, {"answer": slot}, {"utter_ask_answer": [{"text": "Pay {sum}?", "buttons": buttons}]}
    )
    assert said(at_question(assistant)("no"))[0] == "utter_left"
    talk = at_question(assistant)
    talk("make it 30", "SetSlot(answer, 30)")
    talk("only if it is free", "SetSlot(answer, true)")
    assert talk("make it 30", "SetSlot(sum, 30)").replies[-1].text == "Pay 30?"
    assert not server.seen
    assert said(talk("yes"))[0] == "utter_paid"
    assert (server.seen["action_pay"]["sum"], server.seen["action_pay"]["answer"]) == (30, expected)
    talk = at_question(assistant)
    assert said(talk(talk.turns[-1].replies[-1].buttons[0].payload))[0] == "utter_paid"


@pytest.mark.parametrize(
    ("slot", "condition", "question"),
    [
        (TEXT, "slots.answer", "What is your email address?"),
        (TEXT, "slots.answer", "Please confirm your booking number."),
        (TEXT, "slots.answer", "Leave a note for the driver."),
        (TEXT, "slots.answer != 'no'", "Anything that the kitchen should know?"),
        (TEXT, "slots.answer = 'express'", "Send {sum} by express?"),
        ({"type": "categorical", "values": ["cancel", "refund"]}, "slots.answer = 'refund'", "Your choice?"),
        ({"type": "categorical", "values": ["yes", "no", "later"]}, "slots.answer = 'yes'", "Now?"),
    ],
)
def test_a_slot_that_takes_other_answers_keeps_its_type(project, slot, condition, question):
    assistant = project(confirmed(condition), {"answer": slot}, {"utter_ask_answer": [{"text": question}]})
    assert assistant.definition.slots["answer"].type == slot["type"]


def test_a_question_in_the_form_of_yes_or_no_needs_no_other_sign(project):
    question = {"utter_ask_answer": [{"text": "Would you like a receipt?"}]}
    assistant = project(confirmed("slots.answer"), {"answer": {"type": "any"}}, question)
    assert said(at_question(assistant)("yes"))[0] == "utter_paid"


def test_a_slots_own_rules_see_the_projects_values(project):
    rule = {"if": "not ({'yes' 'no'} contains slots.answer)", "utter": "utter_left"}
    steps = confirmed("slots.answer = 'yes'", PAY[1:])
    assistant = project(steps, {"answer": TEXT | {"validation": {"rejections": [rule]}}})
    assert said(at_question(assistant)("yes"))[0] == "utter_paid"


def test_a_confirmation_and_its_action_may_be_in_called_flows(server, project):
    steps = [
        {"collect": "sum"},
        {"call": "ask", "next": [{"if": "slots.answer = 'yes'", "then": "do"}, {"else": "END"}]},
    ]
    assistant = project(
        [*steps, {"id": "do", "call": "pay"}], {"answer": TEXT}, ask=[{"collect": "answer"}], pay=PAY
    )
    assert assistant.resources.tools["action_pay"].settings.needs_consent
    assert said(at_question(assistant)("yes"))[0] == "utter_paid"


ASK = confirmed("slots.answer")[1]
TESTED = {"next": [{"if": "slots.fine", "then": "END"}, {"else": [{"action": "utter_left"}]}]}


@pytest.mark.parametrize(
    ("name", "keys", "later", "read_only"),
    [
        ("action_funds", {}, [ASK], True),
        ("action_funds", TESTED, [ASK], True),
        ("action_get_order", TESTED, [], True),
        ("action_check_fee", {}, [{"action": "utter_left"}, ASK], True),
        ("action_fx", {}, [{"action": "utter_summary"}, ASK], True),
        ("action_sleep", {}, [], True),
        ("action_funds", {}, [], False),
        ("action_funds", TESTED, [], False),
        ("action_table", {}, [{"action": "utter_paid"}, ASK], False),
        ("action_hold_seat", {}, [ASK], False),
        ("action_check_in", {}, [ASK], False),
        ("action_verify_and_debit", TESTED, [ASK], False),
        ("action_get_ticket", {}, [{"action": "utter_paid"}], False),
    ],
)
def test_an_action_is_a_read_only_where_the_flow_shows_it(project, name, keys, later, read_only):
    assistant = project([{"collect": "sum"}, {"action": name} | keys, *later])
    assert assistant.resources.tools[name].settings.read_only == read_only


@pytest.mark.parametrize("later", [[], [{"collect": "answer"}]], ids=["after the flow", "within it"])
def test_a_correction_never_repeats_an_undeclared_action(server, project, later):
    talk = at_question(
        project([{"collect": "sum"}, {"action": "action_table"}, {"action": "utter_paid"}, *later])
    )
    assert "utter_already_done" in said(talk("make it 30", "SetSlot(sum, 30)"))
    assert server.ran == ["action_table"]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ({"events": [{"event": "slot", "name": "pay_status", "value": "declined"}]}, "utter_not_done"),
        ({"responses": [{"text": "Insufficient funds."}]}, "Insufficient funds."),
        ({"error": "boom"}, "utter_outcome_unknown"),
        ({"events": [{"event": "slot", "name": "pay_status", "value": "ok"}]}, "utter_paid"),
    ],
)
def test_an_actions_failure_is_not_followed_by_its_receipt(server, project, reply, told):
    server.actions["action_pay"] = lambda slots: reply
    replies = said(at_question(project(confirmed("slots.answer"), {"pay_status": TEXT}))("yes", faults=True))
    assert (replies[0], "utter_paid" in replies) == (told, told == "utter_paid")
