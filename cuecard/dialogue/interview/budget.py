"""How much of an interview's budget is left, in turns."""

from datetime import datetime
from typing import Any

from cuecard.definition.interviews import Budget

USUAL_PACE = 60.0
"""Seconds a turn. Quick replies do not count as quicker, since a yes says nothing of the next answer."""
FEWEST_TURNS = 5
"""A short time is taken to hold this many."""

_SECONDS = {"seconds": 1, "minutes": 60}
_ADVICE = {
    "maximum": "Cover what matters most first, and end as soon as the goal is met.",
    "exact": "Use all of it: spread the topics evenly, and go deeper rather than end early.",
}


class Pace:
    """Counts an interview's turns and time against its budget. The opening message costs nothing.

    Args:
        budget: The turns or the time allowed.
        state: An earlier `dump()` to go on from.
    """

    def __init__(self, budget: Budget, state: dict[str, Any] | None = None) -> None:
        state = state or {}
        self.budget = budget
        self.used: int = state.get("used", 0)
        self._started: float | None = state.get("started")
        # Seconds from the start to the latest message. It never falls, whatever the clock does.
        self._spent: float = state.get("spent", 0.0)
        self._most_left: int | None = state.get("most_left")

    def start(self, now: datetime) -> None:
        """Start the clock, unless it is running.

        Args:
            now: The present.
        """
        if self._started is None:
            self._started = now.timestamp()

    def spend(self, now: datetime) -> None:
        """Count one message from the customer.

        Args:
            now: When it came.
        """
        self.start(now)
        self.used += 1
        self._spent = self._elapsed(now)
        self._most_left = self.turns_left(now) if self.budget.unit != "turns" else None

    def turns_left(self, now: datetime) -> int:
        """How many more customer messages the interview may take. For a time, an estimate that never rises.

        Args:
            now: The present.
        """
        if self.budget.unit == "turns":
            return max(0, int(self.budget.amount) - self.used)
        if (left := self._seconds_left(now)) <= 0:
            return 0
        usual = min(USUAL_PACE, self._seconds / FEWEST_TURNS)
        # One slow answer is weighed against a few usual ones.
        pace = max(usual, (self._spent + FEWEST_TURNS * usual) / (self.used + FEWEST_TURNS))
        estimate = max(1, round(left / pace))
        return min(estimate, self._most_left or estimate)

    def over(self, now: datetime) -> bool:
        """Whether the budget is used up.

        Args:
            now: The present.
        """
        return self.turns_left(now) == 0

    def advice(self, now: datetime) -> str:
        """What to tell the model of the turns left. First `spend` the message that it will answer.

        Args:
            now: The present.
        """
        left, counted = self.turns_left(now), self.budget.unit == "turns"
        if left == 0:
            return "This is your last turn: close the interview now, and ask nothing more."
        if left == 1:
            sure = "is" if counted else "is probably"
            return f"The customer's next message {sure} the last: ask for what matters most."
        return f"The budget has {'' if counted else 'about '}{left} turns left. {_ADVICE[self.budget.mode]}"

    def dump(self) -> dict[str, Any]:
        """The state as JSON data, from which `Pace(budget, state)` goes on."""
        return {
            "used": self.used,
            "started": self._started,
            "spent": self._spent,
            "most_left": self._most_left,
        }

    @property
    def _seconds(self) -> float:
        return self.budget.amount * _SECONDS[self.budget.unit]

    def _seconds_left(self, now: datetime) -> float:
        return self._seconds - self._elapsed(now)

    def _elapsed(self, now: datetime) -> float:
        return 0.0 if self._started is None else max(self._spent, now.timestamp() - self._started)
