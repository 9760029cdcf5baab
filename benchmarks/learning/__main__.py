"""How many turns need no model call once an assistant has run `cuecard learn`, and how often they are right.

Past traffic is sent to a real desk, whose model answers with the true commands. The real command learns from
that database. Then conversations that it has not seen go through a desk with default settings.

`local_share` is the share of those turns that took no model call, whether the rules or the learned file read
them. `local_precision` is the share of these with exactly the true commands, values included. `before` gives
both with nothing learned, and `learned` for the learned turns alone. A turn that needs a draft, such as a
question about a result, always takes a call. The checks that the model makes off the customer's path are not
counted: they come to 3% of the learned turns. `learned_turn_ms` is the mean CPU time of a learned turn.

`dialogues`: each service of `traffic_dialogues` learns from its first 3,000 turns, or from four fifths of its
dialogues if that is less, and is scored on the others. Assistants and commands are those of
`benchmarks.understanding`, and REQUEST_ALTS is CannotHandle. Before each turn, the session is put in the
annotated state, since the customer answers what the annotated system said.

`questions`: each bot learns from `traffic_questions` and is scored on its `faq_*_questions`.

`curve` learns from the first 500, the first 1,000 and all turns. `wrong_labels` gives 3% of the turns that
the model read the commands of another. `unanswerable` leaves out the answers marked `drop_for_no_match`, so
that their questions, past and unseen, have none. These are scored on at most 1,000 turns of each business.
"""

import json
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import run, share
from benchmarks.learning import traffic
from benchmarks.learning.traffic import Business, Conversation
from cuecard import Assistant
from cuecard.desk.archive import Archive
from cuecard.stores import turns

CURVE = (500, 1000)
WRONG = 0.03
SAMPLE = 1000

Results = dict[str, Counter[str]]


def trial(business: Business, variants: tuple[str, ...]) -> Results:
    """Store the traffic once, then learn from a copy of it for each variant."""
    with TemporaryDirectory() as scratch:
        folder, stored = business.write(Path(scratch, "assistant")), Path(scratch, "stored.db")
        definition = Assistant.load(folder).definition
        traffic.count(definition, traffic.play(folder, business.past, stored))
        results = Results()
        for variant in variants:
            (folder / "assistant.learned").unlink(missing_ok=True)
            if variant != "before":
                _learn(folder, _copy(stored, variant, business.past))
            unseen = business.unseen if variant in ("before", "all") else _sample(business.unseen)
            results[variant] = traffic.count(definition, traffic.play(folder, unseen))
        return results


def _copy(stored: Path, variant: str, past: list[Conversation]) -> Path:
    copy = Path(shutil.copy(stored, stored.with_name(f"{variant}.db")))
    with Archive(copy) as archive:
        if variant.isdigit():
            first_left_out = traffic.session_id(len(traffic.first_turns(past, int(variant))))
            with archive.db.transaction() as db:
                db.execute("DELETE FROM sessions WHERE id >= ?", [first_left_out])
        elif variant == "wrong_labels":
            _mislabel(archive, [*map(traffic.session_id, range(len(past)))])
    return copy


def _mislabel(archive: Archive, ids: list[str]) -> None:
    """The stored record is changed, so no guard has refused the wrong commands and given them away."""
    read = [(id, each) for id in ids for each in turns.read(archive.db, id) if each.turn.reader == "model"]
    chance, labels = random.Random(0), [each.turn.proposed for _, each in read]
    with archive.db.transaction() as db:
        for id, each in chance.sample(read, round(WRONG * len(read))):
            each.turn.proposed = chance.choice([x for x in labels if x != each.turn.proposed] or labels)
            turns.rewrite(db, id, each)


def _learn(folder: Path, db: Path) -> None:
    command = [sys.executable, "-m", "cuecard", "learn", str(folder), "--db", str(db), "--json"]
    one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=one_core).stdout)


def _sample(conversations: list[Conversation]) -> list[Conversation]:
    return traffic.first_turns(random.Random(0).sample(conversations, len(conversations)), SAMPLE)


def figures(counts: Counter[str], taken: str = "local", right: str = "right") -> dict[str, Any]:
    return {
        "turns": counts["turns"],
        "local_share": share(counts[taken], counts["turns"]),
        "local_precision": share(counts[right], counts[taken]),
    }


def summary(results: list[Results]) -> dict[str, Any]:
    total = Results()
    for each in results:
        total |= {name: total.get(name, Counter()) + counts for name, counts in each.items()}
    everything = total.get("all", Counter())
    return {
        **figures(everything),
        "learned": figures(everything, "learned", "learned_right"),
        "learned_turn_ms": share(everything["microseconds"] / 1000, everything["timed"]),
        "curve": {name: figures(total[name]) for name in (*map(str, CURVE), "all") if name in total},
        **{
            name: figures(total[name]) for name in ("before", "wrong_labels", "unanswerable") if name in total
        },
    }


def measure(data: Path) -> dict[str, Any]:
    variants, bots = ("before", *map(str, CURVE), "all", "wrong_labels"), list(traffic.bots(data))
    jobs = [("questions", bot, variants) for bot in bots]
    jobs += [("dialogues", service, variants) for service in traffic.services(data)]
    lacking = zip(bots, traffic.bots(data, with_unanswerable=True), strict=True)
    jobs += [("questions", bot, ("unanswerable",)) for whole, bot in lacking if bot.keys != whole.keys]
    with ProcessPoolExecutor(2) as pool:
        futures = [(key, each.name, pool.submit(trial, each, own)) for key, each, own in jobs]
        done = [(key, name, future.result()) for key, name, future in futures]
    result = {}
    for key in ("dialogues", "questions"):
        own = [(name, results) for kind, name, results in done if kind == key]
        each = {name: summary([results for other, results in own if other == name]) for name, _ in own}
        result[key] = summary([results for _, results in own]) | {"each": each}
    return result


if __name__ == "__main__":
    run(measure, __doc__)
