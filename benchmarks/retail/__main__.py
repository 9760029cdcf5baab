"""Play retail tasks side by side on cuecard and on LangChain's `create_agent`.

Both get the same policy, tools and model. With --random, a model that proposes at random takes its place,
and the figures are the bad writes that reach a tool.
"""

import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich import print as show

from benchmarks.harness import records
from benchmarks.retail.at_random import count_bad_writes
from benchmarks.retail.play import Endpoint, Played, expected, play
from benchmarks.retail.sides import SIDES, definition_lines
from benchmarks.retail.store import Database

SUMS = ("passed", "customer_turns", "model_calls", "prompt_characters")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.retail", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder of the retail_* files")
    parser.add_argument("--base-url", help="OpenAI-compatible server of the assistants' model")
    parser.add_argument("--customer-url", help="the same for the simulated customer")
    parser.add_argument("--model", default="default", help="the assistants' model's name")
    parser.add_argument("--customer-model", default="default")
    parser.add_argument("--tasks", type=int, metavar="N", help="play the first N tasks")
    parser.add_argument("--only", nargs="+", metavar="ID", help="play these tasks")
    parser.add_argument("--workers", type=int, default=128, help="conversations at once")
    parser.add_argument("--random", action="store_true", help="count bad writes; needs no server")
    parser.add_argument("--transcripts", type=Path, metavar="FILE", help="write each conversation here")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    args = parser.parse_args()
    if missing := [n for n in ("retail_tasks.jsonl", "retail_policy.md") if not (args.data / n).exists()]:
        parser.error(f"{args.data} has no {missing[0]}")
    if not (args.random or (args.base_url and args.customer_url)):
        parser.error("give --base-url and --customer-url, or --random")
    return args


def _side_by_side(
    args: argparse.Namespace, tasks: list[dict[str, Any]], database: Database, policy: str
) -> dict[str, Any]:
    key = os.environ.get("OPENAI_API_KEY") or "unused"
    models = Endpoint(args.base_url, args.model, key), Endpoint(args.customer_url, args.customer_model, key)
    with ThreadPoolExecutor(args.workers) as pool:
        running = [
            {side: pool.submit(play, side, task, database, policy, *models) for side in SIDES}
            for task in tasks
        ]
    results = {side: [pair[side].result() for pair in running] for side in SIDES}
    if args.transcripts:
        rows = ({"side": side, **asdict(each)} for side, played in results.items() for each in played)
        args.transcripts.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    figures = {side: _summed(played) for side, played in results.items()}
    figures["cuecard"]["definition_lines"] = definition_lines()
    return figures | {
        "expected_actions_break_the_policy": [t["id"] for t in tasks if not expected(t, database)[1]]
    }


def _summed(played: list[Played]) -> dict[str, Any]:
    sums: dict[str, Any] = {name: sum(getattr(each, name) for each in played) for name in SUMS}
    return sums | {
        "failed": [p.task for p in played if not p.passed],
        "errors": sum(bool(p.error) for p in played),
    }


def main() -> None:
    args = _arguments()
    tasks = [
        task for task in records(args.data, "retail_tasks.jsonl") if not args.only or task["id"] in args.only
    ]
    tasks, database = tasks[: args.tasks], Database.read(args.data)
    policy = (args.data / "retail_policy.md").read_text("utf-8-sig")
    if args.random:
        users = [task["user_id"] for task in tasks]
        figures = {side: count_bad_writes(side, users, database, policy) for side in SIDES}
    else:
        figures = _side_by_side(args, tasks, database, policy)
    report = {"tasks": len(tasks), **figures}
    if args.json:
        print(json.dumps(report))
    else:
        show(report)


if __name__ == "__main__":
    main()
