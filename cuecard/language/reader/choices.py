"""Which of the offered options some words choose."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from cuecard.core.commands import SetSlot
from cuecard.language.numbers import find_numbers
from cuecard.language.reader.filling import same
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, asks, has, spaced, tokenize
from cuecard.language.reader.parsed import ParsedMessage
from cuecard.language.situation import Option
from cuecard.language.times import find_times

_KINDS = {"time": (date, time), "number": (int, float, Decimal)}


def by_label(parsed: ParsedMessage) -> Option | None:
    """The option whose label is the whole message."""

    def words(tokens: Sequence[Token]) -> list[str]:
        return [token.word for token in tokens if not token.has("stop", "courtesy")]

    said, lexicon = words(parsed.tokens), parsed.source.lexicon
    found = [option for option in parsed.situation.offered if words(tokenize(option.label, lexicon)) == said]
    return found[0] if len(found) == 1 and said else None


def described(parsed: ParsedMessage, tokens: Sequence[Token]) -> list[Option] | None:
    """The options that fit every clue in the words. None if the words are about something else."""
    offered, extremes = parsed.situation.offered, parsed.source.lexicon.extremes
    if not offered or parsed.wants_answer or asks(tokens) or (parsed.answer is False and len(offered) == 1):
        return None
    facts = [_facts(parsed, option) for option in offered]
    places, free, refers = [*range(len(offered))], [*tokens], has(tokens, "extreme")
    for words, having in _clues(parsed, tokens, facts):
        if words and any(having) and all(word in free for word in words):
            free, places = [t for t in free if t not in words], [at for at in places if having[at]]
            refers |= not all(having) or len(offered) == 1
    if named := _positions(parsed, tokens, free, len(places)):
        refers, places = True, [at for place, at in enumerate(places, 1) if {place} == {*named.values()}]
    for token in (token for token in free if token.has("extreme")):
        places = _at_end(extremes[token.phrase], {at: facts[at] for at in places})
    known = parsed.form.purpose | (parsed.asked.hints if parsed.asked else set())
    left = [t for t in free if not (t in named or t.has(*NEUTRAL, "option", "extreme") or t.base in known)]
    if not refers or not all(token.has(*TURNING) for token in left):
        return None
    return [] if left or parsed.takes_back else [offered[at] for at in places]


def _facts(parsed: ParsedMessage, option: Option) -> dict[str, Any]:
    """Its details, or else the time that its label is."""
    moments = (
        [] if option.details else find_times(option.label, parsed.situation.now, parsed.situation.locale)
    )
    values = [*(c.value for c in option.commands if isinstance(c, SetSlot)), *(m.readings for m in moments)]
    flat = (each for value in values for each in (value if isinstance(value, tuple) else [value]))
    return {**option.details, "when": next((each for each in flat if isinstance(each, date | time)), None)}


def _clues(
    parsed: ParsedMessage, tokens: Sequence[Token], facts: list[dict[str, Any]]
) -> Iterator[tuple[list[Token], list[bool]]]:
    """Each time, number and word, with whether each option has it."""
    source, offered = parsed.source, parsed.situation.offered
    parts = [
        [p for v in f.values() for p in ([v, v.date(), v.time()] if isinstance(v, datetime) else [v])]
        for f in facts
    ]
    for moment in source.moments("future"):
        yield source.within(tokens, moment), [any(part in moment.readings for part in own) for own in parts]
    for number in source.numbers:
        # A small bare number is more likely a position than a detail.
        if number.kind != "ordinal" and (number.kind == "money" or number.value > len(offered)):
            labels = [[n.value for n in find_numbers(o.label, parsed.situation.locale)] for o in offered]
            having = [
                any(same(number.value, v) for v in (*a, *b)) for a, b in zip(labels, parts, strict=True)
            ]
            yield source.within(tokens, number), having
    texts = [[o.label, *(v for v in o.details.values() if isinstance(v, str))] for o in offered]
    stems = [{token.stem for token in tokenize(" , ".join(own), source.lexicon)} for own in texts]
    # Of a start and an end, the first detail is meant.
    clocks = [next((part.hour for part in own if isinstance(part, time)), None) for own in parts]
    for token in tokens:
        yield [token], [hour in source.lexicon.hours.get(token.word, ()) for hour in clocks]
        if not (token.carrier or token.word.isdigit() or token.has(*TURNING)):
            yield [token], [token.stem in own for own in stems]


def _positions(
    parsed: ParsedMessage, tokens: Sequence[Token], free: list[Token], count: int
) -> dict[Token, Any]:
    """The words that name a place in the list. Asked for a number or an hour, a bare number is the answer."""
    named: dict[Token, Any] = {token: count for token in free if token.has("last")}
    is_numeric = parsed.asked and parsed.asked.type in ("int", "float", "money", "time")
    may_count = not (is_numeric or count < 2 or any(o.label[:1].isdigit() for o in parsed.situation.offered))
    for number in parsed.source.numbers:
        words = parsed.source.within(tokens, number)
        is_bare = may_count and all(t in words or t.has("option", "courtesy", "stop") for t in tokens)
        if all(word in free for word in words) and number.kind in ("ordinal", "cardinal" * is_bare):
            named |= dict.fromkeys(words, number.value)
    return named


def _at_end(scale: Mapping[str, str], facts: dict[int, dict[str, Any]]) -> list[int]:
    """The options at one end of the detail that a word like "cheapest" is about."""
    rows, kind, ends = [*facts.values()], scale.get("kind", ""), []
    shared = [
        key for own in rows[:1] for key in own if not any(isinstance(r.get(key), str | None) for r in rows)
    ]
    named = [key for key in shared if {*scale.get("details", "").split()} & {*spaced(key).split()}]
    typed = [key for key in shared if isinstance(rows[0][key], _KINDS.get(kind, ()))]
    for key in named or typed[: 1 if kind == "time" else None]:
        with suppress(TypeError):
            end = (min if scale["pick"] == "least" else max)(row[key] for row in rows)
            ends.append([at for at, row in facts.items() if row[key] == end])
    return ends[0] if ends and all(end == ends[0] for end in ends) else []
