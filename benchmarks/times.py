"""How often the reader of times and numbers is right, and how often it is wrong rather than silent.

`right` and `wrong` of `en` and `zh` call the reader with only the sentence. It is wrong if it is sure of a
value of the labelled type that no label of that sentence has. `unseen` repeats the score on every fourth
record, which the grammar was not written from. `in_a_session` sends the sentence to a desk with no model that
has asked for a slot of that type, and scores what it stores. `span_given` tells the reader which words to
read and their type, as a model's quotation does; so do `ambiguous`, `numbers` and the baseline.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import partial
from math import isclose
from pathlib import Path
from timeit import repeat
from typing import Any

import dateparser

from benchmarks.harness import records, run, share
from cuecard import Assistant
from cuecard.core.errors import UnreadableError
from cuecard.language.numbers import find_numbers, read_number
from cuecard.language.times import find_times, read_time

Record = dict[str, Any]
Reader = Callable[[Record, str], list[Any]]

LOCALES = {"en": "en_US", "zh": "zh_CN"}
POINTS: dict[str, Any] = {"date": date, "time": time, "datetime": datetime}
SGD_TODAY = "2019-03-01T00:00:00"


def now_of(record: Record) -> datetime:
    return datetime.fromisoformat(record["reference"] or "2020-01-01").replace(tzinfo=UTC)


def plain(value: Any) -> str:
    return str(value.replace(tzinfo=None) if isinstance(value, datetime) else value)


def whole(record: Record, locale: str) -> list[Any]:
    try:
        return [read_time(record["expression"], record["type"], now_of(record), locale, record.get("prefer"))]
    except UnreadableError as error:
        return list(error.readings)


def sure_values(record: Record, locale: str) -> set[str]:
    """Each value of the record's type that is read in its sentence with no rival reading."""
    values = set()
    for moment in find_times(record["text"], now_of(record), locale, record.get("prefer")):
        found = {as_type(each, record["type"]) for each in moment.readings}
        if len(found) == 1 and type(value := found.pop()) is POINTS[record["type"]]:
            values.add(plain(value))
    return values


def score_sentences(cases: list[Record], locale: str, labelled: Iterable[Record] = ()) -> Record:
    labels = defaultdict(set)
    for case in (*cases, *labelled):
        labels[case["text"], case["reference"]].add(case["value"])

    def judged(case: Record) -> str:
        values = sure_values(case, locale)
        if values - labels[case["text"], case["reference"]]:
            return "wrong"
        return "right" if case["value"] in values else "unread"

    return tally(map(judged, cases), "right wrong unread")


def score_sessions(cases: list[Record], locale: str) -> Record:
    assistant = Assistant(
        language=locale[:2],
        slots={kind: {"type": kind} for kind in POINTS} | {"more": {"type": "bool"}},
        flows={
            f"ask_{kind}": {
                "description": "Make an appointment.",
                "steps": [{"collect": kind}, {"collect": "more"}],
            }
            for kind in POINTS
        },
        responses={f"utter_ask_{name}": "?" for name in (*POINTS, "more")},
    )
    outcomes = []
    with assistant.open() as desk:
        for case in cases:
            kind, session, clock = case["type"], desk.session(locale=locale), partial(now_of, case)
            session.send(f"/StartFlow(ask_{kind})", clock=clock)
            stored = session.send(case["text"], clock=clock).slots.get(kind)
            outcomes.append(outcome(case, [POINTS[kind].fromisoformat(stored)] if stored else []))
    return tally(outcomes, "right wrong unread")


def as_type(value: Any, kind: str) -> Any:
    return getattr(value, kind)() if isinstance(value, datetime) and kind != "datetime" else value


def baseline(record: Record, locale: str) -> list[Any]:
    base = now_of(record).replace(tzinfo=None)
    found = dateparser.parse(record["expression"], languages=[locale[:2]], settings={"RELATIVE_BASE": base})
    return [as_type(found, record["type"])] if found else []


def tally(outcomes: Iterable[str], names: str) -> Record:
    counts = Counter(outcomes)
    return {name: share(counts[name], counts.total()) for name in names.split()} | {"count": counts.total()}


def outcome(record: Record, found: list[Any]) -> str:
    if len(found) != 1:
        return "unread"
    return "right" if plain(found[0]) == record["value"] else "wrong"


def score(cases: list[Record], read: Reader, locale: str) -> Record:
    """Several readings count as unread; `offered` is the share where the answer is one of several."""
    results = [(case, read(case, locale)) for case in cases]
    offered = sum(len(found) > 1 and case["value"] in map(plain, found) for case, found in results)
    return tally((outcome(*result) for result in results), "right wrong unread") | {
        "offered": share(offered, len(cases))
    }


def score_ambiguous(cases: list[Record], read: Reader, locale: str) -> Record:
    outcomes = (("unread", "guessed", "reported")[min(len(read(case, locale)), 2)] for case in cases)
    return tally(outcomes, "reported guessed unread")


