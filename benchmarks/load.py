"""Drive two worker processes on PostgreSQL over loopback, with 500 sessions that never pause to think.

Each session pays and asks its way round the bank example, and changes worker with every message. A scripted
model takes 300 ms a call. The limits on turns and model calls are raised so that no session is refused,
but for --outage, which keeps the defaults.
Afterwards each stored transcript is compared with what its client was told.
Takes --sessions N, --seconds N, --postgres URL of a server on which it may create a database, --all-model to
turn the local reader off, and --outage to stop its own PostgreSQL, fail the model, and then freeze the
database, the model and the tools, one after another. --seconds is then the calm time around those.
--rounds N goes through the outages N times, and gives the memory after each.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import random
import socket
import sys
import threading
import time
from collections import Counter
from collections.abc import Coroutine
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from statistics import quantiles
from typing import Any

import psutil

from benchmarks import outages
from benchmarks.databases import local_cluster, scratch_database
from benchmarks.harness import run, share
from cuecard import Assistant
from cuecard.app.server import Capacity, running
from cuecard.app.server.tokens import new_secret
from cuecard.desk import Archive
from cuecard.stores.shelf import Shelf
from cuecard.testing.model import Call, plan

WORKERS = 2
MODEL_SECONDS = 0.3
PATIENCE = 120
"""Seconds that a client waits for one message, retries included."""
SCRIPT = [
    (
        "Could we sort out that thing I owe from last weekend",
        "StartFlow(transfer_money)",
        "utter_ask_recipient",
    ),
    ("Mia", "SetSlot(recipient, Mia)", "utter_ask_amount"),
    ("Would she have it before her trip, do you reckon", "Reply(transfer_time)", "transfer_time"),
    ("2 dollars", "SetSlot(amount, 2)", "utter_confirm_transfer"),
    ("yes please", "SetSlot(confirm, true)", "utter_sent"),
    ("And where does that leave me", "StartFlow(check_balance)", "utter_balance"),
]
"""A message, the scripted model's reading of it, and a response that the answer must hold."""
FILLERS = ["hmm", "so", "well", "um", "now", "anyway", "listen", "look", "oh", "er", "ah", "say"]
"""A few go before each sentence, so that no cache of embeddings has seen it."""


def work(
    listener: socket.socket, db: str, key: str, given: argparse.Namespace, trouble: Any, blocks: Any
) -> None:
    def answer(call: Call) -> Any:
        if trouble.value == outages.MODEL_FAILS:
            return ConnectionError("The model's server is down.")
        prompt = call.prompt
        return plan(max(SCRIPT, key=lambda step: prompt.rfind(step[0]))[1])

    model = outages.StallingModel(answer, delay=MODEL_SECONDS, trouble=trouble)
    bank = Assistant.load(
        "bank", **{"limits": {"model_seconds": outages.MODEL_LIMIT}} if given.outage else {}
    )
    for name in ("get_balance", "transfer") if given.outage else ():
        bank.resources.tools[name].target = outages.stalling(bank.resources.tools[name].target, trouble)
    with bank.open(model, db, local_reader=not given.all_model) as desk:
        raised = Capacity(turns=given.sessions, model_calls=given.sessions, start_seconds=PATIENCE)
        capacity = Capacity() if given.outage else raised
        server = running.server(running.own_app(desk, key=key, capacity=capacity))

        def stop_with_parent() -> None:
            multiprocessing.parent_process().join()
            server.should_exit = True

        threading.Thread(target=stop_with_parent, daemon=True).start()
        outages.count_blocks_when_asked(blocks)
        server.run([listener])


