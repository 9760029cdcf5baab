"""A reading that takes several rounds, under a policy or at sign-in, and how it is recorded and replayed."""

from collections.abc import Callable

from cuecard.core import commands as c
from cuecard.core.record import Citation
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.hearing import hears_yes
from cuecard.dialogue.proposals.confirmation import waiting_proposal
from cuecard.dialogue.proposals.sign_in import is_signed_out, signing_in
from cuecard.dialogue.proposals.taking import take_round
from cuecard.dialogue.proposals.view import due_reads
from cuecard.dialogue.resources import HANDOFF
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.state import Update

_OPEN = (c.SearchAndReply, c.CannotHandle, c.Clarify)
_FOR_FLOWS = (c.CancelFlow, c.SkipQuestion, c.HumanHandoff)
_CLOSINGS = ("utter_can_do_something_else", "utter_closing_words", "utter_welcome", "utter_goodbye")


def has_rounds(turn: LiveTurn) -> bool:
    return turn.definition.policy is not None or turn.definition.sign_in is not None


def first_round(turn: LiveTurn, local: list[c.Command] | None) -> list[c.Command] | None:
    """What to do with a message, given the local reader's commands if it is sure. None asks the model."""
    dialogue, sign_in = turn.dialogue, turn.definition.sign_in
    if signing_in(dialogue):
        # "I forget" sounds like giving up, so a model reads that if there is one.
        moves: tuple[type[c.Command], ...] = (c.StartFlow,) if turn.chat else (c.StartFlow, c.CancelFlow)
        moves += (c.HumanHandoff,) if HANDOFF in turn.resources.tools or not turn.chat else ()
        leaves = local and all(isinstance(command, moves) for command in local)
        return local if leaves else [c.SignIn()]
    if turn.definition.policy is None or dialogue.interviewing or (local and _is_beyond_doubt(turn, local)):
        return local
    if not turn.chat:
        return [c.LookAgain()]
    if sign_in and sign_in.first and is_signed_out(dialogue) and not dialogue.session.sign_in.given_up:
        return [c.SignIn()]
    return [c.LookAgain()] if due_reads(dialogue) and not waiting_proposal(dialogue) else None


def _is_beyond_doubt(turn: LiveTurn, commands: list[c.Command]) -> bool:
    """The local reader knows flows and set phrases. It knows neither the policy nor the model's questions."""
    dialogue, last = turn.dialogue, turn.dialogue.session.last_replies[-1:]
    if any(isinstance(command, _OPEN) for command in commands):
        return False
    if commands == [c.ChitChat()]:
        # "No, that's all" is a goodbye only if the model has not just asked whether there are other items.
        kind = turn.resources.reader.small_talk(turn.message)
        is_opening = kind == "greeting" and dialogue.has_model and not last
        return is_opening or (kind in ("goodbye", "thanks", "no") and _is_closing(dialogue))
    if waiting_proposal(dialogue):
        is_answer = len(commands) == 1 and isinstance(commands[0], c.SetSlot)
        reader = turn.resources.reader
        return is_answer and (
            reader.small_talk(turn.message) == "no" or hears_yes(dialogue, reader, turn.message)
        )
    # "Cancel it" and "a person, please" are the policy's to read, unless a flow is under way.
    return bool(dialogue.active) or not any(isinstance(command, _FOR_FLOWS) for command in commands)


def _is_closing(dialogue: Dialogue) -> bool:
    """Whether code spoke last, and left no question open that a "no" could answer."""
    session = dialogue.session
    if session.stack or not session.last_replies:
        return False
    last = session.last_replies[-1]
    return last.response in _CLOSINGS or (session.agreed and last.source != "generated")


def take_reading(
    turn: LiveTurn, commands: list[c.Command], carry: Callable[[list[c.Command]], None]
) -> Update:
    """Act on one round. Commands given for later rounds wait in the notes, and stand in for the model."""
    dialogue, record = turn.dialogue, turn.record
    if record.reader == "button":
        commands = [x for x in commands if not isinstance(x, c.NextRound | c.Draft)] or [c.CannotHandle()]
    if c.NextRound() in commands:
        cut = commands.index(c.NextRound())
        commands, dialogue.script = commands[:cut], list(map(str, commands[cut + 1 :]))
    given = [str(command.value) for command in commands if isinstance(command, c.Draft)]
    commands = [command for command in commands if not isinstance(command, c.Draft)]
    is_first = not dialogue.readings
    is_planned = record.reader == "model" or (is_first and dialogue.context.draft)
    draft = given[-1] if given else turn.state.get("planned", {}).get("draft") if is_planned else None
    told = [
        *([] if is_first else [c.NextRound()]),
        *commands,
        *([c.Draft(_with_marks(draft, record.citations))] if draft else []),
    ]
    record.proposed += map(str, told)
    dialogue.readings += 1
    take_round(dialogue, commands, carry, drafted=bool(draft))
    return {"planned": {"draft": draft, "calls": len(record.tool_calls)}} if given else {}


def _with_marks(draft: str, citations: list[Citation]) -> str:
    """The draft as the model wrote it, since a replay's check needs its sums again."""
    done, rest = "", draft
    for citation in citations:
        before, words, after = rest.partition(citation.words) if citation.words else ("", "", "")
        if words:
            done, rest = f"{done}{before}{words}[[{citation.source}]]", after
    return done + rest


def scripted_round(dialogue: Dialogue) -> list[c.Command]:
    """The commands that were given for the rounds to come."""
    commands, dialogue.script = list(map(c.parse_command, dialogue.script)), []
    return commands
