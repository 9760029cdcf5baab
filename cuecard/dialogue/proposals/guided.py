"""A guideline's call is a proposal of one call. It differs in who hears of a fault, and who words the reply.

A policy's model is told what was wrong, and code tells the outcome. Under a guideline the customer is asked
for what is lacking, and the outcome is a composed reply.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from cuecard.core.codec import plain
from cuecard.core.commands import CallTool
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue, Open
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.guards.slots import MAX_READ_BACK
from cuecard.dialogue.naming import wanted_label
from cuecard.dialogue.proposals.telling import tell_writes, written


def is_guided(frame: Frame) -> bool:
    return "guidelines" in frame.context


def as_meant(dialogue: Dialogue, command: CallTool, tracer: Tracer) -> CallTool:
    """The call without the arguments that the model left open, as it is told to, or that the tool lacks.

    A value with no evidence is withheld, as None, so that the model's own words never enter the session.
    """
    parameters = dialogue.resources.tools[command.tool].parameters
    given = {k: v for k, v in command.value.items() if k in parameters and v not in (None, "")}
    for argument, value in given.items():
        dialogue.guard_secret(argument, value)
    signature = dialogue.resources.tools[command.tool]
    typed, _ = signature.check(given, dialogue.now)
    choices = signature.choices & typed.keys()

    def is_founded(name: str, value: Any) -> bool:
        if tracer.traced(value) or (signature.settings.read_only and tracer.is_search(value)):
            return True
        if not shows_argument(dialogue, command.tool, name):
            return False
        is_short = len(dialogue.show(value)) <= MAX_READ_BACK
        return tracer.abridges(value) or (is_short and tracer.has_source(value) and tracer.printable(value))

    args = {k: v if k in choices or is_founded(k, typed.get(k, v)) else None for k, v in given.items()}
    return CallTool(command.tool, args)


def shows_argument(dialogue: Dialogue, tool: str, name: str) -> bool:
    """Whether the customer sees this argument before the call is made, in whichever wording confirms it."""
    if not dialogue.resources.tools[tool].settings.needs_consent:
        return False
    responses, question = dialogue.definition.responses, "utter_ask_call_confirmed"
    if not (own := responses.get(f"utter_confirm_{tool}")):
        # The built-in question shows every argument.
        return responses[question] is dialogue.definition.language_file().replies[question]
    return all(
        any(name in path[:2] for template in variation.templates() for path in template.paths)
        for variation in own.variations
    )


def is_repeat(dialogue: Dialogue, call: CallTool) -> bool:
    signature = dialogue.resources.tools[call.tool]
    args, invalid = signature.check(call.value, dialogue.now)
    lacks = any(required and name not in args for name, required in signature.parameters.items())
    if invalid or lacks or None in call.value.values():
        return False
    made = (entry.args for entry in dialogue.turn.tool_calls if entry.name == call.tool)
    return any(plain(args).items() <= earlier.items() for earlier in made)


def is_queued(dialogue: Dialogue, call: CallTool) -> bool:
    """Whether an earlier message asked for this very write, and its confirmation is still to come."""
    queued = (frame for frame in dialogue.session.stack if is_guided(frame) and frame.status == "queued")
    writes = (write for frame in queued for write in frame.context.get("writes", ()))
    return any((write["tool"], plain(write["args"])) == (call.tool, plain(call.value)) for write in writes)


def proposal(dialogue: Dialogue, command: CallTool) -> dict[str, Any]:
    """What `pattern_proposal` works from."""
    args = {name: value for name, value in command.value.items() if value is not None}
    withheld = [name for name in command.value if name not in args]
    call = {"tool": command.tool, "args": args, "guided": True, "withheld": withheld}
    kind = "reads" if dialogue.resources.tools[command.tool].settings.read_only else "writes"
    return {kind: [call], "guidelines": dialogue.turn.guidelines}


def ask_for(dialogue: Dialogue, faults: Mapping[str, Any]) -> None:
    """Set `std.missing_params` and `std.invalid_params`, so that a response can ask for them."""
    std, label = dialogue.std, partial(wanted_label, dialogue)
    if faults["missing"]:
        std["missing_params"] = [*(std["missing_params"] or ()), *map(label, faults["missing"])]
    if faults["invalid"]:
        std["invalid_params"] = {label(name): value for name, value in faults["invalid"].items()}


def has_question_to_come(dialogue: Dialogue) -> bool:
    """Whether a call of this message has yet to be put to the customer."""
    stack = dialogue.session.stack
    return any(
        is_guided(frame) and frame.status == "queued" and _will_ask(dialogue, frame) for frame in stack
    )


def _will_ask(dialogue: Dialogue, frame: Frame) -> bool:
    tools = dialogue.resources.tools
    return any(tools[call["tool"]].settings.needs_consent for call in frame.context.get("writes", ()))


def reply(dialogue: Dialogue, frame: Frame) -> Open | None:
    """One reply covers all the calls of a message, so the last of them asks for it."""
    kept = [name for name in frame.context["guidelines"] if name in dialogue.definition.guidelines]
    dialogue.turn.guidelines = list(dict.fromkeys([*dialogue.turn.guidelines, *kept]))
    queued = [other for other in dialogue.session.stack if is_guided(other) and other.status == "queued"]
    # What a read has found does not wait for the answer to a write's confirmation, which may be no.
    more = any(not (frame.context.get("looked") and _will_ask(dialogue, other)) for other in queued)
    if written(dialogue) and not _is_all_that_was_asked(dialogue):
        # A draft might answer only the rest of the message.
        tell_writes(dialogue, [])
        has_calls = any(command.startswith(CallTool.__name__) for command in dialogue.turn.commands)
        if not (has_calls or dialogue.supplied):
            return None
    if more and has_question_to_come(dialogue):
        # The reply that would cover both calls comes only after another message.
        tell_writes(dialogue, [])
    return None if more else Open("guideline")


def _is_all_that_was_asked(dialogue: Dialogue) -> bool:
    """Whether the message holds only a call, with the look-ups that led to it, or the yes to one."""
    has_question = any(frame.flow == "pattern_search" for frame in dialogue.session.stack)
    commands = dialogue.turn.commands
    is_chain = dialogue.rounds > 0 and all(command.startswith(CallTool.__name__) for command in commands)
    return (len(commands) <= 1 or is_chain) and not has_question
