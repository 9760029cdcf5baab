"""Each `chat` block of the manual is what the assistant really says, with no chat model.

A block starts with its `$ cuecard chat` command, and the customer's messages start with `> `. The greeting
is left out unless the block shows it.
"""

import io
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cuecard import Assistant
from cuecard.app.screen import Screen

DOCS = Path(__file__).parent.parent / "docs"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
FILE = re.compile(r"# (\S+\.(?:py|yml|md))\n")
COMMAND = re.compile(r"\$ cuecard chat (\S+)(?: --customer (\S+))?(?: --db \S+)?")
MONDAY = datetime(2031, 3, 10, 9, tzinfo=UTC)
PAGES = [page for page in sorted(DOCS.rglob("*.md")) if "```chat\n" in page.read_text("utf-8")]


def play(desk, customer, lines):
    out = io.StringIO()
    screen = Screen(desk.assistant.definition, out, debug=False, interactive=False)
    session = desk.session(customer=customer)
    opening = session.start()
    if not lines[0].startswith("> "):
        screen.replies(opening)
    for line in lines:
        if line.startswith("> "):
            print(line, file=out)
            screen.replies(session.send(line.removeprefix("> ")))
    return [line.rstrip() for line in out.getvalue().splitlines()]


def transcripts(page):
    """Each block as it is written and as it plays, against the files that the page has shown so far."""
    desks = {}
    with ExitStack() as stack:
        for language, code in BLOCK.findall(page.read_text("utf-8")):
            if named := FILE.match(code):
                Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
                Path(named[1]).write_text(code, "utf-8")
                desks.clear()
            elif language == "chat":
                command, *lines = code.splitlines()
                source, customer = COMMAND.fullmatch(command).groups()
                if source not in desks:
                    desks[source] = stack.enter_context(Assistant.load(source).open(clock=lambda: MONDAY))
                yield code, "\n".join([command, *play(desks[source], customer, lines), ""])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(DOCS)))
def test_a_pages_transcripts_are_what_the_assistant_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for written, played in transcripts(page):
        assert written == played
