"""Release the outbox. This is the only way that words reach a customer."""

import logging
import time
from functools import partial
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage

from cuecard.core.bridge import run_io
from cuecard.core.record import Source, Stage
from cuecard.dialogue.turns import close_turn
from cuecard.graph.preferences import save_preferences
from cuecard.graph.secrets import guard_session_fields
from cuecard.graph.work import Work

APPROVED: frozenset[Source] = frozenset({"template", "tool", "quote", "human"})
SOURCES: dict[str, frozenset[Source]] = {
    "strict": APPROVED,
    "composited": APPROVED | {"generated"},
    "fluid": APPROVED | {"generated"},
}


async def send(work: Work) -> dict[str, Any]:
    started, dialogue, turn = time.perf_counter(), work.dialogue, work.turn
    allowed = [reply for reply in turn.replies if reply.source in SOURCES[reply.mode]]
    if len(allowed) < len(turn.replies):
        turn.errors.append("A reply was withheld because its source is not allowed in this mode.")
        turn.replies = allowed or [dialogue.last_resort()]
    guard_session_fields(work)
    close_turn(dialogue)
    try:
        await save_preferences(dialogue, work.store)
    except Exception as error:
        turn.errors.append(f"The customer's preferences could not be saved: {error!r}")
    session = dialogue.session.dump()
    turn.path.append(Stage(node="send", ms=round((time.perf_counter() - started) * 1000, 2)))
    turn.ms = round((time.perf_counter() - work.started) * 1000, 2)
    record = turn.masked(replies=False)
    if work.rig.on_turn:
        try:
            await run_io(partial(work.rig.on_turn, record))
        except Exception:
            logging.getLogger("cuecard").exception("on_turn raised")
    messages = [
        AIMessage(
            reply.text, id=uuid4().hex, response_metadata=reply.model_dump(mode="json", exclude={"text"})
        )
        for reply in turn.replies
    ]
    # The host is trusted with an interview's values; `Turn.public` is what a customer may see.
    result = turn.public() | turn.model_dump(mode="json", include={"interview"})
    return {"messages": messages, "turn": result, "session": session, "record": record}
