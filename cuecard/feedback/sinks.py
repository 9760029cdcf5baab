"""Where reports go: callbacks, and webhooks in the shape that Slack's incoming webhooks take."""

import html
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from cuecard.core.bridge import run_sync, within
from cuecard.core.errors import CuecardError
from cuecard.feedback.backlog import Backlog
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

    def __init__(self, sink: Sink, seconds: float = SINK_SECONDS) -> None:
        self._seconds = seconds
        if callable(sink):
            self._deliver, name = sink, getattr(sink, "__name__", type(sink).__name__)
        else:
            # A webhook's path is its password, so messages name only the host.
            self._deliver, name = partial(_post, sink, seconds), _host(sink)
        self.backlog = Backlog(f"The report sink {name}")

    def send(self, report: FeedbackReport) -> None:
        copy = report.model_copy(deep=True)
        self.backlog.add(lambda: run_sync(within(self._seconds, self._deliver, copy)))


def outlets(sinks: Sinks, seconds: float = SINK_SECONDS) -> list[Outlet]:
    several = isinstance(sinks, Iterable) and not isinstance(sinks, str) and not callable(sinks)
    listed: Any = sinks if several else [] if sinks is None else [sinks]
    return [Outlet(sink, seconds) for sink in listed]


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
