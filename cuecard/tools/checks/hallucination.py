"""Numbers, money, times, ids and names of a reply that the evidence does not support."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal

from cuecard.core.observation import Observation
from cuecard.language.evidence import Evidence
from cuecard.language.facts import NUMBERS, Fact, numbers_in, tokens
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.naming import unsupported_names
from cuecard.tools.checks.reading import REACH, Reading, read

# How far "about 1,500" may be from the true figure.
_ROUGHLY = Decimal("0.05")


def check_hallucination(
    reply: str, evidence: Evidence, observations: Sequence[Observation] = (), *, pipeline: str | None = None
) -> list[Finding]:
    """The reply's facts that neither the evidence nor the observations support, in order."""
    reading = read(reply, evidence.now, evidence.locale)
    evidence = evidence.including(*(part for observation in observations for part in _told(observation)))
    facts = [fact for fact in reading.facts if not _supported(fact, reading, evidence)]
    facts += unsupported_names(reading, evidence, pipeline)
    return [
        Finding("hallucination", f.text, reason("unsupported", evidence, text=f.text), None, f.start, f.end)
        for f in sorted(facts, key=lambda fact: fact.start)
    ]


def count_facts(reply: str, evidence: Evidence, *, pipeline: str | None = None) -> int:
    """How many numbers, times, ids and names the reply states, supported or not."""
    reading = read(reply, evidence.now, evidence.locale)
    return len(reading.facts) + len(
        unsupported_names(reading, Evidence(evidence.now, evidence.locale), pipeline)
    )


def _told(observation: Observation) -> Iterator[object]:
    """What a model was shown of an observation: the data, its labels and the display names of its codes."""
    yield observation.data
    yield {
        field.path: field.shown or field.codes.get(str(field.value))
        for field in observation.fields
        if field.codes
    }
    yield dict.fromkeys(name for field in observation.fields for name in (field.label, field.description))


def _supported(fact: Fact, reading: Reading, evidence: Evidence) -> bool:
    if evidence.holds(fact):
        return True
    if fact.kind in NUMBERS:
        return (
            _derived(fact, reading, evidence)
            or _counts(fact, reading, evidence)
            or _quoted(fact, reading, evidence)
        )
    return fact.kind != "id" and _implied_time(fact, evidence)


def _derived(fact: Fact, reading: Reading, evidence: Evidence) -> bool:
    """A debit told without its sign, a rounded figure said to be one, or the year of a known day."""
    value: Decimal = fact.readings[0]
    if value > 0 and evidence.holds(replace(fact, readings=(-value,))):
        return True
    if fact.kind == "cardinal" and any(day.year == value for m in evidence.meanings() for day in m.days):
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


def _counts(fact: Fact, reading: Reading, evidence: Evidence) -> bool:
    """The number of records found, or of some of them."""
    if fact.kind != "cardinal" or reading.after("measures", fact.end):
        return False
    value = fact.readings[0]
    counts = {count for source in evidence.sources for count in source.counts}
    if reading.before("some", fact.start) or reading.after("some_after", fact.end):
        return any(value in range(count + 1) for count in counts)
    following = reading.text[fact.end : fact.end + 3].lstrip(" *")
    return value in counts and (following[:1].isalpha() or reading.before("counting", fact.start))


def _quoted(fact: Fact, reading: Reading, evidence: Evidence) -> bool:
    """A number inside a quoted name or address, which may read differently there."""
    before = tokens(reading.text[max(0, fact.start - REACH) : fact.start])[-1:]
    after = tokens(reading.text[fact.end : fact.end + REACH])[:1]
    return fact.kind != "money" and evidence.says(" ".join([*before, fact.text, *after]))


def _implied_time(fact: Fact, evidence: Evidence) -> bool:
    words = f" {' '.join(tokens(fact.text))} "
    today = evidence.now.date()
    # Yesterday's "tomorrow" is not today's.
    if any(words in source.words for source in evidence.sources if source.now.date() == today):
        return True
    days = {day for meanings in evidence.meanings() for day in meanings.days}
    numbers = [replace(n, readings=(abs(n.readings[0]),)) for n in numbers_in(fact.text, evidence.locale)]
    match fact.kind, fact.readings:
        case "duration", (timedelta() as length, *_):
            # A field such as `minutes: 90` leaves its unit to its name.
            units = (timedelta(minutes=1), timedelta(hours=1), timedelta(days=1))
            spans = (length / unit for unit in units if length >= unit)
            if numbers and all(map(evidence.holds, numbers)):
                return True
            return any(map(evidence.supports, spans)) or today + length in days
        case "range", _ if numbers:
            return all(map(evidence.holds, numbers))
        case "range", ranges:
            dated = [ends for ends in ranges if any(isinstance(end, date) for end in ends)]
            return not dated or any(_within(day, *ends) for ends in dated for day in days or {today})
        case "date", readings:
            # With no day at stake, "today" is a manner of speaking.
            return readings == (today,) and not numbers and not days
    return False


def _within(day: date, start: date | None, end: date | None) -> bool:
    first, last = (at.date() if isinstance(at, datetime) else at for at in (start or day, end or day))
    return first <= day <= last
