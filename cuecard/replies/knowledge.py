"""What a model is told of the world in this turn, and what its words are then checked against."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from cuecard.core.bridge import is_blocking, run_io
from cuecard.core.errors import ModelError
from cuecard.core.masking import label_of, mask
from cuecard.core.session import Fetched
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.guidelines import may_choose, variants
from cuecard.dialogue.guards.slot_evidence import evidence
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.proposals.view import in_view
from cuecard.dialogue.resources import HANDOFF
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.state import Update
from cuecard.language.citations import wanted_fields
from cuecard.language.evidence import Evidence
from cuecard.language.numerals import babel_locale
from cuecard.language.sentences import is_question, parts_of, sentences_of
from cuecard.language.wording import has_grammar, wording
from cuecard.stores.documents import Documents, Passage
from cuecard.tools.adapter.secrets import without_secrets

OBSERVATIONS = 6
REPLIES = 8
PASSAGES = 3
MOST_PASSAGES = 12
ROOM_FOR_PASSAGES = 2000
"""In characters. Similarity misses that "scratch" is about an excess, so short documents are shown whole."""
PASSAGE_CHARACTERS = 1500
EARLIER_MESSAGE_CHARACTERS = 500
RETRIEVER_SECONDS = 10


async def look_up(turn: LiveTurn) -> Update:
    """Search the documents and run the retrievers, once a turn. One that fails is left out."""
    resources = turn.resources
    if "passages" in turn.state or not (turn.message and (resources.documents or resources.retrievers)):
        return {}
    query = mask(turn.message, filter(label_of, turn.record.secrets))
    if resources.documents:
        turn.passages += await run_io(partial(_passages, resources.documents, query))
    for name, retriever in resources.retrievers.items():
        try:
            search = partial(retriever.invoke if is_blocking() else retriever.ainvoke, query)
            found = await resources.lanes.call(id(retriever), RETRIEVER_SECONDS, search)
        except Exception as error:
            turn.record.errors.append(f"The retriever {name} failed: {error!r}")
            continue
        if found:
            turn.dialogue.extra[name] = [{**each.metadata, "text": each.page_content} for each in found]
        turn.passages += [
            Passage(str(each.metadata.get("source", name)), each.page_content[:PASSAGE_CHARACTERS], 0)
            for each in found[:PASSAGES]
        ]
    return {"passages": [{"source": passage.source, "text": passage.text} for passage in turn.passages]}


def _passages(documents: Documents, message: str) -> list[Passage]:
    """All of short documents. Else the nearest to the message and to each part, then more while they fit."""
    if whole := documents.whole(ROOM_FOR_PASSAGES):
        return whole
    search = documents.search
    try:
        ranked = search(message, MOST_PASSAGES)
    except ModelError:  # The chat model can still judge what spelling alone finds.
        ranked = (search := documents.search_by_spelling)(message, MOST_PASSAGES)
    nearest = [*ranked[:PASSAGES], *(passage for part in parts_of(message) for passage in search(part, 1))]
    found = {(passage.source, passage.text): passage for passage in nearest}
    for passage in ranked[PASSAGES:]:
        if sum(len(text) for _, text in found) + len(passage.text) <= ROOM_FOR_PASSAGES:
            found.setdefault((passage.source, passage.text), passage)
    return list(found.values())


def passages_apart(turn: LiveTurn) -> dict[str, list[Passage]]:
    """Documents that are shown whole are the same in every turn, so they go where a prompt is cached."""
    documents = turn.resources.documents
    fixed = documents.whole(ROOM_FOR_PASSAGES) if documents else []
    texts = {passage.text for passage in fixed}
    return {"fixed_passages": fixed, "passages": [each for each in turn.passages if each.text not in texts]}


def live_calls(turn: LiveTurn) -> list[Fetched]:
    """All that a policy has in view, or else the latest results."""
    calls = [call for call in in_view(turn.dialogue) if call.data is not None]
    return calls if turn.definition.policy else calls[-OBSERVATIONS:]


def approved_replies(turn: LiveTurn, guidelines: list[str]) -> list[tuple[str, str]]:
    """The responses nearest to the message that can be sent as they are, those of `guidelines` first."""
    dialogue = turn.dialogue
    own = dialogue.definition.responses_of(guidelines)
    near = turn.resources.answers.nearest(
        turn.message, 2 * REPLIES, lambda name: may_choose(dialogue, name, guidelines)
    )
    replies = []
    for name in dict.fromkeys([*own[:REPLIES], *near]):
        try:
            ways = variants(dialogue, dialogue.definition.responses[name])
            if len(ways) == 1 and name in dialogue.definition.open_responses:
                replies.append((name, dialogue.render(name, None, **ways[0][1]).text))
        except RenderError:
            continue
    return replies[: REPLIES + len(own[:REPLIES]) + len(parts_of(turn.message))]


def terms(turn: LiveTurn) -> list[tuple[str, Any]]:
    definition = turn.definition
    names = turn.resources.terms.nearest(turn.message, definition.retrieval.terms)
    return [(name, definition.glossary[name]) for name in names]


def shortened(text: str) -> str:
    """An earlier message as a prompt shows it."""
    return text if len(text) <= EARLIER_MESSAGE_CHARACTERS else text[:EARLIER_MESSAGE_CHARACTERS] + "…"


def conversation(turn: LiveTurn, last: int | None = None) -> list[tuple[str, str]]:
    """The recent messages or, in an interview, all of its own."""
    said: list[tuple[str, str]] = [(e.speaker, shortened(e.text)) for e in turn.dialogue.session.history]
    if turn.dialogue.interviewing and turn.dialogue.interviewing.transcript:
        said = [(entry.speaker, entry.text) for entry in turn.dialogue.interviewing.transcript]
    said += [("customer", turn.message)] if turn.message else []
    said += [("assistant", reply.text) for reply in turn.record.replies]
    return said[-last:] if last else said


def knowledge(turn: LiveTurn, observed: list[Fetched] | None = None) -> dict[str, Any]:
    """The values of `knowledge.jinja` and `conversation.jinja`, and the assistant's own."""
    dialogue, definition, language = turn.dialogue, turn.definition, turn.dialogue.voice.language
    about = {name: variable.description for name, variable in definition.variables.items()}
    known = {"name": dialogue.profile.get("name"), **without_secrets(dialogue.std["variables"])}
    if dialogue.preferences.slots:
        known["earlier choices, for style only; never a slot's value"] = dialogue.preferences.slots
    calls = live_calls(turn) if observed is None else observed
    observations = [(_as_called(dialogue, call), focused(turn, call)) for call in calls]
    return {
        "name": definition.name,
        "description": definition.description,
        "variables": [(name, value, about.get(name)) for name, value in known.items() if value is not None],
        "terms": terms(turn),
        "passages": turn.passages,
        "has_sources": bool(turn.resources.documents or turn.resources.retrievers),
        "has_people": HANDOFF in turn.resources.tools,
        "observations": observations,
        "now": f"{dialogue.now:%A %Y-%m-%d %H:%M} ({definition.timezone})",
        # A conversation that is only buttons and codes so far would not show it.
        "language": None if has_grammar(language) else babel_locale(language).english_name,
        "conversation": conversation(turn),
    }


