"""Urgent conditions: what happens when one holds, or may hold."""

from typing import Any, NamedTuple

from cuecard.core.commands import CheckUrgent, Command, UpdateField, Urgent
from cuecard.core.session import Frame
from cuecard.definition.flows import is_pattern
from cuecard.definition.model import Definition
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import end
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.updates import update

CHECK = "pattern_check_urgent"


class DeclaredUrgency(NamedTuple):
    """An urgent condition, with where it is declared."""

    interview: str
    question: str
    examples: list[str]


def urgent_conditions(definition: Definition) -> dict[str, DeclaredUrgency]:
    """The conditions of all the assistant's interviews, by name."""
    return {
        name: DeclaredUrgency(owner, interview.urgent_question(name), condition.examples)
        for owner, interview in definition.interviews.items()
        for name, condition in interview.urgent.items()
    }


def urgent_by_field(run: InterviewRun) -> str | None:
    """The condition whose field has been answered with a yes."""
    conditions = run.definition.urgent.items()
    return next((name for name, c in conditions if c.field and run.artifact.get(c.field) is True), None)


def take_alarm(dialogue: Dialogue, commands: list[Command]) -> bool:
    """Act on a message that says a condition holds. Of the rest of it, only the form's values are kept."""
    names = [command.condition for command in commands if isinstance(command, Urgent)]
    known = urgent_conditions(dialogue.definition) if names else {}
    # A model may get the name wrong, which must not silence the only condition that there is.
    names = [name for name in known if name in names or len(known) == 1]
    if names and dialogue.interviewing:
        run, tracer = InterviewRun.of(dialogue, dialogue.interviewing), Tracer(dialogue)
        for command in commands:
            if isinstance(command, UpdateField) and not update(run, command.field, command.value, tracer):
                dialogue.turn.commands.append(str(command))
    for name in names:
        dialogue.turn.commands.append(str(Urgent(name)))
        raise_alarm(dialogue, known[name].interview, name)
    return bool(names)


def checks(dialogue: Dialogue, commands: list[Command]) -> list[tuple[str, dict[str, Any]]]:
    """The patterns that put a doubt to the customer, before anything else is asked."""
    names = [command.condition for command in commands if isinstance(command, CheckUrgent)]
    known = urgent_conditions(dialogue.definition) if names else {}
    asked = [frame.context.get("condition") for frame in dialogue.session.stack if frame.flow == CHECK]
    wanted = [name for name in names if name in known and name not in asked]
    return [(CHECK, {"condition": name, "asks": known[name].question}) for name in wanted]


def settle_check(dialogue: Dialogue, frame: Frame) -> None:
    """The action that follows the answer to that question. A no also answers the condition's field."""
    name = frame.context["condition"]
    if not (declared := urgent_conditions(dialogue.definition).get(name)):
        return None
    if dialogue.slot("is_urgent"):
        return raise_alarm(dialogue, declared.interview, name, by=frame)
    field = dialogue.definition.interviews[declared.interview].urgent[name].field
    for holder in dialogue.flows:
        if field and holder.interview and holder.interview.name == declared.interview:
            InterviewRun.of(dialogue, holder.interview).artifact.update(field, False)
            holder.phase = "fill" if holder.interview.asked == field else holder.phase
    return None


def raise_alarm(dialogue: Dialogue, interview: str, name: str, by: Frame | None = None) -> None:
    """Say the condition's response, and end the interview with the flow that holds it. Nothing is asked."""
    condition, stack = dialogue.definition.interviews[interview].urgent[name], dialogue.session.stack
    dialogue.turn.flags.append(f"Urgent: {name}")
    for frame in [frame for frame in stack if is_pattern(frame.flow) and frame is not by and not frame.undos]:
        end(dialogue, frame, "cancelled", quietly=True)
    holders = [frame for frame in stack if frame.interview and frame.interview.name == interview]
    if len(dialogue.flows) > len(holders):
        dialogue.push("pattern_followup", action="action_listen")
    for frame in holders:
        _end_interview(dialogue, frame, condition.field)
    dialogue.say(dialogue.render(condition.utter))
    if condition.flow:
        dialogue.push(condition.flow)


def _end_interview(dialogue: Dialogue, frame: Frame, field: str | None) -> None:
    assert frame.interview
    run = InterviewRun.of(dialogue, frame.interview)
    if field:
        run.artifact.update(field, True)
    run.publish()
    dialogue.turn.interview, frame.interview = run.progress("urgent"), None
    run.close()
    end(dialogue, frame, "cancelled", quietly=True)
