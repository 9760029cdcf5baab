"""What the same bank conversations cost in cuecard, Parlant and a plain LangChain `create_agent`.

Every model call takes 300 ms and gives the cheapest right answer. Prompt characters include tool and output
schemas. A warm-up conversation is not counted, and a run counts only if its writes are exactly those due.
cuecard stores each turn in SQLite; the peers keep theirs in memory. `parlant` has its pauses off and its
other defaults; `parlant_tuned` also has its follow-up replies off and its FAQs at low criticality.
"""

import os
from pathlib import Path
from typing import Any

from benchmarks.harness import run, share
from benchmarks.peers.in_process import bank_brief, run_create_agent, run_cuecard
from benchmarks.peers.parlant_process import run_parlant

DELAY = 0.3
CAVEAT = "The model is scripted. These figures measure cost, and say nothing about accuracy."
COSTS = ("calls", "prompt_chars", "seconds")


def ratios(ours: dict[str, Any], peers: dict[str, Any]) -> dict[str, dict[str, float | None]]:
    """How many times more each peer spends."""
    return {
        f"{peer}_over_{name}": {c: share(theirs[f"{c}_per_turn"], own[f"{c}_per_turn"]) for c in COSTS}
        for peer, theirs in peers.items()
        if "unavailable" not in theirs
        for name, own in ours.items()
    }


def measure(_: Path) -> dict[str, Any]:
    brief = bank_brief(DELAY)
    ours = {
        "cuecard": run_cuecard(brief, local_reader=True),
        "cuecard_model_only": run_cuecard(brief, local_reader=False),
    }
    peers = {
        "create_agent": run_create_agent(brief),
        "parlant": run_parlant(brief, tuned=False),
        "parlant_tuned": run_parlant(brief, tuned=True),
    }
    load = round(os.getloadavg()[1], 1) if hasattr(os, "getloadavg") else None
    about = {"note": CAVEAT, "model_seconds": DELAY, "cores": os.cpu_count(), "load_average": load}
    return about | ours | peers | {"ratios": ratios(ours, peers)}


if __name__ == "__main__":
    run(measure, __doc__, needs_data=False)
