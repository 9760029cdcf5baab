"""A stored session as a conversation test in Rasa's format."""

from collections.abc import Iterator, Mapping
from io import StringIO
from typing import Any

from ruamel.yaml import YAML

from cuecard.core.calls import Outcome
from cuecard.core.codec import plain
from cuecard.core.errors import SessionError
from cuecard.core.observation import MASK
from cuecard.core.record import Turn
from cuecard.definition.flows import is_pattern
from cuecard.desk.archive import Archive
from cuecard.dialogue.resources import HANDOFF
from cuecard.stores import sessions, turns, writes
from cuecard.stores.turns import RETOLD


def as_test(archive: Archive, id: str, name: str | None = None) -> tuple[str, list[str]]:
    """The test file's text, and warnings for its author. Writes are stubbed, and reads run for real."""
    row, name = sessions.require(archive.db, id), name or f"session {id}"
    stored, warnings = turns.read(archive.db, id), []
    if cut := next((entry.turn.number for entry in stored if entry.context), None):
        stored = stored[: cut - 1]
        warnings.append(f"The test ends before turn {cut}, in which the operator's side took part.")
    said = [entry.turn for entry in stored if entry.turn.message is not None]
    if not said:
        raise SessionError(f"The session '{id}' has no message to make a test of.")
    warnings += _input_warnings(said, row.settings)
    about: dict[str, Any] = {key: row.settings[key] for key in ("customer", "locale") if key in row.settings}
    case = {"test_case": name, **about, "now": said[0].at, "steps": _steps(stored[0].turn, said)}
    made = writes.outcomes(archive.db, row.family, [key for entry in stored for key in entry.writes])
    stubs = {f"{name}::{tool}": _stub(outcome) for tool, outcome in reversed(made) if tool != HANDOFF}
    return _test_file(case, stubs), warnings


def _input_warnings(said: list[Turn], settings: Mapping[str, Any]) -> Iterator[str]:
    """Warn of the session's inputs that the test lacks: masked values and variables."""
    if masked := [str(turn.number) for turn in said if MASK in (turn.message or "")]:
        yield f"Replace {MASK} with a test value in the steps from turn {', '.join(masked)}."
    if settings.get("variables"):
        yield "The session had variables, which a test does not set."


def _test_file(case: dict[str, Any], stubs: dict[str, Any]) -> str:
    yaml, text = YAML(pure=True), StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(plain({"test_cases": [case]} | ({"stub_custom_actions": stubs} if stubs else {})), text)
    return text.getvalue()


def _steps(first: Turn, said: list[Turn]) -> list[dict[str, Any]]:
    steps = list(map(_step, said))
    if first.message is None and first.flow:
        # The first message answers what the greeting began, and only plain steps can ask for a greeting.
        return [plain_step for step in (_step(first), *steps) for plain_step in _unfolded(step)]
    return steps


def _step(turn: Turn) -> dict[str, Any]:
    assertions: list[dict[str, Any]] = [
        {event.kind: event.name if event.kind == "flow_started" else {"flow_id": event.name}}
        for event in turn.events
        if event.kind.startswith("flow_") and not is_pattern(event.name)
    ]
    assertions += [
        {"tool_called": {"name": call.name, "args": {k: v for k, v in call.args.items() if v != MASK}}}
        for call in turn.tool_calls
        if call.write and call.name != HANDOFF
    ]
    own = [reply for reply in turn.replies if RETOLD not in reply.metadata]
    assertions += [{"bot_uttered": {"utter_name": reply.response}} for reply in own if reply.response]
    step = {
        "user": turn.message,
        "commands": turn.proposed if turn.reader not in (None, "button") or turn.model_calls else None,
        "assertions": assertions or None,
    }
    return {key: value for key, value in step.items() if value is not None}


def _unfolded(step: dict[str, Any]) -> list[dict[str, Any]]:
    """The step, with its replies and writes as steps of their own."""
    assertions = step.pop("assertions", [])
    return [
        *([step] if step else []),
        *(each for each in assertions if "tool_called" in each),
        *({"utter": each["bot_uttered"]["utter_name"]} for each in assertions if "bot_uttered" in each),
    ]


def _stub(outcome: Outcome) -> dict[str, Any]:
    if outcome.status == "refused":
        reply = outcome.replies[0] if outcome.replies else None
        refusal = {"reason": reply.text if reply else "", "response": reply and reply.response}
        return {"refuse": refusal | {"ask": outcome.ask} | outcome.values}
    if outcome.status != "done":
        return {"error": outcome.error or "It never reported back."}
    stub = {
        "result": outcome.data,
        "events": [{"event": "slot", "name": name, "value": value} for name, value in outcome.slots.items()],
        "responses": [{"text": r.text} if r.text else {"response": r.response} for r in outcome.replies],
    }
    return {key: value for key, value in stub.items() if value not in (None, [])}
