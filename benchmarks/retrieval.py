"""How often the shortlist holds the response that a human operator chose for a draft, and how fast it is.

All tasks' responses are in one index; a template that several tasks share is one response, under the first
name that it has. `recall_at_5` and `recall_at_30` are of the candidates in the record of a turn that is given
the conversation and the draft. The weights and the floor were tuned on every second task in alphabetical
order, and `held_out` scores the others. `index_alone` and the keys after it call the index itself.
"""

import os
import random
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.harness import records, run, share
from cuecard import Assistant, Context
from cuecard.core.session import Said, SessionState
from cuecard.graph.runtime import GivenSession
from cuecard.language.embeddings import embedder_for
from cuecard.language.grams import Grams
from cuecard.stores.index import DEFAULT_FLOOR, Index, plain_words
from cuecard.testing import ScriptedModel

Turn = dict[str, Any]

FIELD = re.compile(r"\{(\w+)[^{}]*\}")


def measure(data: Path) -> dict[str, Any]:
    sets = {each["task"]: each["responses"] for each in records(data, "replies_sets*.jsonl")}
    turns = [turn for turn in records(data, "replies_turns*.jsonl") if turn["chosen"]]
    ids = name_templates(sets)
    truth = [ids[sets[turn["task"]][turn["chosen"]]] for turn in turns]
    everything = range(len(turns))
    held_out = [n for n in everything if turns[n]["task"] in sorted(sets)[1::2]]

    def recall(lists: Sequence[Sequence[str]], scored: Sequence[int] = everything) -> dict[str, Any]:
        return {
            f"recall_at_{k}": share(sum(truth[n] in lists[n][:k] for n in scored), len(scored))
            for k in (5, 30)
        }

    index = build({id: [template] for template, id in ids.items()})
    found = list(candidates(ids, turns))
    numbered = build({str(n): [template] for n, template in enumerate(ids)})
    names = list(ids.values())
    return {
        **recall(found),
        "drafts": len(turns),
        "responses": len(ids),
        "floor": DEFAULT_FLOOR,
        "mean_shortlist": share(sum(map(len, found)), len(found)),
        "held_out": recall(found, held_out),
        "index_alone": recall([shortlist(index, turn) for turn in turns]),
        "without_floor": recall([shortlist(index, turn, floor=-1) for turn in turns]),
        "without_context": recall([shortlist(index, turn | {"history": []}) for turn in turns]),
        "without_names": recall([[names[int(n)] for n in shortlist(numbered, turn)] for turn in turns]),
        "baselines": {name: recall(lists) for name, lists in baselines(ids, turns).items()},
        "timings": {str(size): timings(size, list(ids), turns) for size in (100, 10_000)},
    }


def name_templates(sets: dict[str, dict[str, str]]) -> dict[str, str]:
    """An id for each distinct template: its label, numbered where labels clash."""
    ids: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for responses in sets.values():
        for label, template in responses.items():
            uses[label] += 1
            ids.setdefault(template, f"{label}_{uses[label]}")
    return ids


def candidates(ids: dict[str, str], turns: list[Turn]) -> Iterator[list[str]]:
    """Each turn's shortlist, with the responses that cannot be filled. The model chooses none."""
    slots = {name: {"type": "text"} for template in ids for name in FIELD.findall(template)}
    responses = {id: {"text": FIELD.sub(r"{\1}", template)} for template, id in ids.items()}
    assistant, now = Assistant(slots=slots, responses=responses), datetime.now(UTC)
    graph = assistant.compile(ScriptedModel(lambda call: {}), checkpointer=False)
    for turn in turns:
        said = [
            Said(speaker="customer" if who == "user" else "assistant", text=text, at=now)
            for who, text in turn["history"]
        ]
        message = said.pop().text if said and said[-1].speaker == "customer" else "..."
        record: Any = graph.invoke(
            {"messages": [("user", message)]},
            graph.kept_by(GivenSession(SessionState(turns=1, history=said).dump())),
            context=Context(commands=["SearchAndReply()"], draft=turn["draft"], clock=lambda: now),
            output_keys="record",
        )
        yield [candidate.id for log in record.compositions[:1] for candidate in log.candidates]


def build(entries: dict[str, list[str]]) -> Index:
    index = Index(embedder_for("en"), "benchmark")
    index.sync(entries)
    return index


def shortlist(index: Index, turn: Turn, floor: float | None = None) -> list[str]:
    context = [text for _, text in turn["history"]]
    return [hit.id for hit in index.search(turn["draft"], floor=floor, context=context)]


def baselines(ids: dict[str, str], turns: list[Turn]) -> dict[str, list[list[str]]]:
    """Exact rankings of the templates by the draft alone."""
    embedder, names = embedder_for("en"), list(ids.values())
    texts = [plain_words(template) for template in ids]
    drafts = [turn["draft"] for turn in turns]
    meaning = embedder.embed(drafts) @ embedder.embed(texts).T
    spelling = np.array(list(map(Grams(texts).similarity, drafts)))

    def ranked(scores: Any, floor: float = -1) -> list[list[str]]:
        return [[names[n] for n in np.argsort(-row) if row[n] >= floor] for row in scores]

    return {
        "embeddings": ranked(meaning),
        "embeddings_floor_0.4": ranked(meaning, 0.4),
        "embeddings_and_grams": ranked(meaning + spelling),
    }


def timings(size: int, templates: list[str], turns: list[Turn]) -> dict[str, float]:
    """Responses made of the templates' words. A search includes embedding the draft and the conversation."""
    chance = random.Random(size)
    words = [word for template in templates for word in plain_words(template).split()]
    entries = {
        f"{'_'.join(chance.sample(words, 2))}_{n}": [" ".join(chance.sample(words, 12))] for n in range(size)
    }
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, CUECARD_CACHE=cache):
        cold = seconds(partial(build, entries))
        index = Index(embedder_for("en"), "benchmark")
        warm = seconds(partial(index.sync, entries))
        edit = seconds(partial(index.sync, entries | {"added": ["One more response."]}))
    # A draft that was never seen, so that no remembered vector flatters the figure.
    fresh = [turn | {"draft": f"{turn['draft']} {chance.choice(words)}"} for turn in turns]
    fresh = [turn | {"history": [*turn["history"], ["user", turn["draft"]]]} for turn in fresh[:200]]
    searches = [seconds(partial(shortlist, index, turn)) for turn in fresh]
    return {
        "build_cold_s": round(cold, 3),
        "build_cached_s": round(warm, 3),
        "edit_s": round(edit, 3),
        "search_ms_p50": round(1000 * statistics.median(searches), 2),
    }


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


if __name__ == "__main__":
    run(measure, __doc__)
