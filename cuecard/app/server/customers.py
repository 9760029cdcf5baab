"""The routes that a session's token opens. Only the public part of a turn leaves through them."""

import asyncio
import json
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse, StreamingResponse

from cuecard.app.server.bodies import Guest, Message, Opened, PastTurn, PublicTurn, Rating, ReviewChoice
from cuecard.app.server.failures import RequestError
from cuecard.app.server.service import Admitted, Credentials, Service, Shared, Unlocked
from cuecard.app.server.views import past, unmask_for_customer
from cuecard.core.record import Reply, Turn
from cuecard.core.threads import to_thread
from cuecard.desk import Session

EVENT_FIELDS = {
    "preamble": ("text",),
    "progress": (),
    "checklist": ("tasks",),
    "reply": tuple(Reply(text="").model_dump()),
}
"""All that is streamed. A tool can write events of its own, and they go no further."""
KEEPALIVE_SECONDS = 15

After = Annotated[int, Query(ge=0, lt=2**31 - 1, description="Only the turns after this one.")]
Event = tuple[str, dict[str, Any]]

router = APIRouter(prefix="/sessions", tags=["Customers"])


@router.post("", status_code=201)
async def open_guest_session(service: Shared, guest: Guest | None = None) -> Opened:
    """Create a session with no identity, if the server takes guests. It needs no token."""
    if not service.guests:
        raise RequestError("forbidden", "This server takes no guests. The operator creates sessions.")
    return await service.tokens.open(locale=guest and guest.locale)


@router.post("/{id}/token")
def renew_own_token(service: Shared, session: Unlocked, given: Credentials) -> Opened:
    """Trade a token for a new one before it expires. The old one works until its own time is up."""
    assert given
    return service.tokens.renew(session, given.credentials)


@router.post("/{id}/start", response_model=PublicTurn)
async def start(service: Shared, session: Admitted) -> JSONResponse:
    """Let the assistant speak first. If the session has turns, nothing runs."""
    return _public(await service.run(session, session.astart))


@router.post("/{id}/messages", response_model=PublicTurn)
async def send_message(service: Shared, session: Admitted, message: Message) -> JSONResponse:
    """Answer a message. The answer comes once the turn is stored."""
    return _public(
        await service.run(
            session, partial(session.asend, message.text, id=message.id, last_turn=message.last_turn)
        )
    )


@router.post(
    "/{id}/stream", response_class=StreamingResponse, responses={200: {"content": {"text/event-stream": {}}}}
)
async def stream_message(service: Shared, session: Admitted, message: Message) -> Response:
    """Answer a message with server-sent events: `preamble`, `progress`, `checklist` and `reply`.

    The last is `turn` or `error`. The turn finishes even if the caller goes away.
    """
    events = asyncio.Queue[Event | RequestError]()
    task = asyncio.create_task(_narrate(service, session, message, events))
    service.tasks.add(task)
    task.add_done_callback(service.tasks.discard)
    # Until something has been sent, a failure can still have its own status.
    if isinstance(first := await events.get(), RequestError):
        return first.response()
    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(_frames(first, events), media_type="text/event-stream", headers=headers)


@router.get("/{id}/history", response_model=list[PastTurn])
async def read_history(service: Shared, session: Unlocked, after: After = 0) -> JSONResponse:
    """What was said. Sensitive values are masked, except for an hour in a person's or an event's reply."""

    def read() -> list[dict[str, Any]]:
        return list(map(past, unmask_for_customer(service.desk, session.id, session.turns(after))))

    return JSONResponse(await to_thread(read))


@router.post("/{id}/tick", response_model=PublicTurn)
async def tick(service: Shared, session: Admitted) -> JSONResponse:
    """Let time pass. Send it at a card's deadline. If nothing comes of it, there are no replies."""
    return _public(await service.run(session, session.atick))


@router.put("/{id}/review", response_model=PublicTurn)
async def set_review_mode(service: Shared, session: Admitted, review: ReviewChoice) -> JSONResponse:
    """Choose whether cards wait for the customer or are accepted after a countdown."""
    return _public(await service.run(session, partial(session.aset_review, review.mode)))


@router.put("/{id}/turns/{number}/rating", status_code=204)
async def rate(service: Shared, session: Unlocked, number: int, rating: Rating) -> None:
    """Rate a turn's replies."""
    await service.desk.feedback.arate(session.id, number, rating.good, rating.comment)


def _public(turn: Turn) -> JSONResponse:
    return JSONResponse(turn.public())


async def _narrate(
    service: Service, session: Session, message: Message, events: asyncio.Queue[Event | RequestError]
) -> None:
    """In a task of its own, so that the turn keeps its place at the gate for as long as it runs."""
    try:
        with service.gate.turn(session.id):
            async for event in session.astream(message.text, id=message.id, last_turn=message.last_turn):
                match event:
                    case {"type": "turn", "turn": Turn() as turn}:
                        events.put_nowait(("turn", turn.public()))
                    case {"type": str(kind)} if kind in EVENT_FIELDS:
                        events.put_nowait((kind, {name: event.get(name) for name in EVENT_FIELDS[kind]}))
    except Exception as error:
        events.put_nowait(service.failed(error))


async def _frames(first: Event, events: asyncio.Queue[Event | RequestError]) -> AsyncIterator[str]:
    kind, data = first
    yield _frame(kind, data)
    while kind not in ("turn", "error"):
        try:
            event = await asyncio.wait_for(events.get(), KEEPALIVE_SECONDS)
        except TimeoutError:
            yield ": working\n\n"
        else:
            kind, data = ("error", event.failure.model_dump()) if isinstance(event, RequestError) else event
            yield _frame(kind, data)


def _frame(kind: str, data: dict[str, Any]) -> str:
    return f"event: {kind}\ndata: {json.dumps(data)}\n\n"
