"""What the model is asked during an interview, and when it ends."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core import commands as c
from cuecard.dialogue.interview.agenda import Agenda
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.updates import INTERVIEW_COMMANDS, REASONS, may_not_end, plan_agenda
from cuecard.dialogue.situation import situation
from cuecard.graph.work import Work
from cuecard.language.chat import BadAnswerError
from cuecard.language.facts import has_question
from cuecard.planning.answers import Plan
from cuecard.planning.message import Steering, flow_forms, listed_flows, shortlisted_flows
from cuecard.planning.prompts import SCALARS, TEXT, many, one_of, or_null, prompt, record
from cuecard.replies.knowledge import knowledge

_BREAKS_OFF = (c.StartFlow, c.HumanHandoff, c.CancelFlow, c.CallTool, c.RepeatLastBotMessages)


def brief_interview(work: Work, run: InterviewRun) -> tuple[list[BaseMessage], dict[str, Any]]:
    dialogue, artifact, now = work.dialogue, run.artifact, situation(work.dialogue)
    strict, steering = dialogue.mode == "strict", Steering(work)
    others = [flow for flow in shortlisted_flows(work, now) if flow not in (now.flow, run.state.name)]
    reasons = [reason for reason in REASONS if not may_not_end(run, reason)]
    asks = strict or any(view.sensitive for view in artifact.fields.values())
    messages = prompt(
        "interview",
        **knowledge(work) | steering.values(),
        interview=run.definition,
        form=artifact.describe(),
        current=artifact.current(),
        strict=strict,
        asks=asks,
        has_flows=bool(dialogue.definition.user_flows.keys() - {now.flow, run.state.name}),
        flows=listed_flows(work, others),
        agenda=run.agenda.describe() if run.agenda.items else None,
        last=run.out_of_budget,
        unanswered=artifact.open,
        advice=run.pace.advice(dialogue.now) if run.pace else "",
        opening=not run.state.question,
        failed=run.complaints,
        complaint=work.complaints[-1] if work.complaints else None,
    )
    forms = [record(command=one_of("UpdateField"), **_update(run))]
    if run.pace:
        forms.append(
            record(command=one_of("UpdateAgenda"), value=many(record(title=TEXT, turns={"type": "integer"})))
        )
    if run.state.question:
        forms.append(record(command=one_of("EndInterview"), reason=one_of(*reasons)))
    if work.turn.reader is None and work.message:
        bare = one_of("HumanHandoff", *["SkipQuestion"] * bool(run.state.asked))
        forms += [*flow_forms(work, now, others), *steering.forms(), record(command=bare)]
    speech = {"ask": or_null(one_of(*artifact.fields))} if asks else {}
    speech |= {} if strict else {"draft": TEXT}
    return messages, record(reasoning=TEXT, **steering.schema(), commands=many({"anyOf": forms}), **speech)


def read_interview(work: Work, run: InterviewRun, plan: Plan, *, last_try: bool) -> list[c.Command]:
    """The commands to carry out. An answer that neither replies nor ends is asked for again."""
    commands = [x for x in plan.commands if not isinstance(x, c.SearchAndReply | c.ChitChat | c.Clarify)]
    if work.turn.reader is not None or not work.message:
        # The message, if there is one, has already been acted on.
        commands = [x for x in commands if isinstance(x, (*INTERVIEW_COMMANDS, c.ApplyGuideline))]
    ends = [x for x in commands if isinstance(x, c.EndInterview)]
    if not (run.state.question or work.message):
        commands, ends = [x for x in commands if x not in ends], []
    faults = [why for command in commands if (why := _fault(run, command))]
    # On the last try the guards turn the faulty commands away, and the rest stand.
    if faults and (not last_try or len(faults) == len(commands)):
        raise BadAnswerError(faults[0])
    closes = bool(ends) or any(isinstance(x, (c.ApprovedReply, *_BREAKS_OFF)) for x in commands)
    if not (plan.draft or closes or work.dialogue.mode == "strict" or run.out_of_budget):
        raise BadAnswerError("It needs a draft, or EndInterview.")
    run.plans += 1
    view = run.artifact.fields.get(plan.ask or "")
    run.next_field = view.path if view and not view.composed else None
    if not plan.draft:
        run.draft = None
    elif ends:
        # Words of farewell must not be said by an interview that has to go on.
        run.draft = None if all(_fault(run, end) for end in ends) else "closes"
    else:
        run.draft = "asks" if has_question(plan.draft) else "tells"
    return commands


def _fault(run: InterviewRun, command: c.Command) -> str | None:
    """Why the command is not one that may be given now. A value that fails is repaired instead."""
    match command:
        case c.EndInterview(reason=reason):
            return may_not_end(run, reason)
        case c.UpdateField(field=field) if not run.paths(field):
            return f"The form has no field '{field[:60]}'."
        case c.UpdateAgenda(value=items) if run.pace:
            return plan_agenda(run, Agenda(), items)
    return None


def brief_final_update(work: Work, run: InterviewRun) -> tuple[list[BaseMessage], dict[str, Any]]:
    artifact = run.artifact
    values = {"interview": run.definition, "form": artifact.describe(), "current": artifact.current()}
    schema = record(
        reasoning=TEXT, updates=many(record(**_update(run))), resets=many(one_of(*artifact.fields))
    )
    return prompt(
        "final_update",
        **knowledge(work),
        **values,
        failed=run.complaints,
        unanswered=list(artifact.missing),
    ), schema


def _update(run: InterviewRun) -> dict[str, Any]:
    return {"field": one_of(*run.artifact.fields), "value": or_null(*SCALARS)}
