"""Sessions that last: a lock for each, a journal of writes and the log of turns, around the turn graph."""

from cuecard.core.errors import SessionError
from cuecard.desk.archive import Archive, History, Line
from cuecard.desk.checkpointer import Checkpointer
from cuecard.desk.desk import Desk
from cuecard.desk.locks import BusyError
from cuecard.desk.session import Session
from cuecard.desk.unknown_writes import UnknownWrite
from cuecard.stores.sessions import SessionInfo

__all__ = [
    "Archive",
    "BusyError",
    "Checkpointer",
    "Desk",
    "History",
    "Line",
    "Session",
    "SessionError",
    "SessionInfo",
    "UnknownWrite",
]
