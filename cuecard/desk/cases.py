"""A stored session as a conversation test, with the model's readings and the tools' answers written in."""

import re
from collections.abc import Iterator
from datetime import datetime
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from cuecard.core.codec import plain
from cuecard.core.commands import Draft, RepeatLastBotMessages, ReviewMode, UpdateField, UseLastChoices
from cuecard.core.errors import SessionError
from cuecard.core.observation import MASK
from cuecard.core.record import Reply, ToolCall, Turn
from cuecard.definition.flows import is_pattern
from cuecard.desk.archive import Archive
from cuecard.dialogue.resources import HANDOFF
from cuecard.stores import sessions, turns
from cuecard.stores.turns import RETOLD, Stored
from cuecard.tools.adapter.secrets import without_secrets

STAND_IN = "0000"
"""What a test's customer types in place of a secret, since a mask fills no slot."""

Json = dict[str, Any]

_HOST = ("slots", "event", "review", "human_reply", "notify")
_NOT_PLAYED = {"utter_button_out_of_date", "utter_settled_done", "utter_settled_not_done"}


def as_test(
    archive: Archive, id: str, name: str | None = None, *, steps: int | None = None
) -> tuple[str, list[str]]:
    """The test file's text, with at most so many `steps`, and warnings for its author."""
    row, stored = sessions.require(archive.db, id), turns.read(archive.db, id)
    if all(entry.turn.message is None for entry in stored):
        raise SessionError(f"The session '{id}' has no message to make a test of.")
    raw = turns.raw(archive.db, id, archive.raw_since())
    for entry in stored:
        for call, result in zip(entry.turn.tool_calls, raw.get(entry.turn.number, ()), strict=False):
            call.raw = result
    played = [entry for entry in stored if _can_be_played(entry)][:steps]
    case = {"test_case": name or f"session {id}", **without_secrets(plain(row.settings))}
    case |= {"real_writes": False, "steps": list(_steps(played))}
    return _yaml({"test_cases": [case]}), list(_warnings(stored, [entry.turn for entry in played]))


def _can_be_played(entry: Stored) -> bool:
    """A test has neither the marks of old buttons nor a person who settles a write."""
    turn = entry.turn
    has_cause = turn.message is not None or bool(entry.context) or turn.number == 1
    return has_cause and not any(reply.response in _NOT_PLAYED for reply in _own_replies(turn))


def _warnings(stored: list[Stored], played: list[Turn]) -> Iterator[str]:
    found = {
        "Left out, as an outdated button or a settled write": [
            entry.turn for entry in stored if not _can_be_played(entry)
        ],
        f"A secret is {STAND_IN} or {MASK}, so put in a test value if its form matters": [
            turn for turn in played if MASK in (turn.message or "")
        ],
        "What the model wrote or chose to say is not checked": list(filter(_is_model_worded, played)),
        "A tool's answer is no longer stored whole, so a read may run for real": [
            turn for turn in played if any(map(_is_lost, turn.tool_calls))
        ],
        "A write was not run again after a crash or a rewind, so the test may go otherwise": [
            turn for turn in played if any(call.replayed for call in turn.tool_calls)
        ],
        "The customer's remembered choices are not carried over": list(filter(_uses_memory, played)),
    }
    for what, some in found.items():
        if some:
            yield f"{what}: turn {', '.join(str(turn.number) for turn in some)}."


def _uses_memory(turn: Turn) -> bool:
    is_offered = any(reply.response == "utter_same_as_last_time" for reply in turn.replies)
    return is_offered or any(command.startswith(UseLastChoices.keyword) for command in turn.commands)


def _is_lost(call: ToolCall) -> bool:
    """Its raw result is past its retention, or it was stored before records had `extras`."""
    has_expired = call.raw is None and bool(call.observation is not None or call.calibrated)
    return call.outcome == "done" and (has_expired or call.extras is None)


def _steps(played: list[Stored]) -> Iterator[Json]:
    clock, answers = None, dict[str, Json]()
    for entry in played:
        turn, now = entry.turn, datetime.fromisoformat(entry.turn.at)
        host = {key: entry.context[key] for key in _HOST if key in entry.context}
        # A reminder is due at an exact moment.
        now = now if host else now.replace(microsecond=0)
        reads = [call for call in turn.tool_calls if not call.write]
        step = {
            **_said(turn),
            "host": host if host or turn.message is None else None,
            "now": None if now == clock else now.isoformat(),
            "calls": _calls(turn, answers) or None,
            "assertions": list(_assertions(turn)) or [{"tool_called": c.name} for c in reads[:1]] or None,
        }
        clock = now
        yield {key: value for key, value in step.items() if value is not None}


def _said(turn: Turn) -> Json:
    """The message, and what was made of it."""
    if turn.message is None:
        return {}
    is_read = turn.reader not in (None, "button") or turn.model_calls > turn.tool_model_calls
    if turn.reader == "local" and any(command.startswith(ReviewMode.keyword) for command in turn.proposed):
        is_read = False  # The guards take this only from the customer's own words.
    commands = [*turn.proposed, *_last_corrections(turn)]
    if turn.interview and turn.reader == "model" and not commands:
        # The model only talked. No commands at all would count as a message that was not understood.
        commands = [str(RepeatLastBotMessages())]
    return {
        "user": turn.message.replace(MASK, STAND_IN),
        "commands": [command.replace(MASK, STAND_IN) for command in commands] if is_read else None,
        "draft": _draft(turn),
    }


