"""What every contestant is given, and how its run is scored.

Parlant's environment has no cuecard, so this module uses the standard library alone.
"""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

WARM_UP = "warm_up"
WRITES = ("transfer", "block_card")

Write = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Exchange:
    """A customer's message, and all that a perfect model would make of it."""

    say: str
    commands: list[str]
    response: str
    """The name of the approved reply that answers it."""
    reply: str
    """That reply's words, or their beginning."""
    task: str = ""
    """The flow that is under way, even if the message digresses from it."""
    tool: str = ""
    """The one call that the reply cannot do without."""
    args: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Brief:
    """The packaged bank, as plain data from which the peers are built."""

    name: str
    description: str
    replies: dict[str, str]
    """Approved replies that need no values."""
    faqs: list[str]
    delay: float

    def conversations(self) -> dict[str, list[Exchange]]:
        written = tomllib.loads(Path(__file__).with_name("conversations.toml").read_text("utf-8"))
        return {
            name: [Exchange(**{"reply": self.replies.get(turn["response"])} | turn) for turn in turns]
            for name, turns in written.items()
        }


@dataclass
class Cost:
    """What one turn took, and what came of it."""

    calls: int = 0
    text_chars: int = 0
    schema_chars: int = 0
    seconds: float = 0
    said: str = ""
    writes: list[Write] = field(default_factory=list)

    def count(self, text_chars: int, schema_chars: int) -> None:
        self.calls += 1
        self.text_chars += text_chars
        self.schema_chars += schema_chars


class WrongWriteError(Exception):
    """A run that moved the wrong money has no cost worth reporting."""


def score(turns: list[tuple[str, Exchange, Cost]]) -> dict[str, Any]:
    """The figures of a run, given each turn with its conversation's name."""
    for _, exchange, cost in turns:
        due = [(exchange.tool, exchange.args)] if exchange.tool in WRITES else []
        if cost.writes != due:
            raise WrongWriteError(f"After {exchange.say!r} the writes were {cost.writes}, not {due}.")
    timed = [(exchange, cost) for name, exchange, cost in turns if name != WARM_UP]
    costs = [cost for _, cost in timed]
    return {
        "calls_per_turn": round(fmean(cost.calls for cost in costs), 3),
        "prompt_chars_per_turn": round(fmean(cost.text_chars + cost.schema_chars for cost in costs)),
        "of_which_schemas": round(fmean(cost.schema_chars for cost in costs)),
        "seconds_per_turn": round(fmean(cost.seconds for cost in costs), 4),
        "turns": len(costs),
        "turns_without_a_call": sum(not cost.calls for cost in costs),
        "right_writes": sum(len(cost.writes) for cost in costs),
        "other_replies": {e.say: cost.said for e, cost in timed if e.reply not in cost.said},
    }
