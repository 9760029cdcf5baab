"""What the model is asked during an interview, and when it ends."""

from typing import Any, Literal

from langchain_core.messages import BaseMessage

from cuecard.core import commands as c
from cuecard.core.codec import plain
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.interview.agenda import Agenda
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.interview.updates import INTERVIEW_COMMANDS, REASONS, may_not_end, plan_agenda
from cuecard.dialogue.interview.urgent import urgent_conditions
from cuecard.dialogue.situation import situation
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.chat import BadAnswerError
from cuecard.language.facts import has_question
from cuecard.language.sentences import STOPS
from cuecard.planning.answers import Plan
from cuecard.planning.forms import guidelines_key, shared_forms
from cuecard.planning.message import Steering, listed_flows, open_flows, shortlisted_flows
from cuecard.planning.prompts import SCALARS, TEXT, many, one_of, or_null, prompt, record
from cuecard.replies.knowledge import knowledge

_BREAKS_OFF = (
    c.StartFlow,
    c.ResumeFlow,
    c.StartAnother,
    c.HumanHandoff,
    c.CancelFlow,
    c.CallTool,
    c.RepeatLastBotMessages,
    c.Urgent,
)


def brief_interview(turn: LiveTurn, run: InterviewRun) -> tuple[list[BaseMessage], dict[str, Any]]:
    dialogue, artifact, now = turn.dialogue, run.artifact, situation(turn.dialogue)
    strict, steering = dialogue.mode == "strict", Steering(turn)
    others = [flow for flow in shortlisted_flows(turn, now) if flow not in (now.flow, run.state.name)]
    asks = strict or any(view.sensitive for view in artifact.fields.values())
    messages = prompt(
        "interview",
        **knowledge(turn) | steering.values(),
        interview=run.definition,
        form=artifact.describe(),
        current=artifact.current(),
        strict=strict,
        asks=asks,
        has_flows=bool(dialogue.definition.user_flows.keys() - {now.flow, run.state.name}),
        flows=listed_flows(turn, others),
        **open_flows(turn, others),
        agenda=run.agenda.describe() if run.agenda.items else None,
        last=run.out_of_budget,
        unanswered=artifact.open,
        advice=run.pace.advice(dialogue.now) if run.pace else "",
        opening=not run.state.question,
        failed=run.complaints,
        in_doubt=list(run.state.doubts) if run.plans else [],
        offered=(run.state.asked, plain(run.state.offered)) if run.state.offered and not run.plans else None,
        urgent=urgent_conditions(dialogue.definition),
        complaint=turn.dialogue.complaints[-1] if turn.dialogue.complaints else None,
    )
    forms = [record(command=one_of("UpdateField"), **_update(run))]
    if run.pace:
        forms.append(
            record(command=one_of("UpdateAgenda"), value=many(record(title=TEXT, turns={"type": "integer"})))
        )
    forms.append(record(command=one_of("EndInterview"), reason=one_of(*REASONS)))
    forms += [*shared_forms(turn.resources), record(command=one_of("HumanHandoff", "SkipQuestion"))]
    speech = {"ask": or_null(one_of(*artifact.fields))} if asks else {}
    speech |= {} if strict else {"draft": TEXT}
    return messages, record(
        reasoning=TEXT, **guidelines_key(turn.resources), commands=many({"anyOf": forms}), **speech
    )


def read_interview(turn: LiveTurn, run: InterviewRun, plan: Plan, *, last_try: bool) -> list[c.Command]:
    """The commands to carry out. An answer that neither replies nor ends is asked for again."""
    question = _question(turn, plan)
    commands = _in_order_now(turn, run, plan.commands, asks=question is not None)
    ends = [command for command in commands if isinstance(command, c.EndInterview)]
    faults = [why for command in commands if (why := _fault(run, command))]
    # On the last try the guards turn the faulty commands away, and the rest stand.
    if faults and (not last_try or len(faults) == len(commands)):
        raise BadAnswerError(faults[0])
    closes = any(isinstance(x, (c.EndInterview, c.ApprovedReply, *_BREAKS_OFF)) for x in commands)
    if not (plan.draft or closes or turn.dialogue.mode == "strict" or run.out_of_budget):
        raise BadAnswerError("It needs a draft, or EndInterview.")
    run.plans += 1
    if question is not None and turn.record.reader is None and _draft_answers(turn, commands):
        run.owes_answer = question
    view = run.artifact.fields.get(plan.ask or "")
    run.next_field = view.path if view and not view.composed else None
    run.draft = _kind_of_draft(run, plan.draft, ends)
    return commands


def _question(turn: LiveTurn, plan: Plan) -> list[str] | None:
    """The customer's words for a question that needs an open answer, if the model says that there is one."""
    if c.SearchAndReply() not in plan.commands:
        return None
    after = plan.commands[plan.commands.index(c.SearchAndReply()) + 1 :][:1]
    if after and isinstance(after[0], c.Quote):
        words = Tracer(turn.dialogue).own_words(after[0].value)
        return [words.rstrip(STOPS)] if words else []
    # On its own, or beside an approved reply, the command only says that there is a draft.
    is_bare = all(isinstance(x, c.SearchAndReply | c.ApplyGuideline) for x in plan.commands)
    has_reply = any(isinstance(x, c.ApprovedReply) for x in plan.commands)
    return None if plan.draft and (is_bare or has_reply) else []


def _in_order_now(
    turn: LiveTurn, run: InterviewRun, given: list[c.Command], *, asks: bool
) -> list[c.Command]:
    commands = [x for x in given if not isinstance(x, c.ChitChat | c.Clarify)]
    if not asks or _draft_answers(turn, commands):
        dropped = [at for at, x in enumerate(commands) if isinstance(x, c.SearchAndReply)]
        commands = [
            x
            for at, x in enumerate(commands)
            if at not in dropped and not (isinstance(x, c.Quote) and at - 1 in dropped)
        ]
    if turn.record.reader is not None or not turn.message:
        # The message, if there is one, has already been acted on.
        commands = [x for x in commands if isinstance(x, (*INTERVIEW_COMMANDS, c.ApplyGuideline))]
    if not (run.state.question or turn.message):
        commands = [x for x in commands if not isinstance(x, c.EndInterview)]
    return commands


def _draft_answers(turn: LiveTurn, commands: list[c.Command]) -> bool:
    """Whether the interview's own next message is where a question of the customer's gets its answer."""
    return turn.dialogue.mode != "strict" and not any(isinstance(x, _BREAKS_OFF) for x in commands)


def _kind_of_draft(
    run: InterviewRun, draft: str | None, ends: list[c.EndInterview]
) -> Literal["asks", "tells", "closes"] | None:
    if not draft:
        return None
    if ends:
        # Words of farewell must not be said by an interview that has to go on.
        return None if all(_fault(run, end) for end in ends) else "closes"
    return "asks" if has_question(draft) else "tells"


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


def brief_final_update(turn: LiveTurn, run: InterviewRun) -> tuple[list[BaseMessage], dict[str, Any]]:
    artifact = run.artifact
    values = {"interview": run.definition, "form": artifact.describe(), "current": artifact.current()}
    schema = record(
        reasoning=TEXT, updates=many(record(**_update(run))), resets=many(one_of(*artifact.fields))
    )
    return prompt(
        "final_update",
        **knowledge(turn),
        **values,
        failed=run.complaints,
        unanswered=list(artifact.missing),
    ), schema


def _update(run: InterviewRun) -> dict[str, Any]:
    return {"field": one_of(*run.artifact.fields), "value": or_null(*SCALARS)}
