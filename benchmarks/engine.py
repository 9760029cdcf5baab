"""The engine's own time and memory, with no model or an instant scripted one."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, product
from pathlib import Path
from typing import Any

from benchmarks.harness import run
from benchmarks.prefixes import unchanged_prefixes
from cuecard import Assistant
from cuecard.testing import Call, ScriptedModel, plan

NAMES = ["Mia", "Omar", "Priya", "Lena", "Kofi", "Yuki", "Tomas"]
VERBS = """open close renew move check report replace insure print share lock rename restore split merge
verify export pause upgrade review"""
THINGS = """loan pension lease voucher policy invoice permit booking locker licence warranty deposit mandate
bond trust"""
KINDS = "joint student business overseas junior green premium rural charity family seasonal digital"
PLACES = ["online", "by phone", "in a branch", "by post"]


def flow_turns() -> Iterator[str]:
    """Transfers in ordinary words. Names and amounts vary, so that no cache has seen the message."""
    for n in count():
        yield f"please send {1 + n % 7}.{n % 97:02d} dollars to {NAMES[n % len(NAMES)]}"
        yield f"sorry, make that {1 + n % 3}.{(n + 1) % 89:02d}"
        yield "what's my balance?"
        yield "yes"


def timed(send: Callable[[str], Any], turns: int, messages: Iterator[str]) -> list[float]:
    """Milliseconds for each turn, after a warm-up that loads the models."""
    times = []
    for _ in range(turns + 8):
        message, started = next(messages), time.perf_counter()
        send(message)
        times.append((time.perf_counter() - started) * 1000)
    return times[8:]


def median(times: list[float]) -> float:
    return round(statistics.median(times), 2)


def large_bank() -> Assistant:
    """The bank, with 1,000 flows, 1,000 guidelines and 10,000 responses about other things."""
    subjects = [
        (f"{verb} a {kind} {thing} {place}", f"{verb}_{kind}_{thing}_{n}")
        for n, (place, kind, thing, verb) in enumerate(
            product(PLACES, *map(str.split, (KINDS, THINGS, VERBS)))
        )
    ]
    flows = {
        name: {
            "description": f"Help to {text}.",
            "examples": [f"I want to {text}"],
            "steps": [{"action": "utter_hello"}],
        }
        for text, name in subjects[:1000]
    }
    guidelines = {
        name: {"condition": f"They wonder whether to {text}.", "action": "Give the terms."}
        for text, name in subjects[:1000]
    }
    responses = {
        f"about_{name}": {"text": f"To {text}, use form {n}.", "examples": [f"which form lets me {text}"]}
        for n, (text, name) in enumerate(subjects[1000:11000])
    }
    return Assistant.load("bank", flows=flows, guidelines=guidelines, responses=responses)


def scripted(call: Call) -> dict[str, Any]:
    if call.task == "plan":
        return plan("SearchAndReply()", draft="Sending money is free of charge.")
    return {"choice": "fees", "quality": "high"}


def sized(assistant: Assistant, folder: Path, name: str) -> dict[str, float]:
    """A flow turn with no model, and an open turn through plan, retrieve, render and select."""
    with assistant.open(db=folder / f"{name}.db") as desk:
        flow = median(timed(desk.session().send, 200, flow_turns()))
    with assistant.open(ScriptedModel(scripted), folder / f"{name}.db", local_reader=False) as desk:
        questions = (f"is there a charge when I send {n} dollars?" for n in count())
        return {"flow": flow, "open": median(timed(desk.session().send, 60, questions))}


def long_session(folder: Path) -> dict[str, float]:
    """Turn 1,000 against turn 10, measured turn and turn about so that a busy machine slows both alike."""
    with Assistant.load("bank").open(db=folder / "long.db") as desk:
        old, messages = desk.session(), flow_turns()
        times = timed(old.send, 992, messages)
        late: list[float] = []
        early: list[float] = []
        for _ in range(10):
            early += timed(desk.session().send, 4, messages)
            late += timed(old.send, 4, messages)
        assert sum(call.name == "transfer" for turn in old.turns() for call in turn.tool_calls) == 280
    return {
        "turn_ms_p50": median(times),
        "turn_ms_p99": round(statistics.quantiles(times, n=100)[-1], 2),
        "turn_1000_over_turn_10": round(median(late) / median(early), 2),
    }


def cuecard(*arguments: str, lines: list[str]) -> tuple[float, float, list[str]]:
    """Run the command: seconds to its first answer to a message (or its end), peak megabytes, output."""
    started, first, output = time.perf_counter(), None, []
    pipes: dict[str, Any] = {
        "stderr": subprocess.DEVNULL,
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "text": True,
    }
    with subprocess.Popen([sys.executable, "-m", "cuecard", *arguments], **pipes) as process:
        assert process.stdin and process.stdout
        process.stdin.write("".join(f"{line}\n" for line in lines))
        process.stdin.flush()
        while len(output) <= len(lines) and (line := process.stdout.readline()):
            output.append(line)
            first = first or (time.perf_counter() if len(output) == 2 else None)
        # Linux's own figure: the peak that `wait` reports would include this large parent's.
        status = Path(f"/proc/{process.pid}/status")
        peak = (
            [row for row in status.read_text().splitlines() if row.startswith("VmHWM")]
            if lines and status.exists()
            else []
        )
        process.communicate()
    return (first or time.perf_counter()) - started, int(peak[0].split()[1]) / 1024 if peak else 0, output


def processes(folder: Path) -> dict[str, Any]:
    messages = flow_turns()
    chat = ("chat", "bank", "--json", "--db", str(folder / "cli.db"))
    runs = [cuecard(*chat, lines=[next(messages) for _ in range(100)]) for _ in range(5)]
    return {
        "start_s": median([seconds for seconds, _, _ in runs]),
        "rss_mb": round(max(peak for _, peak, _ in runs)) or None,
        "help_s": median([cuecard("--help", lines=[])[0] for _ in range(5)]),
        "cli_ms": median([json.loads(line)["ms"] for line in runs[-1][2]]),
    }


def interfaces(folder: Path) -> dict[str, float]:
    """The same flow turns through each way in."""
    from fastapi.testclient import TestClient
    from langgraph.checkpoint.memory import InMemorySaver

    from cuecard.app.server import create_app

    bank, threads, figures = Assistant.load("bank"), count(), {}

    def through(graph: Any, drive: Callable[[Any], Any], method: str) -> Callable[[str], Any]:
        config = {"configurable": {"thread_id": next(threads)}}
        return lambda text: drive(getattr(graph, method)({"messages": [("user", text)]}, config))

    with (
        asyncio.Runner() as runner,
        bank.open(db=folder / "ways.db") as desk,
        TestClient(create_app(desk, key="k" * 32, guests=True), "http://127.0.0.1") as client,
    ):
        memory, sqlite = (
            bank.compile(checkpointer=InMemorySaver()),
            bank.compile(checkpointer=folder / "graph.db"),
        )
        waiting, streamed, made = desk.session(), desk.session(), client.post("/sessions", json={}).json()
        url, token = f"/sessions/{made['id']}/messages", {"Authorization": f"Bearer {made['token']}"}
        ways: dict[str, Callable[[str], Any]] = {
            "graph_memory": through(memory, id, "invoke"),
            "graph_memory_async": through(memory, runner.run, "ainvoke"),
            "graph_sqlite": through(sqlite, id, "invoke"),
            "graph_sqlite_async": through(sqlite, runner.run, "ainvoke"),
            "open": desk.session().send,
            "open_async": lambda text: runner.run(waiting.asend(text)),
            "open_stream": lambda text: list(streamed.stream(text)),
            "http": lambda text: client.post(url, json={"text": text}, headers=token).raise_for_status(),
        }
        for name, send in ways.items():
            figures[name] = median(timed(send, 100, flow_turns()))
    return figures


def measure(_: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        figures: dict[str, Any] = long_session(folder) | processes(folder)
        small, large = sized(Assistant.load("bank"), folder, "small"), sized(large_bank(), folder, "large")
        return figures | {
            "large_over_small": round(max(large[kind] / small[kind] for kind in small), 2),
            "small_ms": small,
            "large_ms": large,
            "interface_ms": interfaces(folder),
            "unchanged_prefix": unchanged_prefixes(),
            "cores": os.cpu_count(),
        }


if __name__ == "__main__":
    run(measure, __doc__, needs_data=False)
