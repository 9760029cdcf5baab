"""What a reply states that the evidence does not support."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from itertools import combinations, product

from cuecard.core.observation import Observation
from cuecard.language.evidence import Evidence
from cuecard.language.facts import AMOUNTS, MOMENTS, NUMBERS, Fact, numbers_in, tokens
from cuecard.language.names import word_set
from cuecard.tools.checks.arithmetic import Sums
from cuecard.tools.checks.background import NO_BACKGROUND, Background
from cuecard.tools.checks.backing import affirmed, is_hearsay
from cuecard.tools.checks.counts import is_count
from cuecard.tools.checks.deeds import unbacked
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.naming import unsupported_names
from cuecard.tools.checks.reading import REACH, ParsedReply, read
from cuecard.tools.checks.records import Records

# How far "about 1,500" may be from the true figure.
_ROUGHLY = Decimal("0.05")
# Fewer digits than these are in some id by chance.
_ID_PART = 4
# Looking for the sum behind a figure is slow, and no reply to a customer works out more than these.
_MOST_SUMS = 40
_MOST_DAYS = 1000
_MINUTE = timedelta(minutes=1)


def check_hallucination(
    reply: str,
    evidence: Evidence,
    observations: Sequence[Observation] = (),
    *,
    pipeline: str | None = None,
    background: Background = NO_BACKGROUND,
) -> list[Finding]:
    """The reply's facts, deeds and promises that nothing supports, in order. See `check_reply`."""
    reading, records = read(reply, evidence.now, evidence.locale), Records(observations, evidence)
    evidence = evidence.including(*(part for observation in observations for part in _told(observation)))
    findings = [
        *_figures(reading, evidence, records, background),
        *(_finding("unsupported", name, evidence) for name in unsupported_names(reading, evidence, pipeline)),
        *(_finding("hearsay", name, evidence) for name in affirmed(reading, evidence)),
        *unbacked(reading, evidence, records, background),
    ]
    return sorted(findings, key=lambda finding: finding.start or 0)


def _finding(key: str, fact: Fact, evidence: Evidence, *, doubt: bool = True) -> Finding:
    why = reason(key, evidence, text=fact.text)
    return Finding("hallucination", fact.text, why, None, fact.start, fact.end, doubt)


def _figures(
    reading: ParsedReply, evidence: Evidence, records: Records, background: Background
) -> Iterator[Finding]:
    """The numbers, times and ids that are neither the business's, nor worked out, nor given as hearsay."""
    business, asked = evidence.only("business", "author"), evidence.only("business", "author", "request")
    open_facts = [
        fact
        for fact in reading.facts
        if not _supported(fact, reading, business if fact.kind in AMOUNTS else asked)
        and not is_count(fact, reading, records)
    ]
    if not open_facts:
        return
    said = {fact for fact in open_facts if _supported(fact, reading, evidence)}
    unknown = set(open_facts) - said
    stated = [fact for fact in reading.facts if fact not in unknown]
    sums = Sums(reading, stated, records, evidence)
    workings = {each.source for each in background.citations if each.source.startswith("=")}
    # What the assistant has said was true then. Whether it still is, is for a model to judge.
    sent = [text for speaker, text in background.conversation if speaker != "customer"]
    told = Evidence(evidence.now, evidence.locale).including(sent)
    for count, fact in enumerate(open_facts):
        if count >= _MOST_SUMS or (fact.kind == "money" and _other_currency(fact, evidence)):
            yield _finding("unsupported", fact, evidence, doubt=False)
        elif any(sums.cited(fact, each) for each in workings) or (fact in unknown and sums.shown(fact)):
            sums.accept(fact)
        elif fact in unknown and told.holds(fact):
            yield _finding("earlier", fact, evidence)
        elif fact in unknown and any(sums.cited_loosely(fact, each, told) for each in workings):
            yield _finding("assumed", fact, evidence)
        elif fact in unknown:
            may_follow = _is_loose(fact) or sums.possible(fact) or _ends_a_span(fact, reading)
            yield _finding("unsupported", fact, evidence, doubt=may_follow)
        elif not is_hearsay(fact, reading):
            yield _finding("hearsay", fact, evidence)


