"""`cuecard report`: quality figures from the turns and reports in a database."""

import json
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cuecard.app.options import Db, Json
from cuecard.app.output import say, warn
from cuecard.core.codec import plain
from cuecard.core.errors import CuecardError

if TYPE_CHECKING:
    from cuecard.feedback.summary import Summary
    from cuecard.learning.ledger import KindChecks

Days = Annotated[int, Option("--days", min=1, max=10_000, help="How far back to look.")]
Export = Annotated[
    Path | None, Option("--export", metavar="FILE", help="A new file for the flagged turns, as JSON Lines.")
]

_LONGEST_LINE = 200


def report(db: Db = None, days: Days = 30, export: Export = None, as_json: Json = False) -> None:
    """Show how often replies were faulty or missing, the worst turns, and fields that need more weight."""
    from cuecard.desk.archive import Archive
    from cuecard.feedback.summary import by_turn, summarise
    from cuecard.learning.ledger import LearningLedger
    from cuecard.stores import feedback

    if not db:
        raise CuecardError("Name the database with --db: a SQLite file or a postgresql:// URL.")
    with Archive(db, create=False) as archive:
        since = archive.now() - timedelta(days=days)
        reports = feedback.read(archive.db, since=since)
        summary = summarise(archive.db, reports, since)
        checks = LearningLedger(archive.db).checks(since)
    if export:
        samples = [sample for sample in by_turn(reports) if sample.flagged]
        with export.open("x", encoding="utf-8") as file:
            file.writelines(f"{sample.model_dump_json()}\n" for sample in samples)
        warn(f"Flagged turns written to {export}: {len(samples)}.", "dim")
    if as_json:
        print(json.dumps({"days": days, **plain(vars(summary)), "learned": [*map(vars, checks)]}))
    else:
        _show(summary, days)
        _show_checks(checks)


def _show_checks(checks: list["KindChecks"]) -> None:
    if checks:
        say("\nLearned turns that the model also read", "bold")
    for each in [*checks[:1], *(each for each in checks[1:] if each.drifted or each.agreed < each.checked)]:
        rate = f"{each.agreed / each.checked:.1%}" if each.checked else "-"
        line = f"  {rate:>6} agreed, of {each.checked:<5} {each.kind}"
        say(
            line + "  (drifted: the model reads these again)" * each.drifted,
            "yellow" if each.drifted else None,
        )


def _show(summary: "Summary", days: int) -> None:
    say(f"The last {days} days" if days > 1 else "The last day", "bold")
    checked = f"checked turns ({summary.checked})"
    for name, rate, among in (
        ("Hallucination", summary.hallucination_rate, checked),
        ("Omission", summary.omission_rate, checked),
        ("Drift", summary.drift_rate, checked),
        ("No match", summary.no_match_rate, f"messages ({summary.messages})"),
        ("Handoff", summary.handoff_rate, f"sessions ({summary.sessions})"),
    ):
        say(f"  {name:<14}{'-' if rate is None else f'{rate:.1%}':>6}  of {among}")
    say(
        f"  Ratings: {summary.good_ratings} good, {summary.bad_ratings} bad. "
        f"Implicit signals: {summary.implicit_signals}. Severe: {summary.severe}."
    )
    if summary.drafts:
        say(f"  Before sending, the check faulted {summary.faulty_drafts} of {summary.drafts} drafts.")
    if not summary.checked:
        say("  A turn is checked when the customer rates it, disputes it or asks again.", "dim")
    if summary.worst:
        say("\nWorst turns", "bold")
    for worst in summary.worst:
        why = worst.trigger.replace("_", " ") + {True: ": good", False: ": bad", None: ""}[worst.good]
        say(f"  {worst.session}, turn {worst.turn} ({why}){' SEVERE' * worst.severe}", "cyan")
        lines = [("customer", worst.message), ("assistant", worst.reply), ("then", worst.comment)]
        for label, text in (*lines, *((finding.kind, finding.reason) for finding in worst.findings)):
            if text:
                say(f"    {label:<14}{' '.join(text.split())[:_LONGEST_LINE]}")
    if summary.weights:
        say("\nThese fields were omitted repeatedly within a week. Add to assistant.yml:", "bold")
        say("calibration:\n  weights:")
        for name, weight in summary.weights.items():
            say(f"    {json.dumps(name, ensure_ascii=False)}: {weight}")