class Line:
    """A kept connection. A full HTTP client would take much of the two cores from the workers."""

    def __init__(self, port: int) -> None:
        self.port, self.streams = port, None

    async def post(self, path: str, secret: str, body: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        data = json.dumps(body)
        writer.write(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {secret}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n{data}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"content-length: ")[2].split()[0])
        return int(head.split()[1]), json.loads(await reader.readexactly(length))

    def hang_up(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


@dataclass
class Tally:
    answers: list[tuple[float, float]] = field(default_factory=list)
    """When each right answer came, and how long it took."""
    requests: list[tuple[float, float]] = field(default_factory=list)
    """When each request was sent, and how long it took to be answered or refused."""
    errors: Counter[str] = field(default_factory=Counter)
    told: dict[str, list[tuple[int, str, list[str]]]] = field(default_factory=dict)
    """Each session's turns as its client saw them: number, message and replies."""


class Customer:
    def __init__(self, ports: list[int], number: int, tally: Tally) -> None:
        self.lines, self.number, self.tally = [Line(port) for port in ports], number, tally
        self.sent, self.random = count(number), random.Random(number)
        self.step = 0
        self.unanswered: str | None = None
        """A message that it gave up on. It may have been stored, or have begun a write."""

    async def open(self, key: str) -> None:
        for line in self.lines[1:]:
            await line.post("/health", key, {})
        _, opened = await self.lines[0].post("/operator/sessions", key, {"customer": f"c{self.number}"})
        self.id, self.token = opened["id"], opened["token"]
        self.tally.told[self.id] = []

    async def say(self, text: str) -> list[str]:
        """The names of the responses. After a refusal, the same id goes to the other worker."""
        message = {"text": text, "id": str(len(self.tally.told[self.id]))}
        self.unanswered = text
        async with asyncio.timeout(PATIENCE):
            while True:
                line, sent = self.lines[next(self.sent) % len(self.lines)], time.monotonic()
                status, body = await line.post(f"/sessions/{self.id}/messages", self.token, message)
                self.tally.requests.append((sent, time.monotonic() - sent))
                if status == 200:
                    break
                self.tally.errors[f"{status} {body['error']}"] += 1
                await asyncio.sleep(body["retry_after"] or 1)
        self.unanswered = None
        self.tally.told[self.id].append((body["number"], text, [reply["text"] for reply in body["replies"]]))
        return [reply["response"] for reply in body["replies"]]

    async def converse(self, until: asyncio.Future[Any]) -> None:
        try:
            while not until.done():
                started = time.monotonic()
                text, _, expected = SCRIPT[self.step % len(SCRIPT)]
                if len(text.split()) > 2:
                    text = ", ".join([*self.random.sample(FILLERS, 4), text])
                if expected in (responses := await self.say(self.unanswered or text)):
                    self.tally.answers.append((time.monotonic(), time.monotonic() - started))
                    self.step += 1
                else:
                    self.tally.errors[f"answered {responses[:1]}"] += 1
                    await self.say("/restart")
                    self.step = 0
        except (OSError, EOFError) as error:
            self.tally.errors[type(error).__name__] += 1
        for line in self.lines:
            line.hang_up()


async def converse(customers: list[Customer], meanwhile: Coroutine[Any, Any, Any]) -> Any:
    """All talk until `meanwhile` is over, whose result this gives."""
    async with asyncio.TaskGroup() as group:
        until = group.create_task(meanwhile)
        for customer in customers:
            group.create_task(customer.converse(until))
    return until.result()


def outage_figures(tally: Tally, spans: dict[str, tuple[float, float]]) -> dict[str, Any]:
    late = sum(seconds > outages.STATED_SECONDS for _, seconds in tally.requests)
    figures: dict[str, Any] = {"stated_seconds": outages.STATED_SECONDS, "requests_past_stated_time": late}
    for name, (began, back) in spans.items():
        waits = [round(at - back, 2) for at, seconds in tally.answers if at - seconds >= back]
        during = [round(seconds, 1) for at, seconds in tally.requests if at < back and at + seconds > began]
        figures[f"{name}_recovery_seconds"] = min(waits, default=None)
        figures[f"{name}_longest_request_seconds"] = max(during, default=None)
    return figures


async def drive(
    ports: list[int], db: str, key: str, given: argparse.Namespace, trouble: Any, workers: list[Any]
) -> tuple[Tally, dict[str, Any]]:
    def cpu() -> float:
        return sum(sum(psutil.Process(worker.pid).cpu_times()[:2]) for worker in workers)

    tally, first = Tally(), Customer(ports, 0, Tally())
    customers = [Customer(ports, number, tally) for number in range(1, given.sessions + 1)]
    async with asyncio.timeout(5 * PATIENCE):
        # One round on each worker loads the local models.
        await first.open(key)
        for line in list(first.lines):
            first.lines = [line]
            for text, _, _ in SCRIPT:
                await first.say(text)
        await asyncio.gather(*(customer.open(key) for customer in customers))
    calm = given.seconds / (len(outages.SECONDS) + 1)
    if given.outage:
        unused = await outages.at_rest(workers)
        # Pools and caches fill under load, so the level to come back to is taken after some.
        await converse(customers, asyncio.sleep(2 * calm))
        rested = await outages.at_rest(workers)
        tally.answers.clear()
    earlier = sum(map(len, tally.told.values()))
    busy, before, started = os.getloadavg()[0], cpu(), time.monotonic()
    spans = await converse(
        customers, outages.cause_outages(db, trouble, calm) if given.outage else asyncio.sleep(given.seconds)
    )
    took, spent = time.monotonic() - started, cpu() - before
    turns = sum(map(len, tally.told.values())) - earlier
    cuts = quantiles([seconds for _, seconds in tally.answers], n=100)
    figures = {
        "turns": turns,
        "seconds": round(took, 1),
        "turns_per_second": round(len(tally.answers) / took, 1),
        "p50_ms": round(cuts[49] * 1000),
        "p99_ms": round(cuts[98] * 1000),
        "errors": tally.errors.total(),
        "errors_by_kind": dict(tally.errors),
        "worker_cpu_ms_per_turn": round(spent / turns * 1000, 1),
        "cores_used_by_workers": round(spent / took, 2),
        "cores": os.cpu_count(),
        "load_average_before": round(busy, 1),
    }
    if given.outage:
        seconds = Counter(int(at - started) for at, _ in tally.answers)
        levels = [await outages.at_rest(workers)]
        for _ in range(given.rounds - 1):
            await converse(customers, outages.cause_outages(db, trouble, calm))
            levels.append(await outages.at_rest(workers))
        figures |= outage_figures(tally, spans)
        for name, level in levels[-1].items():
            figures |= {f"{name}_before": rested[name], f"{name}_after": level}
        figures["memory_mb_before_any_load"] = unused["memory_mb"]
        figures["memory_mb_after_each_round"] = [level["memory_mb"] for level in levels]
        figures["answers_each_second"] = [seconds[second] for second in range(int(took) + 1)]
    # The audit compares whole conversations, so those who gave up ask once more.
    await asyncio.gather(*(each.say(each.unanswered) for each in customers if each.unanswered))
    return tally, figures


def audit(db: str, tally: Tally) -> dict[str, Any]:
    disordered, with_model, turns, ledger = 0, 0, 0, Counter[str]()
    with Archive(db) as archive:
        for id, told in tally.told.items():
            stored = archive.history(id).turns()
            disordered += told != [(t.number, t.message, [reply.text for reply in t.replies]) for t in stored]
            with_model += sum(turn.model_calls > 0 for turn in stored)
            turns += len(stored)
            ledger.update(outages.transfers(Shelf(archive.db), archive.history(id).customer, stored))
    return {"transcripts_out_of_order": disordered, "share_calling_model": share(with_model, turns), **ledger}


def measure(given: argparse.Namespace) -> dict[str, Any]:
    with ExitStack() as stack:
        if not (server := given.postgres or stack.enter_context(local_cluster())):
            sys.exit("PostgreSQL is not installed. Install it, or give --postgres URL.")
        db, key = stack.enter_context(scratch_database(server)), new_secret()
        context = multiprocessing.get_context("spawn")
        trouble, ports, workers = context.RawValue("b", 0), [], []
        for _ in range(WORKERS):
            with running.listen("127.0.0.1", 0) as listener:
                blocks = context.RawValue("q", 0)
                worker = context.Process(
                    target=work, args=(listener, db, key, given, trouble, blocks), daemon=True
                )
                worker.start()
                worker.blocks = blocks
                ports.append(listener.getsockname()[1])
            workers.append(worker)
            stack.callback(worker.join)
            stack.callback(worker.kill)
        tally, figures = asyncio.run(drive(ports, db, key, given, trouble, workers))
        return {"workers": WORKERS, "sessions": given.sessions} | figures | audit(db, tally)


if __name__ == "__main__":
    own = argparse.ArgumentParser(add_help=False)
    own.add_argument("--sessions", type=int, default=500)
    own.add_argument("--seconds", type=float)
    own.add_argument("--rounds", type=int, default=1)
    own.add_argument("--all-model", action="store_true")
    run_io = own.add_mutually_exclusive_group()
    run_io.add_argument("--postgres")
    run_io.add_argument("--outage", action="store_true")
    options, sys.argv[1:] = own.parse_known_args()
    options.seconds = options.seconds or (60 if options.outage else 30)
    run(lambda _: measure(options), __doc__, needs_data=False)