def number_outcome(expression: str, value: object, locale: str) -> str:
    try:
        return "right" if isclose(read_number(expression, locale), Decimal(str(value))) else "wrong"
    except UnreadableError:
        return "unread"


def nlupp_cases(turns: list[Record]) -> Iterator[Record]:
    for turn in turns:
        for slot in turn["slots"].values():
            value = slot.get("value")
            case = turn | {"expression": slot["text"], "prefer": "future"}
            if isinstance(value, dict) and value.keys() >= {"year", "month", "day"}:
                day = date(value["year"], value["month"], value["day"])
                yield case | {"type": "date", "value": str(day)}
            elif isinstance(value, dict) and "hour" in value:
                yield case | {"type": "time", "value": f"{value['hour']:02}:{value['minute']:02}:00"}
            elif isinstance(value, int | float):
                yield case | {"type": "number", "value": value}
            elif isinstance(value, dict) and "amount" in value:
                yield case | {"type": "number", "value": value["amount"]}


def sgd_cases(turns: Iterable[tuple[str, Record]]) -> Iterator[Record]:
    """Each annotated value whose canonical form is a date or a time of day."""
    for text, frame in turns:
        for act in frame["acts"]:
            for said, value in zip(act.get("values", ()), act.get("canonical", ()), strict=False):
                case = {"text": text, "expression": said, "reference": SGD_TODAY, "prefer": "future"}
                if said in text and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
                    yield case | {"type": "date", "value": value}
                elif said in text and re.fullmatch(r"\d\d:\d\d", value):
                    yield case | {"type": "time", "value": f"{value}:00"}


def usage(data: Path) -> dict[str, tuple[list[Record], str]]:
    """Spans from conversations, by source, with the locale that their writers used."""
    frames = (
        (turn["utterance"], frame)
        for dialogue in records(data, "sgd_dialogues.jsonl")
        for turn in dialogue["turns"]
        for frame in turn["frames"]
    )
    replies = ((record["reply"], record) for record in records(data, "grounding_sgd.jsonl"))
    return {
        "nlupp": (list(nlupp_cases(records(data, "slots_nlupp.jsonl"))), "en_GB"),
        "sgd_dialogues": (list(sgd_cases(frames)), "en_US"),
        "grounding_sgd": (list(sgd_cases(replies)), "en_US"),
    }


def score_usage(cases: list[Record], locale: str) -> Record:
    """`in_sentence` and `span_given` are of a slot that declares `prefer: future`."""
    return score_sentences([case | {"prefer": None} for case in cases], locale) | {
        "in_sentence": score_sentences(cases, locale),
        "span_given": score(cases, whole, locale),
    }


def milliseconds(find: Callable[[str], object], texts: list[str]) -> float | None:
    return share(1000 * min(repeat(lambda: list(map(find, texts)), number=1, repeat=3)), len(texts))


def measure(data: Path) -> Record:
    figures: Record = {}
    for language, locale in LOCALES.items():
        cases = records(data, f"dates_{language}.jsonl")
        points, unseen = ([case for case in some if case["type"] in POINTS] for some in (cases, cases[3::4]))
        ambiguous = [
            case for case in records(data, f"dates_ambiguous_{language}.jsonl") if case["type"] in POINTS
        ]
        numbers = records(data, f"numbers_{language}.jsonl")
        texts = [case["text"] for case in cases]
        figures[language] = score_sentences(points, locale) | {
            "unseen": score_sentences(unseen, locale, points),
            "in_a_session": score_sessions(points, locale),
            "in_sentence": score_sentences(points, locale),
            "span_given": score(points, whole, locale) | {"unseen": score(unseen, whole, locale)},
            "prefer_future": score([case | {"prefer": "future"} for case in points], whole, locale),
            "baseline": score(points, baseline, locale),
            "ambiguous": score_ambiguous(ambiguous, whole, locale)
            | {"baseline": score_ambiguous(ambiguous, baseline, locale)},
            "numbers": tally(
                (number_outcome(case["expression"], case["value"], locale) for case in numbers),
                "right wrong unread",
            ),
            "find_times_ms": milliseconds(partial(find_times, now=datetime.now(UTC), locale=locale), texts),
            "find_numbers_ms": milliseconds(partial(find_numbers, locale=locale), texts),
        }
    for source, (cases, locale) in usage(data).items():
        figures[source] = {}
        for kind in sorted({case["type"] for case in cases}):
            some = [case for case in cases if case["type"] == kind]
            figures[source][kind] = (
                tally(
                    (number_outcome(case["expression"], case["value"], locale) for case in some),
                    "right wrong unread",
                )
                if kind == "number"
                else score_usage(some, locale)
            )
    return figures


if __name__ == "__main__":
    run(measure, __doc__)
