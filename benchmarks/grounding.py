"""How often the feedback check objects to faithful replies, and how often it catches wrong ones.

Each reply goes through the graph as a draft with no citations, with default settings and nothing declared.
No model settles a doubt, so a doubt counts as a finding. `false_alarms` is the share of faithful replies
with any. For `caught`, one value is replaced by one that the evidence lacks, and only a finding on those
words counts. For `moved`, it is replaced by another row's or field's, and any new finding counts.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.grounding_cases import NOW, Case, chinese_cases, dialogue_cases, english_cases, is_set_aside
from benchmarks.grounding_faults import Fault, absent, appears, from_another_field, from_another_row, pool_of
from benchmarks.harness import records, run, share
from cuecard.core.record import Check
from cuecard.language.facts import find_facts
from cuecard.language.names import find_names

# Measured apart, with a trained pipeline's named entities and exact matching.
BASELINE_FALSE_ALARMS = 0.53

Scores = dict[str, float]


def findings(case: Case, draft: str) -> list[Check]:
    return case.turn(draft).compositions[0].findings


def corrupted(case: Case, fault: Fault) -> str:
    value, new = fault
    return case.reply[: value.start] + new + case.reply[value.start + len(value.text) :]


def overlaps(finding: Check, start: int, end: int) -> bool:
    return finding.start is not None and finding.start < end and start < finding.start + len(finding.text)


def exact_alarm(case: Case) -> bool:
    """The verdict of matching the same facts and names letter for letter."""
    stated = [fact.text for fact in find_facts(case.reply, NOW, case.locale)]
    stated += [name.text for name in find_names(case.reply, case.locale)]
    known = case.known
    return not all(appears(text, known) for text in stated)


def scored(case: Case, missing: Fault | None, **moved: Fault | None) -> Scores:
    """One reply's verdicts, as written and with each fault that could be made in it."""
    turn = case.turn(case.reply)
    found = turn.compositions[0].findings
    scores: Scores = {
        "alarm": bool(found),
        "sure": any(not f.doubt for f in found),
        "exact": exact_alarm(case),
    }
    scores["ms"] = next(stage.ms for stage in turn.path if stage.node == "feedback_check")
    if missing:
        start = missing[0].start
        wrong = findings(case, corrupted(case, missing))
        scores["absent"] = any(overlaps(finding, start, start + len(missing[1])) for finding in wrong)
    for name, fault in moved.items():
        if fault:
            wrong = findings(case, corrupted(case, fault))
            scores[name] = bool({f.text for f in wrong} - {f.text for f in found})
    return scores


def summary(scores: Sequence[Scores]) -> dict[str, Any]:
    def of(*keys: str) -> list[float]:
        return [each[key] for each in scores for key in keys if key in each]

    def rate(*keys: str) -> float | None:
        return share(sum(of(*keys)), len(of(*keys)))

    moved = {"moved": rate("row", "field"), "moved_row": rate("row"), "moved_field": rate("field")}
    return {
        "false_alarms": rate("alarm"),
        "false_alarms_beyond_doubt": rate("sure"),
        "caught": rate("absent"),
        **(moved | {"moves": len(of("row", "field"))} if of("row", "field") else {}),
        "replies": len(scores),
        "corrupted": len(of("absent")),
        "exact_matching_false_alarms": rate("exact"),
        "median_ms": round(median(of("ms")), 2) if scores else None,
    }


def by_share(cases: Sequence[Case], scores: Sequence[Scores]) -> dict[str, Any]:
    """The figures of all the cases, and apart, those of the ones that were set aside."""
    aside = [each for case, each in zip(cases, scores, strict=True) if is_set_aside(case.group)]
    return summary(scores) | {"set_aside": summary(aside)}


def english(cases: Sequence[Case]) -> dict[str, Any]:
    pool = pool_of(cases)
    scores = [scored(c, absent(c, pool), row=from_another_row(c), field=from_another_field(c)) for c in cases]
    return by_share(cases, scores)


def in_dialogue(cases: Sequence[Case]) -> dict[str, Any]:
    return by_share(cases, [scored(case, None, row=from_another_row(case, alone=True)) for case in cases])


def chinese(cases: Sequence[Case]) -> dict[str, Any]:
    pool = pool_of(cases)
    return by_share(cases, [scored(case, absent(case, pool)) for case in cases])


def real_errors(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Findings against the errors that people marked in models' texts. A finding matches by overlap.

    A finding has no error type, so a type's precision sets aside the findings on errors of other types.
    """
    marked: Counter[str] = Counter()
    found: Counter[str] = Counter()
    right: Counter[str] = Counter()
    stray = total = 0
    for row in rows:
        raised = findings(Case(row["id"], row["reply"], row["record"]), row["reply"])
        total += len(raised)
        for error in row["errors"]:
            marked[error["type"]] += 1
            found[error["type"]] += any(overlaps(f, error["start"], error["end"]) for f in raised)
        for finding in raised:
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
        **english(list(english_cases(data))),
        "baseline": {"false_alarms": BASELINE_FALSE_ALARMS},
        "in_dialogue": in_dialogue(list(dialogue_cases(data))),
        "zh": chinese(list(chinese_cases(data))),
        "grounding_llm": real_errors(records(data, "grounding_llm*.jsonl")),
        "grounding_typed": real_errors(records(data, "grounding_typed*.jsonl")),
    }


if __name__ == "__main__":
    run(measure, __doc__)
