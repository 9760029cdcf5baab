"""What a model is told of the world in this turn, and what its words are then checked against."""

from functools import partial
from typing import Any

from cuecard.core.bridge import either, is_blocking, within
from cuecard.core.observation import Observation
from cuecard.core.session import Fetched
from cuecard.core.templates import RenderError
from cuecard.dialogue.guided import may_choose, variants
from cuecard.dialogue.interview.sitting import Sitting
from cuecard.dialogue.tracing import evidence
from cuecard.engine.work import Work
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
    kit, work.passages = work.kit, []
    if kit.documents and work.message:
        work.passages += await either(partial(kit.documents.search, work.message, PASSAGES))
    for name, retriever in kit.retrievers.items() if work.message else ():
        try:
            invoke = retriever.invoke if is_blocking() else retriever.ainvoke
            found = await within(RETRIEVER_SECONDS, invoke, work.message)
        except Exception as error:
            work.turn.errors.append(f"The retriever {name} failed: {error!r}")
            continue
        if found:
            work.d.extra[name] = [{**document.metadata, "text": document.page_content} for document in found]
        work.passages += [
            Passage(str(document.metadata.get("source", name)), document.page_content[:PASSAGE_CHARACTERS], 0)
            for document in found[:PASSAGES]
        ]


def live_calls(work: Work) -> list[Fetched]:
    calls = work.d.session.fetched
    return [c for c in calls if not c.expired and c.data is not None and not c.lasting][-OBSERVATIONS:]


def observation_of(work: Work, call: Fetched) -> Observation:
    known = work.observations.get(id(call.data))
    if known is None or known.tool != call.tool:
        adapter = work.kit.adapter(call.tool)
        known = adapter.restore(call.data, now=work.d.now, locale=work.d.locale, tool=call.tool)
        work.observations[id(call.data)] = known
    return known


def approved_replies(work: Work, guidelines: list[str]) -> list[tuple[str, str]]:
    """The responses nearest to the message that can be sent as they are, those of `guidelines` first."""
    d = work.d
    own = d.definition.responses_of(guidelines)
    near = work.kit.answers.nearest(work.message, 2 * REPLIES, lambda name: may_choose(d, name, guidelines))
    replies = []
    for name in dict.fromkeys([*own[:REPLIES], *near]):
        try:
            ways = variants(d, d.definition.responses[name])
            if len(ways) == 1 and name in d.definition.open_responses:
                replies.append((name, d.render(name, None, **ways[0][1]).text))
        except RenderError:
            continue
    return replies[: REPLIES + len(own[:REPLIES])]


def terms(work: Work) -> list[tuple[str, Any]]:
    definition = work.d.definition
    names = work.kit.terms.nearest(work.message, definition.retrieval.terms)
    return [(name, definition.glossary[name]) for name in names]


def conversation(work: Work, last: int | None = None) -> list[tuple[str, str]]:
    """The recent messages or, in an interview, all of its own."""
    said: list[tuple[str, str]] = [
        (e.speaker, e.text[:EARLIER_MESSAGE_CHARACTERS]) for e in work.d.session.history
    ]
    if work.d.interviewing and work.d.interviewing.transcript:
        said = [(entry.speaker, entry.text) for entry in work.d.interviewing.transcript]
    said += [("customer", work.message)] if work.message else []
    said += [("assistant", reply.text) for reply in work.turn.replies]
    return said[-last:] if last else said


def knowledge(work: Work) -> dict[str, Any]:
    """The values of `knowledge.jinja` and `conversation.jinja`, and the assistant's own."""
    d, definition = work.d, work.d.definition
    about = {name: variable.description for name, variable in definition.variables.items()}
    known = {"name": work.context.profile.get("name"), **d.std["variables"]}
    if d.preferences.slots:
        known["earlier choices, for style only; never a slot's value"] = d.preferences.slots
    observations = [
        (
            f"{call.tool}({', '.join(f'{k}={d.show(v)!r}' for k, v in call.args.items() if v is not None)})",
            work.kit.calibrator.focus(observation_of(work, call), work.message).text,
        )
        for call in live_calls(work)
    ]
    return {
        "name": definition.name,
        "description": definition.description,
        "variables": [(name, value, about.get(name)) for name, value in known.items() if value is not None],
        "terms": terms(work),
        "passages": work.passages or [],
        "has_sources": bool(work.kit.documents or work.kit.retrievers),
        "observations": observations,
        "now": f"{d.now:%A %Y-%m-%d %H:%M} ({definition.timezone})",
        "conversation": conversation(work),
    }


def reply_evidence(work: Work) -> Evidence:
    """The evidence set, with the author's own text that bears on this turn."""
    d = work.d
    guidelines = [d.definition.guidelines[name] for name in work.turn.guidelines]
    approved = [text for _, text in approved_replies(work, work.turn.guidelines)]
    approved += [choice.reply.text for choice in work.composing.choices] if work.composing else []
    if d.interviewing:
        sitting = Sitting.of(d, d.interviewing)
        interview, pace = sitting.definition, sitting.pace
        approved += [*interview.rules, interview.context, interview.conversation_flow, interview.description]
        approved += [sitting.artifact.describe(), str(pace.turns_left(d.now) if pace else "")]
    return evidence(d).including(
        list(d.preferences.slots.values()),
        [[guideline.condition, guideline.action] for guideline in guidelines],
        [[name, term.description, term.synonyms] for name, term in terms(work)],
        [[passage.source, passage.text] for passage in work.passages or ()],
        approved,
        d.supplied,
        d.now,
    )
