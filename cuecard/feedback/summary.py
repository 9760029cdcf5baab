"""Quality figures of a database's turns and reports. None of it needs the assistant."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from cuecard.stores.database import Database
from cuecard.stores.feedback import FeedbackReport

KINDS = ("hallucination", "omission", "drift")
WORST = 10
WEEK = timedelta(days=7)
REPEATEDLY = 3
MORE_WEIGHT = 1.5

_COUNTS = (
    "SELECT count(DISTINCT session), count(DISTINCT CASE WHEN handoff = 1 THEN session END), "
    "count(unanswered), sum(unanswered), sum(drafts), sum(faulty_drafts) FROM turns WHERE at >= ?"
)


@dataclass(frozen=True)
class Summary:
    """A rate is None when there was nothing to count it over."""

    sessions: int
    messages: int
    no_match_rate: float | None
    """Of the messages that the assistant had to answer, those for which it had nothing."""
    handoff_rate: float | None
    """Of the sessions, those in which a person was asked for or took over."""
    checked: int
    """Turns with a report."""
    hallucination_rate: float | None
    """Of the checked turns, those with such a finding. The next two likewise."""
    omission_rate: float | None
    drift_rate: float | None
    severe: int
    good_ratings: int
    bad_ratings: int
    implicit_signals: int
    drafts: int
    """Generated texts that were checked before sending."""
    faulty_drafts: int
    worst: list[FeedbackReport]
    weights: dict[str, float]
    """Suggested for `calibration.weights`."""


def summarise(db: Database, reports: list[FeedbackReport], since: datetime | None) -> Summary:
    """`reports` are those filed since the same time."""
    [counts] = db.query(_COUNTS, [since.timestamp() if since else 0])
    sessions, handed, messages, unanswered, drafts, faulty = (count or 0 for count in counts)
    ranked = by_turn(reports)
    rates = {
        f"{kind}_rate": _share(sum(any(f.kind == kind for f in r.findings) for r in ranked), len(ranked))
        for kind in KINDS
    }
    ratings = Counter(report.good for report in reports)
    return Summary(
        sessions=sessions,
        messages=messages,
        no_match_rate=_share(unanswered, messages),
        handoff_rate=_share(handed, sessions),
        checked=len(ranked),
        severe=sum(report.severe for report in ranked),
        good_ratings=ratings[True],
        bad_ratings=ratings[False],
        implicit_signals=ratings[None],
        drafts=drafts,
        faulty_drafts=faulty,
        worst=[report for report in ranked if report.flagged][:WORST],
        weights=suggested_weights(ranked),
        **rates,
    )


def by_turn(reports: list[FeedbackReport]) -> list[FeedbackReport]:
    """One report a turn, the worst first."""

    def badness(report: FeedbackReport) -> tuple[bool, float, bool, bool, datetime]:
        rates = report.hallucination_rate + report.omission_rate + report.drift_rate
        return report.severe, rates, report.flagged, report.good is False, report.at

    worst: dict[tuple[str, int], FeedbackReport] = {}
    for report in sorted(reports, key=badness, reverse=True):
        worst.setdefault((report.session, report.turn), report)
    return list(worst.values())


def suggested_weights(reports: list[FeedbackReport]) -> dict[str, float]:
    """For each field that was omitted repeatedly within one week while it had its latest weight."""
    omissions: dict[str, list[tuple[datetime, float]]] = {}
    for report in sorted(reports, key=lambda report: report.at):
        for name, weight in report.weights.items():
            omissions.setdefault(name, []).append((report.at, weight))
    suggested = {}
    for name, found in sorted(omissions.items()):
        latest = found[-1][1]
        times = [at for at, weight in found if weight == latest]
        if any(last - first <= WEEK for first, last in zip(times, times[REPEATEDLY - 1 :], strict=False)):
            suggested[name] = round(max(latest, 1) * MORE_WEIGHT, 2)
    return suggested


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