def _is_loose(fact: Fact) -> bool:
    """Whether it may be a manner of speaking, or a day reckoned from another, which code cannot tell."""
    reckoned = fact.kind in MOMENTS - {"time", "datetime"}
    return reckoned or (fact.kind not in AMOUNTS and not any(map(str.isdigit, fact.text)))


def _ends_a_span(fact: Fact, reading: ParsedReply) -> bool:
    """Whether it is a stated length of time from another stated hour. Both may be wrong together."""
    stated = [at for other in reading.facts[:_MOST_SUMS] if other is not fact for at in other.readings]
    own, others = (
        [datetime.combine(date.min, at) for at in readings if isinstance(at, time)]
        for readings in (fact.readings, stated)
    )
    return any(abs(first - second) in stated for first, second in product(own, others))


def count_facts(reply: str, evidence: Evidence, *, pipeline: str | None = None) -> int:
    """How many numbers, times, ids and names the reply states, supported or not."""
    reading = read(reply, evidence.now, evidence.locale)
    return len(reading.facts) + len(
        unsupported_names(reading, Evidence(evidence.now, evidence.locale), pipeline)
    )


def _told(observation: Observation) -> Iterator[object]:
    """What a model was shown of an observation: the data, its labels and the display names of its codes."""
    yield observation.data
    codes = (f.shown or f.codes.get(str(f.value), "") for f in observation.fields if f.codes)
    yield {name: name for name in codes}
    yield dict.fromkeys(name for field in observation.fields for name in (field.label, field.description))


def _supported(fact: Fact, reading: ParsedReply, evidence: Evidence) -> bool:
    if fact.kind == "money" and _other_currency(fact, evidence):
        return False
    if evidence.holds(fact):
        return True
    if fact.kind in NUMBERS:
        return _derived(fact, reading, evidence) or _quoted(fact, reading, evidence)
    return fact.kind != "id" and _implied_time(fact, reading, evidence)


def _other_currency(fact: Fact, evidence: Evidence) -> bool:
    """Whether the records name their currency, and the reply's is written with another sign."""
    named = {
        text for s in evidence.sources if "currency" in s.key_words for text in s.texts if len(text) == 3
    }
    signs = {sign for code in named if code.isupper() and (sign := _sign(code))}
    written = (unit for m in evidence.meanings() for unit in m.numbers.get(fact.readings[0], ()))
    return bool(signs) and _sign(fact.unit or "") not in signs and fact.unit not in written


@cache
def _sign(code: str) -> str | None:
    """`$` for USD and CAD alike, as a reply may write either with it. None if there is no sign."""
    from babel.numbers import get_currency_symbol

    symbol = get_currency_symbol(code, "en")
    return None if symbol == code else symbol[-1]


def _derived(fact: Fact, reading: ParsedReply, evidence: Evidence) -> bool:
    """A debit without its sign, a rounded figure said to be one, a known day's year, a week's nights."""
    value: Decimal = fact.readings[0]
    if value > 0 and evidence.holds(replace(fact, readings=(-value,))):
        return True
    if fact.kind == "cardinal" and any(day.year == value for m in evidence.meanings() for day in m.days):
        return True
    if fact.kind == "cardinal" and 0 < value < _MOST_DAYS and reading.after("lengths", fact.end):
        days = replace(fact, kind="duration", readings=(timedelta(days=float(value)),))
        if evidence.holds(days):
            return True
    exponent = int(value.as_tuple().exponent)
    rough = reading.before("roughly", fact.start)
    if not rough and exponent >= 0:
        return False
    step = Decimal(1).scaleb(exponent if exponent else int(value.normalize().as_tuple().exponent))
    margin = min(step / 2, abs(value) * _ROUGHLY)
    # Without "about", only surplus decimals may go: 33.33 for 33.3333, but not 4.6 for 4.58.
    return (rough or exponent <= -2) and any(
        abs(number - value) <= margin for meanings in evidence.meanings() for number in meanings.numbers
    )


