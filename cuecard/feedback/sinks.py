"""Where reports go: callbacks, and webhooks in the shape that Slack's incoming webhooks take."""

import html
import time
from collections.abc import Callable, Iterable
from functools import partial
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

from cuecard.core.backlog import MOST_WAITING, Backlog, log
from cuecard.core.bridge import run_sync
from cuecard.core.errors import CuecardError
from cuecard.core.lanes import Lanes
from cuecard.stores import deliveries
from cuecard.stores.database import Database
from cuecard.stores.feedback import FeedbackReport

Sink = Callable[[FeedbackReport], Any] | str
Sinks = Sink | Iterable[Sink] | None

SINK_SECONDS = 10.0
# Slack takes 3,000 characters in a section, and escaping makes at most five of one.
_LONGEST_SECTION = 590
_MOST_FINDINGS = 10
_TRIGGERS = {
    "rating": "The customer rated a reply as {verdict}",
    "disputed": "The customer said that a reply was wrong",
    "asked_again": "The customer asked again",
    "check": "A reply was checked",
}


class Outlet:
    """One sink with a backlog of its own, so that a slow one holds up no other."""

    def __init__(
        self, db: Database, lanes: Lanes, sink: Sink, position: int, seconds: float = SINK_SECONDS
    ) -> None:
        self._db, self._lanes, self._seconds = db, lanes, seconds
        if callable(sink):
            self._deliver, name = sink, getattr(sink, "__name__", type(sink).__name__)
        else:
            # A webhook's path is its password, so messages name only the host.
            self._deliver, name = partial(_post, sink, seconds), _host(sink)
        self.id = f"{position} {name}" if callable(sink) else sha256(sink.strip().encode()).hexdigest()
        """The same in every worker, and after a restart."""
        self.backlog = Backlog(f"The report sink {name}")

    def send(self, id: str, report: FeedbackReport) -> None:
        """Make the first attempt at a report that has been filed under this id."""
        self.backlog.add(partial(self._attempt, id, report.model_dump_json(), 1))

    def send_due(self) -> None:
        """Take up the reports that an earlier attempt, in any worker, did not deliver."""
        if self.backlog.wait(0):
            for id in deliveries.due(self._db, self.id, time.time(), MOST_WAITING // 2):
                self.backlog.add(partial(self._retry, id))

    def _retry(self, id: str) -> None:
        if claimed := deliveries.claim(self._db, id, self.id, time.time()):
            self._attempt(id, *claimed)

    def _attempt(self, id: str, body: str, attempt: int) -> None:
        try:
            deliver = partial(self._deliver, FeedbackReport.model_validate_json(body))
            run_sync(self._lanes.call(self, self._seconds, deliver))
        except Exception as error:
            if attempt < deliveries.MOST_ATTEMPTS:
                raise
            log.error("%s is given up on for the report %s: %r", self.backlog.name, id, error)
        deliveries.remove(self._db, id, self.id, body)


def outlets(db: Database, lanes: Lanes, sinks: Sinks, seconds: float = SINK_SECONDS) -> list[Outlet]:
    several = isinstance(sinks, Iterable) and not isinstance(sinks, str) and not callable(sinks)
    listed: Any = sinks if several else [] if sinks is None else [sinks]
    return [Outlet(db, lanes, sink, position, seconds) for position, sink in enumerate(listed)]


def slack_message(report: FeedbackReport) -> dict[str, Any]:
    """Whatever a customer, a tool or a model wrote stands only in `plain_text` blocks, escaped."""
    why = _TRIGGERS[report.trigger].format(verdict="good" if report.good else "bad")
    headline = (
        f"{'SEVERE: ' if report.severe else ''}{why}. Hallucination {report.hallucination_rate:.0%}, "
        f"omission {report.omission_rate:.0%}, drift {report.drift_rate:.0%}."
    )
    said = {"Customer": report.message, "Assistant": report.reply, "Then": report.comment}
    sections = [
        headline,
        f"Session {report.session}, turn {report.turn}",
        *(f"{speaker}: {text}" for speaker, text in said.items() if text),
        *(f"{finding.kind.capitalize()}: {finding.reason}" for finding in report.findings[:_MOST_FINDINGS]),
    ]
    return {"text": headline, "blocks": list(map(_section, sections)), "unfurl_links": False}


def _section(text: str) -> dict[str, Any]:
    if len(text) > _LONGEST_SECTION:
        text = text[:_LONGEST_SECTION] + "…"
    return {
        "type": "section",
        "text": {"type": "plain_text", "text": html.escape(text, quote=False), "emoji": False},
    }


def _host(url: object) -> str:
    parts = urlsplit(url.strip()) if isinstance(url, str) else None
    if not (parts and parts.scheme in ("http", "https") and parts.hostname):
        raise CuecardError("A report sink is a function or a webhook's URL, which starts with https://.")
    return parts.hostname


def _post(url: str, seconds: float, report: FeedbackReport) -> None:
    import httpx

    response = httpx.post(url.strip(), json=slack_message(report), timeout=seconds)
    if not response.is_success:
        raise CuecardError(f"The webhook answered with status {response.status_code}.")
