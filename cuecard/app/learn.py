"""`cuecard learn`: train the local reader on the turns that the model has read."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cuecard.app.options import Db, Json, Source
from cuecard.app.output import say
from cuecard.core.errors import CuecardError

if TYPE_CHECKING:
    from cuecard.learning.gaps import Gaps
    from cuecard.learning.training import Learning

Out = Annotated[
    Path | None, Option("--out", metavar="FILE", help="Where to write it. By default beside the YAML.")
]
Agreement = Annotated[
    float, Option("--agreement", help="The least agreement with the model, on held-out customers.")
]

_MOST_KINDS = 10
_MOST_GAPS = 10


def learn(
    source: Source, db: Db = None, out: Out = None, agreement: Agreement = 0.98, as_json: Json = False
) -> None:
    """Learn from stored turns, so that what customers often say needs no model call."""
    from cuecard.assistant import Assistant

    if not db:
        raise CuecardError("Name the database with --db: a SQLite file or a postgresql:// URL.")
    assistant = Assistant.load(source, learned=False)
    found = assistant.learn(db, out, agreement=agreement)
    gaps = assistant.gaps(db)
    if as_json:
        print(json.dumps(vars(found) | {"gaps": asdict(gaps)}, default=str))
    else:
        _show(found)
        _show_gaps(gaps)


def _show(found: "Learning") -> None:
    from cuecard.learning.training import LEAST_CUSTOMERS

    say(f"Of {found.messages} messages, it can learn from {found.examples}, by {found.customers} customers.")
    for reason, count in found.left_out.items():
        say(f"  Left out, {reason}: {count}", "dim")
    if found.agreement is None:
        if found.customers < LEAST_CUSTOMERS:
            say(f"It takes nothing: it needs the messages of {LEAST_CUSTOMERS} customers or more.", "yellow")
        else:
            say("It takes nothing: it could not read enough held-out messages as the model had.", "yellow")
        return say("No file was written or changed. Run it again when there is more traffic.")
    say("\nOn held-out customers", "bold")
    say(f"  Takes        {found.share:>6.1%}  of messages, beside {found.share_before:.1%} with no call now")
    say(f"  Agreement    {found.agreement:>6.1%}  with the model, values included")
    if found.model_slips:
        say(
            f"  Model slips  {found.model_slips:>6.1%}  of messages were read unlike all those most like them"
        )
    say(f"  Calls saved  {found.calls_saved:>6.1f}  in every 100 messages")
    say("\nTaken most often", "bold")
    for kind, count in [*found.kinds.items()][:_MOST_KINDS]:
        say(f"  {count:>5}  {kind}")
    return say(f"\nWrote {found.file}. Commit it with the assistant.", "green")


def _show_gaps(gaps: "Gaps") -> None:
    if not gaps.turns:
        return
    say(f"\nAsked for and lacking, of {gaps.turns} messages with no answer", "bold")
    if not gaps.found:
        say("  No two customers asked for the same thing.", "dim")
    for gap in gaps.found[:_MOST_GAPS]:
        say(f"  {gap.customers} customers, {gap.turns} messages")
        for example in gap.examples:
            say(f"      {example}", "dim")
    if len(gaps.found) > _MOST_GAPS:
        say(f"  --json lists {len(gaps.found) - _MOST_GAPS} more.", "dim")
