"""How much one worker takes on. What does not fit is refused before anything of it has happened."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from cuecard.app.server import memory
from cuecard.core.errors import CuecardError, ModelError, OverloadError
from cuecard.core.record import Turn
from cuecard.desk import BusyError


@dataclass(frozen=True)
class Capacity:
    turns: int = 512
    """Turns that are running or waiting, in all sessions."""
    session_turns: int = 4
    """The same, in one session."""
    model_calls: int = 64
    seat_seconds: float = 1
    """How long a turn waits to make its first model call."""
    streams: int = 5000
    """Open event streams."""
    body_bytes: int = 65_536
    body_seconds: float = 10

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not value > 0:
                raise CuecardError(f"The limit '{name}' must be more than zero, unlike {value}.")


_gate: ContextVar["Gate"] = ContextVar("cuecard_gate")


class Gate:
    def __init__(self, capacity: Capacity) -> None:
        self.capacity = capacity
        self.model_failing = False
        """Whether the latest model call got no answer."""
        self._sessions = Counter[str]()
        self._turns = self._waiting = self._peak = 0
        self._seats = asyncio.Semaphore(capacity.model_calls)

    def check_room(self) -> None:
        if self._turns >= self.capacity.turns:
            raise OverloadError("The server has too many turns under way.")

    @contextmanager
    def turn(self, session: str) -> Iterator[None]:
        if self._sessions[session] >= self.capacity.session_turns:
            raise BusyError
        self.check_room()
        self._turns += 1
        self._peak = max(self._peak, self._turns)
        self._sessions[session] += 1
        token = _gate.set(self)
        try:
            yield
        finally:
            _gate.reset(token)
            self._turns -= 1
            self._sessions[session] -= 1
            if not self._sessions[session]:
                del self._sessions[session]
            if not self._turns and self._peak >= memory.BURST_TURNS:
                asyncio.get_running_loop().call_later(memory.QUIET_SECONDS, self._after_burst)

    def _after_burst(self) -> None:
        if not self._turns and self._peak:
            self._peak = 0
            memory.give_back()

    @asynccontextmanager
    async def seat(self, turn: Turn) -> AsyncIterator[None]:
        # Once a tool has run or a call has been paid for, the turn is worth finishing however long it waits.
        await (self._seats.acquire() if turn.model_calls or turn.tool_calls else self._first_seat())
        try:
            yield
        except ModelError:
            self.model_failing = True
            raise
        else:
            self.model_failing = False
        finally:
            self._seats.release()

    async def _first_seat(self) -> None:
        full = OverloadError("The model has too many calls under way.")
        # A long queue would fill the places of turns that need no model.
        if self._waiting >= self.capacity.model_calls:
            raise full
        self._waiting += 1
        try:
            async with asyncio.timeout(self.capacity.seat_seconds):
                await self._seats.acquire()
        except TimeoutError:
            raise full from None
        finally:
            self._waiting -= 1


@asynccontextmanager
async def seat(turn: Turn) -> AsyncIterator[None]:
    """A seat at the gate that let this turn in. A host's own use of the desk passes no gate."""
    if gate := _gate.get(None):
        async with gate.seat(turn):
            yield
    else:
        yield
