"""Rasa's reminders and `session_config`, as cuecard's reminders and idle time."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from cuecard.definition.reminders import LONGEST_WAIT


class SessionConfig(BaseModel):
    session_expiration_time: float = Field(default=60, ge=0, le=LONGEST_WAIT / 60)
    """In minutes. 0 is never."""
    carry_over_slots_to_new_session: bool = True
    start_session_after_expiry: bool = True

    def beneath(self, data: dict[str, Any]) -> dict[str, Any]:
        """A definition's keys with these settings, where it has none of its own."""
        after = "new_session" if self.carry_over_slots_to_new_session else "forget"
        limits = data.get("limits") or {}
        if isinstance(limits, dict):
            limits = {"idle_seconds": self.session_expiration_time * 60 or None} | limits
        return {"after_idle": after if self.start_session_after_expiry else "go_on", **data, "limits": limits}


def scheduled(event: Mapping[str, Any]) -> dict[str, Any]:
    """A `reminder` event. One that lacks its intent or its time is refused when it is set."""
    return {
        "intent": event.get("intent"),
        "values": _entities(event),
        "at": _zoned(event.get("date_time")),
        "name": event.get("name"),
        "cancel_on_message": event.get("kill_on_user_msg", True),
    }


def cancelled(event: Mapping[str, Any]) -> dict[str, Any]:
    """A `cancel_reminder` event. With no field it matches all of Rasa's reminders, and none of the host's."""
    fields = {"name": event.get("name"), "intent": event.get("intent"), "values": _entities(event)}
    wanted = {key: value for key, value in fields.items() if value}
    return {"cancel": wanted | {"say": None, "start": None}}


def _entities(event: Mapping[str, Any]) -> dict[str, Any]:
    given = event.get("entities") or {}
    if isinstance(given, Mapping):
        return dict(given)
    return {str(e["entity"]): e.get("value") for e in given if isinstance(e, Mapping) and "entity" in e}


def _zoned(written: Any) -> datetime | str:
    """Actions write `datetime.now() + ...`, which is the machine's local time and not the business's."""
    try:
        return datetime.fromisoformat(str(written)).astimezone()
    except (ValueError, OverflowError):
        return str(written)
