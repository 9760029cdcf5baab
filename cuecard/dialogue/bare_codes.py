"""A number that nothing calls a PIN, and that is taken for one because of when it was typed."""

from cuecard.core.codec import plain
from cuecard.core.masking import Masker, narrowed
from cuecard.dialogue.dialogue import Dialogue


def lone_code(dialogue: Dialogue) -> list[str]:
    """The whole message, if it is a code that no flow has asked for. Run before the message is read."""
    session, message = dialogue.session, dialogue.turn.message or ""
    if session.stack or session.paused or not dialogue.resources.code_slots:
        return []
    return [code for code in _codes(dialogue) if narrowed(code) == narrowed(message).strip(" \n.!。")]


def codes_with_request(dialogue: Dialogue) -> list[str]:
    """The codes that nothing has taken, in a message that started a flow which still lacks its PIN."""
    turn, slots = dialogue.turn, dialogue.resources.code_slots
    started = {event.name for event in turn.events if event.kind == "flow_started"} if slots else ()
    if not any(
        slot in dialogue.definition.collects(frame.flow) and dialogue.slot(slot, frame) is None
        for frame in dialogue.session.stack
        if frame.flow in started
        for slot in slots
    ):
        return []
    taken = Masker(codes := _codes(dialogue))
    taken.hide(plain([turn.commands, [call.args for call in turn.tool_calls]]))
    taken.hide(plain([event.value for event in turn.events]))
    taken.hide([reply.text for reply in turn.replies if reply.source != "generated"])
    return [code for code in codes if code not in taken.found()]


def was_shown(dialogue: Dialogue, code: str) -> bool:
    """What the assistant has itself shown is an order's number or the like."""
    return any(code in said.text for said in dialogue.session.history if said.speaker != "customer")


def _codes(dialogue: Dialogue) -> list[str]:
    resources = dialogue.resources
    patterns = filter(None, (dialogue.definition.slots[slot].pattern for slot in resources.code_slots))
    found = resources.secret_finder.bare_codes(dialogue.turn.message or "", list(patterns))
    return [code for code in found if not was_shown(dialogue, code)]
