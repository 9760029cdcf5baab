"""Which of the offered options a message chooses."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

from cuecard.language.numbers import find_numbers
from cuecard.language.numerals import number_words
from cuecard.language.reader.filling import same
from cuecard.language.reader.forms import FlowForm, spaced
from cuecard.language.reader.lexicon import Extreme
from cuecard.language.reader.mentions import MessageText
from cuecard.language.reader.message import Token, tokenize
from cuecard.language.situation import Option


class OptionMatch(NamedTuple):
    options: list[Option]
    whole: bool
    """Every word went into finding them."""


def by_label(source: MessageText, tokens: Sequence[Token]) -> Option | None:
    """The option whose label is the whole message."""
    words = _words(tokens)
    found = [o for o in source.situation.offered if _words(tokenize(o.label, source.lexicon)) == words]
    return found[0] if len(found) == 1 and words else None


def choose(
    source: MessageText, tokens: Sequence[Token], form: FlowForm, *, numeric: bool
) -> OptionMatch | None:
    """The options that fit the words. None if the words do not refer to the options at all.

    `numeric` says that a bare number answers the question, and so is no position.
    """
    offered = list(source.situation.offered)
    used: set[Token] = set()
    options = _described(source, tokens, offered, used)
    if options is None or len(options) > 1 or any(token.has("last") for token in tokens):
        placed = _placed(source, tokens, options or offered, used, numeric)
        options = options if placed is None or options == [] else placed
    for token in tokens:
        if token.has("extreme") and token not in used:
            options = _extreme(source.lexicon.extremes[token.phrase], offered if options is None else options)
            used.add(token)
    if options is None:
        return None
    refused = any(token.has("negator", "refusal", "replaced", "either") for token in tokens)
    idle = (
        t in used or t.carrier or t.has("option", "ok", "thanks") or form.knows(t, source.lexicon)
        for t in tokens
    )
    return OptionMatch([] if refused else options, all(idle))


def _words(tokens: Sequence[Token]) -> list[str]:
    return [token.word for token in tokens if not token.has("stop")]


def _inside(tokens: Sequence[Token], start: int, end: int) -> list[Token]:
    return [token for token in tokens if token.start < end and token.end > start]


def _described(
    source: MessageText, tokens: Sequence[Token], options: list[Option], used: set[Token]
) -> list[Option] | None:
    """The options that have every word, time and number that any has. None if none has any."""
    fits: list[set[int]] = []

    def note(words: list[Token], having: set[int]) -> None:
        if words and having and used.isdisjoint(words):
            used.update(words)
            fits.append(having)

    for moment in source.moments():
        having = {
            at for at, o in enumerate(options) if any(_at(v, moment.readings) for v in o.details.values())
        }
        note(_inside(tokens, moment.start, moment.end), having)
    for token in tokens:
        if hours := source.lexicon.hours.get(token.word):
            clocks = [[v.hour for v in o.details.values() if isinstance(v, datetime | time)] for o in options]
            # Of a departure and an arrival, the first detail is meant.
            note([token], {at for at, own in enumerate(clocks) if own and own[0] in hours})
    labels = [{n.value for n in find_numbers(option.label, source.situation.locale)} for option in options]
    for number in source.numbers:
        # A small bare number is more likely a position than a number of stops.
        if number.kind != "ordinal" and (number.kind == "money" or number.value > len(options)):
            facts = [[*label, *o.details.values()] for label, o in zip(labels, options, strict=True)]
            having = {at for at, own in enumerate(facts) if any(same(number.value, fact) for fact in own)}
            note(_inside(tokens, number.start, number.end), having)
    texts = [" , ".join([o.label, *(v for v in o.details.values() if isinstance(v, str))]) for o in options]
    stems = [{token.stem for token in tokenize(text, source.lexicon)} for text in texts]
    for token in tokens:
        if not (token.carrier or token.word.isdigit()):
            note([token], {at for at, own in enumerate(stems) if token.stem in own})
    fits = [having for having in fits if len(having) < len(options) or len(options) == 1]
    return [options[at] for at in sorted(set.intersection(*fits))] if fits else None


def _at(value: Any, readings: Sequence[Any]) -> bool:
    parts = [value, *(getattr(value, part)() for part in ("date", "time") if hasattr(value, part))]
    return any(type(part) is type(reading) and part == reading for part in parts for reading in readings)


def _placed(
    source: MessageText, tokens: Sequence[Token], options: list[Option], used: set[Token], numeric: bool
) -> list[Option] | None:
    """The option at the position that the message names. None if it names none."""
    places = {len(options) for token in tokens if token.has("last")}
    found = [token for token in tokens if token.has("last")]
    for token in tokens:
        # "The second one" holds no number, but it does hold a position.
        if token.word in number_words("ordinal") and token not in used:
            places.add(number_words("ordinal")[token.word])
            found.append(token)
    for number in source.numbers:
        words = _inside(tokens, number.start, number.end)
        rest = [token for token in tokens if token not in words and not token.carrier]
        bare = not numeric and len(options) > 1 and all(token.has("option", "thanks", "ok") for token in rest)
        if (
            words
            and used.isdisjoint(words)
            and (number.kind == "ordinal" or (number.kind == "cardinal" and bare))
        ):
            places.add(int(number.value) if number.value % 1 == 0 else 0)
            found += words
    if not places:
        return None
    used.update(found)
    return [options[place - 1] for place in places if len(places) == 1 and 1 <= place <= len(options)]


def _extreme(extreme: Extreme, options: list[Option]) -> list[Option]:
    """The options at one end of the one detail that the word can be about."""
    if not options:
        return []
    kinds = {"time": (date, time), "number": (int, float, Decimal)}
    shared = [key for key in options[0].details if all(o.details.get(key) is not None for o in options)]
    named = [key for key in shared if extreme.details.intersection(spaced(key).split())]
    typed = [key for key in shared if isinstance(options[0].details[key], kinds.get(extreme.kind or "", ()))]
    ends = []
    for key in named or typed:
        values = [option.details[key] for option in options]
        with suppress(TypeError):
            if not isinstance(values[0], str):
                end = min(values) if extreme.least else max(values)
                ends.append([option for option in options if option.details[key] == end])
    return ends[0] if ends and all(end == ends[0] for end in ends) else []
