from datetime import date
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuecard import tool
from cuecard.core.commands import SetSlot, parse_command
from cuecard.learning.examples import example_of, may_give
from cuecard.learning.ledger import ALARM, evidence_after
from cuecard.learning.model import Guess, fit
from cuecard.learning.scene import Scene
from cuecard.learning.training import surest
from cuecard.learning.trust import chance_of, fit_trust, signs_of
from cuecard.learning.wording import without_values, words_of
from tests.learning.till import NOW
from tests.transcript import define


@tool(confirm=False)
def book():
    return {"booked": True}


@pytest.fixture(scope="module")
def resources():
    return define(
        """
        slots:
          {city: text, day: date, hour: time, seats: int, mail: email, view: bool, agreed: bool, sure: bool, answer: text,
           pin: {sensitive: true}, seat: {type: categorical, values: [aisle, window]}}
        flows:
          trip:
            description: Book a trip.
            steps:
              [{collect: city}, {collect: day}, {collect: hour}, {collect: seats}, {collect: mail}, {collect: pin}, {collect: seat},
               {collect: view, optional: true}, {collect: agreed}, {collect: sure, confirms: true}, {collect: answer}, {action: book}]
        """,
        book,
        responses={
            f"utter_ask_{slot}": "?"
            for slot in (
                "city",
                "day",
                "hour",
                "seats",
                "mail",
                "pin",
                "seat",
                "view",
                "agreed",
                "sure",
                "answer",
            )
        },
    ).resources


def example(resources, message, *commands, locale="en", customer="c"):
    return example_of(
        resources.for_dialogue, customer, message, Scene(NOW, locale), [*map(parse_command, commands)]
    )


@pytest.mark.parametrize(
    ("locale", "message", "commands", "wording"),
    [
        (
            "en",
            "To New York for two",
            ["SetSlot(city, new york)", "SetSlot(seats, 2)"],
            "to <city> for <seats>",
        ),
        (
            "en",
            "tomorrow at 7 pm, aisle",
            ["SetSlot(day, 2026-03-03)", "SetSlot(hour, 19:00)", "SetSlot(seat, aisle)"],
            "<day hour> , aisle",
        ),
        ("en", "use Jo.Ng@example.com", ["SetSlot(mail, Jo.Ng@example.com)"], "use <mail>"),
        ("zh", "我明天去上海", ["SetSlot(day, 2026-03-03)", "SetSlot(city, 上海)"], "我 <day> 去 <city>"),
        (
            "de",
            "3 Plätze nach Köln",
            ["SetSlot(seats, 3)", "SetSlot(city, Köln)"],
            "<seats> plätze nach <city>",
        ),
        ("en", "for six days", ["SetSlot(seats, 6)"], "for <seats> days"),
        ("th", "ไปนาน", ["SetSlot(city, นาน)"], "ไ ป <city>"),
    ],
)
def test_values_are_replaced_by_their_slots(resources, locale, message, commands, wording):
    found = example(resources, message, *commands, locale=locale)
    assert " ".join(without_values(found.words, found.tags, None)) == wording
    assert len(found.patterns) == len(commands)


@pytest.mark.parametrize(
    "command",
    [
        "SetSlot(city, New York)",
        "SetSlot(seats, 2)",
        "SearchAndReply()",
        "ApplyGuideline(upset)",
        "SetSlot(nothing, 1)",
    ],
)
def test_what_the_words_alone_cannot_give_is_for_the_model(resources, command):
    assert example(resources, "NYC, 2 or 2", "StartFlow(trip)", command).patterns == []


@pytest.mark.parametrize(
    ("command", "asked"),
    [
        ("SetSlot(sure, true)", "sure"),
        ("SetSlot(sure, false)", "sure"),
        ("SetSlot(agreed, true)", None),
        ("SetSlot(view, true)", "view"),
        ("SetSlot(answer, go on)", "answer"),
        ("SetSlot(call_confirmed, true)", "call_confirmed"),
        ("SetSlot(value_is_right, true)", "value_is_right"),
        ("SetSlot(pin, 1234)", "pin"),
        ("ChitChat()", "sure"),
        ("ChitChat()", "answer"),
        ("AcceptCard()", None),
        ("AcceptCalls([1])", None),
        ("ReviewMode(auto)", None),
        ("UseLastChoices(trip)", None),
    ],
)
def test_no_form_of_consent_and_no_secret_may_be_learned(resources, command, asked):
    assert not may_give(resources.for_dialogue, parse_command(command), asked)


