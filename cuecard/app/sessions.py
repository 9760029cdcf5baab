"""`cuecard sessions`: look into stored sessions, replay them, settle their writes and erase them."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from cuecard.app.options import BaseUrl, Db, Json, Model, Settings, Source, model_settings
from cuecard.core.codec import plain
from cuecard.core.errors import CuecardError

if TYPE_CHECKING:
    from cuecard.core.record import Turn
    from cuecard.desk.archive import Archive

app = typer.Typer(help="List, show, export, replay and delete stored sessions, and settle their writes.")

Id = Annotated[str, Argument(metavar="SESSION", help="The session's id.")]
Flagged = Annotated[bool, Option("--flagged", help="Only sessions with a turn that a person should look at.")]
Customer = Annotated[str | None, Option("--customer", metavar="ID", help="Only this customer's sessions.")]
Limit = Annotated[int, Option("--limit", min=1, help="How many, the latest first.")]
Output = Annotated[Path | None, Option("--output", "-o", help="A new file to write, instead of printing.")]


@app.callback(invoke_without_command=True)
def default(
    context: typer.Context,
    db: Db = None,
    flagged: Flagged = False,
    customer: Customer = None,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    if context.invoked_subcommand is None:
        list_sessions(db, flagged, customer, limit, as_json)
    elif flagged or customer:
        raise typer.BadParameter("Give --flagged and --customer after the command's name.")
    else:
        # `sessions --db x show ID` means the same as `sessions show ID --db x`.
        context.default_map = {context.invoked_subcommand: {"db": db, "as_json": as_json, "limit": limit}}


@app.command("list")
def list_sessions(
    db: Db = None,
    flagged: Flagged = False,
    customer: Customer = None,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """List sessions, the latest first."""
    with _open(db) as archive:
        found = archive.sessions(flagged, customer, limit)
    if as_json:
        for info in found:
            _print_json(asdict(info) | {"updated": info.updated.isoformat()})
        return
    rows = [("SESSION", "CUSTOMER", "TURNS", "FLAGGED", "UPDATED (UTC)", "STATE")]
    for info in found:
        state = "with a person" if info.paused else info.flow or ""
        updated = f"{info.updated:%Y-%m-%d %H:%M}"
        rows.append((info.id, info.customer or "", str(info.turns), str(info.flagged), updated, state))
    _table(rows, "No sessions.")


@app.command()
def show(session: Id, db: Db = None, as_json: Json = False) -> None:
    """Print a session's turns, with their commands, tool calls and flags."""
    with _open(db) as archive:
        turns = archive.history(session).turns()
    for turn in turns:
        if as_json:
            _print_json(turn.model_dump(mode="json"))
        else:
            _show(turn)


@app.command()
def export(session: Id, db: Db = None, output: Output = None, as_json: Json = False) -> None:
    """Write everything that is stored about a session as JSON, with sensitive values masked."""
    with _open(db) as archive:
        data = archive.history(session).export()
    _write(_json(data, None if as_json else 2) + "\n", output)


