"""Release the outbox, and clear the turn's keys. This is the only way that words reach a customer."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

from cuecard.core.bridge import run_io
from cuecard.core.record import Source, Stage, Turn
from cuecard.core.session_masks import lingering
from cuecard.core.templates import RenderError
from cuecard.core.validators import ValidatorTimeoutError
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.dialogue.secrets import settle_secrets
from cuecard.dialogue.turns import close_turn
from cuecard.graph.live_turn import HOOK_SECONDS, LiveTurn
from cuecard.graph.preferences import save_preferences
from cuecard.graph.resources import Resources
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.sealing import Seal
from cuecard.graph.state import (
    TURN_KEYS,
    TurnState,
    Update,
    cleared,
    reply_message,
    turn_result,
)

APPROVED: frozenset[Source] = frozenset({"template", "tool", "quote", "human"})
SOURCES: dict[str, frozenset[Source]] = {
    "strict": APPROVED,
    "composited": APPROVED | {"generated"},
    "fluid": APPROVED | {"generated"},
}

log = logging.getLogger("cuecard")


async def send(state: TurnState, runtime: TurnRuntime) -> Update:
    started, turn = time.perf_counter(), LiveTurn(state, runtime)
    dialogue, record = turn.dialogue, turn.record
    _withhold(turn)
    _tell_what_was_missed(turn)
    settle_secrets(dialogue)
    close_turn(dialogue)
    record.replies = [*runtime.keeper.unheard_replies(), *record.replies]
    if record.interview and record.interview.over and dialogue.ended_artifact:
        model = turn.definition.interviews[record.interview.name].artifact
        try:
            record.interview.result = Artifact(model, dialogue.ended_artifact).result()
        except ValidatorTimeoutError as error:
            record.errors.append(str(error))
    await _store_aside(turn)
    session = dialogue.session.dump()
    ended = time.perf_counter()
    record.path = [Stage(**stage) for stage in state.get("path", ())]
    record.path.append(Stage(node="send", ms=round((ended - started) * 1000, 2)))
    record.ms = round((ended - runtime.cache.started) * 1000, 2)
    update: Update = {
        **cleared(state, *TURN_KEYS, "sealed"),
        **Seal().close({}, {"session": session}, lingering(session, record.secrets)),
        "messages": [reply_message(reply, uuid4().hex) for reply in record.replies],
        "turn": turn_result(record),
        "record": record.masked(replies=False),
    }
    await runtime.keeper.save(
        update["record"], session, update | {"messages": state["messages"] + update["messages"]}
    )
    if runtime.settings.on_turn:
        await tell_listener(turn.resources, runtime.settings.on_turn, update["record"])
    return update


async def tell_listener(resources: Resources, on_turn: Callable[[Turn], Any], record: Turn) -> None:
    """The turn stands, whether `on_turn` raises or hangs."""
    try:
        await resources.lanes.call(id(on_turn), HOOK_SECONDS, partial(on_turn, record))
    except Exception:
        log.exception("on_turn failed")


def _withhold(turn: LiveTurn) -> None:
    record = turn.record
    allowed = [reply for reply in record.replies if reply.source in SOURCES[reply.mode]]
    if "fault" in turn.state:
        # A user's own last check has failed, so what it was to check is not sent.
        record.errors.append(turn.state["fault"])
        record.replies, turn.dialogue.asking = [turn.dialogue.last_resort()], None
    elif len(allowed) < len(record.replies):
        record.errors.append("A reply was withheld because its source is not allowed in this mode.")
        record.replies = allowed or [turn.dialogue.last_resort()]


def _tell_what_was_missed(turn: LiveTurn) -> None:
    dialogue, record = turn.dialogue, turn.record
    if missed := turn.runtime.keeper.missed_writes():
        # The definition or what a tool reads has changed, so no flow is there to tell the outcome.
        record.flags += [f"{tool} was begun in an interrupted turn." for tool in missed]
        dialogue.asking = None
        with suppress(RenderError):
            record.replies = [dialogue.render("utter_outcome_unknown")]
    if dialogue.passed_over:
        with suppress(RenderError):
            # A question stays the last thing said.
            at = len(record.replies) - (dialogue.asking is not None)
            record.replies.insert(at, dialogue.render("utter_passed_over"))


async def _store_aside(turn: LiveTurn) -> None:
    """What is kept outside the session. The customer gets their answer even if this fails."""
    record, runtime = turn.record, turn.runtime
    try:
        await save_preferences(turn.dialogue, runtime.store, turn.resources.embedder)
    except Exception as error:
        record.errors.append(f"The customer's preferences could not be saved: {error!r}")
    if record.secrets and any(call.write for call in record.tool_calls):
        try:
            await run_io(partial(runtime.journal(record).hide, turn.dialogue.session.uid, record.secrets))
        except Exception as error:
            record.errors.append(f"The journal could not be masked: {error!r}")
