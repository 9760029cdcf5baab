"""What the model is asked during an interview, and when it ends."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core import commands as c
from cuecard.dialogue.interview.agenda import Agenda
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.interview.updates import INTERVIEW_COMMANDS, REASONS, may_not_end, plan_agenda
from cuecard.dialogue.situation import situation
from cuecard.engine.answers import Plan
from cuecard.engine.knowledge import knowledge
from cuecard.engine.planning import Steering, flow_forms, listed_flows, shortlisted_flows
from cuecard.engine.work import Work
from cuecard.language.chat import BadAnswerError
from cuecard.language.facts import has_question
from cuecard.language.prompts import SCALARS, TEXT, many, one_of, or_null, prompt, record

_BREAKS_OFF = (c.StartFlow, c.HumanHandoff, c.CancelFlow, c.CallTool, c.RepeatLastBotMessages)


def brief_interview(work: Work, sitting: Sitting) -> tuple[list[BaseMessage], dict[str, Any]]:
    d, artifact, now = work.d, sitting.artifact, situation(work.d)
    strict, steering = d.mode == "strict", Steering(work)
    others = [flow for flow in shortlisted_flows(work, now) if flow not in (now.flow, sitting.state.name)]
    reasons = [reason for reason in REASONS if not may_not_end(sitting, reason)]
    asks = strict or any(view.sensitive for view in artifact.fields.values())
    messages = prompt(
        "interview",
        **knowledge(work) | steering.values(),
        interview=sitting.definition,
        form=artifact.describe(),
        current=artifact.current(),
        strict=strict,
        asks=asks,
        has_flows=bool(d.definition.user_flows.keys() - {now.flow, sitting.state.name}),
        flows=listed_flows(work, others),
        agenda=sitting.agenda.describe() if sitting.agenda.items else None,
        last=sitting.out_of_budget,
        unanswered=artifact.open,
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
        forms.append(record(command=one_of("EndInterview"), reason=one_of(*reasons)))
    if work.turn.reader is None and work.message:
        bare = one_of("HumanHandoff", *["SkipQuestion"] * bool(sitting.state.asked))
        forms += [*flow_forms(work, now, others), *steering.forms(), record(command=bare)]
    speech = {"ask": or_null(one_of(*artifact.fields))} if asks else {}
    speech |= {} if strict else {"draft": TEXT}
    return messages, record(reasoning=TEXT, **steering.schema(), commands=many({"anyOf": forms}), **speech)


def read_interview(work: Work, sitting: Sitting, plan: Plan, *, last_try: bool) -> list[c.Command]:
    """The commands to carry out. An answer that neither replies nor ends is asked for again."""
    commands = [x for x in plan.commands if not isinstance(x, c.SearchAndReply | c.ChitChat | c.Clarify)]
    if work.turn.reader is not None or not work.message:
        # The message, if there is one, has already been acted on.
        commands = [x for x in commands if isinstance(x, (*INTERVIEW_COMMANDS, c.ApplyGuideline))]
    ends = [x for x in commands if isinstance(x, c.EndInterview)]
    if not (sitting.state.question or work.message):
        commands, ends = [x for x in commands if x not in ends], []
    faults = [why for command in commands if (why := _fault(sitting, command))]
    # On the last try the guards turn the faulty commands away, and the rest stand.
    if faults and (not last_try or len(faults) == len(commands)):
        raise BadAnswerError(faults[0])
    closes = bool(ends) or any(isinstance(x, (c.Reply, *_BREAKS_OFF)) for x in commands)
    if not (plan.draft or closes or work.d.mode == "strict" or sitting.out_of_budget):
        raise BadAnswerError("It needs a draft, or EndInterview.")
    sitting.plans += 1
    view = sitting.artifact.fields.get(plan.ask or "")
    sitting.next_field = view.path if view and not view.composed else None
    if not plan.draft:
        sitting.draft = None
    elif ends:
        # Words of farewell must not be said by an interview that has to go on.
        sitting.draft = None if all(_fault(sitting, end) for end in ends) else "closes"
    else:
        sitting.draft = "asks" if has_question(plan.draft) else "tells"
    return commands


def _fault(sitting: Sitting, command: c.Command) -> str | None:
    """Why the command is not one that may be given now. A value that fails is repaired instead."""
    match command:
        case c.EndInterview(reason=reason):
            return may_not_end(sitting, reason)
        case c.UpdateField(field=field) if not sitting.paths(field):
            return f"The form has no field '{field[:60]}'."
        case c.UpdateAgenda(value=items) if sitting.pace:
            return plan_agenda(sitting, Agenda(), items)
    return None


def brief_final_update(work: Work, sitting: Sitting) -> tuple[list[BaseMessage], dict[str, Any]]:
    artifact = sitting.artifact
    values = {"interview": sitting.definition, "form": artifact.describe(), "current": artifact.current()}
    schema = record(
        reasoning=TEXT, updates=many(record(**_update(sitting))), resets=many(one_of(*artifact.fields))
    )
    return prompt(
        "final_update",
        **knowledge(work),
        **values,
        failed=sitting.complaints,
        unanswered=list(artifact.missing),
    ), schema


def _update(sitting: Sitting) -> dict[str, Any]:
    return {"field": one_of(*sitting.artifact.fields), "value": or_null(*SCALARS)}
