"""A session's event stream: every stored turn, whoever caused it, from any point on."""

import json
import zlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query
from sse_starlette import EventSourceResponse

from cuecard.app.server.customers import After
from cuecard.app.server.failures import RequestError
from cuecard.app.server.operators import SESSION
from cuecard.app.server.service import Credentials, Service, Shared, Unlocked, operator
from cuecard.app.server.views import for_customer, for_operator, unmask_for_customer
from cuecard.core.errors import OverloadError
from cuecard.core.record import Turn
from cuecard.core.threads import to_thread
from cuecard.definition.model import Definition
from cuecard.stores.changes import turns_from
from cuecard.stores.turns import Stored

PAGE = 100
"""Turns that are read at once."""
SESSION_STREAMS = 16
SEND_SECONDS = 30

Frame = dict[str, str]
View = Callable[[Definition, Stored, str | None, str | None], dict[str, Any]]
LastId = Annotated[
    str | None,
    Header(pattern=r"^[0-9]{1,9}(-[0-9a-f]{1,8})?$", description="The `id` of the last event that came."),
]
Follow = Annotated[bool, Query(description="False ends the stream at `ready`.")]

router = APIRouter(default_response_class=EventSourceResponse)


@dataclass
class Feed:
    """One reader's place in a session's turns."""

    service: Service
    session: str
    secret: str
    number: int
    stamp: str
    """Tells the last turn from one that has taken its number after a rewind. Empty if it is not known."""
    follows: bool
    is_customers: bool = False

    def response(self, view: View) -> EventSourceResponse:
        watcher = self.service.watcher
        if self.follows and watcher.count(self.session) >= SESSION_STREAMS:
            raise RequestError("session_busy", "The session has too many open streams.")
        if self.follows and watcher.streams >= self.service.gate.capacity.streams:
            raise OverloadError("The server has too many open streams.")
        return EventSourceResponse(self._frames(view), sep="\n", send_timeout=SEND_SECONDS)

    async def _frames(self, view: View) -> AsyncIterator[Frame]:
        is_ready = False
        try:
            with self.service.watcher.watch(self.session) as changed:
                while True:
                    changed.clear()
                    frames, is_all = await to_thread(self._read, view)
                    while frames:
                        yield frames.pop(0)
                    if not is_all:
                        continue
                    if not is_ready:
                        is_ready = True
                        yield _frame("ready", {})
                    if not self.follows:
                        return
                    await changed.wait()
        except Exception as error:
            yield _frame("error", self.service.failed(error).failure.model_dump())

    def _read(self, view: View) -> tuple[list[Frame], bool]:
        """The next events, and whether they are the last for now."""
        desk = self.service.desk
        rows = turns_from(desk.db, self.session, self.number, PAGE)
        # Checked after reading, so that no turn reaches a token that was replaced before it.
        self.service.unlock(self.session, self.secret)
        is_all = len(rows) < PAGE
        if self.number:
            known = rows.pop(0)[0].turn if rows else None
            if known is None or self.stamp not in ("", _stamp(known)):
                self.number, self.stamp = 0, ""
                return [_frame("reset", {}) | {"id": "0"}], False
            self.stamp = _stamp(known)
        if self.is_customers:
            unmask_for_customer(desk, self.session, [stored.turn for stored, _, _ in rows])
        frames = []
        for stored, message_id, handler in rows:
            self.number, self.stamp = stored.turn.number, _stamp(stored.turn)
            shown = view(desk.assistant.definition, stored, message_id, handler)
            frames.append(_frame("turn", shown) | {"id": f"{self.number}-{self.stamp}"})
        return frames, is_all


async def _feed(
    service: Shared,
    session: Unlocked,
    given: Credentials,
    after: After = 0,
    follow: Follow = True,
    last_event_id: LastId = None,
) -> Feed:
    assert given
    number, _, stamp = (last_event_id or str(after)).partition("-")
    return Feed(service, session.id, given.credentials, int(number), stamp, follow)


Opened = Annotated[Feed, Depends(_feed)]


@router.get("/sessions/{id}/events", tags=["Customers"])
async def follow_session(feed: Opened) -> EventSourceResponse:
    """Server-sent events: a `turn` for each stored turn, and `ready` once the earlier ones have been sent.

    `reset` means that the session was rewound, and its turns follow from the first. `error` ends the stream.
    """
    feed.is_customers = True
    return feed.response(for_customer)


@router.get(f"/operator{SESSION}/events", tags=["Operators"], dependencies=[Depends(operator)])
async def follow_records(feed: Opened) -> EventSourceResponse:
    """The session's events, with each turn's whole record."""
    return feed.response(for_operator)


def _stamp(turn: Turn) -> str:
    return f"{zlib.crc32(f'{turn.at} {turn.ms}'.encode()):x}"


def _frame(kind: str, data: dict[str, Any]) -> Frame:
    return {"event": kind, "data": json.dumps(data)}
