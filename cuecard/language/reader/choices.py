"""Which of the offered options some words choose."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from cuecard.core.commands import SetSlot
from cuecard.language.numbers import find_numbers
from cuecard.language.reader.mentions import same
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, asks, spaced
from cuecard.language.reader.parsed import ParsedMessage
from cuecard.language.situation import Option
from cuecard.language.times import find_times

_KINDS = {"time": (date, time), "number": (int, float, Decimal)}


def by_label(parsed: ParsedMessage) -> Option | None:
    """The option whose label is the whole message."""
    texts = [parsed.tokens, *(parsed.knowledge.read(option.label) for option in parsed.situation.offered)]
    said, *labels = ([token.word for token in text if not token.has("stop", "courtesy")] for text in texts)
    return parsed.situation.offered[labels.index(said)] if said and labels.count(said) == 1 else None


def described(parsed: ParsedMessage, tokens: Sequence[Token]) -> list[Option] | None:
    """The options that fit every clue in the words. None if the words are about something else."""
    offered = parsed.situation.offered
    if not offered or parsed.wants_answer or asks(tokens) or (parsed.answer is False and len(offered) == 1):
        return None
    details = [_details(parsed, option) for option in offered]
    facts = [[*_facts(parsed, option.label, own)] for option, own in zip(offered, details, strict=True)]
    places, left, refers = [*range(len(offered))], [*tokens], False
    for words, meanings in _clues(parsed, tokens):
        having = [any(same(meant, fact) for meant in meanings for fact in own) for own in facts]
        if any(having) and all(word in left for word in words):
            left, places = [t for t in left if t not in words], [at for at in places if having[at]]
            refers |= not all(having) or len(offered) == 1
    words, place = _position(parsed, left, len(places))
    if words:
        left, refers = [token for token in left if token not in words], True
        places = [at for nth, at in enumerate(places, 1) if nth == place]
    for scale in (parsed.lexicon.extremes[t.phrase] for t in left if t.has("extreme")):
        places, refers = _at_end(scale, {at: details[at] for at in places}), True
    known = parsed.form.purpose | (parsed.asked.hints if parsed.asked else set())
    rest = [token for token in left if not (token.has(*NEUTRAL, "option", "extreme") or token.base in known)]
    if not refers or not all(token.has(*TURNING) for token in rest):
        return None
    return [] if rest or parsed.takes_back else [offered[at] for at in places]


def _details(parsed: ParsedMessage, option: Option) -> dict[str, Any]:
    """Its details, and the time that its value or its label is."""
    now, values = parsed.situation, [c.value for c in option.commands if isinstance(c, SetSlot)]
    moments = [] if option.details else find_times(option.label, now.now, now.locale)
    values += [reading for moment in moments for reading in moment.readings]
    return {**option.details, "when": next((each for each in values if isinstance(each, date | time)), None)}


def _facts(parsed: ParsedMessage, label: str, details: Mapping[str, Any]) -> Iterator[Any]:
    """Each word, number, time and part of the day by which an option may be described."""
    texts = [value for value in details.values() if isinstance(value, str)]
    yield from (token.stem for token in parsed.knowledge.read(label, *texts))
    yield from (number.value for number in find_numbers(label, parsed.situation.locale))
    parts = [p for v in details.values() for p in ([v.date(), v.time()] if isinstance(v, datetime) else [v])]
    yield from (*details.values(), *parts)
    # Of a start and an end, the first is meant.
    hour = next((part.hour for part in parts if isinstance(part, time)), None)
    yield from (parsed.lexicon.stem(word) for word, hours in parsed.lexicon.hours.items() if hour in hours)


def _clues(parsed: ParsedMessage, tokens: Sequence[Token]) -> Iterator[tuple[list[Token], Sequence[Any]]]:
    """Each time, number and word, with what it may mean."""
    for moment in parsed.moments("future"):
        yield from ((m.words, m.value) for m in parsed.mention(tokens, moment, "unclear", moment.readings))
    for number in parsed.numbers():
        # A small bare number is more likely a position than a detail.
        is_large = number.kind != "ordinal" and number.value > len(parsed.situation.offered)
        if is_large or number.kind == "money":
            yield from ((m.words, [m.value]) for m in parsed.mention(tokens, number, "number", number.value))
    yield from (([t], [t.stem]) for t in tokens if not (t.carrier or t.word.isdigit() or t.has(*TURNING)))


def _position(parsed: ParsedMessage, left: Sequence[Token], count: int) -> tuple[list[Token], Any]:
    """The words that name a place in the list. Asked for a number or an hour, a bare number is the answer."""
    is_numeric = parsed.asked and parsed.asked.type in ("int", "float", "money", "time")
    may_count = not (is_numeric or count < 2 or any(o.label[:1].isdigit() for o in parsed.situation.offered))
    for found in (m for number in parsed.numbers() for m in parsed.mention(left, number, "number", number)):
        is_bare = all(t in found.words or t.has("option", "courtesy", "stop") for t in parsed.content)
        if found.value.kind == "ordinal" or (found.value.kind == "cardinal" and may_count and is_bare):
            return found.words, found.value.value
    return [token for token in left if token.has("last")], count


def _at_end(scale: Mapping[str, str], details: dict[int, dict[str, Any]]) -> list[int]:
    """The options at one end of the detail that a word like "cheapest" is about."""
    rows, kind, ends = [*details.values()], scale.get("kind", ""), []
    keys = [k for own in rows[:1] for k in own if not any(isinstance(r.get(k), str | None) for r in rows)]
    named = [key for key in keys if {*scale.get("details", "").split()} & {*spaced(key).split()}]
    typed = [key for key in keys if isinstance(rows[0][key], _KINDS.get(kind, ()))]
    for key in named or typed[: 1 if kind == "time" else None]:
        with suppress(TypeError):
            end = (min if scale["pick"] == "least" else max)(row[key] for row in rows)
            ends.append([at for at, row in details.items() if row[key] == end])
    return ends[0] if ends and all(end == ends[0] for end in ends) else []
