"""Kill real workers at random moments, then look for lost turns and doubled writes.

Each worker is a fork of one warm process, and makes payments in one session through a tool that is not
idempotent and keeps its own ledger. After a kill, the next worker sends the unanswered message again or, one
time in three, says something else. Also measures what a turn costs in bytes and in time.
A database's own figures are for `open` with no model. Under `ways` are those for a plain graph on
`compile(checkpointer=db)` and for turns that a scripted model reads. The totals cover them all.
Takes --kills N for each way and database, and --postgres URL of a server on which it may create databases.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any, NoReturn

from benchmarks.databases import local_cluster, scratch_database
from benchmarks.harness import run, share
from benchmarks.payments import Client, Message, Way, cashier, note, notes, reader
from cuecard.core.record import Turn
from cuecard.desk import Archive

SESSIONS = 4
LONGEST_LIFE = 0.12
"""Seconds from when a worker has opened the database: a few payments. It is tripled for slower turns."""
LONG_SESSION = 1010
TOLD = {"utter_paid", "utter_outcome_unknown"}
WAYS = {
    "open": Way(),
    "open_model": Way(model=True),
    "graph": Way(graph=True),
    "graph_sync": Way(graph=True, durability="sync"),
    "graph_model": Way(graph=True, model=True),
}

Connect = Callable[[], AbstractContextManager[Client]]


def connector(way: Way, db: str, ledger: Path, seconds: float) -> Connect:
    return partial(way.client, cashier(ledger, seconds), reader(ledger, seconds), db)


def invoice_of(id: str, step: int) -> int:
    return int(id) * 1_000_000 + 1 + step // 2


def converse(way: Way, client: Client, log: Path, resend: bool) -> Iterator[None]:
    """Carry on from the client's own log, which records each message before it goes and each answer."""
    entries = notes(log)
    step = max((entry["step"] for entry in entries), default=-1)
    if entries and "replies" not in entries[-1] and resend:
        exchange(client, log, step, entries[-1]["message"])
    elif entries and "replies" not in entries[-1]:
        # The customer gives up on the unanswered message and its payment.
        exchange(client, log, step := step | 1, way.giving_up())
    for number in count(step + 1):
        exchange(client, log, number, way.payment(invoice_of(log.name, number))[number % 2])
        yield


def exchange(client: Client, log: Path, step: int, message: Message) -> None:
    note(log, {"step": step, "message": message})
    note(log, {"step": step, "message": message, **client(log.name, message)})


def work(way: Way, connect: Connect, log: Path, resend: bool, ready: int) -> NoReturn:
    try:
        with connect() as client:
            os.write(ready, b".")
            for _ in converse(way, client, log, resend):
                pass
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def kill_workers(db: str, folder: Path, kills: int, seed: int = 0, way: str = "open") -> dict[str, Any]:
    chance, how = random.Random(seed), WAYS[way]
    connect = connector(how, db, folder / "ledger", 0.004)
    with connector(how, ":memory:", folder / "warm-up", 0)() as client:
        for message in how.payment(1):
            client("warm", message)
    killed = interrupted = 0
    for _ in range(kills):
        id, resend, (listen, ready) = str(chance.randrange(SESSIONS)), chance.random() > 1 / 3, os.pipe()
        if not (pid := os.fork()):
            work(how, connect, folder / id, resend, ready)
        os.close(ready)
        os.read(listen, 1)
        os.close(listen)
        time.sleep(chance.uniform(0, LONGEST_LIFE * (3 if how.durability or how.model else 1)))
        os.kill(pid, signal.SIGKILL)
        killed += os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL
        with Archive(db) as archive:
            query = "SELECT 1 FROM sessions WHERE id = ? AND pending IS NOT NULL"
            interrupted += len(archive.db.query(query, [id]))
    with connect() as client:
        for id in map(str, range(SESSIONS)):
            next(converse(how, client, folder / id, resend=True))
    with Archive(db) as archive:
        figures = audit(archive, folder, how)
    return {"kills": killed, "worker_failures": kills - killed, "kills_in_a_write": interrupted, **figures}


def audit(archive: Archive, folder: Path, way: Way) -> dict[str, int]:
    """Compare what the clients heard with what is stored, and with the tool's ledger."""
    figures, heard, turns = Counter[str](), set[int](), list[Turn]()
    for id in map(str, range(SESSIONS)):
        stored, log = archive.history(id).turns(), notes(folder / id)
        answers = [entry for entry in log if "replies" in entry]
        figures.update(
            lost_turns=lost(stored, answers), double_turns=doubled(stored, log), turns=len(answers)
        )
        if way.graph:
            figures.update(lost_turns=lost_messages(archive, id, answers))
        heard |= {invoice_of(id, entry["step"]) for entry in answers if TOLD & dict(entry["replies"]).keys()}
        turns += stored
    telling = (turn for turn in turns if any(reply.response in TOLD for reply in turn.replies))
    told = {int(call.args["invoice"]) for turn in telling for call in turn.tool_calls}
    paid = Counter(notes(folder / "ledger"))
    return {
        **figures,
        "double_actions": paid.total() - len(paid),
        "untold_actions": len(paid.keys() - told),
        # Stored just before a kill, for a client that then gave up instead of asking again.
        "only_in_transcript": len((paid.keys() & told) - heard),
        "actions": paid.total(),
        "unknown_outcomes": sum(call.outcome == "unknown" for turn in turns for call in turn.tool_calls),
    }


