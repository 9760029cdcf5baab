"""A conversation with someone at a keyboard."""

import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import TextIO

from prompt_toolkit import PromptSession
from prompt_toolkit.output import create_output
from rich.text import Text

from cuecard.app.output import harmless
from cuecard.app.screen import Screen, checklist
from cuecard.core.errors import suggest
from cuecard.core.record import Task, Turn
from cuecard.desk.session import Session

COMMANDS = {
    ":state": "show the stack, the step and the slots",
    ":debug": "show or hide each turn's commands and timings",
    ":auto": "accept each card by itself when its time is up",
    ":manual": "wait for an answer to each card",
    ":back": "hand the session back from a person",
    ":help": "show this list",
    ":quit": "leave, as Ctrl-D does",
}


class Terminal:
    def __init__(self, session: Session, screen: Screen, out: TextIO) -> None:
        self.session, self.screen, self.out = session, screen, out
        self.prompt = PromptSession[str]([("bold", "you › ")], output=create_output(out))
        self.last = Turn()
        self.deadline: datetime | None = None

    def run(self, last: Turn | None) -> None:
        self.screen.note("Type :help for commands. Ctrl-D leaves.")
        with suppress(EOFError, KeyboardInterrupt):
            if last:
                self._remember(last)
            else:
                self._show(self.session.start())
            while True:
                line = self.prompt.prompt(pre_run=self._watch_deadline)
                if line is _TIME_IS_UP:
                    self._show(self.session.tick())
                elif button := self._chosen(line.strip()):
                    self._send(button)
                elif re.fullmatch(r":[a-z]{2,}", line.strip()):
                    self._obey(line.strip())
                elif line.strip():
                    self._send(line)

    def _watch_deadline(self) -> None:
        async def watch(deadline: datetime) -> None:
            await asyncio.sleep((deadline - datetime.now(UTC)).total_seconds() + _SLACK)
            # Someone who has begun to type is answering, and the card waits for them.
            while self.prompt.default_buffer.text:
                await asyncio.sleep(1)
            self.prompt.app.exit(result=_TIME_IS_UP)

        if self.deadline:
            self.prompt.app.create_background_task(watch(self.deadline))

    def _chosen(self, line: str) -> str | None:
        """What a choice's number sends: its title, which reads best in a transcript, if that is enough."""
        numbers = {f":{number}": button for number, button in enumerate(self.last.buttons, 1)}
        button = numbers.get(line) or (
            numbers.get(f":{line}") if self.screen.numbers_choose(self.last) else None
        )
        if button is None:
            return None
        alike = [other for other in self.last.buttons if other.title.casefold() == button.title.casefold()]
        return button.title if len(alike) == 1 and button.payload.startswith("/") else button.payload

    def _obey(self, command: str) -> None:
        match command:
            case ":state":
                self.screen.state(self.last, self.out)
            case ":debug":
                self.screen.debug = not self.screen.debug
                self.screen.behind(self.last)
            case ":auto" | ":manual":
                self.screen.note(f"  Review is {command[1:]}.")
                self._show(self.session.set_review("auto" if command == ":auto" else "manual"))
            case ":back":
                self._show(self.session.hand_back())
            case ":help":
                for name, purpose in COMMANDS.items():
                    self.screen.note(f"  {name:9}{purpose}")
            case ":quit":
                raise EOFError
            case _:
                self.screen.note(
                    f"  There is no command {command}. {suggest(command, COMMANDS, 'Try :help.')}"
                )

    def _send(self, message: str) -> None:
        turn, tasks = None, Text()
        with self.screen.console.status("") as spinner:
            for event in self.session.stream(message, last_turn=self.last.number):
                match event["type"]:
                    case "preamble":
                        self.screen.speak(event["text"], "italic")
                    case "progress":
                        spinner.update(tasks or Text(harmless(event["tool"]), "dim"))
                    case "checklist":
                        tasks = checklist([Task.model_validate(task) for task in event["tasks"]])
                        spinner.update(tasks)
                    case "turn":
                        turn = event["turn"]
        assert turn
        self._show(turn)

    def _show(self, turn: Turn) -> None:
        self.screen.replies(turn)
        self.screen.behind(turn)
        self._remember(turn)
        if self.deadline:
            seconds = max((self.deadline - datetime.now(UTC)).total_seconds(), 0)
            self.screen.note(f"  Going on in {seconds:.0f} s unless you answer. :manual waits for you.")

    def _remember(self, turn: Turn) -> None:
        waiting = [card.deadline for card in turn.cards if card.status == "pending" and card.deadline]
        deadline = min(map(datetime.fromisoformat, waiting), default=None)
        # A tick that changed nothing must not be sent again and again.
        spent = deadline == self.deadline and deadline and deadline <= datetime.now(UTC) and not turn.replies
        self.deadline = None if spent else deadline
        if turn.replies or turn.message is not None or not self.last.number:
            self.last = turn


_TIME_IS_UP = "\0time is up"
_SLACK = 0.05
"""Seconds. A timer may fire a little early, and an early tick does nothing."""
