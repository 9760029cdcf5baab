"""How often the feedback check objects to faithful replies, and how often it catches wrong ones.

`false_alarms` is the share of faithful human replies with any finding. For `caught`, one annotated value of
each reply is replaced by the same slot's value from another reply, one that this reply's evidence does not
hold; only a finding on the replaced words counts.
"""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.harness import records, run, share
from cuecard.core.observation import Observation
from cuecard.language.evidence import Evidence
from cuecard.language.facts import find_facts
from cuecard.language.names import find_names
from cuecard.tools.adapter import Adapter
from cuecard.tools.checks import Finding, check_reply

# "Today" in the Schema-Guided Dialogue data.
NOW = datetime(2019, 3, 1, 9, tzinfo=UTC)
# Measured apart, with a trained pipeline's named entities and exact matching.
BASELINE_FALSE_ALARMS = 0.53


@dataclass(frozen=True)
class Value:
    """An annotated value and its place in a reply."""

    slot: str
    start: int
    text: str
    canonical: str


@dataclass
class Case:
    """A reply and all that its writer knew."""

    dialogue: str
    reply: str
    results: Any
    said: list[Any] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    locale: str = "en"
    choices: dict[str, dict[str, str]] = field(default_factory=dict)
    """The values that the service's schema allows for a field, which an author would declare as codes."""

    @property
    def known(self) -> str:
        return json.dumps([self.said, self.results], ensure_ascii=False).lower()

    def inputs(self) -> tuple[Evidence, list[Observation]]:
        evidence = Evidence(NOW, self.locale)
        for value in self.said:
            evidence.add(value)
        found = Adapter().adapt(self.results, now=NOW, locale=self.locale)
        fields = [
            replace(f, codes=self.choices.get(f.path.rpartition(".")[2], {}))
            if isinstance(f.value, str)
            else f
            for f in found.fields
        ]
        return evidence, [Observation(found.tool, found.data, fields)]

    def check(self, reply: str) -> list[Finding]:
        return check_reply(reply, *self.inputs())


def english_cases(data: Path) -> Iterator[Case]:
    choices = {
        schema["service_name"]: {
            slot["name"]: {value: value for value in slot["possible_values"]}
            for slot in schema["slots"]
            if slot["is_categorical"]
        }
        for schema in records(data, "sgd_schemas*.jsonl")
    }
    for row in records(data, "grounding_sgd*.jsonl"):
        canonical = {
            text: form
            for act in row["acts"]
            for text, form in zip(act.get("values", ()), act.get("canonical", ()), strict=False)
        }
        values = [
            Value(span["slot"], span["start"], text, canonical.get(text, text))
            for span in row["spans"]
            if (text := row["reply"][span["start"] : span["end"]])
        ]
        for act in row["acts"]:
            # Counts and choices such as a kind of account are annotated without a span.
            for text in act.get("values", ()) if all(v.slot != act.get("slot") for v in values) else ():
                places = list(
                    re.finditer(rf"(?<![\w$:.,-]){re.escape(text)}(?!\w|[:.,]\d)", row["reply"], re.I)
                )
                if len(places) == 1 and all(
                    not 0 <= places[0].start() - v.start < len(v.text) for v in values
                ):
                    values.append(Value(act["slot"], places[0].start(), places[0][0], canonical[text]))
        said = [*row["user_turns"], row["service_call"]["parameters"]]
        yield Case(
            row["id"].partition(":")[0],
            row["reply"],
            row["records"],
            said,
            values,
            choices=choices.get(row["service"], {}),
        )


def chinese_cases(data: Path) -> Iterator[Case]:
    """Each system turn knows the customer's words and the rows that the operator has selected so far."""
    for row in records(data, "zh_dialogues*.jsonl"):
        said: list[str] = []
        rows: dict[str, Any] = {}
        for turn in row["turns"]:
            text = turn["utterance"]
            if turn["speaker"] == "user":
                said.append(text)
                continue
            for names in turn.get("selected", {}).values():
                rows |= {name: row["records"][name] for name in names if name in row["records"]}
            values = [
                Value(f"{domain}.{slot}", text.index(value), value, _stored(slot, value))
                for _, domain, slot, value in turn["acts"]
                # 是 and 否 label a yes or a no, and 无 an empty field; they are not words of the reply.
                if value not in ("", "none", "是", "否", "无") and value in text
            ]
            yield Case(str(row["id"]), text, list(rows.values()), list(said), values, "zh")


