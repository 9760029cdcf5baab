"""Prometheus metrics, read from each turn's record. No label holds anything that a customer wrote."""

import logging
import os

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from cuecard.core.record import Turn

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The client library's variable. Workers that share this folder each report the sum of all."""
BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

log = logging.getLogger("cuecard")


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"cuecard_{name}", about, labels, registry=registry)

        def histogram(name: str, about: str, *labels: str) -> Histogram:
            return Histogram(f"cuecard_{name}_seconds", about, labels, registry=registry, buckets=BUCKETS)

        self._turn_time = histogram("turn", "A turn's time in the graph.")
        self._stage_time = histogram("stage", "One visit to a stage of the graph.", "stage")
        self._request_time = histogram("request", "A request, to its last byte.", "route", "status")
        self._turns = counter("turns", "Stored turns, by what read the message.", "reader")
        self._flagged = counter("flagged_turns", "Turns that a person should look at.")
        self._failed = counter("failed_turns", "Turns with an error, such as a model's outage.")
        self._replies = counter("replies", "Replies sent.", "source")
        self._tool_calls = counter("tool_calls", "Tool calls.", "tool", "outcome")
        self._model_calls = counter("model_calls", "Chat model calls.")
        self._tokens = counter("model_tokens", "Tokens, as the model reports them.", "kind")
        self._failures = counter("failed_requests", "Requests that were refused or failed.", "error")

    def turn(self, session: str, turn: Turn) -> None:
        """A listener for the desk."""
        self._turns.labels(turn.reader or "none").inc()
        self._turn_time.observe(turn.ms / 1000)
        for stage in turn.path:
            self._stage_time.labels(stage.node).observe(stage.ms / 1000)
        for reply in turn.replies:
            self._replies.labels(reply.source).inc()
        for call in turn.tool_calls:
            self._tool_calls.labels(call.name, call.outcome).inc()
        for kind in turn.usage.keys() & {
            "input_tokens",
            "output_tokens",
            "cached_tokens",
            "reasoning_tokens",
        }:
            self._tokens.labels(kind.removesuffix("_tokens")).inc(turn.usage[kind])
        self._model_calls.inc(turn.model_calls)
        self._flagged.inc(bool(turn.flags or turn.errors))
        if turn.errors:
            self._failed.inc()
            log.warning("Turn %d of session %s: %s", turn.number, session, " ".join(turn.errors))

    def request(self, route: str, status: int, seconds: float) -> None:
        self._request_time.labels(route, status).observe(seconds)

    def failure(self, error: str) -> None:
        self._failures.labels(error).inc()

    def text(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        everyone = CollectorRegistry()
        MultiProcessCollector(everyone)  # type: ignore[no-untyped-call]
        return generate_latest(everyone)
