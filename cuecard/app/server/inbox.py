"""The routes of the inbox: finding sessions, what is wrong with one, and the figures."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from cuecard.app.server.bodies import Body
from cuecard.app.server.operators import SESSION
from cuecard.app.server.service import Shared, Unlocked, operator
from cuecard.desk import SessionError, UnknownWrite
from cuecard.feedback import FeedbackReport
from cuecard.feedback.daily import Day, by_day
from cuecard.feedback.summary import Summary, summarise
from cuecard.stores import triage
from cuecard.stores.inbox import Inbox, InboxItem, Shelf, concerns_of

MOST_UNSETTLED = 1000
NEAREST_FLOWS = 3

router = APIRouter(prefix="/operator", tags=["Inbox"], dependencies=[Depends(operator)])


class Concern(Body):
    turn: int = Field(ge=1, lt=2**31, examples=[3])
    kind: triage.ConcernKind


@dataclass
class Listing:
    sessions: list[InboxItem]
    counts: dict[Shelf, int]
    waiting: list[str]
    """The ids of all sessions that wait for a person."""


@dataclass
class Standing:
    session: InboxItem
    concerns: list[Concern]
    reports: list[FeedbackReport]
    unsettled: list[UnknownWrite]
    approvals: list[Any]
    """What an unfinished turn waits for."""


@dataclass
class Figures:
    summary: Summary
    days: list[Day]


@router.get("/inbox")
def search_inbox(
    service: Shared,
    shelf: Shelf = "all",
    q: Annotated[str, Query(max_length=200, description="A customer, a session's id or words said.")] = "",
    limit: Annotated[int, Query(ge=0, le=1000)] = 50,
) -> Listing:
    """Sessions, the latest first, and how many need a person."""
    inbox = Inbox(service.desk.db, [write.session for write in service.desk.unsettled(MOST_UNSETTLED)])
    return Listing(inbox.find(shelf, q, limit), inbox.counts(), sorted(inbox.waiting))


@router.get(SESSION + "/standing")
def read_standing(service: Shared, session: Unlocked) -> Standing:
    """Who has the session, its ratings, and all that is still to be looked at."""
    desk = service.desk
    unsettled = [write for write in desk.unsettled(MOST_UNSETTLED) if write.session == session.id]
    if not (items := Inbox(desk.db, [write.session for write in unsettled]).items([session.id])):
        raise SessionError("There is no such session.")
    concerns = [Concern(turn=turn, kind=kind) for turn, kind in concerns_of(desk.db, session.id)]
    return Standing(items[0], concerns, desk.feedback.reports(session.id), unsettled, session.waiting)


@router.post(SESSION + "/clear", status_code=204)
def clear_concerns(service: Shared, session: Unlocked, concerns: list[Concern]) -> None:
    """Mark these concerns as dealt with. The turns and their reports stay as they are."""
    with service.desk.db.transaction() as db:
        for concern in concerns:
            triage.close(db, session.id, concern.turn, concern.kind)


@router.get(SESSION + "/turns/{number}/nearest")
def find_nearest_flows(service: Shared, session: Unlocked, number: int) -> list[str]:
    """The flows whose examples are most like the turn's message, the nearest first."""
    message = session.turn(number).message
    return service.desk.assistant.resources.reader.nearest_flows(message, NEAREST_FLOWS) if message else []


@router.get("/report")
def read_report(service: Shared, days: Annotated[int, Query(ge=1, le=366)] = 30) -> Figures:
    """The figures of `cuecard report`, and the same period day by day in the assistant's time zone."""
    desk = service.desk
    now = desk.now().astimezone(desk.assistant.definition.zone)
    since = now - timedelta(days=days)
    reports = desk.feedback.reports(since=since)
    return Figures(summarise(desk.db, reports, since), by_day(desk.db, reports, since, now))
