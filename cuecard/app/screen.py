"""How a turn looks in a terminal. Replies go to stdout, and what is for the operator goes to stderr."""

import sys
from collections.abc import Iterator
from typing import TextIO

from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from cuecard.app.output import console_on, harmless, say, warn
from cuecard.core.codec import as_text
from cuecard.core.record import Card, Task, Turn
from cuecard.definition.flows import Collect
from cuecard.definition.model import Definition

_MARKS = {"todo": ("○", "dim"), "doing": ("◐", "yellow"), "done": ("●", "green")}
_CARD_MARKS = {"accepted": "✓", "skipped": "–", "discarded": "✗"}


class Screen:
    def __init__(self, definition: Definition, out: TextIO, *, debug: bool, interactive: bool) -> None:
        self.definition, self.debug, self.interactive = definition, debug, interactive
        self.console = console_on(out)
        self._checklist: list[Task] = []
        self._cards: set[str] = set()

    def speak(self, text: str, style: str = "") -> None:
        if not self.interactive:
            self.console.print(harmless(text), soft_wrap=True)
            return
        row = Table.grid(padding=(0, 1))
        row.add_column(style="bold cyan", no_wrap=True)
        row.add_column(style=style, overflow="fold")
        row.add_row(_text(f"{self.definition.name} ›"), _text(text))
        self.console.print(row)

    def note(self, text: str) -> None:
        self.console.print(_text(text, "dim"))

    def replies(self, turn: Turn) -> None:
        if turn.checklist and turn.checklist != self._checklist:
            self.console.print(checklist(turn.checklist))
        self._checklist = turn.checklist
        self._show_cards(turn.cards)
        for reply in turn.replies:
            extras = [reply.image, reply.custom and as_text(reply.custom)]
            if text := "\n".join(filter(None, [reply.text, *extras])):
                self.speak(text)
        if turn.buttons:
            self._show_buttons(turn)
        if self.interactive:
            self._show_status(turn)

    def _show_cards(self, cards: list[Card]) -> None:
        """Print a new card in full, and one line when a card that was printed is settled."""
        for card in cards:
            if card.status != "pending" and card.id in self._cards:
                self.note(f"  {_CARD_MARKS[card.status]} {card.title}")
            elif card.id not in self._cards and card.content is not None:
                self.console.print(_card(card))
            self._cards.add(card.id)

    def _show_buttons(self, turn: Turn) -> None:
        if not self.interactive:
            self.speak(" ".join(f"[{button.title}]" for button in turn.buttons))
            return
        prefix = "" if self.numbers_choose(turn) else ":"
        for number, button in enumerate(turn.buttons, 1):
            self.console.print(Text.assemble((f"  {prefix}{number} ", "bold cyan"), _text(button.title)))

    def _show_status(self, turn: Turn) -> None:
        if interview := turn.interview:
            counting = interview.turns_left is not None and not interview.over
            left = f", {interview.turns_left} turns left" if counting else ""
            self.note(f"  {interview.name}: {interview.filled} of {interview.total}{left}")
        if turn.paused:
            self.note("  A person has this session, so the assistant is silent. :back hands it back.")

    def numbers_choose(self, turn: Turn) -> bool:
        """Whether a bare number can stand for a choice, which it cannot if it might be the answer itself."""
        if any(letter.isdigit() for button in turn.buttons for letter in button.title):
            return False
        if turn.interview and not turn.interview.over:
            # Other buttons, such as a way out, may stand beside a question that wants a number.
            return all(
                button.payload.startswith("/UpdateField(") and not any(map(str.isdigit, button.payload))
                for button in turn.buttons
            )
        for position in turn.stack:
            program = self.definition.programs.get([position.flow, *position.inside][-1])
            node = program and program.nodes.get(position.step or "")
            if node and position.status == "running" and isinstance(node.step, Collect):
                slot = self.definition.slots.get(node.step.collect)
                return bool(slot and slot.type in ("bool", "categorical"))
        return True

    def behind(self, turn: Turn) -> None:
        for row in _debug(turn) if self.debug else ():
            warn("    {:9}{}".format(*row), "dim")
        for error in turn.errors:
            warn(f"error: {error}", "red")

    def state(self, turn: Turn, file: TextIO | None = None) -> None:
        for row in list(_state(turn)) or [("stack", "empty")]:
            say("  {:10}{}".format(*row), "dim", file=file or sys.stderr)

    def resumed(self, session: str, last: Turn) -> None:
        warn(f"Resuming the session '{session}' after turn {last.number}.", "dim")
        self.state(last)
        if self.interactive:
            self.replies(last)


def _state(turn: Turn) -> Iterator[tuple[str, str]]:
    for position in reversed(turn.stack):
        flows = " › ".join([position.flow, *position.inside])
        yield "stack", f"{flows} at {position.step or 'its start'} ({position.status})"
    yield from (("slot", f"{name} = {as_text(value)}") for name, value in turn.slots.items())
    if interview := turn.interview:
        yield "interview", f"{interview.name}, {interview.filled} of {interview.total} filled"
        yield from (("field", f"{name} = {as_text(value)}") for name, value in interview.values.items())
        yield from (("missing", f"{name}: {why}") for name, why in interview.missing.items())
        yield from (("agenda", as_text(item)) for item in interview.agenda)


def _debug(turn: Turn) -> Iterator[tuple[str, str]]:
    if turn.reader:
        yield "read", f"{', '.join(turn.commands) or 'nothing'} ({turn.reader})"
    if turn.reasoning:
        yield "because", turn.reasoning
    yield from (("refused", f"{refused.command}: {refused.why}") for refused in turn.refused)
    for check in turn.checks:
        yield "check", f"{check.check} of {check.call}: {'passed' if check.passed else check.why}"
    for call in turn.tool_calls:
        yield "tool", f"{call.name} {as_text(call.args)}: {call.outcome}, {call.ms:.1f} ms"
    yield from (("flag", flag) for flag in turn.flags)
    spent: dict[str, float] = {}
    for stage in turn.path:
        spent[stage.node] = spent.get(stage.node, 0) + stage.ms
    stages = ", ".join(f"{node} {ms:.1f}" for node, ms in spent.items())
    yield "took", f"{turn.ms:.1f} ms ({stages}); model calls: {turn.model_calls}"


def checklist(tasks: list[Task]) -> Text:
    def row(task: Task) -> Text:
        mark, style = _MARKS[task.status]
        note = _text(f"  {task.note}" if task.note else "", "dim")
        return Text.assemble((f"  {mark} ", style), _text(task.title), note)

    return Text("\n").join(map(row, tasks))


def _card(card: Card) -> RenderableType:
    content = card.content
    if isinstance(content, dict):
        content = "\n".join(f"{name}: {as_text(value)}" for name, value in content.items())
    elif isinstance(content, list):
        content = "\n".join(f"• {as_text(item)}" for item in content)
    return Panel.fit(
        _text(as_text(content)),
        title=_text(card.title + (f" ({card.version}/{len(card.versions)})" if card.versions[1:] else "")),
        title_align="left",
        border_style="cyan" if card.status == "pending" else "dim",
    )


def _text(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)
