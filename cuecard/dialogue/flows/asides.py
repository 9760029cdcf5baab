"""What a message asks outside any flow, such as an answer or a person, and when each is taken up."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cuecard.core import commands as c
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.edits import Edit
from cuecard.dialogue.guards.screened import UNSUPPORTED, ScreenedCommands
from cuecard.dialogue.proposals import guided
from cuecard.dialogue.proposals.steps import PROPOSAL
from cuecard.language.sentences import CLAUSE_END, STOPS, is_question, sentences_of

Pattern = tuple[str, dict[str, Any]]

REMARK = "pattern_remark"
_NOTHING_TO_CANCEL = "cannot_handle_nothing_to_cancel"
_PATTERNS: dict[type[c.Command], str] = {
    c.RepeatLastBotMessages: "pattern_repeat_bot_messages",
    c.Restart: "pattern_restart",
}
_FLOW_WORK = (c.StartFlow, c.StartAnother, c.ResumeFlow, c.SetSlot, c.AddItem, c.RemoveItem)
_PLAIN = (*_FLOW_WORK, c.InvalidAnswer, c.AskWhatToChange, c.HumanHandoff)


class Asides(NamedTuple):
    first: list[Pattern]
    """These run before any flow goes on."""
    later: list[Pattern]
    """The customer named these after a flow or its answer, so they wait for its end or its next question."""


def asides(dialogue: Dialogue, screened: ScreenedCommands, small_talk: Callable[[], str | None]) -> Asides:
    found = _answers(dialogue, screened)
    # Small talk beside a request gets only the model's remark, if it made one.
    if screened.accepted == [c.ChitChat()] and not screened.invalid:
        found.first.append(_chitchat(dialogue, screened.courtesy, small_talk))
    for command in screened.accepted:
        if isinstance(command, c.SessionStart):
            found.first.extend(_session_start(dialogue, screened))
        elif isinstance(command, c.Clarify):
            (found.later if screened.starts else found.first).extend(_clarification(dialogue, command))
        elif type(command) in _PATTERNS:
            found.first.append((_PATTERNS[type(command)], {}))
    if screened.accepted:
        parts = [dialogue.title(flow) for flow in screened.not_started]
        if not screened.already_done:
            parts += [dialogue.label(slot) for slot in dict.fromkeys(screened.not_changed)]
        found.later.extend(("pattern_cannot_handle", {"reason": UNSUPPORTED, "part": part}) for part in parts)
        if _cancels_nothing(screened):
            found.first.insert(0, ("pattern_cannot_handle", {"reason": _NOTHING_TO_CANCEL}))
        if _has_unmarked_question(dialogue, screened):
            (found.later if screened.has(*_FLOW_WORK) else found.first).append(
                ("pattern_search", {"response": "", "if_unanswered": ""})
            )
    return found


def _cancels_nothing(screened: ScreenedCommands) -> bool:
    """ "Cancel it, and when do you open?" must not leave them thinking that it is cancelled."""
    only_asks = all(isinstance(command, c.ApprovedReply | c.SearchAndReply) for command in screened.accepted)
    return screened.reason == _NOTHING_TO_CANCEL and only_asks and not screened.already_done


def _has_unmarked_question(dialogue: Dialogue, screened: ScreenedCommands) -> bool:
    """Whether a draft that no command sends may be the answer to a question, as after "Yes. Is it far?"."""
    is_taken_up = screened.has(c.SearchAndReply, c.ChitChat, c.Clarify) or screened.calls
    if (
        not dialogue.drafted
        or is_taken_up
        or screened.accepted == [c.HumanHandoff()]
        or remark(dialogue, screened)
    ):
        return False
    clauses = CLAUSE_END.split((message := dialogue.turn.message or "").strip(f"{STOPS} "))
    return len(clauses) > 1 and any(map(is_question, sentences_of(message)))


def remark(dialogue: Dialogue, screened: ScreenedCommands) -> list[Pattern]:
    """The draft that came with other commands, such as an apology, is said before they are carried out."""
    if not (dialogue.drafted and screened.accepted) or screened.accepted == [c.ChitChat()]:
        return []
    if screened.calls or screened.has(c.SearchAndReply):
        return []
    # Words that nothing asked for take it for granted that the commands are carried out.
    is_foreseen = all(invalid.by_model for invalid in screened.invalid)
    stands = is_foreseen and not (screened.refused or screened.consent is not None)
    speaks = screened.has(c.ChitChat) or bool(dialogue.turn.guidelines)
    if not speaks and stands and all(isinstance(command, _PLAIN) for command in screened.accepted):
        values = [x for x in screened.accepted if isinstance(x, Edit) and x.value is not None]
        dialogue.presumed = [command.slot.partition(".")[0] for command in values]
        dialogue.remark_at, speaks = len(dialogue.turn.replies), True
    can_be_said = dialogue.mode != "strict" or bool(dialogue.turn.guidelines)
    return [(REMARK, {})] if speaks and can_be_said else []


def _answers(dialogue: Dialogue, screened: ScreenedCommands) -> Asides:
    """The approved replies, the open reply and the tool calls, in the order that the customer named them."""
    found, flow_named = Asides([], []), False
    # Nothing may wait behind a command that clears the stack.
    may_wait = not screened.has(c.Restart)
    dialogue.quoted_question = screened.question or dialogue.quoted_question
    for command in screened.accepted:
        flow_named |= isinstance(command, _FLOW_WORK) and not (isinstance(command, Edit) and screened.invalid)
        patterns = found.later if flow_named and may_wait else found.first
        if isinstance(command, c.ApprovedReply) and not _is_told_later(dialogue, screened, command.response):
            patterns.append(("pattern_search", {"response": command.response}))
        elif isinstance(command, c.SearchAndReply) and _needs_open_reply(dialogue, screened):
            patterns.append(("pattern_search", {"response": ""}))
            is_part = any(not isinstance(other, c.SearchAndReply | c.ChitChat) for other in screened.accepted)
            question = "" if dialogue.counted_on_more else dialogue.quoted_question
            dialogue.open_part = question if is_part else None
    found.first.extend(_proposals(dialogue, screened))
    return found


def _proposals(dialogue: Dialogue, screened: ScreenedCommands) -> list[Pattern]:
    """A proposal for each call, reads first. The draft comes before a confirmation, but not before a read."""
    asks = {call.tool: dialogue.resources.tools[call.tool].settings.needs_consent for call in screened.calls}
    contexts = [
        guided.proposal(dialogue, call) for call in sorted(screened.calls, key=lambda x: asks[x.tool])
    ]
    if contexts and dialogue.drafted and all(asks.values()):
        is_answer = screened.has(c.SearchAndReply)
        contexts[0]["preface"] = ["pattern_search", {"response": ""}] if is_answer else [REMARK, {}]
    patterns: list[Pattern] = [(PROPOSAL, context) for context in contexts]
    if contexts and screened.question and "preface" not in contexts[0]:
        # A call that fails or waits for a yes leads to no reply, and the question is still owed one.
        at = sum(not asks[call.tool] for call in screened.calls)
        patterns.insert(at, ("pattern_search", {"response": "", "if_unanswered": screened.question}))
    return patterns


def _needs_open_reply(dialogue: Dialogue, screened: ScreenedCommands) -> bool:
    """Beside a `Reply`, the local reader's bare `SearchAndReply` only says how that was found."""
    is_own_part = dialogue.turn.reader == "model" or screened.question or not screened.has(c.ApprovedReply)
    return bool(is_own_part) and not screened.calls


