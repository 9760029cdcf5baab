"""Runs Parlant in an environment of its own, which is made on first use in the user's cache folder."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmarks.peers.script import Brief
from cuecard.language.embeddings.cache import cache_dir, digest

PINS = Path(__file__).with_name("parlant-pins.txt")
ROOT = Path(__file__).parents[2]
SECONDS = 900


def _call(*command: str | Path, **options: Any) -> str:
    """What the command wrote to its error stream. Raises `SubprocessError` if it fails or hangs."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS, check=True, **options)
    return str(done.stderr)


def interpreter() -> Path:
    folder = cache_dir() / "peers" / f"parlant-{digest(PINS.read_text('utf-8'))}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "ready").exists():
            print(f"Installing Parlant in {folder}", file=sys.stderr)
            _call(sys.executable, "-m", "venv", "--clear", folder)
            _call(python, "-m", "pip", "install", "uv")
            _call(python, "-m", "uv", "pip", "install", "--python", python, "-r", PINS)
            (folder / "ready").touch()
    return python


def _failed(what: str, error: Exception) -> dict[str, Any]:
    return {"unavailable": f"Parlant {what}: {str(getattr(error, 'stderr', None) or error).strip()[-600:]}"}


def run_parlant(brief: Brief, *, tuned: bool) -> dict[str, Any]:
    """Its figures or, under `unavailable`, why there are none."""
    try:
        python = interpreter()
    except (OSError, subprocess.SubprocessError) as error:
        return _failed("could not be installed", error)
    with tempfile.TemporaryDirectory() as home:
        job, figures = Path(home, "job.json"), Path(home, "figures.json")
        job.write_text(json.dumps({"brief": asdict(brief), "tuned": tuned}), "utf-8")
        # Nothing is inherited that could name a proxy, a collector of traces or a model's key.
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ} | {
            "PYTHONPATH": str(ROOT),
            "HOME": home,
            "PARLANT_HOME": home,
            "PARLANT_DATA_COLLECTION": "false",
            "HF_HUB_OFFLINE": "1",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        try:
            _call(python, "-m", "benchmarks.peers.parlant_agent", job, figures, cwd=home, env=environment)
            return dict(json.loads(figures.read_text("utf-8")))
        except (OSError, subprocess.SubprocessError) as error:
            return _failed("did not finish", error)
