from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.language.evidence import Evidence

NOW = datetime(2025, 6, 2, 9, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Monday


def evidence(*values):
    found = Evidence(NOW)
    for value in values:
        found.add(value)
    return found


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("send fifty", 50),
        ("send $1,470", "1470"),
        ("send 12.10", 12.1),
        ("for 3 days", 3),
        ("next Friday", date(2025, 6, 13)),
        ("next Friday", "2025-06-13"),
        ("at 6 pm", time(18)),
        ("tomorrow at 6 pm", datetime(2025, 6, 3, 10, tzinfo=UTC)),
        ("to mia", "Mia"),
        ("to Zoë", "zoe"),
        ("order ab 123", "AB-123"),
        ("order AB123", "ab 123"),
        ("card 4000 1234 5678 9010", "4000123456789010"),
        ("ring 555 010 4477", "555-010-4477"),
        ("the screens are cracked", "cracked screen"),
        ("my Nokia broke on day 3", "The customer reports that their Nokia stopped working after day 3"),
        ("mia and omar", ["Mia", "Omar"]),
        ({"rows": [{"price": Decimal("9.50"), "note": "leaves at 7 am"}]}, [9.5, time(7)]),
        ("HT20270105，3月20日入住", "HT20270105"),
        ("给张三转五十块", ["张三", 50]),
        ("明天下午三点", datetime(2025, 6, 3, 15, tzinfo=NOW.tzinfo)),
    ],
)
def test_a_value_is_supported_by_its_meaning(said, value):
    assert evidence(said).supports(value)


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("send 150", 50),
        ("send 12.50", "50"),
        ("send 50", -50),
        ("send 50", float("nan")),
        ("at 6 pm", 6),
        ("on 2025-06-03", 3),
        ("at 6 pm", time(6)),
        ("to Mia", "Mia Jones"),
        ("to Mia", "Mi"),
        ("to Mia", "bob"),
        ("Mia Smith and Tom Jones", "Mia Jones"),
        ("order AB1234", "AB123"),
        ("agent 7", "007"),
        ("my phone broke", "The customer reports that their Nokia stopped working"),
        ("my phone broke", "the customer reports that it stopped working after 3 days"),
        ("mia", ["Mia", "Omar"]),
        ({"paid": True}, 1),
        ("给张三转五十块", "李四"),
        ("给王小明转账", "王小"),
    ],
)
def test_an_invented_value_is_not_supported(said, value):
    assert not evidence(said).supports(value)


def test_an_older_message_resolves_against_its_own_time():
    found = Evidence(NOW)
    found.add("tomorrow", now=NOW - timedelta(days=3))
    assert found.supports(date(2025, 5, 31))
    assert not found.supports(date(2025, 6, 3))


def test_a_day_and_an_hour_combine_unless_the_hour_has_another_day():
    wanted = datetime(2025, 6, 3, 18, tzinfo=NOW.tzinfo)
    assert evidence("tomorrow", "6 pm").supports(wanted)
    assert not evidence("tomorrow", wanted + timedelta(days=5)).supports(wanted)


def test_data_that_holds_itself_is_read_once():
    data = {"amount": 5}
    data["again"] = data
    assert evidence(data).supports(5)


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_a_number_supports_only_itself(said, asked):
    assert evidence(f"send {said} please").supports(asked) == (said == asked)


@given(st.text(max_size=30))
def test_any_text_supports_itself(text):
    assert evidence(text).supports(text)