def test_other_private_values_and_rare_words_give_the_very_same_weights(resources):
    def model(cities, first, rare):
        said = [
            (f"get me to {city} on March {first + n}{f' {rare}' * (n == 0)}", city, first + n)
            for n, city in enumerate(cities)
        ]
        examples = [
            example(
                resources, text, f"SetSlot(city, {city})", f"SetSlot(day, 2026-03-{day:02})", customer=city
            )
            for text, city, day in said
        ]
        return fit(examples, resources.embedder.query)

    one, other = (
        model(["Oslo", "Lima", "Rome", "Bern"], 3, "pronto"),
        model(["Kyiv", "Doha", "Riga", "Baku"], 11, "sharpish"),
    )
    assert one.known == other.known and np.array_equal(one.usual, other.usual)
    for name in ("tagger", "classifier"):
        assert all(
            map(
                np.array_equal,
                *([n.features, n.hidden, n.output] for n in (getattr(one, name), getattr(other, name))),
            )
        )
    message = "get me to Quito on March 20"
    guess = one.guess(
        message,
        words_of(message, NOW, "en"),
        Scene(NOW),
        resources.definition.slots,
        resources.embedder.query,
    )
    assert guess.commands == [SetSlot("city", "Quito"), SetSlot("day", date(2026, 3, 20))]


def test_parts_that_no_customer_said_together_are_read_if_every_two_of_them_were(resources):
    said = {
        "a trip to {city}": ["StartFlow(trip)", "SetSlot(city, {city})"],
        "a trip by the window": ["StartFlow(trip)", "SetSlot(seat, window)"],
        "to {city} by the aisle": ["SetSlot(city, {city})", "SetSlot(seat, aisle)"],
        "to {city} by the window": ["SetSlot(city, {city})", "SetSlot(seat, window)"],
        "a trip for 2": ["StartFlow(trip)", "SetSlot(seats, 2)"],
    }
    examples = [
        example(resources, *(each.format(city=city) for each in (text, *commands)), customer=city)
        for city in ("Oslo", "Lima", "Rome", "Bern")
        for text, commands in said.items()
    ]
    model = fit(examples, embed := resources.embedder.query)

    def guess(text):
        return model.guess(text, words_of(text, NOW, "en"), Scene(NOW), resources.definition.slots, embed)

    commands = guess("a trip to Quito by the window").commands
    assert [*map(str, commands)] == ["StartFlow(trip)", "SetSlot(city, Quito)", "SetSlot(seat, window)"]
    apart = guess("a trip to Quito for 2")
    assert (apart.kind, apart.commands) == ("SetSlot(city, ?) + SetSlot(seats, ?) + StartFlow(trip)", None)


@pytest.mark.parametrize(
    ("agreeing", "taken"),
    [("y" * 35, 0), ("y" * 60 + "nyy", 60), ("y" * 100 + "n" + "y" * 60 + "nn", 161), ("yn" * 100, 0)],
)
def test_the_threshold_keeps_errors_within_their_share(agreeing, taken):
    guesses = [(Guess([], "", 1 - at / 1e6, {}), each == "y") for at, each in enumerate(agreeing)]
    assert len(surest(guesses, 0.01)) == taken


def test_a_short_run_of_luck_with_doubtful_guesses_sets_no_threshold():
    guesses = [(Guess([], "", 0.97 - at / 1e6, {}), True) for at in range(100)]
    assert (len(surest(guesses, 0.02)), len(surest(guesses, 0.05))) == (0, 100)


def test_a_command_that_was_often_wrong_is_trusted_less_than_one_that_never_was():
    steady, shaky, new = (signs_of(0.99, [part], 5, 0, 1.5) for part in ("steady", "shaky", "new"))
    trust = fit_trust([(steady, True)] * 200 + [(shaky, at % 5 > 0) for at in range(200)])
    assert chance_of(shaky, trust) == pytest.approx(0.8, abs=0.03)
    assert chance_of(shaky, trust) < chance_of(new, trust) < 0.98 < chance_of(steady, trust)
    assert chance_of(new, fit_trust([])) == pytest.approx(0.99)


def test_a_number_is_read_only_before_a_unit_that_customers_have_used(resources):
    examples = [example(resources, f"book {n} nights", f"SetSlot(seats, {n})", customer=n) for n in "2345"]
    examples += [example(resources, f"book {n} weeks", "SetSlot(seats, 70)", customer=n) for n in "2345"]
    model = fit(examples, embed := resources.embedder.query)
    assert [
        model.guess(text, words_of(text, NOW, "en"), Scene(NOW), resources.definition.slots, embed).commands
        for text in ("book 6 nights", "book 6 weeks", "book 6 fortnights")
    ] == [[SetSlot("seats", 6)], None, None]


@pytest.mark.parametrize(
    ("disagreeing", "checks", "drifts"),
    [(1, 4, False), (1, 5, True), (0.01, 20_000, False), (0.12, 300, True)],
)
def test_a_drift_is_found_soon_and_chance_is_not_taken_for_one(disagreeing, checks, drifts):
    agreed = np.random.default_rng(0).random(checks) >= disagreeing
    evidence = accumulate(agreed, lambda before, each: evidence_after(before, each, 0.99), initial=0)
    assert (max(evidence) >= ALARM) == drifts


@settings(max_examples=25)
@given(st.text("aZé7٣.:'’@ 日三ไ\n😀\ud7ff", max_size=30))
def test_words_never_overlap_and_show_no_digit(text):
    words = words_of(text, NOW, "en")
    assert all(first.end <= second.start for first, second in pairwise(words))
    assert not any(letter.isdigit() for word in words for letter in word.text)
