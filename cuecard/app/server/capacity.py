"""How much one worker takes on. What does not fit is refused before anything of it has happened."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from cuecard.app.server.memory import Memory
from cuecard.core.bridge import is_blocking, on_callers_loop
from cuecard.core.errors import CuecardError, OverloadError
from cuecard.core.record import Turn
from cuecard.desk import BusyError


@dataclass(frozen=True)
class Capacity:
    turns: int = 512
    """Turns that are running or waiting, in all sessions."""
    session_turns: int = 4
    """The same, in one session."""
    start_seconds: float = 5
    """How long a turn waits to begin."""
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


ENTRANCES = 2
"""How many new turns may stand in the threads' queue at once. More save CPU, and cost memory."""
TOO_MANY_TURNS = "The server has too many turns under way."
TOO_MANY_CALLS = "The model has too many calls under way."

_gate: ContextVar["Gate"] = ContextVar("cuecard_gate")
_has_begun: ContextVar[bool] = ContextVar("cuecard_has_begun", default=False)


class Gate:
    def __init__(self, capacity: Capacity) -> None:
        self.capacity = capacity
        self._sessions = Counter[str]()
        self.memory = Memory()
        self._turns = self._waiting = 0
        self._seats = asyncio.Semaphore(capacity.model_calls)
        self._entrances = asyncio.Semaphore(ENTRANCES)

    def check_room(self) -> None:
        if self._turns >= self.capacity.turns:
            raise OverloadError(TOO_MANY_TURNS)

    @contextmanager
    def turn(self, session: str) -> Iterator[None]:
        if self._sessions[session] >= self.capacity.session_turns:
            raise BusyError
        self.check_room()
        self._turns += 1
        self.memory.note_turns(self._turns)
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
            self.memory.note_turns(self._turns)

    @asynccontextmanager
    async def entrance(self) -> AsyncIterator[None]:
        """Held during a turn's first trip to a thread, so that the turns which have begun finish first.

        Otherwise a burst's turns all advance in step, and all hold their memory until the last is done.
        """
        await _take(self._entrances, self.capacity.start_seconds, TOO_MANY_TURNS)
        try:
            yield
        finally:
            self._entrances.release()

    @asynccontextmanager
    async def seat(self, turn: Turn) -> AsyncIterator[None]:
        """A turn may work off the loop, to which the seats belong."""

        async def take() -> asyncio.AbstractEventLoop:
            # Once a tool has run or a call has been paid for, the turn is worth any wait.
            await (self._seats.acquire() if turn.model_calls or turn.tool_calls else self._first_seat())
            return asyncio.get_running_loop()

        loop = await on_callers_loop(take)
        try:
            yield
        finally:
            loop.call_soon_threadsafe(self._seats.release)

    async def _first_seat(self) -> None:
        # A long queue would fill the places of turns that need no model.
        if self._waiting >= self.capacity.model_calls:
            raise OverloadError(TOO_MANY_CALLS)
        self._waiting += 1
        try:
            await _take(self._seats, self.capacity.seat_seconds, TOO_MANY_CALLS)
        finally:
            self._waiting -= 1


async def _take(places: asyncio.Semaphore, seconds: float, refusal: str) -> None:
    try:
        async with asyncio.timeout(seconds):
            await places.acquire()
    except TimeoutError:
        raise OverloadError(refusal) from None


def entrance() -> AbstractAsyncContextManager[None]:
    """That of the gate which let this turn in. A turn passes it once, whatever its tools go on to call."""
    gate = _gate.get(None)
    if gate is None or _has_begun.get():
        return nullcontext()
    _has_begun.set(True)
    return gate.entrance()


def seat(turn: Turn) -> AbstractAsyncContextManager[None]:
    """A seat at the gate that let this turn in. A host's own use of the desk passes no gate."""
    gate = _gate.get(None)
    return gate.seat(turn) if gate and not is_blocking() else nullcontext()