def _last_corrections(turn: Turn) -> list[str]:
    """What the model changed when it reread an interview that had ended."""
    changes = turn.interview.changes if turn.interview else []
    return [str(UpdateField(change["field"], change.get("after"))) for change in changes]


def _draft(turn: Turn) -> str | None:
    """The open reply as it was sent. Without it the turn would count as one that got nowhere."""
    if not _is_model_worded(turn) or turn.interview or turn.reader == "button":
        return None
    if any(command.startswith(Draft.keyword) for command in turn.proposed):
        return None
    return " ".join(reply.text for reply in _own_replies(turn) if _is_composed(reply, turn)) or None


def _is_model_worded(turn: Turn) -> bool:
    """An interview's questions are the model's too, or at least their order is."""
    return turn.model_calls > turn.tool_model_calls and bool(turn.compositions or turn.interview)


def _is_composed(reply: Reply, turn: Turn) -> bool:
    chosen = {name.partition("#")[0] for log in turn.compositions for name in log.chosen}
    return reply.source == "generated" or (reply.response or reply.source) in chosen


def _own_replies(turn: Turn) -> list[Reply]:
    return [reply for reply in turn.replies if RETOLD not in reply.metadata]


def _calls(turn: Turn, answers: dict[str, Json]) -> list[Json]:
    """The turn's calls, but for reads that answered as they last did. `answers` keeps those."""
    made = [
        (f"{call.name} {call.args}", call.write, _recorded(call))
        for call in turn.tool_calls
        if call.extras is not None or (call.write and call.outcome != "refused")
    ]
    new = {key for key, is_write, recorded in made if is_write or answers.get(key) != recorded}
    answers |= {key: recorded for key, _, recorded in made}
    varying = {key for key, is_write, recorded in made if is_write or answers[key] != recorded}
    first = {key: recorded for key, _, recorded in reversed(made)}
    return [each for key, _, each in made if key in varying or (key in new and each is first[key])]


def _recorded(call: ToolCall) -> Json:
    result = call.observation if call.raw is None else call.raw
    # Code may judge a result to be a failure or another customer's, and will do so again.
    has_returned = result is not None or (call.outcome == "refused" and not (call.extras or call.refusal))
    outcome = "done" if has_returned else call.outcome
    recorded = {
        "tool": call.name,
        "args": _arguments(call) or None,
        "outcome": None if outcome == "done" else outcome,
        "result": result,
        "extras": call.extras if call.extras and outcome == call.outcome else None,
        "error": None if has_returned else call.error,
    }
    return {key: value for key, value in recorded.items() if value is not None}


def _arguments(call: ToolCall) -> Json:
    if call.name == HANDOFF:
        return {}
    return {name: value for name, value in call.args.items() if MASK not in str(value)}


def _assertions(turn: Turn) -> Iterator[Json]:
    for event in turn.events:
        if event.kind.startswith("flow_") and not is_pattern(event.name):
            yield {event.kind: event.name}
    given = {event.name: event.value for event in turn.events if event.kind == "slot_set"}
    slots = [
        {"name": name, "value": value}
        for name, value in given.items()
        if value is not None and name in turn.slots and MASK not in str(value)
    ]
    if slots:
        yield {"slot_was_set": slots}
    for call in turn.tool_calls:
        if call.write:
            yield {"tool_called": {"name": call.name, "args": _arguments(call), "outcome": call.outcome}}
    for card in turn.cards:
        yield {"card_shown": {"title": card.title, "status": card.status}}
    fields = turn.interview.values if turn.interview else {}
    if known := {name: value for name, value in fields.items() if MASK not in str(value)}:
        yield {"field_is": known}
    for reply in _checked_replies(turn):
        if reply.response:
            yield {"bot_uttered": reply.response}
        elif words := max(reply.text.split(MASK), key=len).strip():
            yield {"bot_uttered": {"text_matches": re.escape(words).replace("\\ ", " ")}}


def _checked_replies(turn: Turn) -> list[Reply]:
    """Those that the turn gives again with no model."""
    replies = _own_replies(turn)
    if not _is_model_worded(turn):
        return replies
    if turn.interview or any(log.no_match or log.findings or log.cleared for log in turn.compositions):
        return []
    is_drafted = any(command.startswith(Draft.keyword) for command in turn.proposed)
    return [reply for reply in replies if is_drafted or not _is_composed(reply, turn)]


def _yaml(data: Json) -> str:
    yaml, text = YAML(pure=True), StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 2**31  # Folding a line can change its spaces.
    yaml.dump(_escaped(plain(data)), text)
    return text.getvalue()


def _escaped(value: Any) -> Any:
    """Only double quotes keep every line break and control character as it is."""
    if isinstance(value, dict):
        return {_escaped(key): _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    is_odd = isinstance(value, str) and not value.isprintable()
    return DoubleQuotedScalarString(value) if is_odd else value