def _quoted(fact: Fact, reading: ParsedReply, evidence: Evidence) -> bool:
    """A number that is part of an id, or of a quoted name or address, where it may read differently."""
    if fact.text.isdigit() and len(fact.text) >= _ID_PART and not reading.after("measures", fact.end):
        ends_id = reading.before("ending", fact.start) and any(
            f"{fact.text}\n" in s.letters for s in evidence.sources
        )
        if ends_id or evidence.says(fact.text):
            return True
    before = tokens(reading.text[max(0, fact.start - REACH) : fact.start])[-1:]
    after = tokens(reading.text[fact.end : fact.end + REACH])[:1]
    return fact.kind != "money" and evidence.says(" ".join([*before, fact.text, *after]))


def _implied_time(fact: Fact, reading: ParsedReply, evidence: Evidence) -> bool:
    # The same words, but for a leading "at" or "on".
    said = tokens(fact.text)
    words = f" {' '.join(said[1:] if len(said) > 2 and said[0] in word_set('en', 'filler') else said)} "
    today = evidence.now.date()
    # Yesterday's "tomorrow" is not today's.
    if any(words in source.words for source in evidence.sources if source.now.date() == today):
        return True
    days = {day for meanings in evidence.meanings() for day in meanings.days}
    # A unit that no evidence has lets only bare numbers answer: "3 days" does not rest on "3 hours".
    numbers = [
        replace(n, readings=(abs(n.readings[0]),), unit="bare")
        for n in numbers_in(fact.text, evidence.locale)
    ]
    if len(numbers) == 1 and evidence.holds(numbers[0]):
        # A field such as `wait_minutes: 7` leaves its unit to its name, and "at 2" may be no time at all.
        counted = reading.after("measures", fact.start + numbers[0].end) and _has_measure(
            numbers[0], said[-1], evidence
        )
        if counted or (fact.kind == "time" and len(fact.readings) > 1 and len(said) == 2):
            return True
    match fact.kind, fact.readings:
        case "duration", (timedelta() as length, *_):
            # "An hour and a half" for `minutes: 90`.
            units = (timedelta(minutes=1), timedelta(hours=1), timedelta(days=1))
            spans = (Decimal(str(length / unit)) for unit in units if length >= unit)
            bare = (replace(fact, kind="cardinal", readings=(span,), unit="bare") for span in spans)
            typed = any(source.typed.hold(span) for span in bare for source in evidence.sources)
            is_gap = any(abs(gap - length) < _MINUTE for gap in _gaps(reading, evidence.now))
            return typed or is_gap or any(day - today == length for day in days)
        case "range", _ if numbers:
            return all(map(evidence.holds, numbers))
        case "range", ranges:
            dated = [ends for ends in ranges if any(isinstance(end, date) for end in ends)]
            return not dated or any(_within(day, *ends) for ends in dated for day in days or {today})
        case "date", readings:
            # With no day at stake, "today" is a manner of speaking.
            return readings == (today,) and not numbers and not days
    return False


def _gaps(reading: ParsedReply, now: datetime) -> Iterator[timedelta]:
    """The time between any two of now and the moments that the reply states, which are checked themselves."""
    stated = [at for f in reading.facts[:_MOST_SUMS] if f.kind in MOMENTS for at in f.readings[:2]]
    days = [at.date() if isinstance(at, datetime) else at for at in (now, *stated) if isinstance(at, date)]
    hours = [
        datetime.combine(now, at) if isinstance(at, time) else at.replace(tzinfo=None)
        for at in (now, *stated)
        if isinstance(at, time | datetime)
    ]
    yield from (abs(first - second) for first, second in combinations(days, 2))
    yield from (abs(first - second) for first, second in combinations(hours, 2))


def _has_measure(number: Fact, unit: str, evidence: Evidence) -> bool:
    """Whether a field holds the number, or a text has it in this unit: "5 working days" is no "5 years"."""
    written = re.compile(rf" {number.readings[0]} (?:\S+ ){{0,3}}{re.escape(unit.removesuffix('s'))}")
    return any(source.typed.hold(number) or written.search(source.words) for source in evidence.sources)


def _within(day: date, start: date | None, end: date | None) -> bool:
    first, last = (at.date() if isinstance(at, datetime) else at for at in (start or day, end or day))
    return first <= day <= last
