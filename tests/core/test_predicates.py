from datetime import UTC, date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.predicates import predicate
from cuecard.language.style import LocalStyle

SLOTS = {
    "n": 5,
    "price": Decimal("0.1"),
    "name": "Mia",
    "nothing": None,
    "tags": ["a"],
    "blank": "",
    "day": date(2027, 1, 5),
}


def holds(source, **slots):
    return predicate(source).holds({"slots": SLOTS | slots, "context": {"which": "n"}}, LocalStyle("en", UTC))


@pytest.mark.parametrize(
    "source",
    [
        "slots.n = 5", "slots.n == 5.0", "slots.n is not 6", "slots.n > -1", "NOT slots.n < 5", "slots.price = 0.1",
        "slots.nothing is null", "not slots.unknown", "slots.unknown is undefined", "slots.unknown != null",
        "slots.blank is empty", "slots.nothing is not empty", "slots.tags contains 'a'", "slots.name contains 'Mi'",
        "{'Mia' 'Li'} contains slots.name", 'slots.name matches "(?i)^m"', "false = 0", "slots.n # a comment",
        "slots.day < '2027-02-01'", "slots.{{context.which}} = 5", "'{{ slots.name }}' = 'Mia'",
    ],
)  # fmt: skip
def test_holds(source):
    assert holds(source)


@pytest.mark.parametrize(
    "source", ["'5' = 5", "slots.nothing > 1", "slots.name < 3", "slots.n contains 5", "slots.n matches '5'"]
)
def test_does_not_hold(source):
    assert not holds(source)


def test_a_customers_text_cannot_change_the_logic():
    assert not holds("'{{ slots.name }}' = 'admin'", name="x' or true or 'x")


def test_a_mix_of_and_with_or_is_ambiguous_only_if_the_readings_differ():
    assert predicate("a and b or c").readings == ("(a and b) or c", "a and (b or c)")
    assert not any(predicate(p).readings for p in ("a or b and c", "(a and b) or c", "a and b or a"))


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("slots.n >", "needs a value"),
        ("(slots.n", "closing bracket"),
        ("{'a', 'b'} contains x", "with spaces"),
        ("__import__('os').system('x')", "needs 'and'"),
        ("slots.n * 2 > 1", "no arithmetic"),
        ("slots.name matches '('", "regular expression"),
        ("(" * 500 + "a" + ")" * 500, "nest"),
    ],
)
def test_a_mistake_is_named(source, advice):
    with pytest.raises(ValueError, match=advice):
        predicate(source)


@given(
    st.recursive(
        st.sampled_from(["true", "false"]),
        lambda p: (
            st.builds("not {}".format, p)
            | st.builds("({} {} {})".format, p, st.sampled_from(["and", "or"]), p)
        ),
    )
)
def test_bracketed_logic_agrees_with_python(source):
    assert holds(source) == eval(source, {"true": True, "false": False})


WORDS = "( ) { } and or not is = < contains matches 'a' 1 slots.n slots.tags slots.day slots.price null empty"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7))
def test_any_words_are_refused_or_have_a_truth(words):
    try:
        predicate(" ".join(words))
    except ValueError as error:
        assert "predicate" in str(error)
    else:
        assert holds(" ".join(words)) in (True, False)


def test_an_expression_that_backtracks_without_end_is_stopped():
    with pytest.raises(TimeoutError):
        predicate("slots.x matches '^(a|aa)+$'").holds({"slots": {"x": "a" * 200 + "?"}}, None)
