"""Does the calibrator keep the fields that a question asks for, and how much does it keep beside them?"""

import json
import statistics
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import create_model

from benchmarks.harness import records, run, share
from cuecard.language.embeddings import embedder_for
from cuecard.tools.adapter import Adapter, observed
from cuecard.tools.calibrator import Calibrator

NOW = datetime(2019, 3, 1, 9, tzinfo=UTC)
# The calibrator's constants were chosen on these domains. All others are reported as `unseen`.
TUNED_ON = ("Buses", "Events", "Media", "Restaurants", "RideSharing")

Outcome = tuple[bool, float]


@cache
def adapter_for(descriptions: tuple[tuple[str, str], ...]) -> Adapter:
    fields: dict[str, Any] = {
        f"{name}_" if hasattr(create_model("Empty"), name) else name: (str, observed(text, source=name))
        for name, text in descriptions
    }
    return Adapter(create_model("Result", **fields))


def outcome(case: dict[str, Any], kept: set[str]) -> Outcome:
    return set(case["requested"]) <= kept, len(kept) / len(case["record"])


def summary(outcomes: list[Outcome]) -> dict[str, Any]:
    return {
        "recall": share(sum(found for found, _ in outcomes), len(outcomes)),
        "kept_share": share(sum(kept for _, kept in outcomes), len(outcomes)),
        "questions": len(outcomes),
    }


def fixed_cut(case: dict[str, Any], role: str) -> list[str]:
    """The baseline: fields in order of 0.7 × question + 0.3 × role similarity."""
    embedder, names = embedder_for("en"), list(case["record"])
    vectors = embedder.embed([case["descriptions"].get(name, name) for name in names])
    scores = vectors @ (0.7 * embedder.query(case["question"]) + 0.3 * embedder.query(role))
    return [names[at] for at in (-scores).argsort()]


def accuracy(data: Path) -> dict[str, Any]:
    roles = {each["service_name"]: each["description"] for each in records(data, "sgd_schemas*.jsonl")}
    calibrator_for = cache(lambda role: Calibrator(embedder_for("en"), role=role))
    groups: dict[str, list[Outcome]] = {"tuned_on": [], "unseen": [], "top_3": [], "top_5": []}
    for case in records(data, "fields*.jsonl"):
        role = roles.get(case["service"], case["service"])
        adapter = adapter_for(tuple((name, case["descriptions"].get(name, "")) for name in case["record"]))
        focus = calibrator_for(role).focus(adapter.adapt(case["record"], now=NOW), case["question"])
        kept = {decision.field.rstrip("_") for decision in focus.report if decision.kept}
        groups["tuned_on" if case["service"].startswith(TUNED_ON) else "unseen"].append(outcome(case, kept))
        ranked = fixed_cut(case, role)
        for size in (3, 5):
            groups[f"top_{size}"].append(outcome(case, set(ranked[:size])))
    return summary(groups["tuned_on"] + groups["unseen"]) | {name: summary(g) for name, g in groups.items()}


def parcel(number: int) -> dict[str, Any]:
    """A record of 20 fields."""
    return {
        "parcel_id": f"P{number:07}", "customer_name": "Ines Okafor", "status": "in_transit",
        "created_at": 1551400000 + number, "eta": f"2019-03-04T{number % 24:02}:30:00Z",
        "price": 12.5 + number, "shipping_fee": "4.90", "currency": "EUR", "weight_kg": 1.2,
        "carrier": "Northline", "phone": "020 7946 0018", "zip": "01067", "city": "Dresden",
        "street": "12 Quay Road", "country": "DE", "insured": True, "signature_required": False,
        "attempts": 0, "note": "null", "depot": f"Depot {number % 90}",
    }  # fmt: skip


def speed() -> dict[str, Any]:
    adapter, calibrator = Adapter(), Calibrator(embedder_for("en"), role="A parcel service's assistant")

    def timed(raw: Any, question: str) -> tuple[float, str]:
        start = time.perf_counter()
        text = calibrator.focus(adapter.adapt(raw, now=NOW), question).text
        return (time.perf_counter() - start) * 1000, text

    # Each question is new, so that its embedding is paid for every time.
    small = [timed(parcel(n), f"When will parcel P{n:07} arrive?")[0] for n in range(201)][1:]
    rows = 5_000_000 // len(json.dumps(parcel(0)))
    large = json.dumps({"parcels": [parcel(n) for n in range(rows)]})
    wanted = f"P{rows - 7:07}"
    large_ms, text = timed(large, f"When will parcel {wanted} arrive?")
    return {
        "record_20_fields_ms": round(statistics.median(small), 2),
        "large_result": {
            "megabytes": round(len(large) / 1e6, 1),
            "ms": round(large_ms),
            "characters": len(text),
            "budget": calibrator.budget,
            "has_the_row_asked_for": wanted in text,
        },
    }


if __name__ == "__main__":
    run(lambda data: accuracy(data) | speed(), __doc__)
