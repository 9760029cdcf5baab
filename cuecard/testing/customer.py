"""A customer played by a model, to try an interview end to end and to compare configurations."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import fmean
from typing import TYPE_CHECKING

from cuecard.assistant import Assistant
from cuecard.core.bridge import run_sync
from cuecard.core.errors import ModelError
from cuecard.core.record import Progress, Turn
from cuecard.definition.model import Limits
from cuecard.desk import Desk
from cuecard.desk.archive import lines
from cuecard.dialogue.interview.table import table
from cuecard.language.chat import BadAnswerError, Chat, chat_model
from cuecard.planning.answers import text_of
from cuecard.planning.prompts import TEXT, prompt, record

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

MAX_TURNS = 20
TRIES = 3

_ANSWER = record(message=TEXT, leaves={"type": "boolean"})


@dataclass
class Run:
    """One conversation. The customer's own model calls are not counted."""

    turns: list[Turn] = field(default_factory=list)
    """The record of each turn, starting with the assistant's opening."""
    ended: str = "turn cap"
    """Why it ended: the interview's reason, `customer_left`, `handoff`, `turn cap` or a model error."""

    @property
    def interview(self) -> Progress | None:
        """The interview's latest progress, if there was one."""
        return next((turn.interview for turn in reversed(self.turns) if turn.interview), None)

    @property
    def filled(self) -> int:
        """How many of the interview's fields were filled."""
        return self.interview.filled if self.interview else 0

    @property
    def total(self) -> int:
        """How many fields the interview has."""
        return self.interview.total if self.interview else 0

    @property
    def turns_used(self) -> int:
        """How many messages the customer sent."""
        return sum(turn.message is not None for turn in self.turns)

    @property
    def model_calls(self) -> int:
        """How many model calls the assistant made."""
        return sum(turn.model_calls for turn in self.turns)

    @property
    def transcript(self) -> list[tuple[str, str]]:
        """Every message, as (speaker, text)."""
        return [(line.speaker, line.text) for turn in self.turns for line in lines(turn)]

    def __repr__(self) -> str:
        return (
            f"{self.filled} of {self.total} fields, {self.turns_used} turns, "
            f"{self.model_calls} model calls, ended by {self.ended}"
        )

    def _repr_html_(self) -> str:
        return table(repr(self), ("speaker", "text"), self.transcript)


class SimulatedCustomer:
    """A customer whose messages a chat model writes.

    Args:
        persona: Who the customer is and how they talk.
        goal: What the customer wants from the conversation.
        model: The chat model that plays the customer, or its name.
        base_url: The address of an OpenAI-compatible server that has the model.
        seconds: How long each message takes on a simulated clock, so that a time budget runs out.
    """

    def __init__(
        self,
        persona: str,
        goal: str,
        model: "BaseChatModel | str",
        *,
        base_url: str | None = None,
        seconds: float = 30,
    ) -> None:
        self.persona, self.goal, self.seconds = persona, goal, seconds
        self._chat = Chat(chat_model(model, base_url), Limits())

    def play(
        self,
        assistant: Assistant | Desk,
        model: "BaseChatModel | str | None" = None,
        *,
        max_turns: int = MAX_TURNS,
    ) -> Run:
        """Hold one conversation, until an interview ends or either side leaves.

        Args:
            assistant: The assistant to talk to, or an open desk.
            model: The assistant's chat model. A desk uses its own.
            max_turns: The most messages that the customer sends.
        """
        if isinstance(assistant, Assistant):
            with assistant.open(model) as desk:
                return self.play(desk, max_turns=max_turns)
        session, now = assistant.session(), assistant.now()
        run, leaves = Run([session.start(clock=_stopped(now))]), False
        while not (ended := _ended(run, leaves)) and run.turns_used < max_turns:
            try:
                message, leaves = self.say(run.transcript)
            except ModelError as error:
                ended = f"the customer's model: {error}"
                break
            now += timedelta(seconds=self.seconds)
            shown = run.turns[-1].number if run.turns else None
            run.turns.append(session.send(message, clock=_stopped(now), last_turn=shown))
        run.ended = ended or run.ended
        return run

    def say(self, transcript: list[tuple[str, str]]) -> tuple[str, bool]:
        """The next message, and whether it is the last. Raises `ModelError` if the model gives none.

        Args:
            transcript: The conversation so far, as (speaker, text).
        """
        messages = prompt("customer", persona=self.persona, goal=self.goal, conversation=transcript)
        for _ in range(TRIES):
            with suppress(BadAnswerError):
                answer = run_sync(self._chat.ask("customer", messages, _ANSWER, Turn()))
                if message := text_of(answer, "message"):
                    return message, answer.get("leaves") is True
        raise ModelError(f"It gave no message in {TRIES} tries.")


def _stopped(now: datetime) -> Callable[[], datetime]:
    return lambda: now


def _ended(run: Run, leaves: bool) -> str | None:
    if run.interview and run.interview.over:
        return run.interview.reason
    return "handoff" if run.turns[-1].paused else "customer_left" if leaves else None


class Comparison(dict[str, list[Run]]):
    """Each configuration's runs, by its name. It prints as a table of their means."""

    HEAD = ("configuration", "fields filled", "turns used", "model calls", "ended by")

    def rows(self) -> list[tuple[str, ...]]:
        """One row of the table for each configuration, under the headings in `HEAD`."""

        def mean(runs: list[Run], figure: str) -> str:
            return f"{round(fmean(getattr(run, figure) for run in runs), 1):g}"

        return [
            (
                name,
                f"{mean(runs, 'filled')} of {max(run.total for run in runs)}",
                mean(runs, "turns_used"),
                mean(runs, "model_calls"),
                ", ".join(dict.fromkeys(run.ended for run in runs)),
            )
            for name, runs in self.items()
        ]

    def __repr__(self) -> str:
        rows = [self.HEAD, *self.rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        runs = max(map(len, self.values()), default=0)
        return table("One run each" if runs == 1 else f"Means of {runs} runs", self.HEAD, self.rows())


def compare(
    configurations: Mapping[str, Assistant | Desk],
    customer: SimulatedCustomer,
    model: "BaseChatModel | str | None" = None,
    *,
    runs: int = 1,
    max_turns: int = MAX_TURNS,
) -> Comparison:
    """Play the same customer against each configuration.

    Args:
        configurations: The assistants or open desks to compare, by the name to show.
        customer: The customer to play.
        model: The assistants' chat model. A desk uses its own.
        runs: How many conversations to hold with each configuration.
        max_turns: The most messages that the customer sends in one conversation.
    """
    if runs < 1:
        raise ValueError(f"A comparison needs at least one run, not {runs}.")
    return Comparison(
        {
            name: [customer.play(assistant, model, max_turns=max_turns) for _ in range(runs)]
            for name, assistant in configurations.items()
        }
    )
