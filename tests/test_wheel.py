"""The package as a user gets it. These install everything afresh, so they run only with `-m package`."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.package

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def uv(*arguments, **options):
    return run(sys.executable, "-m", "uv", *arguments, **options)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--python", sys.executable, "-o", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package_and_the_licence(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    assert set(run("git", "ls-files", "cuecard", cwd=ROOT).split()) <= names
    assert "cuecard/py.typed" in names and any(name.endswith("LICENSE") for name in names)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_environment_can_chat_and_start_a_project(source, wheel, tmp_path):
    uv("venv", "--python", sys.executable, tmp_path / "env")
    package = wheel if source == "wheel" else f"cuecard @ git+{ROOT.as_uri()}"
    uv("pip", "install", "--python", tmp_path / "env/bin/python", "-c", ROOT / "constraints.txt", package)
    cuecard = tmp_path / "env/bin/cuecard"
    lines = run(
        cuecard, "chat", "bank", "--json", input="send 50 dollars to Mia\nyes\n", cwd=tmp_path
    ).splitlines()
    assert json.loads(lines[-1])["tool_calls"][0]["name"] == "transfer"
    run(cuecard, "init", "mine", cwd=tmp_path)
    assert "0 failed" in run(cuecard, "test", "mine", cwd=tmp_path)
