"""Measure event streams and the inbox, with two worker processes on PostgreSQL over loopback.

Each of 1,000 sessions holds an idle stream on the first worker, whose turns are timed without and with
them in alternating rounds. An operator on the second worker then writes to sessions that listen on the
first. Last, the inbox is timed with a few sessions and with 20,000 more, of 10 turns each.
Takes --streams N, --sessions N, and --postgres URL of a server on which it may create a database.
"""

import argparse
import asyncio
import multiprocessing
import random
import socket
import sys
import time
from contextlib import ExitStack
from statistics import median
from typing import Any

import httpx
import psutil

from benchmarks.databases import local_cluster, scratch_database
from benchmarks.harness import run
from cuecard import Assistant
from cuecard.app.server import running
from cuecard.app.server.tokens import new_secret
from cuecard.desk import Archive
from cuecard.stores.triage import COLUMNS

ROUNDS, TURNS, REPLIES, IDLE_SECONDS = 3, 150, 50, 15
Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def work(listener: socket.socket, db: str, key: str) -> None:
    with Assistant.load("bank").open(None, db) as desk:
        running.server(running.own_app(desk, key=key)).run([listener])


async def listen(port: int | None, session: dict[str, str]) -> Stream:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = f"Host: localhost\r\nAuthorization: Bearer {session['token']}"
    writer.write(f"GET /sessions/{session['id']}/events HTTP/1.1\r\n{head}\r\n\r\n".encode())
    await reader.readuntil(b"event: ready")
    return reader, writer


async def timed(http: httpx.AsyncClient, method: str, path: str, **options: Any) -> float:
    started = time.perf_counter()
    (await http.request(method, path, **options)).raise_for_status()
    return (time.perf_counter() - started) * 1000


async def time_turns(http: httpx.AsyncClient) -> list[float]:
    path = f"/sessions/{(await http.post('/operator/sessions')).json()['id']}/messages"
    return [await timed(http, "POST", path, json={"text": "/StartFlow(check_balance)"}) for _ in range(TURNS)]


async def time_reply(http: httpx.AsyncClient, session: dict[str, str], stream: Stream) -> float:
    """From the operator's request to the customer's event, at any moment between two polls."""
    await asyncio.sleep(random.uniform(0, 0.2))
    started = time.perf_counter()
    await http.post(f"/operator/sessions/{session['id']}/reply", json={"text": "Hello"})
    await stream[0].readuntil(b"event: turn")
    return (time.perf_counter() - started) * 1000


async def measure_streams(
    near: httpx.AsyncClient, far: httpx.AsyncClient, worker: psutil.Process, count: int
) -> dict[str, Any]:
    sessions = [(await near.post("/operator/sessions")).json() for _ in range(count)]
    await time_turns(near)
    before, without, beside, streams = worker.memory_info().rss, [], [], list[Stream]()
    for _ in range(ROUNDS):
        for _, writer in streams:
            writer.close()
        await asyncio.sleep(2)
        without += await time_turns(near)
        streams = [await listen(near.base_url.port, session) for session in sessions]
        await asyncio.sleep(5)
        beside += await time_turns(near)
    worker.cpu_percent()
    await asyncio.sleep(IDLE_SECONDS)
    idle, grown = worker.cpu_percent(), worker.memory_info().rss - before
    delays = [await time_reply(far, *pair) for pair in list(zip(sessions, streams, strict=True))[:REPLIES]]
    return {
        "streams": count,
        "streams_mb": round(grown / 1e6, 1),
        "idle_cpu_percent": idle,
        "turn_ms_without_streams": round(median(without), 2),
        "turn_ms_with_streams": round(median(beside), 2),
        "reply_ms_median": round(median(delays)),
        "reply_ms_longest": round(max(delays)),
    }


def multiply(db: str, count: int) -> None:
    """Copy the first ten turns of one session into many."""
    with Archive(db) as archive:
        [(model,)] = archive.db.query("SELECT id FROM sessions WHERE turns >= 10 LIMIT 1")
        for start in range(0, count, 1000):
            copies = f"generate_series({start + 1}, {min(start + 1000, count)}) AS n"
            with archive.db.transaction() as connection:
                connection.execute(
                    "INSERT INTO sessions SELECT 'copy-' || n, family, 'c-' || n, settings, meta, version, "
                    f"10, 0, 0, flow, updated - n * 1000, head, NULL FROM sessions, {copies} WHERE id = ?",
                    [model],
                )
                connection.execute(
                    f"INSERT INTO turns SELECT 'copy-' || n, number, NULL, at, flagged, body, {COLUMNS} "
                    f"FROM turns, {copies} WHERE session = ? AND number <= 10",
                    [model],
                )
        with archive.db.transaction() as connection:
            connection.execute("ANALYZE sessions, turns")


async def time_inbox(http: httpx.AsyncClient) -> dict[str, float]:
    paths = {"list": "inbox", "search_with_no_match": "inbox?q=zebra", "report": "report"}
    return {
        f"{name}_ms": round(await timed(http, "GET", f"/operator/{path}")) for name, path in paths.items()
    }


async def drive(ports: list[int], key: str, pid: int, db: str, given: argparse.Namespace) -> dict[str, Any]:
    options: Any = {"headers": {"Authorization": f"Bearer {key}"}, "timeout": 300, "trust_env": False}
    near, far = (httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", **options) for port in ports)
    async with near, far:
        figures = await measure_streams(near, far, psutil.Process(pid), given.streams)
        figures["inbox_small"] = await time_inbox(far)
        multiply(db, given.sessions)
        return figures | {"inbox_large": await time_inbox(far)}


def measure(given: argparse.Namespace) -> dict[str, Any]:
    running.allow_more_files()
    with ExitStack() as stack:
        if not (server := given.postgres or stack.enter_context(local_cluster())):
            sys.exit("PostgreSQL is not installed. Give --postgres URL.")
        db, key = stack.enter_context(scratch_database(server)), new_secret()
        listeners = [stack.enter_context(running.listen("127.0.0.1", 0)) for _ in range(2)]
        spawn = multiprocessing.get_context("spawn")
        workers = [spawn.Process(target=work, args=(listener, db, key)) for listener in listeners]
        for worker in workers:
            worker.start()
            stack.callback(worker.join)
            stack.callback(worker.kill)
        ports = [listener.getsockname()[1] for listener in listeners]
        return asyncio.run(drive(ports, key, workers[0].pid or 0, db, given))


if __name__ == "__main__":
    own = argparse.ArgumentParser(add_help=False)
    own.add_argument("--streams", type=int, default=1000)
    own.add_argument("--sessions", type=int, default=20_000)
    own.add_argument("--postgres")
    arguments, sys.argv[1:] = own.parse_known_args()
    run(lambda _: measure(arguments), __doc__, needs_data=False)
