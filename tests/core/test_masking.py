import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.commands import SetSlot
from cuecard.core.masking import mask, mask_record
from cuecard.core.record import (
    Card,
    Check,
    Composition,
    Event,
    Position,
    Progress,
    Reply,
    Stage,
    Task,
    ToolCall,
    Turn,
)


def record(value):
    decision = {"field": "pin", "value": value, "score": 1, "kept": True, "why": "relevant"}
    data = {"status": value, "source": value, "total": [value]}
    return Turn(
        number=1,
        at="2025-01-01T09:00:00+00:00",
        message=value,
        reader="model",
        replies=[Reply(text=value, source="generated", response="utter_done")],
        commands=["StartFlow(pay)", str(SetSlot("pin", value))],
        flow="pay",
        stack=[Position(flow="pay", step="ask", status="running")],
        slots={"pin": value},
        tool_calls=[ToolCall(name="pay", args=data, ms=1, observation=data, decisions=[decision], raw=data)],
        guidelines=["pay"],
        compositions=[
            Composition(
                mode="fluid",
                facts=1,
                quality="high",
                findings=[Check(kind="drift", text=value, reason=value)],
            )
        ],
        cards=[Card(id="1", title=value, content=data)],
        checklist=[Task(title=value, status="done")],
        interview=Progress(name="pay", filled=1, total=1, turns_left=1, values=data),
        events=[Event(kind="slot_set", name="pin", value=value)],
        path=[Stage(node="send", ms=1)],
        usage={"input_tokens": 1},
        ms=1,
    )


OWN_WORDS = [
    "1",
    "0",
    "done",
    "pay",
    "pin",
    "model",
    "generated",
    "drift",
    "high",
    "SetSlot",
    "2025",
    "fluid",
]


@given(
    st.sampled_from(OWN_WORDS) | st.text(min_size=1, max_size=8) | st.text("\\\"'(.*[{$İß \n1a", min_size=1)
)
def test_a_record_stays_whole_whatever_the_secret_spells(secret):
    masked = mask_record(record(secret), [secret])
    again = Turn.model_validate_json(masked.model_dump_json())
    own = {
        **dict.fromkeys(
            ("number", "at", "reader", "flow", "stack", "guidelines", "path", "usage", "ms"), True
        ),
        "replies": {0: {"source", "response"}},
        "tool_calls": {0: {"name", "outcome", "ms"}},
        "compositions": {0: {"mode", "facts", "quality"}},
        "interview": {"name", "filled", "total", "turns_left"},
        "events": {0: {"kind", "name"}},
    }
    assert again.model_dump(include=own) == record(secret).model_dump(include=own)
    assert again.commands[0] == "StartFlow(pay)" and again.commands[1].startswith("SetSlot(pin")
    if any(letter.isalnum() for letter in secret):
        assert "***" in again.commands[1] and again.slots["pin"].strip(" ,-\n") != secret


@pytest.mark.parametrize("secret", ["4821", 'pa"ss\\word', "杭州市西湖区", "a\tb\x01cd"])
def test_no_part_of_a_record_keeps_the_secret(secret):
    masked = mask_record(record(secret), [secret])
    assert masked.commands[1] in ("SetSlot(pin, ***)", 'SetSlot(pin, "***")')
    assert masked.tool_calls[0].raw == {"status": "***", "source": "***", "total": ["***"]}
    assert json.dumps(secret)[1:-1] not in json.dumps(masked.model_dump(mode="json"))


@pytest.mark.parametrize(
    ("text", "secrets", "expected"),
    [
        ("card 4111-1111 22", ["4111111122"], "card ***"),
        ("pin4821!", ["4821"], "pin***!"),
        ("密码是４８２１。", ["4821"], "密码是***。"),
        ("12 of 123", ["12"], "*** of 123"),
        ("a张三b", ["张三"], "a***b"),
        ("HUNTER2", ["hunter2"], "***"),
        ("123456", ["1234", "3456"], "***"),
        ("a * b", ["*", " "], "a * b"),
    ],
)
def test_a_secret_is_hidden_however_it_is_written(text, secrets, expected):
    assert mask(text, secrets) == expected


def test_numbers_and_numbered_keys_are_hidden_but_names_of_keys_are_not():
    data = {"name": 4821, "cards": {"4821": 1.5, "7733": 2}}
    assert mask(data, ["4821", "7733", "name"]) == {"name": "***", "cards": {"***": 1.5, "***1": 2}}
