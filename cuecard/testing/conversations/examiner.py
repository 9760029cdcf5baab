"""Compare a turn with what was expected of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from cuecard.core.buttons import unmarked
from cuecard.core.errors import ModelError
from cuecard.core.record import Card, Event, Progress, Reply, Turn
from cuecard.definition.model import Definition
from cuecard.language.chat import Chat
from cuecard.testing.conversations.expectations import Expectation, Known, kind_of, unknown_name, written
from cuecard.testing.conversations.judge import score
from cuecard.testing.conversations.suite import Exchange
from cuecard.testing.conversations.timeline import Happening, timeline

Fault = tuple[Literal["failed", "skipped"], str]
"""How an expectation did not pass, and what was found instead."""


@dataclass(frozen=True)
class TestResult:
    """An expectation that did not pass."""

    status: Literal["failed", "skipped"]
    """`skipped` if it could not be judged."""
    expected: str
    """What was expected, in words."""
    found: str
    """What happened instead, or why it was skipped."""
    line: int | None = None
    """Its line in the test file."""


@dataclass(frozen=True)
class Examiner:
    definition: Definition
    known: Known
    judge: Chat | None

    def unmet(self, exchange: Exchange, turns: list[Turn]) -> Iterator[TestResult]:
        """The expectations that the last of `turns` fails, or that cannot be judged."""
        turn, start = turns[-1], 0
        yield from _reading_errors(exchange, turn)
        happenings = [*timeline(turn), Event(kind="action", name="action_listen")]
        happenings += [*turn.cards, *filter(None, [turn.interview])]
        for expectation in exchange.expected:
            found = [index for index, h in enumerate(happenings) if expectation.holds_of(h, turn)]
            later = [index for index in found if index >= start]
            if expectation.judged:
                fault = self._judged(expectation, turn)
            elif not found:
                fault = self._not_found(expectation, happenings)
            elif expectation.absent:
                fault = "failed", "; ".join(describe(happenings[index]) for index in found)
            elif not later:
                fault = "failed", "it came before the previous assertion's event"
            else:
                start = later[0] if exchange.ordered else 0
                fault = self._at_step(expectation, turns)
            if fault:
                wanted = ("not " if expectation.absent else "") + expectation.wanted
                yield TestResult(fault[0], wanted, fault[1], expectation.line)

    def _not_found(self, expectation: Expectation, happenings: list[Happening]) -> Fault | None:
        """Nothing in the turn matches. That passes only for a negative expectation whose names exist."""
        if unknown := unknown_name(self.known, expectation.names):
            return "skipped" if expectation.absent else "failed", unknown
        if expectation.absent:
            return None
        alike = [describe(h) for h in happenings if kind_of(h) == expectation.shows]
        return "failed", "; ".join(alike) or "nothing of the kind"

    def _at_step(self, expectation: Expectation, turns: list[Turn]) -> Fault | None:
        if not (ended := expectation.ended) or not (step := ended.flow_step_id):
            return None
        events = [event for turn in turns for event in turn.events if event.name == ended.flow_id]
        end = max(index for index, event in enumerate(events) if event.kind == expectation.shows)
        steps = [event.value for event in events[:end] if event.kind == "step"]
        if not steps or step not in self.definition.programs[ended.flow_id].nodes:
            return "skipped", f"The record of {ended.flow_id} cannot show a step '{step}'."
        return None if steps[-1] == step else ("failed", f"it ended at {steps[-1]}, not {step}")

    def _judged(self, expectation: Expectation, turn: Turn) -> Fault | None:
        assert expectation.judged
        if self.judge is None:
            return "skipped", "Only a chat model can judge this. Give one with --model."
        try:
            mark, why = score(self.judge, expectation.judged, turn)
        except ModelError as error:
            return "skipped", f"It could not be judged. {error}"
        return None if mark >= expectation.judged.threshold else ("failed", f"{mark:.2f}: {why}")


def _reading_errors(exchange: Exchange, turn: Turn) -> Iterator[TestResult]:
    """A message that could not be read fails the case, whatever was expected."""
    for error in turn.errors:
        if error.startswith(("listen:", "plan:")):
            yield TestResult("failed", "the message read", error, exchange.line)


def describe(happening: Happening) -> str:
    if isinstance(happening, Reply):
        buttons = "".join(f" [{button.title}: {unmarked(button.payload)}]" for button in happening.buttons)
        return f"{happening.response or happening.source} {written(happening.text)}{buttons}"
    if isinstance(happening, Card):
        return f"{happening.title} {written(happening.content)}, {happening.status}"
    if isinstance(happening, Progress):
        return written(happening.values)
    if not isinstance(happening, Event):
        return f"{happening.name} {written(happening.args)}, {happening.outcome}"
    if happening.kind == "clarify":
        return ", ".join(happening.value)
    return happening.name + (f" = {written(happening.value)}" if happening.kind == "slot_set" else "")
