from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.commands import CancelFlow, Clarify, SetSlot, StartFlow, parse_command
from cuecard.core.errors import UnreadableError


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (StartFlow("transfer_money"), "StartFlow(transfer_money)"),
        (SetSlot("amount", 65.0), "SetSlot(amount, 65)"),
        (SetSlot("amount", Decimal("6.50")), "SetSlot(amount, 6.50)"),
        (SetSlot("day", date(2027, 3, 1)), "SetSlot(day, 2027-03-01)"),
        (SetSlot("note", "rent, March"), 'SetSlot(note, "rent, March")'),
        (SetSlot("name", "Null"), 'SetSlot(name, "Null")'),
        (SetSlot("name", None), "SetSlot(name, null)"),
        (Clarify(("a", "b")), "Clarify(a, b)"),
        (CancelFlow(), "CancelFlow()"),
    ],
)
def test_each_command_has_one_text_form(command, text):
    assert str(command) == text
    assert str(parse_command(text)) == text


def test_a_number_keeps_its_spelling_until_its_slot_is_known():
    assert parse_command("SetSlot(code, 007)").value == "007"
    assert parse_command("SetSlot(amount, 1,470)").value == "1,470"


@pytest.mark.parametrize(
    ("text", "advice"),
    [("StartFlw(x)", "StartFlow"), ("SetSlot(a)", r"SetSlot\(slot, value\)"), ("do it", "not a command")],
)
def test_a_mistake_shows_the_correct_form(text, advice):
    with pytest.raises(UnreadableError, match=advice):
        parse_command(text)


@given(st.text() | st.booleans() | st.none() | st.integers() | st.lists(st.text(), max_size=3))
def test_any_value_survives_the_text_form(value):
    read = parse_command(str(SetSlot("slot", value))).value
    assert read == value or str(read) == value


@given(st.text(alphabet='SetSlot(),"[]{} 1e9\\', max_size=30))
def test_any_text_is_a_command_or_a_clear_error(text):
    try:
        assert str(parse_command(f"SetSlot({text})")).startswith("SetSlot(")
    except UnreadableError as error:
        assert "SetSlot" in str(error)
