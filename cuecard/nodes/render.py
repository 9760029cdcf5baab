"""Fill the shortlisted responses, and drop any that cannot be filled or may not be chosen now."""

from cuecard.core.record import Candidate, Reply
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.replies.candidates import FilledReply, fill, quote


async def render(state: TurnState, runtime: TurnRuntime) -> Update:
    turn = LiveTurn(state, runtime)
    log = turn.record.compositions[-1]
    # What tools and documents supply is text, never a template, and each has an id of its own.
    supplied = [Reply(text=text, source="tool") for text in turn.dialogue.supplied]
    quoted = [quote(turn, passage) for passage in turn.passages] if log.mode == "strict" else []
    filled = [FilledReply(f"{reply.source}#{n}", reply) for n, reply in enumerate([*supplied, *quoted], 1)]
    log.draft = state["draft"]
    log.candidates = [
        Candidate(id=each.id, text=each.reply.text, source=each.reply.source) for each in filled
    ]
    scores = {hit["response"]: hit.get("score") for hit in state.get("shortlist", ())}
    # A guideline's own responses were written for this very moment, however far their wording is.
    own = [name for name in turn.definition.responses_of(turn.record.guidelines) if name not in scores]
    for name in dict.fromkeys([*own, *scores]):
        ways, attempts = fill(turn, name, scores.get(name))
        filled += ways
        log.candidates += attempts
    return turn.changes(session=False) | {"candidates": [each.dump() for each in filled]}
