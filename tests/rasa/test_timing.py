from datetime import UTC, datetime, timedelta

import pytest
from rasa_sdk.events import ReminderCancelled, ReminderScheduled

from cuecard import Assistant, tool
from cuecard.rasa.events import result_of
from tests.transcript import Talk, said

NOW = datetime(2031, 3, 14, 9, tzinfo=UTC)
DOMAIN = """
slots:
  who: {type: text, mappings: [{type: from_entity, entity: person}]}
  city: {type: text}
  day: {type: text}
responses:
  utter_call: [{text: "Call {who}."}]
  utter_ask_city: [{text: "Which city?"}]
  utter_ask_day: [{text: "Which day?"}]
flows:
  act: {description: Act., steps: [{action: action_act}]}
  call: {description: Call., if: false, nlu_trigger: [{intent: EXTERNAL_call}], steps: [{action: utter_call}]}
  trip: {description: Plan a trip., persisted_slots: [city], steps: [{collect: city}, {collect: day}]}
"""


@pytest.fixture
def project(tmp_path):
    def load(config="", events=()):
        @tool(read_only=True)
        def action_act():
            return result_of(events, [])

        @tool(read_only=True)
        def action_session_start():
            return None

        (tmp_path / "config.yml").write_text("language: en")
        (tmp_path / "domain.yml").write_text(DOMAIN + config)
        return Talk(Assistant.load(tmp_path, tools=[action_act, action_session_start]))

    return load


def after(**time):
    return {"clock": lambda: NOW + timedelta(**time)}


def call(person, **more):
    local = (NOW + timedelta(minutes=5)).astimezone().replace(tzinfo=None)
    return ReminderScheduled("EXTERNAL_call", local, [{"entity": "person", "value": person}], **more)


@pytest.mark.parametrize(
    ("cancel", "text"),
    [
        ([], "Call Ann.\nCall Bob."),
        ([ReminderCancelled(name="a")], "Call Bob."),
        ([ReminderCancelled(entities={"person": "Bob"})], "Call Ann."),
        ([ReminderCancelled(intent_name="other")], "Call Ann.\nCall Bob."),
        ([ReminderCancelled()], ""),
    ],
)
def test_a_reminder_starts_its_intents_flow_with_its_entities(project, cancel, text):
    talk = project(events=[call("Ann", name="a"), call("Bob"), *cancel])
    talk("/StartFlow(act)", **after())
    assert talk(None, event="reminders", **after(minutes=4)).text == ""
    assert talk(None, event="reminders", **after(minutes=5)).text == text


def test_a_message_kills_a_reminder_unless_it_says_otherwise(project):
    talk = project(events=[call("Ann"), call("Bob", kill_on_user_message=False)])
    talk("/StartFlow(act)", **after())
    talk("thanks", **after())
    assert talk(None, event="reminders", **after(minutes=5)).text == "Call Bob."


@pytest.mark.parametrize(
    ("minutes", "carry", "replies", "city"),
    [
        (60, True, ["utter_flow_expired", "utter_ask_day"], "Oslo"),
        (60, False, ["utter_flow_expired", "utter_ask_city"], None),
        (0, False, ["utter_ask_day"], "Oslo"),
    ],
)
def test_a_session_expires(project, minutes, carry, replies, city):
    config = f"{{session_expiration_time: {minutes}, carry_over_slots_to_new_session: {carry}}}"
    talk = project(f"session_config: {config}")
    talk("a trip to Oslo", "StartFlow(trip)", "SetSlot(city, Oslo)", **after())
    turn = talk("/StartFlow(trip)", **after(minutes=61))
    assert (said(turn), turn.slots.get("city")) == (replies, city)
    assert [call.name for call in turn.tool_calls] == ["action_session_start"] * bool(minutes)