def lost(stored: list[Turn], answers: list[Any]) -> int:
    """Gaps among the stored turns, and answers that no stored turn bears out."""
    # A graph takes a message that a kill left unanswered together with the next.
    kept = {
        turn.number: ((turn.message or "").split("\n")[-1], [[r.response, r.text] for r in turn.replies])
        for turn in stored
    }
    wrong = sum(kept.get(entry["turn"]) != (entry["message"]["text"], entry["replies"]) for entry in answers)
    return max(kept) - len(kept) + wrong


def lost_messages(archive: Archive, id: str, answers: list[Any]) -> int:
    """Answers whose message, followed by their replies, is not in the thread."""
    latest = archive.checkpointer.get_tuple({"configurable": {"thread_id": id}})
    messages = latest.checkpoint["channel_values"]["messages"] if latest else []
    after = {message.id: at for at, message in enumerate(messages, 1)}

    def is_kept(entry: Any) -> bool:
        at, replies = after.get(entry["message"]["id"]), [text for _, text in entry["replies"]]
        return at is not None and [message.text for message in messages[at : at + len(replies)]] == replies

    return sum(not is_kept(entry) for entry in answers)


def doubled(stored: list[Turn], log: list[Any]) -> int:
    """Stored turns beyond one for each message that was sent."""
    sent = Counter({entry["message"]["id"]: entry["message"]["text"] for entry in log}.values())
    return (Counter(text for turn in stored for text in (turn.message or "").split("\n")) - sent).total()


def cost(db: str, folder: Path, way: Way) -> dict[str, Any]:
    """One long session of payments. Its early and late turns are timed alternately, to share any noise."""
    with connector(way, db, folder / "long-ledger", 0)() as client:
        messages = [message for invoice in range(1, LONG_SESSION) for message in way.payment(invoice)]
        before = size(db)
        each = [timed(client, "long", message) for message in messages[: LONG_SESSION - 20]]
        grown = size(db) - before
        early, late = [], []
        for pair in range(20):
            young = [timed(client, f"young-{pair}", message) for message in messages[:10]]
            early.append(sum(young[8:]))
            late.append(sum(timed(client, "long", m) for m in messages[len(each) + 2 * pair :][:2]))
    return {
        "bytes_per_turn": round(grown / len(each)),
        "ms_per_turn": round(median(map(sum, zip(each[::2], each[1::2], strict=True))) / 2 * 1000, 2),
        "turn_1000_over_turn_10": share(median(late), median(early)),
    }


def timed(client: Client, id: str, message: Message) -> float:
    started = time.perf_counter()
    client(id, message)
    return time.perf_counter() - started


def size(db: str) -> int:
    """Bytes on disk, with indexes, the journal and raw results."""
    with Archive(db) as archive:
        if "://" in db:
            return int(archive.db.query("SELECT pg_database_size(current_database())")[0][0])
        archive.db.shred()
        return Path(db).stat().st_size


def measure_way(way: str, server: str | None, kills: int) -> dict[str, Any]:
    """On a new database of that server, or with none in a new SQLite file."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        db = stack.enter_context(scratch_database(server)) if server else str(folder / "sessions.db")
        return kill_workers(db, folder, kills, way=way) | cost(db, folder, WAYS[way])


def measure(postgres: str | None, kills: int) -> dict[str, Any]:
    with ExitStack() as stack:
        servers: dict[str, str | None] = {"sqlite": None}
        if server := postgres or stack.enter_context(local_cluster()):
            servers["postgres"] = server
        found = {name: {way: measure_way(way, url, kills) for way in WAYS} for name, url in servers.items()}
    runs = [figures for ways in found.values() for figures in ways.values()]
    totals = {
        key: sum(r[key] for r in runs) for key in ("kills", "lost_turns", "double_turns", "double_actions")
    }
    results = {name: ways.pop("open") | {"ways": ways} for name, ways in found.items()}
    skipped = "skipped: PostgreSQL is not installed, and neither --postgres nor CUECARD_TEST_POSTGRES is set"
    return totals | {"sqlite": results["sqlite"], "postgres": results.get("postgres", skipped)}


if __name__ == "__main__":
    own = argparse.ArgumentParser(add_help=False)
    own.add_argument("--postgres", default=os.environ.get("CUECARD_TEST_POSTGRES"))
    own.add_argument("--kills", type=int, default=200)
    given, sys.argv[1:] = own.parse_known_args()
    run(lambda _: measure(given.postgres, given.kills), __doc__, needs_data=False)
