"""A stored turn as a chat page needs it."""

from typing import Any

from cuecard.core.observation import MASK
from cuecard.core.record import Turn
from cuecard.core.templates import lookup
from cuecard.definition.model import Definition
from cuecard.desk.archive import Archive
from cuecard.desk.forgetting import relayed_turns
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.stores.turns import RETOLD, Stored

_HUMAN = "human\t"
"""What the id of a person's reply is stored behind."""


def past(turn: Turn) -> dict[str, Any]:
    """The public part, with what the customer said. A reply that is retold has been shown in its own turn."""
    shown = turn.public()
    replies = [reply for reply in shown["replies"] if RETOLD not in reply["metadata"]]
    return shown | {"message": turn.message, "at": turn.at, "replies": replies}


def unmask_for_customer(desk: Archive, session: str, turns: list[Turn]) -> list[Turn]:
    """Put the real words into the turns that reach the customer in no other way, such as an operator's."""
    masked = [turn for turn in turns if MASK in turn.model_dump_json(include={"replies", "cards"})]
    real = relayed_turns(desk.db, session, desk.now()) if masked else {}
    for turn in masked:
        if said := real.get((turn.number, turn.at)):
            turn.replies, turn.cards = said.replies, said.cards
    return turns


def for_customer(
    definition: Definition, stored: Stored, message_id: str | None, handler: str | None
) -> dict[str, Any]:
    return past(stored.turn) | {
        "id": None if "\t" in (message_id or "") else message_id,
        "by_person": handler == "person",
        "review": "auto" if stored.state.get("auto_review") else "manual",
        "form": _form(definition, stored.turn),
    }


def for_operator(
    definition: Definition, stored: Stored, message_id: str | None, handler: str | None
) -> dict[str, Any]:
    shown = for_customer(definition, stored, message_id, handler) | stored.turn.model_dump(mode="json")
    return shown | {"id": message_id and message_id.removeprefix(_HUMAN)}


def _form(definition: Definition, turn: Turn) -> list[dict[str, Any]]:
    """The answers of an interview that has just ended. What the model composed is for the business."""
    ended = turn.interview
    if not (ended and ended.over and ended.name in definition.interviews) or ended.reason == "cancelled":
        return []
    values = ended.model_dump(mode="json", include={"values"})["values"]
    fields = Artifact(definition.interviews[ended.name].artifact).fields.values()
    answers = [
        (f.label, lookup(values, f.path.split("."))) for f in fields if not (f.composed or f.sensitive)
    ]
    return [{"label": label, "value": value} for label, value in answers if value is not None]