@app.command()
def replay(
    session: Id,
    assistant: Source,
    db: Db = None,
    model: Model = None,
    base_url: BaseUrl = None,
    settings: Settings = None,
    recorded: Annotated[
        bool, Option("--recorded", help="Give each message its stored commands instead of reading it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Put a session's messages to another model or definition and compare the commands. No write runs.

    A model reads every message but a button. The exit status is 1 if any turn's commands differ.
    """
    from cuecard.assistant import Assistant
    from cuecard.desk.replay import replay as run

    differing = total = 0
    with _open(db) as archive:
        archive.history(session)
        options: dict[str, Any] = {"recorded": recorded, "base_url": base_url, "local_reader": False}
        loaded = Assistant.load(assistant, **model_settings(settings))
        for pair in run(archive, session, loaded, model, **options):
            before, after = pair.before, pair.after
            differing, total = differing + (not pair.same), total + 1
            if as_json:
                about = {"turn": before.number, "message": before.message, "same": pair.same}
                sides = {"before": _side(before), "after": _side(after)}
                _print_json(about | {"masked": pair.masked} | sides)
                continue
            _say(f"{before.number:>3}  {before.message or '(no message)'}", bold=True)
            if pair.masked:
                _say("     The stored message is masked, so it may be read differently.", dim=True)
            _diff(before.commands, after.commands)
            _diff([r.text for r in before.replies], [r.text for r in after.replies], "reply: ")
            for error in after.errors:
                _say(f"     error: {error}", fg="yellow")
    if not as_json:
        _say(f"The commands differ in {differing} of {total} turns.")
    raise typer.Exit(int(differing > 0))


@app.command("to-test")
def to_test(
    session: Id,
    assistant: Annotated[
        str | None, Argument(metavar="[ASSISTANT]", help="Try the test on it, and keep the turns that pass.")
    ] = None,
    db: Db = None,
    name: Annotated[str | None, Option("--name", help="The test case's name.")] = None,
    output: Output = None,
) -> None:
    """Save a session as a conversation test that needs no model and makes no write."""
    from cuecard.testing.conversations import session_as_test

    with _open(db) as archive:
        text, warnings = session_as_test(archive, session, assistant, name=name)
    _write(text, output)
    for warning in warnings:
        _say(warning, err=True)


@app.command()
def unsettled(
    db: Db = None,
    limit: Annotated[int, Option("--limit", min=1, help="How many, the oldest first.")] = 50,
    as_json: Json = False,
) -> None:
    """List the writes of unknown outcome, the oldest first."""
    with _open(db) as archive:
        found = archive.unsettled(limit)
    if as_json:
        for write in found:
            _print_json(asdict(write) | {"at": write.at.isoformat()})
        return
    rows = [("SESSION", "WRITE", "CUSTOMER", "BEGUN (UTC)", "CALL")]
    for write in found:
        call = f"{write.tool} {json.dumps(write.args, ensure_ascii=False)}"
        rows.append((write.session, write.id, write.customer or "", f"{write.at:%Y-%m-%d %H:%M}", call))
    _table(rows, "No write has an unknown outcome.")


@app.command()
def settle(
    session: Id,
    write: Annotated[str, Argument(metavar="WRITE", help="The write's id, as `unsettled` lists it.")],
    assistant: Source,
    happened: Annotated[bool, Option("--happened/--not-happened", help="Whether the write took effect.")],
    text: Annotated[
        str | None, Option("--text", help="What the customer is told, in place of the approved response.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Say how a write of unknown outcome ended. The customer is told."""
    from cuecard.assistant import Assistant

    # A desk would create a database or a session whose name is mistyped.
    with _open(db) as archive:
        archive.history(session)
    with Assistant.load(assistant).open(db=db) as desk:
        turn = desk.session(session).settle(write, happened, text)
    if as_json:
        _print_json(turn.masked().model_dump(mode="json"))
    else:
        _say(f"The customer is told: {turn.masked().text}")


@app.command()
def delete(
    session: Annotated[str | None, Argument(metavar="[SESSION]", help="The session's id.")] = None,
    customer: Annotated[
        str | None, Option("--customer", metavar="ID", help="All of a customer's sessions and preferences.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Erase everything about a session or a customer. It cannot be undone."""
    if (session is None) == (customer is None):
        raise typer.BadParameter("Name either a session or --customer.")
    with _open(db) as archive:
        if session is not None:
            deleted = int(archive.delete_session(archive.history(session).id))
        else:
            deleted = archive.delete_customer(str(customer))
    if as_json:
        _print_json({"deleted": deleted})
    else:
        also = "" if customer is None else " and the customer's preferences"
        _say(f"Deleted {deleted} session{'' if deleted == 1 else 's'}{also}.")


@app.command()
def preferences(
    customer: Annotated[str, Argument(metavar="CUSTOMER", help="The customer's id.")],
    erase: Annotated[bool, Option("--erase", help="Erase them, and keep the sessions.")] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show or erase what has been learned of a customer."""
    with _open(db) as archive:
        known = plain(archive.preferences(customer))
        if erase:
            archive.forget(customer)
    if as_json:
        _print_json({"erased": bool(known)} if erase else known)
    elif not known:
        _say("Nothing is remembered of this customer.")
    elif erase:
        _say("Erased the customer's preferences.")
    else:
        for assistant, learned in known.items():
            _say(f"{assistant}: {learned['runs']} completed")
            for slot, value in learned["slots"].items():
                _say(f"  {slot}: {json.dumps(value, ensure_ascii=False)}")


def _open(db: str | None) -> "Archive":
    from cuecard.desk.archive import Archive

    if not db:
        raise CuecardError("Name the database with --db: a SQLite file or a postgresql:// URL.")
    return Archive(db, create=False)


def _table(rows: Sequence[Sequence[str]], if_empty: str) -> None:
    """The first row is the heading."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]
    for line in lines if rows[1:] else [if_empty]:
        _say(line)


def _show(turn: "Turn") -> None:
    _say(f"Turn {turn.number}  {turn.at[:19].replace('T', ' ')}{turn.at[-6:]}", bold=True)
    if turn.message is not None:
        _say(f"  customer   {turn.message}", fg="cyan")
    for command in turn.commands:
        _say(f"  command    {command}", dim=True)
    for refused in turn.refused:
        _say(f"  refused    {refused.command}: {refused.why}", dim=True)
    for call in turn.tool_calls:
        _say(
            f"  tool       {call.name} {json.dumps(call.args, ensure_ascii=False)}: {call.outcome}", dim=True
        )
    for reply in turn.replies:
        _say(f"  {'human' if reply.source == 'human' else 'assistant':<11}{reply.text}")
    for flag in (*turn.flags, *turn.errors):
        _say(f"  flag       {flag}", fg="yellow")


def _side(turn: "Turn") -> dict[str, Any]:
    return {"commands": turn.commands, "replies": [r.text for r in turn.replies], "errors": turn.errors}


def _diff(before: list[str], after: list[str], label: str = "") -> None:
    """Unchanged lines are shown only when they have no label."""
    from difflib import SequenceMatcher

    for change, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        if change == "equal":
            for line in [] if label else before[i:j]:
                _say(f"     {line}", dim=True)
            continue
        for line in before[i:j]:
            _say(f"   - {label}{line}", fg="red")
        for line in after[k:m]:
            _say(f"   + {label}{line}", fg="green")


def _inert(text: str, kept: str = "") -> str:
    """Control characters spelt out as JSON does, so that text cannot move the cursor or forge a line."""
    return "".join(
        json.dumps(letter)[1:-1] if letter not in kept and _is_control(letter) else letter for letter in text
    )


def _is_control(letter: str) -> bool:
    reorders = unicodedata.bidirectional(letter) in ("LRO", "RLO", "LRE", "RLE", "LRI", "RLI", "FSI")
    return reorders or unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp")


def _say(line: str, **style: Any) -> None:
    typer.secho(_inert(line), **style)


def _json(data: Any, indent: int | None = None) -> str:
    return _inert(json.dumps(data, ensure_ascii=False, indent=indent), kept="\n")


def _print_json(data: Any) -> None:
    typer.echo(_json(data))


def _write(text: str, output: Path | None) -> None:
    if output is None:
        return typer.echo(text, nl=False)
    try:
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise CuecardError(f"{output} cannot be written: {error.strerror}.") from error
    return None