def _is_told_later(dialogue: Dialogue, screened: ScreenedCommands, response: str) -> bool:
    """Whether a reply shows the result of a tool that the same message calls again."""
    tools = {call.tool for call in screened.calls}
    return any(path[0] in tools for path in dialogue.definition.responses[response].paths)


def _chitchat(dialogue: Dialogue, courtesy: str | None, small_talk: Callable[[], str | None]) -> Pattern:
    """A plain courtesy has its set reply. Any other gets the model's own words, where those may be said."""
    is_guided = bool(dialogue.turn.guidelines) and dialogue.turn.reader == "model"
    plain = None if is_guided else small_talk()
    context = {
        "kind": None if is_guided else courtesy or plain,
        "busy": bool(dialogue.active or dialogue.waiting),
        "drafted": bool(dialogue.drafted) and dialogue.mode != "strict" and plain in (None, "ok"),
    }
    if dialogue.waiting:
        dialogue.miss()
    return "pattern_chitchat", context


def _session_start(dialogue: Dialogue, screened: ScreenedCommands) -> list[Pattern]:
    # On a session's first message the pattern has just run, so at most a greeting is still needed.
    if not any(event.name == "pattern_session_start" for event in dialogue.turn.events):
        return [("pattern_session_start", {"speaks_first": True})]
    if not (dialogue.turn.replies or screened.starts):
        dialogue.say(dialogue.render("utter_greet"))
    return []


def _clarification(dialogue: Dialogue, command: c.Clarify) -> list[Pattern]:
    dialogue.miss()
    if dialogue.stuck:
        return []
    options = list(command.options)
    return [("pattern_clarification", {"options": options, "names": [*map(dialogue.title, options)]})]
