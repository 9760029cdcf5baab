from datetime import UTC, datetime
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.language.facts import find_facts

NOW = datetime(2025, 6, 2, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Call +44 20 7946 0018.", [("id", "+44 20 7946 0018")]),
        ("Call (555) 010-4477 now", [("id", "(555) 010-4477")]),
        (
            "Mail a.b@example.com or see https://example.com/a?b=1.",
            [("id", "a.b@example.com"), ("id", "https://example.com/a?b=1")],
        ),
        ("订单SF1234共50元", [("id", "SF1234"), ("money", "50元")]),
        ("A 3-star room, $1,470.50", [("cardinal", "3"), ("money", "$1,470.50")]),
        ("Due 2025-06-09", [("date", "2025-06-09")]),
    ],
)
def test_each_fact_is_read_once_as_its_own_kind(text, facts):
    found = [(fact.kind, fact.text) for fact in find_facts(text, NOW) if fact.text != "now"]
    assert found == facts


@given(st.text("0123456789 -.:,@$+()aApm元点", max_size=30))
def test_facts_are_ordered_and_never_overlap(text):
    facts = find_facts(text, NOW)
    assert all(text[fact.start : fact.end] == fact.text for fact in facts)
    assert all(first.end <= second.start for first, second in pairwise(facts))
