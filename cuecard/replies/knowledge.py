"""What a model is told of the world in this turn, and what its words are then checked against."""

from functools import partial
from typing import Any

from cuecard.core.bridge import is_blocking, run_io, within
from cuecard.core.observation import Observation
from cuecard.core.session import Fetched
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.guidelines import may_choose, variants
from cuecard.dialogue.guards.slot_evidence import evidence
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.graph.work import Work
from cuecard.language.evidence import Evidence
from cuecard.stores.documents import Passage

OBSERVATIONS = 6
REPLIES = 8
PASSAGES = 3
PASSAGE_CHARACTERS = 1500
EARLIER_MESSAGE_CHARACTERS = 500
RETRIEVER_SECONDS = 10


async def look_up(work: Work) -> None:
    """Search the documents and run the retrievers, once a turn. One that fails is left out."""
    if work.passages is not None:
        return
    resources, work.passages = work.resources, []
    if resources.documents and work.message:
        work.passages += await run_io(partial(resources.documents.search, work.message, PASSAGES))
    for name, retriever in resources.retrievers.items() if work.message else ():
        try:
            invoke = retriever.invoke if is_blocking() else retriever.ainvoke
            found = await within(RETRIEVER_SECONDS, invoke, work.message)
        except Exception as error:
            work.turn.errors.append(f"The retriever {name} failed: {error!r}")
            continue
        if found:
            work.dialogue.extra[name] = [
                {**document.metadata, "text": document.page_content} for document in found
            ]
        work.passages += [
            Passage(str(document.metadata.get("source", name)), document.page_content[:PASSAGE_CHARACTERS], 0)
            for document in found[:PASSAGES]
        ]


def live_calls(work: Work) -> list[Fetched]:
    calls = work.dialogue.session.fetched
    return [c for c in calls if not c.expired and c.data is not None and not c.lasting][-OBSERVATIONS:]


def observation_of(work: Work, call: Fetched) -> Observation:
    known = work.observations.get(id(call.data))
    if known is None or known.tool != call.tool:
        adapter = work.resources.adapter(call.tool)
        known = adapter.restore(call.data, now=work.dialogue.now, locale=work.dialogue.locale, tool=call.tool)
        work.observations[id(call.data)] = known
    return known


def approved_replies(work: Work, guidelines: list[str]) -> list[tuple[str, str]]:
    """The responses nearest to the message that can be sent as they are, those of `guidelines` first."""
    dialogue = work.dialogue
    own = dialogue.definition.responses_of(guidelines)
    near = work.resources.answers.nearest(
        work.message, 2 * REPLIES, lambda name: may_choose(dialogue, name, guidelines)
    )
    replies = []
    for name in dict.fromkeys([*own[:REPLIES], *near]):
        try:
            ways = variants(dialogue, dialogue.definition.responses[name])
            if len(ways) == 1 and name in dialogue.definition.open_responses:
                replies.append((name, dialogue.render(name, None, **ways[0][1]).text))
        except RenderError:
            continue
    return replies[: REPLIES + len(own[:REPLIES])]


def terms(work: Work) -> list[tuple[str, Any]]:
    definition = work.dialogue.definition
    names = work.resources.terms.nearest(work.message, definition.retrieval.terms)
    return [(name, definition.glossary[name]) for name in names]


def conversation(work: Work, last: int | None = None) -> list[tuple[str, str]]:
    """The recent messages or, in an interview, all of its own."""
    said: list[tuple[str, str]] = [
        (e.speaker, e.text[:EARLIER_MESSAGE_CHARACTERS]) for e in work.dialogue.session.history
    ]
    if work.dialogue.interviewing and work.dialogue.interviewing.transcript:
        said = [(entry.speaker, entry.text) for entry in work.dialogue.interviewing.transcript]
    said += [("customer", work.message)] if work.message else []
    said += [("assistant", reply.text) for reply in work.turn.replies]
    return said[-last:] if last else said


def knowledge(work: Work) -> dict[str, Any]:
    """The values of `knowledge.jinja` and `conversation.jinja`, and the assistant's own."""
    dialogue, definition = work.dialogue, work.dialogue.definition
    about = {name: variable.description for name, variable in definition.variables.items()}
    known = {"name": work.context.profile.get("name"), **dialogue.std["variables"]}
    if dialogue.preferences.slots:
        known["earlier choices, for style only; never a slot's value"] = dialogue.preferences.slots
    observations = [
        (
            _as_called(dialogue, call),
            work.resources.calibrator.focus(observation_of(work, call), work.message).text,
        )
        for call in live_calls(work)
    ]
    return {
        "name": definition.name,
        "description": definition.description,
        "variables": [(name, value, about.get(name)) for name, value in known.items() if value is not None],
        "terms": terms(work),
        "passages": work.passages or [],
        "has_sources": bool(work.resources.documents or work.resources.retrievers),
        "observations": observations,
        "now": f"{dialogue.now:%A %Y-%m-%d %H:%M} ({definition.timezone})",
        "conversation": conversation(work),
    }


def _as_called(dialogue: Dialogue, call: Fetched) -> str:
    given = (f"{name}={dialogue.show(value)!r}" for name, value in call.args.items() if value is not None)
    return f"{call.tool}({', '.join(given)})"


def reply_evidence(work: Work) -> Evidence:
    """The evidence set, with the author's own text that bears on this turn."""
    dialogue = work.dialogue
    guidelines = [dialogue.definition.guidelines[name] for name in work.turn.guidelines]
    approved = [text for _, text in approved_replies(work, work.turn.guidelines)]
    approved += [choice.reply.text for choice in work.composing.choices] if work.composing else []
    if dialogue.interviewing:
        run = InterviewRun.of(dialogue, dialogue.interviewing)
        interview, pace = run.definition, run.pace
        approved += [*interview.rules, interview.context, interview.conversation_flow, interview.description]
        approved += [run.artifact.describe(), str(pace.turns_left(dialogue.now) if pace else "")]
    return evidence(dialogue).including(
        list(dialogue.preferences.slots.values()),
        [[guideline.condition, guideline.action] for guideline in guidelines],
        [[name, term.description, term.synonyms] for name, term in terms(work)],
        [[passage.source, passage.text] for passage in work.passages or ()],
        approved,
        dialogue.supplied,
        dialogue.now,
    )