def focused(turn: LiveTurn, call: Fetched) -> str:
    """A result as the model reads it. If part is left out, it ends with how to ask for that."""
    wanted = wanted_fields(turn.record.citations)
    focus = turn.resources.calibrator.focus(turn.observation(call.tool, call.data), turn.message, wanted)
    hint = wording(turn.definition.language, "calibrator")["how_to_ask"]
    return focus.text if focus.whole or wanted else f"{focus.text}\n{hint}"


def _as_called(dialogue: Dialogue, call: Fetched) -> str:
    given = (f"{name}={dialogue.show(value)!r}" for name, value in call.args.items() if value is not None)
    return f"{call.tool}({', '.join(given)})"


def _just_stated(dialogue: Dialogue) -> Iterator[str]:
    """The statements of the last replies that are the author's words alone, with no value filled in."""
    for reply in dialogue.session.last_replies:
        response = dialogue.definition.responses.get(reply.response or "")
        if response and reply.source == "template":
            written = [text for v in response.variations for text in (v.source, *v.translation.values())]
            sentences = sentences_of(reply.text)
            yield from (s for s in sentences if not is_question(s) and any(s in text for text in written))


def reply_evidence(turn: LiveTurn) -> Evidence:
    """The evidence set, with the author's own text that bears on this turn."""
    dialogue = turn.dialogue
    guidelines = [dialogue.definition.guidelines[name] for name in turn.record.guidelines]
    approved = [text for _, text in approved_replies(turn, turn.record.guidelines)]
    approved += [candidate["reply"]["text"] for candidate in turn.state.get("candidates", ())]
    approved += _just_stated(dialogue)
    if policy := dialogue.definition.policy:
        tools = dialogue.resources.tools
        approved += [policy.text or "", *(tools[name].details for name in dialogue.resources.policy_tools)]
        waiting = [line for frame in dialogue.session.stack for line in frame.context.get("lines", ())]
        approved += [*dialogue.grounds, *waiting]
    for flow in sorted(dialogue.active_flows):
        # The model is shown these, and "where do I find that?" is answered from them.
        for slot, step in dialogue.definition.collects(flow).items():
            approved += [dialogue.definition.slots[slot].description, step.description]
    if dialogue.interviewing:
        run = InterviewRun.of(dialogue, dialogue.interviewing)
        interview, pace = run.definition, run.pace
        approved += [*interview.rules, interview.context, interview.conversation_flow, interview.description]
        approved += [run.artifact.describe(), str(pace.turns_left(dialogue.now) if pace else "")]
    return (
        evidence(dialogue)
        .including(list(dialogue.preferences.slots.values()), dialogue.now)
        .including(
            [[guideline.condition, guideline.action] for guideline in guidelines],
            [[name, term.description, term.synonyms] for name, term in terms(turn)],
            [[passage.source, passage.text] for passage in turn.passages],
            approved,
            dialogue.supplied,
            by="author",
        )
    )
