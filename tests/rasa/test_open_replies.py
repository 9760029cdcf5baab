"""Plain buttons, spare responses, small talk and words that fit several flows."""

import json

import pytest

from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk, said

TRIGGER = {"steps": [{"action": "action_trigger_chitchat"}]}
OVERRIDDEN = {"pattern_chitchat": TRIGGER, "pattern_search": TRIGGER}
NO_FEE = "Adding a contact costs nothing."
WAYS = [
    {"flows": OVERRIDDEN},
    {"flows": {"pattern_chitchat": TRIGGER}},
    {"flows": {"pattern_chitchat": TRIGGER, "pattern_search": {"steps": [{"action": "utter_added"}]}}},
    {"policy": "IntentlessPolicy"},
]


@pytest.fixture
def project(tmp_path):
    def load(flows=None, policy="FlowPolicy", slot=None, buttons=("yes", "no", "later")):
        add = [{"collect": "when"}, {"action": "utter_added"}]
        own = {
            "add_contact": {"description": "Add a contact to the list.", "steps": add},
            "remove_contact": {"description": "Remove a contact.", "steps": [{"action": "utter_added"}]},
            "list_contacts": {"description": "Show the contacts.", "steps": [{"action": "utter_added"}]},
            "check_balance": {"description": "Tell the balance.", "steps": [{"action": "utter_added"}]},
        }
        texts = {
            "utter_added": "Noted.",
            "utter_no_fee": NO_FEE,
            "utter_goodbye": "Bye for now.",
            "utter_paid": "Your payment has been sent.",
            "utter_receipt": "Your receipt is {number}.",
            "utter_ask_other": "What else?",
        }
        question = {
            "text": "Now?",
            "buttons": [{"title": f"Say {word}", "payload": word} for word in buttons],
        }
        files = {
            "config.yml": {"policies": [{"name": policy}]},
            "flows.yml": {"flows": own | (flows or {})},
            "domain.yml": {
                "slots": {"when": slot or {"type": "text"}},
                "responses": {name: [{"text": text}] for name, text in texts.items()} | {"utter_ask_when": [question]},
            },
        }  # fmt: skip
        for name, data in files.items():
            (tmp_path / name).write_text(json.dumps(data))
        (tmp_path / "actions").mkdir(exist_ok=True)
        (tmp_path / "actions" / "pay.py").write_text("RESPONSE = 'utter_paid'")
        return Assistant.load(tmp_path)

    return load


def model(*commands, draft=None, choice=None):
    answers = {"plan": plan(*commands, draft=draft), "select": {"choice": choice, "quality": "high"}}
    return ScriptedModel(lambda call: answers.get(call.task, {"draft": draft}))


@pytest.mark.parametrize("slot", [{"type": "text"}, {"type": "any"}, {"type": "categorical", "values": ["yes", "no", "later"]}])  # fmt: skip
@pytest.mark.parametrize("typed", ["yes", "Yes", "no", "Say yes"])
@pytest.mark.parametrize("with_model", [False, True])
def test_a_word_that_is_a_plain_buttons_payload_answers_its_question(project, slot, typed, with_model):
    word = typed.split()[-1].lower()
    talk = Talk(project(slot=slot), model(f"SetSlot(when, {word})") if with_model else None)
    talk("/StartFlow(add_contact)")
    turn = talk(typed)
    assert turn.commands == [f"SetSlot(when, {word})"] and said(turn)[0] == "utter_added"


def test_a_plain_payload_that_is_no_value_of_the_slot_goes_to_the_model(project):
    slot = {"type": "categorical", "values": ["today", "tomorrow", "never"]}
    talk = Talk(project(slot=slot), model("SetSlot(when, today)"))
    talk("/StartFlow(add_contact)")
    assert talk("yes").commands == ["SetSlot(when, today)"]


def test_a_plain_button_may_still_cancel(project):
    talk = Talk(project(buttons=("yes", "later", "cancel")))
    talk("/StartFlow(add_contact)")
    assert talk("cancel").commands == ["CancelFlow()"]


@pytest.mark.parametrize("way", WAYS)
def test_only_responses_that_nothing_else_sends_are_spare(project, way):
    assert set(project(**way).definition.open_responses) == {"utter_no_fee", "utter_goodbye"}


def test_other_projects_have_no_spare_responses(project):
    assert not project().definition.open_responses


@pytest.mark.parametrize("way", WAYS)
def test_a_spare_response_answers_a_question(project, way):
    turn = Talk(project(**way), model("Reply(utter_no_fee)"))("is there a fee for that?")
    assert (turn.text, turn.model_calls) == (NO_FEE, 1)


@pytest.mark.parametrize("way", [WAYS[0], WAYS[1], WAYS[3]])
@pytest.mark.parametrize("command", ["ChitChat()", "SearchAndReply()"])
def test_a_spare_response_is_chosen_before_generated_text(project, way, command):
    chat = model(command, draft="Adding a contact is free.", choice="utter_no_fee")
    assert said(Talk(project(**way), chat)("I bet you charge for everything")) == ["utter_no_fee"]


@pytest.mark.parametrize("flows", [OVERRIDDEN, OVERRIDDEN | {"pattern_cannot_handle": TRIGGER}])
@pytest.mark.parametrize("message", ["hello", "thanks", "yes", "nice weather today"])
@pytest.mark.parametrize("with_model", [False, True])
def test_small_talk_with_no_answer_does_not_call_itself(project, flows, message, with_model):
    turn = Talk(project(flows), model("ChitChat()") if with_model else None)(message)
    assert len(turn.replies) == 1 and turn.model_calls <= 2


@pytest.mark.parametrize("message", ["contact", "Contacts", "contacts please"])
@pytest.mark.parametrize("reading", [None, "StartFlow(add_contact)", "ChitChat()"])
def test_a_word_that_fits_several_flows_gets_a_clarification(project, message, reading):
    talk = Talk(project(), reading and model(reading))
    turn = talk(message)
    assert {button.title for button in turn.buttons} == {"add contact", "remove contact", "list contacts"}
    assert talk("add contact").flow == "add_contact"


def test_a_word_that_fits_one_flow_or_answers_a_question_gets_none(project):
    talk = Talk(project(), model("StartFlow(check_balance)"))
    assert talk("balance").commands == ["StartFlow(check_balance)"]
    talk = Talk(project(), model("SetSlot(when, contact)"))
    talk("/StartFlow(add_contact)")
    assert talk("contact").commands == ["SetSlot(when, contact)"]


def test_a_turn_makes_no_more_model_calls_than_its_limit():
    reworded = {"text": "Noted.", "metadata": {"rephrase": True}}
    keys = {
        "flows": {"f": {"description": "Talk on.", "steps": [{"action": "utter_noted"}] * 12}},
        "responses": {"utter_noted": reworded},
    }
    for limits, most in (({}, 8), ({"model_calls": 2}, 2), ({"tool_rounds": 6}, 10)):
        talk = Talk(Assistant(keys, limits=limits), ScriptedModel(lambda call: {"reply": "All noted."}))
        turn = talk("/StartFlow(f)", faults=True)
        assert turn.model_calls == most and "limits.model_calls" in turn.errors[0]
        assert [reply.text for reply in turn.replies[:12]] == ["All noted."] * most + ["Noted."] * (12 - most)
