"""Write what the assistant would like to say. With no model, answer with approved text or a quotation."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.record import Reply
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update, cleared
from cuecard.language.citations import wanted_fields
from cuecard.planning.answers import text_of, texts_of
from cuecard.planning.composing import ask, brief_draft
from cuecard.replies.candidates import fill, quote
from cuecard.replies.knowledge import look_up
from cuecard.replies.parts import without_questions


async def draft(state: TurnState, runtime: TurnRuntime) -> Update:
    turn, composing, planned = LiveTurn(state, runtime), state["composing"], state.get("planned")
    update = cleared(state, "draft", "chosen")
    if planned is not None and (planned["draft"] or composing["kind"] in ("search", "interview")):
        text, sources, update["planned"] = planned["draft"], texts_of(planned, "source"), None
    elif composing["kind"] == "remark":
        return update  # It is not worth a call of its own.
    elif turn.chat:
        turn.preamble()
        update |= await look_up(turn)
        wanted = wanted_fields(turn.record.citations)
        answer, failure = await ask(turn, "draft", await run_io(partial(brief_draft, turn)))
        if wanted_fields(turn.record.citations) and not wanted and not answer:
            del turn.record.errors[-1]  # Asking for fields is no fault.
            answer, failure = await ask(turn, "draft", await run_io(partial(brief_draft, turn)))
        text, sources, update = text_of(answer, "draft"), texts_of(answer, "source"), update | failure
        if not text and answer.get("already_answered") is True:
            update["composing"] = composing | {"answered": True}
    else:
        reply = await run_io(partial(_without_model, turn))
        return update | ({"chosen": [reply.dump()]} if reply else {})
    if text and composing["kind"] in ("remark", "preface"):
        text = without_questions(text) or None
    known = {passage.source for passage in turn.passages}
    source = [name for name in dict.fromkeys(sources) if name in known]
    if source or "source" in composing:
        update["composing"] = update.get("composing", composing) | {"source": source}
    return update | turn.changes(session=False) | {"draft": text}


def _without_model(turn: LiveTurn) -> Reply | None:
    resources, kind = turn.resources, turn.state["composing"]["kind"]
    names = turn.definition.responses_of(turn.record.guidelines)
    if kind != "guideline" and not names:
        names = list(filter(None, [resources.reader.answer(turn.message)]))
    filled = [choice for name in names for choice in fill(turn, name)[0] if not choice.generative]
    replies = [
        *(choice.reply for choice in filled),
        *(Reply(text=text, source="tool") for text in turn.dialogue.supplied),
    ]
    # With several to choose from, only a model could tell which one is true.
    if len(replies) == 1:
        return replies[0]
    passage = resources.documents.quote(turn.message) if resources.documents and kind == "search" else None
    return quote(turn, passage) if passage else None
