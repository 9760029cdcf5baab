import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.errors import UnreadableError
from cuecard.dialogue.interview.agenda import Agenda, Item


def items(*turns):
    return [Item(f"topic {at}", each) for at, each in enumerate(turns)]


@given(st.lists(st.integers(-1, 8), min_size=1, max_size=4), st.integers(0, 7), st.booleans())
def test_a_repair_is_valid_and_the_smallest(asked, left, exact):
    agenda = Agenda()
    notes = agenda.update(items(*asked), left, "exact" if exact else "maximum")
    kept = {item.title: item.turns for item in agenda.items}
    repaired = tuple(kept.get(item.title, 0) for item in items(*asked))
    valid = [
        turns
        for turns in product(range(left + 1), repeat=len(asked))
        if (sum(turns) == left if exact else sum(turns) <= left)
        and sum(map(bool, turns)) == min(left, len(asked))
        and (turns[0] or not left)
    ]

    def change(turns):
        return sum(abs(new - old) for new, old in zip(turns, asked, strict=True))

    assert repaired in valid and all(kept.values())
    assert change(repaired) == min(map(change, valid))
    assert bool(notes) == (agenda.items != items(*asked))
    assert Agenda(json.loads(json.dumps(agenda.dump()))).items == agenda.items


@pytest.mark.parametrize("bad", [None, "soon", [], [3], [{"title": "a"}], [Item(" ", 1)], items(1, "lots")])
def test_a_rejected_agenda_is_not_stored(bad):
    agenda = Agenda([{"title": "topic 0", "turns": 2}])
    with pytest.raises(UnreadableError):
        agenda.update(bad, 5, "maximum")
    assert agenda.items == items(2)


def test_the_longest_later_item_gives_way_first():
    agenda = Agenda()
    assert agenda.update(items("4", "six", 2), 9, "maximum") == ["'topic 1' has 3 turns, not 6."]


def test_spending_moves_on_and_fitting_takes_any_size():
    agenda = Agenda()
    agenda.update(items(1, 2), 3, "exact")
    agenda.spend()
    agenda.spend()
    assert agenda.describe() == '1. "topic 1": 1 turn'
    agenda.fit(10**18, "exact")
    assert agenda.items == [Item("topic 1", 10**18)]


def test_titles_stay_text_in_a_page():
    assert "<b>" not in Agenda([{"title": "<b>", "turns": 1}])._repr_html_()
