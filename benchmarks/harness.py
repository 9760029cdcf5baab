"""The command line and the data files that all benchmarks share."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich import print as show


def records(data: Path, pattern: str) -> list[dict[str, Any]]:
    """Every record of the JSON Lines files in `data` whose names match `pattern`."""
    return [
        json.loads(line)
        for path in sorted(data.glob(pattern))
        for line in path.read_text("utf-8-sig").split("\n")
        if line.strip()
    ]


def share(part: float, whole: float) -> float | None:
    """A ratio to report; null when there was nothing to measure."""
    return round(part / whole, 4) if whole else None


def run(measure: Callable[[Path], dict[str, Any]], about: str | None, *, needs_data: bool = True) -> None:
    """Parse `--data` and `--json`, call `measure` with the data folder, and print its figures."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument(
        "--data", type=Path, required=needs_data, default=Path(), help="folder of .jsonl files"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    args = parser.parse_args()
    if needs_data and not any(args.data.glob("*.jsonl")):
        parser.error(f"{args.data} holds no .jsonl files")
    figures = measure(args.data)
    if args.json:
        print(json.dumps(figures, ensure_ascii=False))
    else:
        show(figures)
