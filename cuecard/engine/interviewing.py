"""What the model is asked during an interview, and when it ends."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core import commands as c
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.interview.updates import INTERVIEW_COMMANDS, may_not_end
from cuecard.dialogue.situation import situation
from cuecard.engine.answers import Plan
from cuecard.engine.knowledge import knowledge
from cuecard.engine.planning import Steering, flow_forms, listed_flows, shortlisted_flows
from cuecard.engine.work import Work
from cuecard.language.chat import BadAnswerError
from cuecard.language.prompts import SCALARS, TEXT, many, one_of, or_null, prompt, record

_BREAKS_OFF = (c.StartFlow, c.HumanHandoff, c.CancelFlow, c.CallTool, c.RepeatLastBotMessages)


def brief_interview(work: Work, sitting: Sitting) -> tuple[list[BaseMessage], dict[str, Any]]:
    d, artifact, now = work.d, sitting.artifact, situation(work.d)
    strict, steering = d.mode == "strict", Steering(work)
    others = [flow for flow in shortlisted_flows(work, now) if flow not in (now.flow, sitting.state.name)]
    messages = prompt(
        "interview",
        **knowledge(work) | steering.values(),
        interview=sitting.definition,
        form=artifact.describe(),
        current=artifact.current(),
        strict=strict,
        has_flows=len(d.definition.user_flows) > 1,
        flows=listed_flows(work, others),
        agenda=sitting.agenda.describe(),
        advice=sitting.pace.advice(d.now) if sitting.pace else "",
        opening=not sitting.state.question,
        failed=sitting.complaints,
        complaint=work.complaints[-1] if work.complaints else None,
    )
    forms = [record(command=one_of("UpdateField"), **_update(sitting))]
    if sitting.pace:
        forms.append(
            record(command=one_of("UpdateAgenda"), value=many(record(title=TEXT, turns={"type": "integer"})))
        )
    if sitting.state.question:
        reasons = [reason for reason in ("done", "rule", "customer_left") if not may_not_end(sitting, reason)]
        forms.append(record(command=one_of("EndInterview"), reason=one_of(*reasons)))
    if work.turn.reader is None and work.message:
        forms += [*flow_forms(work, now, others), *steering.forms(), record(command=one_of("HumanHandoff"))]
    speech = {"ask": or_null(one_of(*artifact.fields))} if strict else {"draft": TEXT}
    return messages, record(reasoning=TEXT, **steering.schema(), commands=many({"anyOf": forms}), **speech)


def read_interview(work: Work, sitting: Sitting, plan: Plan, *, last_try: bool) -> list[c.Command]:
    """The commands to carry out. An answer that neither replies nor ends is asked for again."""
    commands = [x for x in plan.commands if not isinstance(x, c.SearchAndReply | c.ChitChat | c.Clarify)]
    if work.turn.reader is not None or not work.message:
        # The message, if there is one, has already been acted on.
        commands = [x for x in commands if isinstance(x, (*INTERVIEW_COMMANDS, c.ApplyGuideline))]
    if not sitting.state.question:
        commands = [x for x in commands if not isinstance(x, c.EndInterview)]
    for command in [] if last_try else commands:
        if isinstance(command, c.EndInterview) and (why := may_not_end(sitting, command.reason)):
            raise BadAnswerError(why)
        if isinstance(command, c.UpdateField) and not sitting.paths(command.field):
            raise BadAnswerError(f"The form has no field '{command.field[:60]}'.")
    closes = any(isinstance(x, (c.EndInterview, c.Reply, *_BREAKS_OFF)) for x in commands)
    if not (plan.draft or closes or work.d.mode == "strict" or sitting.out_of_budget):
        raise BadAnswerError("It needs a draft, or EndInterview.")
    sitting.plans += 1
    sitting.next_field = plan.ask
    sitting.ended_by_model = any(
        isinstance(x, c.EndInterview) and not may_not_end(sitting, x.reason) for x in commands
    )
    return commands


def brief_final_update(work: Work, sitting: Sitting) -> tuple[list[BaseMessage], dict[str, Any]]:
    artifact = sitting.artifact
    values = {"interview": sitting.definition, "form": artifact.describe(), "current": artifact.current()}
    schema = record(
        reasoning=TEXT, updates=many(record(**_update(sitting))), resets=many(one_of(*artifact.fields))
    )
    return prompt("final_update", **knowledge(work), **values), schema


def _update(sitting: Sitting) -> dict[str, Any]:
    return {"field": one_of(*sitting.artifact.fields), "value": or_null(*SCALARS)}
