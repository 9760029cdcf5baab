"""Tell the customer of a guideline's write that ran, in approved words and with no model."""

from contextlib import suppress

from cuecard.core.record import Reply
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.guidelines import may_choose, shows, shows_a_result, variants


def written(dialogue: Dialogue) -> list[str]:
    """The tools of this turn's guidelines that have written."""
    guidelines, turn = dialogue.definition.guidelines, dialogue.turn
    own = {tool for name in turn.guidelines for tool in guidelines[name].tools}
    done = (call.name for call in turn.tool_calls if call.write and call.outcome == "done")
    return [name for name in dict.fromkeys(done) if name in own]


def tell_writes(dialogue: Dialogue, coming: list[Reply]) -> None:
    """Tell of each write that neither a reply so far nor one of those `coming` shows."""
    responses = dialogue.definition.responses
    said = [responses[r.response] for r in (*dialogue.turn.replies, *coming) if r.response in responses]
    for tool in written(dialogue):
        if not any(shows(response, tool) for response in said):
            for reply in _results(dialogue, tool) or [dialogue.render("utter_call_done")]:
                if not dialogue.has_said(reply):
                    dialogue.say(reply)


def may_tell(dialogue: Dialogue, reply: Reply) -> bool:
    """Whether a reply composed for a write alone is about it, with or without a field of its result."""
    if reply.source != "template":
        return reply.source != "quote"
    if reply.response not in dialogue.definition.responses_of(dialogue.turn.guidelines):
        return False
    return not shows_a_result(dialogue, reply.response)


def _results(dialogue: Dialogue, tool: str) -> list[Reply]:
    """The response that shows a tool's result, for each call. Of several, code cannot tell which is true."""
    filled: dict[str, list[Reply]] = {}
    for name, response in dialogue.definition.open_responses.items():
        if shows(response, tool) and may_choose(dialogue, name):
            for _, values in variants(dialogue, response):
                with suppress(RenderError):
                    reply = dialogue.render(name, None, **values)
                    filled.setdefault(name, []).insert(0, reply)
    own = dialogue.definition.responses_of(dialogue.turn.guidelines)
    names = [name for name in filled if name in own] or list(filled)
    return filled[names[0]] if len(names) == 1 else []
