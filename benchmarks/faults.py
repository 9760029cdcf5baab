"""Kill real workers at random moments, then look for lost turns and doubled writes.

Each worker is a fork of one warm process, and makes payments in one session through a tool that is not
idempotent and keeps its own ledger. After a kill, the next worker sends the unanswered message again or, one
time in three, says something else. Also measures what a turn costs in bytes and in time.
Takes --kills N for each database, and --postgres URL of a server on which it may create a database.
"""

import argparse
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any, NoReturn
from urllib.parse import urlsplit
from uuid import uuid4

from benchmarks.harness import run, share
from cuecard import Assistant, tool
from cuecard.desk import Desk, Session

SESSIONS = 4
LONGEST_LIFE = 0.12
"""Seconds from when a worker has opened the database. It spans a few payments."""
LONG_SESSION = 1010
TOLD = {"utter_paid", "utter_outcome_unknown"}


def note(path: Path, entry: Any) -> None:
    """One system call, so a kill leaves the line whole or absent."""
    with path.open("ab", buffering=0) as file:
        file.write(json.dumps(entry).encode() + b"\n")


def notes(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def cashier(ledger: Path, seconds: float) -> Assistant:
    @tool
    def pay(invoice: int) -> dict[str, str]:
        """Pay an invoice. A second call pays it again."""
        time.sleep(seconds)
        note(ledger, invoice)
        time.sleep(seconds)
        return {"reference": f"P-{invoice}"}

    confirm = {"collect": "sure", "confirms": True, "utter": "utter_sure"}
    steps = [{"collect": "invoice"}, confirm, {"action": "pay"}, {"action": "utter_paid"}]
    return Assistant(
        slots={"invoice": {"type": "int"}, "sure": {"type": "bool"}},
        flows={"pay_invoice": {"description": "Pay an invoice.", "steps": steps}},
        responses={
            "utter_ask_invoice": {"text": "Which invoice?"},
            "utter_sure": {"text": "Pay invoice {invoice}?"},
            "utter_paid": {"text": "I paid invoice {invoice}. The reference is {pay.reference}."},
        },
        tools=[pay],
    )


def payment(invoice: int) -> list[dict[str, Any]]:
    """The two messages of one payment."""
    start = ["StartFlow(pay_invoice)", f"SetSlot(invoice, {invoice})"]
    return [
        {"text": f"pay invoice {invoice}", "id": f"ask-{invoice}", "commands": start},
        {"text": "/SetSlot(sure, true)", "id": f"yes-{invoice}"},
    ]


def converse(session: Session, log: Path, resend: bool) -> Iterator[None]:
    """Carry on from the client's own log, which records each message before it goes and each answer."""
    entries = notes(log)
    step = max((entry["step"] for entry in entries), default=-1)
    if entries and "replies" not in entries[-1] and resend:
        step -= 1
    elif entries and "replies" not in entries[-1]:
        # The customer gives up on the unanswered message and its payment.
        exchange(session, log, step | 1, {"text": "/CancelFlow()", "id": uuid4().hex})
        step |= 1
    first = int(session.id) * 1_000_000 + 1
    for number in count(step + 1):
        exchange(session, log, number, payment(first + number // 2)[number % 2])
        yield


def exchange(session: Session, log: Path, step: int, message: dict[str, Any]) -> None:
    note(log, {"step": step})
    turn = session.send(**message)
    replies = [[reply.response, reply.text] for reply in turn.replies]
    note(log, {"step": step, "turn": turn.number, "text": message["text"], "replies": replies})


def work(assistant: Assistant, db: str, id: str, folder: Path, resend: bool, ready: int) -> NoReturn:
    try:
        desk = assistant.open(db=db)
        os.write(ready, b".")
        for _ in converse(desk.session(id), folder / id, resend):
            pass
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def kill_workers(db: str, folder: Path, kills: int, seed: int = 0) -> dict[str, Any]:
    chance, assistant = random.Random(seed), cashier(folder / "ledger", 0.004)
    with cashier(folder / "warm-up", 0).open() as desk:
        for message in payment(1):
            desk.session("warm").send(**message)
    killed = interrupted = 0
    for _ in range(kills):
        id, resend, (listen, ready) = str(chance.randrange(SESSIONS)), chance.random() > 1 / 3, os.pipe()
        if not (pid := os.fork()):
            work(assistant, db, id, folder, resend, ready)
        os.close(ready)
        os.read(listen, 1)
        os.close(listen)
        time.sleep(chance.uniform(0, LONGEST_LIFE))
        os.kill(pid, signal.SIGKILL)
        killed += os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL
        with assistant.open(db=db) as desk:
            query = "SELECT 1 FROM sessions WHERE id = ? AND pending IS NOT NULL"
            interrupted += len(desk.db.query(query, [id]))
    with assistant.open(db=db) as desk:
        figures = audit(desk, folder)
    return {"kills": killed, "worker_failures": kills - killed, "kills_in_a_write": interrupted, **figures}


def audit(desk: Desk, folder: Path) -> dict[str, int]:
    """Compare what the clients heard with what is stored, and with the tool's ledger."""
    lost = answered = unknown = 0
    heard: set[int] = set()
    told: set[int] = set()
    for id in map(str, range(SESSIONS)):
        session = desk.session(id)
        next(converse(session, folder / id, resend=True))
        stored = {turn.number: turn for turn in session.turns()}
        lost += max(stored) - len(stored)
        unknown += sum(call.outcome == "unknown" for turn in stored.values() for call in turn.tool_calls)
        for entry in (entry for entry in notes(folder / id) if "replies" in entry):
            turn, answered = stored.get(entry["turn"]), answered + 1
            kept = turn and (turn.message, [[reply.response, reply.text] for reply in turn.replies])
            lost += kept != (entry["text"], entry["replies"])
            if any(response in TOLD for response, _ in entry["replies"]):
                heard.add(int(id) * 1_000_000 + 1 + entry["step"] // 2)
        told |= {
            int(call.args["invoice"])
            for turn in stored.values()
            for call in turn.tool_calls
            if any(reply.response in TOLD for reply in turn.replies)
        }
    paid = Counter(notes(folder / "ledger"))
    return {
        "lost_turns": lost,
        "double_actions": paid.total() - len(paid),
        "untold_actions": len(paid.keys() - told),
        # Stored just before a kill, for a client that then gave up instead of asking again.
        "only_in_transcript": len((paid.keys() & told) - heard),
        "turns": answered,
        "actions": paid.total(),
        "unknown_outcomes": unknown,
    }


def cost(db: str, folder: Path) -> dict[str, Any]:
    """One long session of payments. Its early and late turns are timed alternately, to share any noise."""
    with cashier(folder / "long-ledger", 0).open(db=db) as desk:
        messages = [message for invoice in range(1, LONG_SESSION) for message in payment(invoice)]
        long, before = desk.session(), size(desk, db)
        each = [timed(long, message) for message in messages[: LONG_SESSION - 20]]
        grown = size(desk, db) - before
        early, late = [], []
        for pair in range(20):
            young = desk.session()
            for message in messages[:8]:
                young.send(**message)
            early.append(sum(timed(young, message) for message in messages[8:10]))
            late.append(sum(timed(long, m) for m in messages[len(each) + 2 * pair :][:2]))
    return {
        "bytes_per_turn": round(grown / len(each)),
        "ms_per_turn": round(median(map(sum, zip(each[::2], each[1::2], strict=True))) / 2 * 1000, 2),
        "turn_1000_over_turn_10": share(median(late), median(early)),
    }


def timed(session: Session, message: dict[str, Any]) -> float:
    started = time.perf_counter()
    session.send(**message)
    return time.perf_counter() - started


def size(desk: Desk, db: str) -> int:
    """Bytes on disk, with indexes, the journal and raw results."""
    if "://" in db:
        return int(desk.db.query("SELECT pg_database_size(current_database())")[0][0])
    desk.db.shred()
    return Path(db).stat().st_size


@contextmanager
def local_cluster() -> Iterator[str | None]:
    """The URL of a PostgreSQL that lasts as long as the block, or None if it is not installed."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        yield None
        return
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        port, data = free.getsockname()[1], f"{folder}/data"
        free.close()
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def call(program: str, *arguments: str) -> None:
            command = [str(Path(found).resolve().with_name(program)), "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "cuecard", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        call("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield f"postgresql://cuecard@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "-w", "-m", "immediate", "stop")


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    """The URL of a new database on that server, which is dropped afterwards."""
    import psycopg

    name = f"cuecard_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    try:
        parts = urlsplit(server)
        yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".removesuffix("?")
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def measure(postgres: str | None, kills: int) -> dict[str, Any]:
    results: dict[str, Any] = {}
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
        databases = {"sqlite": str(folders[0] / "sessions.db")}
        if server := postgres or stack.enter_context(local_cluster()):
            databases["postgres"] = stack.enter_context(scratch_database(server))
        for (name, db), folder in zip(databases.items(), folders, strict=False):
            results[name] = kill_workers(db, folder, kills) | cost(db, folder)
    totals = {key: sum(r[key] for r in results.values()) for key in ("kills", "lost_turns", "double_actions")}
    skipped = "skipped: PostgreSQL is not installed, and neither --postgres nor CUECARD_TEST_POSTGRES is set"
    return totals | {"sqlite": results["sqlite"], "postgres": results.get("postgres", skipped)}


if __name__ == "__main__":
    own = argparse.ArgumentParser(add_help=False)
    own.add_argument("--postgres", default=os.environ.get("CUECARD_TEST_POSTGRES"))
    own.add_argument("--kills", type=int, default=200)
    given, sys.argv[1:] = own.parse_known_args()
    run(lambda _: measure(given.postgres, given.kills), __doc__, needs_data=False)
