"""How a turn begins, and what becomes of one that new input finds unfinished."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from langchain_core.messages import AnyMessage, HumanMessage

from cuecard.core.bridge import run_io
from cuecard.core.buttons import unmarked
from cuecard.core.calls import Request
from cuecard.core.codec import well_formed
from cuecard.core.session import SessionState
from cuecard.dialogue.secrets import note_sensitive_answer, note_typed_secrets
from cuecard.dialogue.turns import open_turn
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.preferences import load_preferences
from cuecard.graph.secrets import given_secrets, session_secrets
from cuecard.graph.state import Json, Update


async def begin_turn(turn: LiveTurn) -> Update:
    """Take the customer's message and bring the session up to date."""
    turn.record.message = _take_message(turn)
    to_read = await open_dialogue(turn)
    dialogue = turn.dialogue
    if to_read and (turn.record.number == 1 or dialogue.starts_session):
        # What an author runs at the start of a session may decide which flows can be asked for.
        dialogue.unread = turn.resources.starts_with_work
        if not dialogue.unread:
            dialogue.session.stack.pop()
    update = turn.changes()
    if draft := dialogue.context.draft:
        update["planned"] = {"draft": draft}
    return update | ({"needs": "listen"} if to_read and not dialogue.unread else {})


async def start_over(turn: LiveTurn, session: Json | None) -> None:
    """Back to the session as it was stored, as if the message had said nothing."""
    record, seen = turn.record, turn.dialogue.session.seen
    record.replies, record.commands, record.events, record.guidelines = [], [], [], []
    record.cards, record.checklist, record.interview = [], [], None
    # Who has signed in, and each wrong guess, outlast a failed turn.
    identity = turn.dialogue.session.sign_in
    turn.dialogue = turn.new_dialogue(session)
    turn.dialogue.session.sign_in = identity
    _take_message(turn)
    turn.dialogue.session.seen = seen
    await open_dialogue(turn)


async def open_dialogue(turn: LiveTurn) -> bool:
    """Whether there is a message to read."""
    dialogue, cache = turn.dialogue, turn.runtime.cache
    note_typed_secrets(dialogue)
    turn.record.secrets += session_secrets(dialogue, turn.resources, turn.observation)
    try:
        await load_preferences(dialogue, turn.runtime.store)
    except Exception as error:
        turn.record.errors.append(f"The customer's preferences could not be read: {error!r}")
    to_read = open_turn(dialogue)
    note_sensitive_answer(dialogue)
    found = await turn.hook("on_variables")
    if isinstance(found, Mapping):
        dialogue.context = cache.context = replace(
            cache.context, variables={**found, **cache.context.variables}
        )
        dialogue.std["variables"] |= cache.context.variables
        turn.record.secrets += given_secrets(cache.context)
    elif found is not None:
        turn.record.errors.append(f"on_variables returned {type(found).__name__}, not a mapping.")
    return to_read


async def carry_on(turn: LiveTurn) -> Update | None:
    """The update that takes up an unfinished turn, or None if a new message may take its place.

    It may until a write has begun: from then on, the customer must hear how that ends.
    """
    state, session = turn.state, turn.dialogue.session
    waiting = {} if state.get("needs") == "listen" else {"continued": True}
    said = _unanswered(state["messages"], session)
    if not said:
        return waiting
    if not await _has_begun_a_write(turn):
        return None
    session.seen = state["messages"][said.stop - 1].id
    # The same words again are the same message.
    turn.dialogue.passed_over |= any(
        unmarked(state["messages"][index].text) != turn.message for index in said
    )
    return turn.changes() | waiting


async def _has_begun_a_write(turn: LiveTurn) -> bool:
    if any(call.write for call in turn.record.tool_calls):
        return True
    request = Request.restore(turn.state["call"]) if "call" in turn.state else None
    if request is None or request.key is None:
        return False
    return await run_io(partial(turn.runtime.journal(turn.record).knows, request))


def _unanswered(messages: Sequence[AnyMessage], session: SessionState) -> range:
    """Where the customer's last words stand, if they have not been answered. Several may be in a row."""
    end = next((i for i in reversed(range(len(messages))) if isinstance(messages[i], HumanMessage)), -1) + 1
    start = end
    while start and isinstance(messages[start - 1], HumanMessage) and messages[start - 1].id != session.seen:
        start -= 1
    return range(start, end)


def _take_message(turn: LiveTurn) -> str | None:
    messages, session = turn.state.get("messages", []), turn.dialogue.session
    if not (said := _unanswered(messages, session)):
        return None
    # If a host's other agent spoke last, a yes is to its question and not to ours.
    shown = turn.dialogue.context.last_shown
    if shown is None:
        earlier = (messages[index] for index in reversed(range(said.start)))
        shown = next((message.text for message in earlier if message.type == "ai" and message.text), None)
    if shown is not None and session.last_replies and not _is_last_reply(shown, session):
        session.asking = None
    session.seen = messages[said.stop - 1].id
    return well_formed("\n".join(messages[index].text for index in said))


def _is_last_reply(shown: str, session: SessionState) -> bool:
    """A thread has the replies of a desk's turns masked, as the session's history has."""
    masked = [entry.text for entry in session.history[-1:] if entry.speaker == "assistant"]
    return session.last_replies[-1].text in shown or shown in masked