def _stored(slot: str, value: str) -> str:
    """A figure such as 4.5分 as a row holds it, without its unit."""
    figure = re.fullmatch(r"(\d+(?:\.\d+)?)\D", value)
    return f'"{slot}": {figure[1]}' if figure else value


def corrupt(case: Case, pool: dict[str, list[Value]]) -> tuple[str, int, int] | None:
    """The reply with one value replaced, and where the wrong value stands."""
    chance, known = random.Random(case.dialogue + case.reply), case.known
    for value in chance.sample(case.values, len(case.values)):
        for other in chance.sample(pool[value.slot], len(pool[value.slot])):
            if other.canonical != value.canonical and not any(
                _appears(form, known) for form in (other.text, other.canonical)
            ):
                rest = case.reply[value.start + len(value.text) :]
                return (
                    case.reply[: value.start] + other.text + rest,
                    value.start,
                    value.start + len(other.text),
                )
    return None


def _appears(text: str, known: str) -> bool:
    text = text.lower()
    return text in known and bool(re.search(rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9])", known))


def pool_of(cases: Sequence[Case]) -> dict[str, list[Value]]:
    pool = defaultdict(list)
    for case in cases:
        for value in case.values:
            pool[value.slot].append(value)
    return pool


def overlaps(finding: Finding, start: int, end: int) -> bool:
    return (
        finding.start is not None and finding.end is not None and finding.start < end and start < finding.end
    )


def exact_alarm(case: Case) -> bool:
    """The verdict of matching the same facts and names letter for letter."""
    stated = [fact.text for fact in find_facts(case.reply, NOW, case.locale)]
    stated += [name.text for name in find_names(case.reply, case.locale)]
    known = case.known
    return not all(_appears(text, known) for text in stated)


def faithful_and_corrupted(cases: Sequence[Case]) -> dict[str, Any]:
    pool = pool_of(cases)
    alarms, catches, times = [], [], []
    for case in cases:
        inputs = case.inputs()
        began = perf_counter()
        alarms.append(bool(check_reply(case.reply, *inputs)))
        times.append(perf_counter() - began)
        if wrong := corrupt(case, pool):
            reply, start, end = wrong
            catches.append(any(overlaps(f, start, end) for f in check_reply(reply, *inputs)))

    return {
        "false_alarms": share(sum(alarms), len(alarms)),
        "caught": share(sum(catches), len(catches)),
        "replies": len(alarms),
        "corrupted": len(catches),
        "exact_matching_false_alarms": share(sum(map(exact_alarm, cases)), len(cases)),
        "median_ms": round(1000 * median(times), 2) if times else None,
    }


def real_errors(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Findings against the errors that people marked in models' texts. A finding matches by overlap.

    A finding has no error type, so a type's precision sets aside the findings on errors of other types.
    """
    marked: Counter[str] = Counter()
    found: Counter[str] = Counter()
    right: Counter[str] = Counter()
    stray = total = 0
    for row in rows:
        findings = Case(row["id"], row["reply"], row["record"]).check(row["reply"])
        total += len(findings)
        for error in row["errors"]:
            marked[error["type"]] += 1
            found[error["type"]] += any(overlaps(f, error["start"], error["end"]) for f in findings)
        for finding in findings:
            types = {
                error["type"] for error in row["errors"] if overlaps(finding, error["start"], error["end"])
            }
            right.update(types)
            stray += not types
    return {
        "precision": share(total - stray, total),
        "recall": share(found.total(), marked.total()),
        "by_type": {
            kind: {
                "errors": count,
                "precision": share(right[kind], right[kind] + stray),
                "recall": share(found[kind], count),
            }
            for kind, count in marked.most_common()
        },
    }


def measure(data: Path) -> dict[str, Any]:
    return {
        **faithful_and_corrupted(list(english_cases(data))),
        "baseline": {"false_alarms": BASELINE_FALSE_ALARMS},
        "zh": faithful_and_corrupted(list(chinese_cases(data))),
        "grounding_llm": real_errors(records(data, "grounding_llm*.jsonl")),
        "grounding_typed": real_errors(records(data, "grounding_typed*.jsonl")),
    }


if __name__ == "__main__":
    run(measure, __doc__)
