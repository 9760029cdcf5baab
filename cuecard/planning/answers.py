"""Reading what a model answered, in whatever form it chose."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from cuecard.core import commands as c
from cuecard.core.codec import encode, well_formed
from cuecard.core.errors import UnreadableError, suggest
from cuecard.core.masking import spellings
from cuecard.dialogue.flows.choices import members
from cuecard.dialogue.flows.records import unpacked
from cuecard.dialogue.guards.starts import with_resumes
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.runs import singles_out_run
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.state import Update
from cuecard.language.chat import BadAnswerError
from cuecard.replies.parts import with_draft


@dataclass(frozen=True)
class Plan:
    reasoning: str
    commands: list[c.Command]
    draft: str | None
    source: list[str]
    ask: str | None
    """In a strict interview, the field to ask for."""


def read_plan(turn: LiveTurn, answer: dict[str, Any], *, lenient: bool) -> Plan:
    """The answer as commands. Unless `lenient`, a name that does not exist is worth asking again."""
    listed, guidelines = answer.get("commands"), answer.get("guidelines") or []
    if not isinstance(listed, list) or not isinstance(guidelines, list):
        raise BadAnswerError('It needs "commands", a list.')
    commands: list[c.Command] = [c.ApplyGuideline(str(name)) for name in guidelines]
    for item in listed:
        try:
            command = read_command(item)
            if not lenient:
                _check_names(turn, command)
            commands += [command, *_remarks(turn, command, item)]
        except UnreadableError as error:
            if not lenient or len(listed) == 1:
                raise BadAnswerError(str(error)) from None
    commands = with_resumes(turn.dialogue, commands)
    commands, draft = with_draft(turn, commands, text_of(answer, "draft"))
    return Plan(
        text_of(answer, "reasoning") or "",
        commands,
        draft,
        texts_of(answer, "source"),
        text_of(answer, "ask"),
    )


def read_final_update(answer: dict[str, Any]) -> tuple[list[tuple[str, Any]], list[str]]:
    """The fields to update, with their values, and the fields to reset."""
    updates = [
        u for u in _listed(answer, "updates") if isinstance(u, dict) and {"field", "value"} <= u.keys()
    ]
    return [(str(u["field"]), u["value"]) for u in updates], list(map(str, _listed(answer, "resets")))


def text_of(answer: dict[str, Any], key: str) -> str | None:
    value = answer.get(key)
    text = well_formed(value).strip() if isinstance(value, str) else ""
    return text if text.lower() not in ("", "null", "none") else None


def texts_of(answer: dict[str, Any], key: str) -> list[str]:
    """The texts under a key that may hold one or several."""
    return [text for value in members(answer.get(key)) if (text := text_of({key: value}, key))]


def read_command(item: Any) -> c.Command:
    """A command from its JSON object or its text form."""
    if isinstance(item, str):
        return c.parse_command(item)
    if not isinstance(item, dict):
        raise UnreadableError('Each command is an object with a "command" key.')
    name = str(item.get("command"))
    if "(" in name:
        return c.parse_command(name)
    if name == c.SkipQuestion.keyword:
        return c.SkipQuestion(text_of(item, "slot") or "")
    return read_call(item) if name == c.CallTool.keyword else c.restore_command(encode(item))


def read_call(item: dict[str, Any]) -> c.CallTool:
    """A model's call. A strict schema has no open objects, so the arguments may come as JSON in a string.

    Arguments that cannot be read become None, which no guard admits.
    """
    args = item.get("args", item.get("value")) or {}
    try:
        args = json.loads(args) if isinstance(args, str) else args
    except (ValueError, RecursionError):
        args = None
    return c.CallTool(str(item.get("tool")), args)


def check_call(call: c.CallTool, tools: Collection[str]) -> None:
    """Raise if the call names no such tool or has no arguments by name, which is worth asking again."""
    if call.tool not in tools:
        name = call.tool[:60]
        raise BadAnswerError(f"There is no tool '{name}'. {suggest(name, tools)}".strip())
    if not isinstance(call.value, dict):
        raise BadAnswerError(f'The "args" of {call.tool} are not one JSON object.')


def _remarks(turn: LiveTurn, command: c.Command, item: Any) -> list[c.Command]:
    """The optional `words`, `flow` and `courtesy` as commands, so that a replay has them too."""
    if isinstance(item, dict) and isinstance(command, c.ChitChat) and item.get("courtesy") in c.COURTESIES:
        return [c.Courtesy(item["courtesy"])]
    if not (
        isinstance(item, dict) and isinstance(command, c.SetSlot | c.AddItem | c.EditCard | c.SearchAndReply)
    ):
        return []
    words, flow = text_of(item, "words"), text_of(item, "flow")
    is_secret = getattr(command, "slot", "").partition(".")[0] in turn.dialogue.resources.sensitive
    quote = (
        [c.Quote(words)] if words and words != str(getattr(command, "value", None)) and not is_secret else []
    )
    # The schema always has the key, so a model may fill it with whichever flow it has in mind.
    return [*quote, *([c.ForFlow(flow)] if flow and singles_out_run(turn.dialogue, flow) else [])]


def _check_names(turn: LiveTurn, command: c.Command) -> None:
    if isinstance(command, c.SkipQuestion):
        return  # It may name a card or an interview's field.
    definition = turn.definition
    if isinstance(command, c.CallTool):
        check_call(command, turn.resources.tools)
    for kind, known in (("flow", definition.flows), ("slot", definition.slots)):
        if (name := getattr(command, kind, None)) is not None and name.partition(".")[0] not in known:
            raise UnreadableError(f"There is no {kind} '{name[:60]}'. {suggest(name[:60], known)}".strip())


def _listed(answer: dict[str, Any], key: str) -> list[Any]:
    return list(answer[key]) if isinstance(answer.get(key), list) else []


def with_commands(turn: LiveTurn, commands: list[c.Command]) -> Update:
    """The update that passes a reading on. A value for a sensitive slot or field is a secret from here on."""
    dialogue = turn.dialogue
    run = InterviewRun.of(dialogue, dialogue.interviewing) if dialogue.interviewing else None
    for command in commands:
        if isinstance(command, c.SetSlot | c.AddItem | c.RemoveItem | c.InvalidAnswer):
            dialogue.guard_secret(command.slot.partition(".")[0], command.value)
        elif isinstance(command, c.CallTool) and isinstance(command.value, dict):
            for name, value in command.value.items():
                dialogue.guard_secret(name, value)
        elif isinstance(command, c.UpdateField) and run and run.sensitive(command.field):
            turn.record.secrets += spellings(unpacked(command.value))
    return turn.changes(session=run is not None) | {"commands": [command.dump() for command in commands]}
