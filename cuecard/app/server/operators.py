"""The routes that need the key: identity, whole turn records, taking over, and pictures.

A plain `def` route runs on a thread, which suits those that only read the database or draw.
"""

from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response

from cuecard.app.server.bodies import (
    HumanReply,
    Identity,
    Notification,
    Opened,
    ReminderName,
    Resumption,
    Settlement,
)
from cuecard.app.server.customers import After
from cuecard.app.server.failures import RequestError
from cuecard.app.server.service import Shared, Unlocked, operator
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Turn
from cuecard.core.session import Reminder
from cuecard.desk import SessionError, SessionInfo, UnknownWrite
from cuecard.pictures.diagram import COLOURS
from cuecard.pictures.flows import flow_picture
from cuecard.pictures.turns import graph_picture

# A session that a host made itself may have a slash in its id.
SESSION = "/sessions/{id:path}"

router = APIRouter(prefix="/operator", tags=["Operators"], dependencies=[Depends(operator)])


class Svg(Response):
    media_type = "image/svg+xml"


@router.get("/assistant")
def describe_assistant(service: Shared) -> dict[str, Any]:
    """The assistant's name, mode and flows, and the customers whom its tests play."""
    definition = service.desk.assistant.definition
    return {
        "name": definition.name,
        "description": definition.description,
        "mode": definition.mode,
        "model": service.desk.chat is not None,
        "cards": definition.has_cards,
        "customers": service.test_customers,
        "colours": COLOURS,
        "flows": [
            {
                "id": id,
                "title": definition.title(id),
                "description": flow.description,
                "offered": id in definition.user_flows,
            }
            for id, flow in definition.flows.items()
        ],
    }


@router.get("/flows/{flow}/picture", response_class=Svg)
def draw_flow(service: Shared, flow: str) -> str:
    """A flow, step by step."""
    resources = service.desk.assistant.resources
    if flow not in resources.definition.flows:
        raise RequestError("not_found", "There is no such flow.")
    return flow_picture(
        resources.definition, flow, {name: tool.settings for name, tool in resources.tools.items()}
    ).svg()


@router.post("/sessions", status_code=201)
async def open_session(service: Shared, identity: Identity | None = None) -> Opened:
    """Create a session for a customer whom you have identified, and pass them its id and token."""
    return await service.tokens.open(**dict(identity or Identity()))


@router.get("/sessions")
def list_sessions(
    service: Shared,
    flagged: Annotated[bool, Query(description="Only those with a turn that a person should see.")] = False,
    waiting: Annotated[bool, Query(description="Only those with a turn that waits to be resumed.")] = False,
    customer: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    before: Annotated[datetime | None, Query(description="The last `updated` of the page before.")] = None,
) -> list[SessionInfo]:
    """The latest first."""
    return service.desk.sessions(flagged, customer or None, limit, before, waiting=waiting)


@router.get(SESSION + "/turns")
def read_turns(session: Unlocked, after: After = 0) -> list[Turn]:
    """Whole records, with sensitive values masked."""
    return session.turns(after)


@router.get(SESSION + "/turns/{number}/picture", response_class=Svg)
def draw_turn(service: Shared, session: Unlocked, number: int) -> str:
    """The turn's path through the graph."""
    edges = dict(service.desk.graph.edges())
    if not service.desk.chat and isinstance(exits := edges.get("listen"), dict):
        # The local reader's word stands then, whether or not it is sure.
        edges["listen"] = {("no model to ask" if way == "sure" else way): to for way, to in exits.items()}
    return graph_picture(edges, session.turn(number)).svg()


@router.post(SESSION + "/take-over")
async def take_over(service: Shared, session: Unlocked) -> Turn:
    """Silence the assistant. The customer's messages are still stored."""
    return await service.run(session, session.atake_over)


@router.post(SESSION + "/reply")
async def reply_as_human(service: Shared, session: Unlocked, reply: HumanReply) -> Turn:
    """Say a person's words to the customer. It takes the session over."""
    return await service.run(session, partial(session.areply_as_human, reply.text, id=reply.id))


@router.post(SESSION + "/hand-back")
async def hand_back(service: Shared, session: Unlocked) -> Turn:
    """Let the assistant carry on."""
    return await service.run(session, session.ahand_back)


@router.post(SESSION + "/notify")
async def notify(service: Shared, session: Unlocked, event: Notification) -> Turn:
    """Have the assistant say a response or start a flow, now or later. It never talks over a person."""
    try:
        return await service.run(session, partial(session.anotify, **dict(event)))
    except UnreadableError as error:
        raise RequestError("invalid", str(error)) from None


@router.get(SESSION + "/reminders")
def list_reminders(session: Unlocked) -> list[Reminder]:
    """Those that have yet to fire, the earliest first, with sensitive values masked."""
    return session.reminders()


@router.post(SESSION + "/cancel-reminder")
async def cancel_reminder(service: Shared, session: Unlocked, which: ReminderName) -> Turn:
    """Drop a reminder, if it has yet to fire."""
    return await service.run(session, partial(session.acancel_reminder, which.name))


@router.get(SESSION + "/waiting")
def read_waiting(session: Unlocked) -> list[Any]:
    """What an unfinished turn waits for: the value of each `interrupt()`. Empty if no turn waits."""
    return session.waiting


@router.post(SESSION + "/resume")
async def resume(service: Shared, session: Unlocked, answer: Resumption) -> Turn:
    """Answer the waiting turn. The customer finds its replies in the history."""
    return await service.run(session, partial(session.aresume, answer.value))


@router.get("/unsettled")
def list_unsettled(service: Shared, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> list[UnknownWrite]:
    """The writes of unknown outcome, oldest first."""
    return service.desk.unsettled(limit)


@router.post(SESSION + "/settle")
async def settle(service: Shared, session: Unlocked, found: Settlement) -> Turn:
    """Say how a write of unknown outcome ended. The customer is told."""
    return await service.run(session, partial(session.asettle, found.write, found.happened, found.text))


@router.post(SESSION + "/token")
def renew_token(service: Shared, session: Unlocked) -> Opened:
    """Give the session a new token. The old ones stop working."""
    return service.tokens.replace(session)


@router.patch(SESSION, status_code=204)
def identify(service: Shared, session: Unlocked, identity: Identity) -> None:
    """Say who a guest is, or change the locale, variables or channel."""
    try:
        service.desk.session(session.id, **dict(identity))
    except SessionError as error:
        raise RequestError("conflict", str(error)) from None


@router.delete(SESSION, status_code=204)
def delete_session(service: Shared, session: Unlocked) -> None:
    """Erase everything about the session."""
    service.desk.delete_session(session.id)
