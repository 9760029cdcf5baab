import json
from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from cuecard.definition.interviews import Budget
from cuecard.dialogue.interview.budget import Pace


def at(seconds):
    return datetime(2024, 3, 15, tzinfo=UTC) + timedelta(seconds=seconds)


def started(amount, unit, mode="maximum"):
    pace = Pace(Budget(amount=amount, unit=unit, mode=mode))
    pace.start(at(0))
    return pace


def test_the_reply_to_the_last_message_closes():
    pace = started(3, "turns", "exact")
    for left, advice in [(3, "Use all"), (2, "2 turns"), (1, "is the last"), (0, "close"), (0, "close")]:
        assert (pace.turns_left(at(0)), pace.over(at(0))) == (left, left == 0)
        assert advice in pace.advice(at(0))
        pace.spend(at(0))


def test_the_customers_time_counts_and_a_slow_answer_sets_the_pace():
    pace = started(10, "minutes")
    assert pace.turns_left(at(0)) == 10
    pace.spend(at(240))
    assert [pace.turns_left(at(seconds)) for seconds in (240, 599, 600)] == [4, 1, 0]


@given(st.lists(st.integers(0, 200)))
def test_the_turns_left_of_a_time_never_rise(waits):
    pace, now = started(15, "minutes"), 0
    figures = [pace.turns_left(at(0))]
    for wait in waits:
        pace.spend(at(now := now + wait))
        pace = Pace(pace.budget, pace.dump())
        figures.append(pace.turns_left(at(now)))
    assert figures == sorted(figures, reverse=True)


@given(st.lists(st.integers(-500, 500)))
def test_neither_a_restart_nor_a_wandering_clock_gives_time_back(times):
    pace = started(300, "seconds")
    for count, seconds in enumerate(times, 1):
        pace.spend(at(seconds))
        pace = Pace(pace.budget, json.loads(json.dumps(pace.dump())))
        assert (pace.used, pace.over(at(seconds))) == (count, max(times[:count]) >= 300)
