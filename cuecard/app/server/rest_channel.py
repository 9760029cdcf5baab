"""Rasa's REST channel. Nothing vouches for its `sender`, so it opens only guests' sessions of its own."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from cuecard.app.server.bodies import SenderId
from cuecard.app.server.failures import RequestError
from cuecard.app.server.service import Shared
from cuecard.app.server.views import unmask_for_customer
from cuecard.core.errors import CuecardError
from cuecard.core.record import Reply, Turn
from cuecard.core.threads import to_thread
from cuecard.desk import Desk, Session
from cuecard.stores import sessions
from cuecard.stores.turns import RETOLD

PREFIX = "rest:"
_SHOWN = "rest_shown"
"""In a session's meta, the last turn that its client was given. Only this channel's sessions have it."""

router = APIRouter(prefix="/webhooks/rest", tags=["Rasa's REST channel"])


class RestMessage(BaseModel):
    """Other keys are ignored. That includes `metadata`, which tools would take for the trusted side's."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    sender: Annotated[SenderId, Field(examples=["4f9c2b7e"])]
    message: str = Field(examples=["What can you do?"])


def check_servable(desk: Desk) -> None:
    if desk.assistant.definition.sign_in:
        raise CuecardError(
            "The REST channel cannot serve an assistant with `sign_in`: anyone who knew a sender's name "
            "could act as the customer who had signed in. Use sessions with tokens."
        )


@router.get("/")
def rest_channel_status() -> dict[str, str]:
    """Rasa's clients ask this to see that the channel is there."""
    return {"status": "ok"}


@router.post("/webhook")
async def send_rest_message(service: Shared, body: RestMessage) -> list[dict[str, Any]]:
    """Answer a message. What was said in the session since the last answer comes first. It needs no token."""
    service.gate.check_room()
    session, shown, is_behind = await to_thread(_open, service.desk, PREFIX + body.sender)
    # Naming the last turn would also vouch that a repeated yes is no retry, which this channel cannot know.
    send = partial(session.asend, body.message, last_turn=shown if is_behind else None)
    turn = await service.run(session, send)
    replies = await to_thread(_catch_up, service.desk, session, shown, turn)
    return [{"recipient_id": body.sender, **part} for reply in replies for part in _parts(reply)]


def _open(desk: Desk, id: str) -> tuple[Session, int, bool]:
    """The session, the last turn that its client was given, and whether there are later ones."""
    if (row := sessions.load(desk.db, id)) is None:
        with desk.db.transaction() as db:
            if sessions.create(db, id, {"channel": "rest"}):
                sessions.set_meta(db, id, {_SHOWN: 0})
        row = sessions.require(desk.db, id)
    session = desk.find(id)
    if session is None or _SHOWN not in row.meta or row.customer is not None or "sign_in" in row.head.state:
        raise RequestError("forbidden", "This sender's session cannot be opened without its token.")
    return session, min(row.meta[_SHOWN], row.turns), row.meta[_SHOWN] < row.turns


def _catch_up(desk: Desk, session: Session, shown: int, turn: Turn) -> list[Reply]:
    """The channel cannot push, so events, reminders and a person's replies have waited for this answer."""
    between = unmask_for_customer(desk, session.id, session.turns(shown)) if turn.number > shown + 1 else []
    missed = [past for past in between if past.message is None and past.number < turn.number]
    retold = {reply.metadata.get(RETOLD) for reply in turn.replies}
    session.set_meta(session.meta | {_SHOWN: turn.number})
    return [*(reply for past in missed if past.number not in retold for reply in past.replies), *turn.replies]


def _parts(reply: Reply) -> Iterator[dict[str, Any]]:
    """Rasa sends a reply's words, its custom data and its image as separate items."""
    if reply.text or reply.buttons:
        buttons = {"buttons": [button.model_dump() for button in reply.buttons]} if reply.buttons else {}
        yield {"text": reply.text, **buttons}
    if reply.custom:
        yield {"custom": reply.model_dump(mode="json", include={"custom"})["custom"]}
    if reply.image:
        yield {"image": reply.image}
