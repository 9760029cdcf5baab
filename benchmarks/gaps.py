"""How well the list of gaps groups the questions that an assistant has no answer for.

The questions of each answer marked `drop_for_no_match` are sent to a desk by separate guests, each read as
`CannotHandle()`. `purity` is the share of the grouped questions whose label is their group's commonest, and
`answers_found` counts the labels that are commonest in one of the listed gaps.
"""

import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.harness import records, run, share
from cuecard import Assistant
from cuecard.learning.clusters import clusters
from cuecard.learning.gaps import LEAST_LIKENESS, MOST_GAPS, find_gaps
from cuecard.learning.masks import without_values


def measure(data: Path) -> dict[str, Any]:
    lacking = {a["answer"] for a in records(data, "faq_*_answers.jsonl") if a.get("drop_for_no_match")}
    questions = [q for q in records(data, "faq_*_questions.jsonl") if q["answer"] in lacking]
    assistant = Assistant()
    embedder = assistant.resources.embedder
    with assistant.open() as desk:
        for question in questions:
            desk.session().send(question["question"], commands=["CannotHandle()"])
        started = time.process_time()
        gaps = find_gaps(desk.db, embedder)
        seconds = time.process_time() - started
    # The list shows only a few examples, so the same texts are grouped again to be scored.
    vectors = embedder.embed([without_values(question["question"], []) for question in questions])
    groups: dict[int, Counter[str]] = defaultdict(Counter)
    for question, label in zip(questions, clusters(vectors, LEAST_LIKENESS), strict=True):
        groups[label][question["answer"]] += 1
    listed = sorted((g for g in groups.values() if g.total() > 1), key=Counter.total)[-MOST_GAPS:]
    return {
        "questions": len(questions),
        "answers": len(lacking),
        "gaps": len(gaps.found),
        "listed_share": share(sum(gap.turns for gap in gaps.found), len(questions)),
        "purity": share(sum(max(group.values()) for group in listed), sum(map(Counter.total, listed))),
        "answers_found": len({group.most_common(1)[0][0] for group in listed}),
        "seconds": round(seconds, 1),
        "largest": [vars(gap) for gap in gaps.found[:5]],
    }


if __name__ == "__main__":
    run(measure, __doc__)
