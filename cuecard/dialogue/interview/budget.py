"""How much of an interview's budget is left, in turns."""

from datetime import datetime
from typing import Any

from cuecard.definition.interviews import Budget

FIRST_PACE = 120.0
# Instant replies would otherwise promise endless turns.
FASTEST_PACE = 5.0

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

    def turns_left(self, now: datetime) -> int:
        """How many more customer messages the interview may take.

        Args:
            now: The present.
        """
        if self.budget.unit == "turns":
            return max(0, int(self.budget.amount) - self.used)
        left = self.budget.amount * _SECONDS[self.budget.unit] - self._elapsed(now)
        pace = max(FASTEST_PACE, self._spent / self.used) if self.used else FIRST_PACE
        return max(1, int(left / pace)) if left > 0 else 0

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
        return {"used": self.used, "started": self._started, "spent": self._spent}

    def _elapsed(self, now: datetime) -> float:
        return 0.0 if self._started is None else max(self._spent, now.timestamp() - self._started)
