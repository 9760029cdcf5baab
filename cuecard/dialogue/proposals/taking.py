"""One round of a reading under a policy: its calls and its answer to a confirmation become frames."""

from collections.abc import Callable
from typing import Any

from cuecard.core import commands as c
from cuecard.core.record import Refused
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.frames import end
from cuecard.dialogue.guards.guidelines import match_guidelines, may_call
from cuecard.dialogue.proposals.alternatives import picked, settled
from cuecard.dialogue.proposals.confirmation import (
    is_about_the_same,
    joined,
    offer_more_help,
    waiting_proposal,
)
from cuecard.dialogue.proposals.sign_in import give_up, signing_in, take_credentials
from cuecard.dialogue.proposals.steps import PROPOSAL, refuse

MOST_CALLS = 20
_OWN = (c.CallTool, c.AcceptCalls, c.SignIn, c.LookAgain, c.ApplyGuideline)
_RIVAL = (
    "it is about the same thing as an accepted call, so nothing has run. "
    "Give accepts [] and every call that should be made"
)
_AGREES = c.SetSlot("call_confirmed", True)

Carry = Callable[[list[c.Command]], None]
"""Screens and applies commands as for any flow."""


def take_round(dialogue: Dialogue, commands: list[c.Command], carry: Carry, *, drafted: bool) -> None:
    if dialogue.turn.reader == "button":
        commands = _as_payload(dialogue, commands)
    frame, settings = signing_in(dialogue), dialogue.definition.sign_in
    guesses = [x for x in commands if isinstance(x, c.CallTool) and settings and x.tool in settings.tools]
    rest = [command for command in commands if command not in guesses]
    if frame and all(isinstance(command, c.SignIn | c.LookAgain | c.CancelFlow) for command in rest):
        return _answer_sign_in(dialogue, frame, guesses, rest)
    if dialogue.interviewing and not guesses:
        # The reading is the interview's, and so is its draft.
        return carry(commands)
    if not commands and dialogue.turn.replies:
        # The outcomes have been told, and the model has nothing to add.
        return offer_more_help(dialogue)
    if dialogue.definition.policy is None and not guesses:
        return carry(commands)
    _Round(dialogue, rest, drafted=drafted).take(carry, guesses)
    return None


def _as_payload(dialogue: Dialogue, commands: list[c.Command]) -> list[c.Command]:
    """Calls are the model's to propose. A typed payload must not reach a tool."""
    barred = [x for x in commands if isinstance(x, _OWN) and not isinstance(x, c.AcceptCalls | c.SignIn)]
    dialogue.turn.refused += [Refused(command=str(x), why="a payload may not give it") for x in barred]
    return [command for command in commands if command not in barred] or [c.CannotHandle()]


def _answer_sign_in(
    dialogue: Dialogue, frame: Frame, guesses: list[c.CallTool], rest: list[c.Command]
) -> None:
    dialogue.turn.commands += map(str, rest)
    if guesses:
        take_credentials(dialogue, frame, guesses)
        frame.context["more"] = c.LookAgain() in rest
    elif c.CancelFlow() in rest:
        give_up(dialogue, frame)
        dialogue.say(dialogue.render("utter_call_declined"))
    elif c.LookAgain() in rest:
        # They ask for something else, which may need no sign-in.
        give_up(dialogue, frame)
        dialogue.push(PROPOSAL, again=True)


class _Round:
    def __init__(self, dialogue: Dialogue, commands: list[c.Command], *, drafted: bool) -> None:
        self.dialogue, self.commands, self.drafted = dialogue, commands, drafted
        self.waiting = waiting_proposal(dialogue)
        self.shown: list[dict[str, Any]] = self.waiting.context["calls"] if self.waiting else []
        self.again = c.LookAgain() in commands
        dialogue.turn.refused += match_guidelines(dialogue, commands)
        self.calls = self._allowed_calls()
        tools = dialogue.resources.tools
        self.reads = [call for call in self.calls if tools[call["tool"]].settings.read_only]
        self.writes = [call for call in self.calls if call not in self.reads]

    def _allowed_calls(self) -> list[dict[str, Any]]:
        dialogue, is_whole = self.dialogue, True
        calls: list[dict[str, Any]] = []
        for command in (command for command in self.commands if isinstance(command, c.CallTool)):
            call = {"tool": command.tool, "args": command.value}
            why = may_call(dialogue, command) or (
                len(calls) >= MOST_CALLS and f"over {MOST_CALLS} calls at once"
            )
            if why:
                refuse(dialogue, command, why)
                self.again, is_whole = True, False
            elif call not in calls:
                calls.append(call)
        # Without a call that the model meant, the others would be another proposal.
        self.drafted &= is_whole
        return [
            call for call in calls if is_whole or dialogue.resources.tools[call["tool"]].settings.read_only
        ]

    def take(self, carry: Carry, guesses: list[c.CallTool]) -> None:
        dialogue, accepted = self.dialogue, self._accepted()
        others = self._others()
        if accepted and self._changes(accepted):
            accepted, self.writes, self.again, self.drafted = None, [], True, False
        is_yes, had_agreed = bool(accepted), dialogue.agreed
        if is_yes or others or not self._has_work(accepted, guesses):
            carry([*([_AGREES] if is_yes else []), *others])
        agreed = dialogue.agreed and not had_agreed
        if self.waiting and accepted is not None:
            self._settle(self.waiting, accepted, agreed=is_yes and agreed)
        if agreed and self.drafted and not self.writes:
            # It was written before the writes, and knows nothing of how they end.
            self.drafted, self.again = False, True
        if self.calls or self.writes or self.again or self.drafted or guesses or c.SignIn() in self.commands:
            self._queue(guesses, behind_top=agreed)

    def _has_work(self, accepted: list[int] | None, guesses: list[c.CallTool]) -> bool:
        asks = self.again or self.drafted or c.SignIn() in self.commands
        return bool(self.calls or guesses or asks or accepted is not None)

    def _others(self) -> list[c.Command]:
        others = [command for command in self.commands if not isinstance(command, _OWN)]
        if self.waiting:
            others = [
                x for x in others if getattr(x, "slot", None) != _AGREES.slot or not self._states_answer(x)
            ]
        speaks = self.drafted or self.calls or self.again
        return [x for x in others if not (speaks and isinstance(x, c.SearchAndReply | c.ChitChat))]

    def _states_answer(self, command: c.Command) -> bool:
        return isinstance(command, c.SetSlot) and isinstance(command.value, bool)

    def _accepted(self) -> list[int] | None:
        """The positions, from 0, of the waiting calls that the message agrees to. None if it does not say."""
        dialogue = self.dialogue
        count = len(self.waiting.context["calls"]) if self.waiting and not dialogue.answered else 0
        for command in self.commands:
            if getattr(command, "slot", None) == _AGREES.slot and self._states_answer(command) and count:
                return list(range(count)) if command == _AGREES else []
            if isinstance(command, c.AcceptCalls):
                numbers = command.value if isinstance(command.value, list) else [command.value]
                if count and all(type(number) is int and 1 <= number <= count for number in numbers):
                    return sorted({number - 1 for number in numbers})
                dialogue.turn.refused.append(Refused(command=str(command), why="no such call is waiting"))
        return None

    def _changes(self, accepted: list[int]) -> bool:
        """Whether a new call may be meant in place of an accepted one. The model must then say which."""
        assert self.waiting
        calls = [self._chosen(call) if at in accepted else call for at, call in enumerate(self.shown)]
        rivals = [new for new in self.writes if any(is_about_the_same(new, calls[at]) for at in accepted)]
        for new in rivals:
            refuse(self.dialogue, c.CallTool(new["tool"], new["args"]), _RIVAL)
        if not rivals:
            self.waiting.context["calls"] = calls
        return bool(rivals)

    def _chosen(self, call: dict[str, Any]) -> dict[str, Any]:
        """An accepted call, with the alternatives that it was given again with. That is no new write."""
        for new in self.writes:
            if chosen := picked(call, new):
                self.writes.remove(new)
                self.calls.remove(new)
                return chosen
        return settled(call)

    def _settle(self, frame: Frame, accepted: list[int], *, agreed: bool) -> None:
        """Keep the calls that were accepted. With no yes that counts, those are put again."""
        dialogue, calls = self.dialogue, frame.context["calls"]
        kept = [calls[at] for at in accepted]
        dialogue.answered = True
        if agreed:
            frame.context |= {"calls": kept, "left_out": [call for call in calls if call not in kept]}
        elif _arguments(kept) == _arguments(self.shown):
            frame.context["calls"] = self.shown
        elif dialogue.frame(frame.run):
            end(dialogue, frame, "cancelled", quietly=True)
            dialogue.declined, dialogue.withdrawn = True, True
            dialogue.turn.commands += [] if accepted else [str(c.SetSlot(_AGREES.slot, False))]
            self.writes = joined(kept, self.writes)
            if not (self.writes or self.reads or self.again or self.drafted):
                dialogue.say(dialogue.render("utter_call_declined"))

    def _queue(self, guesses: list[c.CallTool], *, behind_top: bool) -> None:
        dialogue, stack = self.dialogue, self.dialogue.session.stack
        dialogue.turn.commands += [str(x) for x in self.commands if isinstance(x, c.SignIn | c.LookAgain)]
        is_after = behind_top or (bool(stack) and stack[-1].flow == "pattern_cannot_handle")
        frame = dialogue.push(PROPOSAL, at=len(stack) - is_after)
        frame.context |= {"reads": self.reads, "writes": self.writes, "speaks": self.drafted}
        frame.context |= {"again": self.again or bool(guesses), "turn": dialogue.turn.number}
        frame.context |= {"private": bool(guesses) or c.SignIn() in self.commands}
        frame.context |= {"next": True} if behind_top else {}
        if guesses and dialogue.profile["id"] is None:
            take_credentials(dialogue, frame, guesses)
        elif guesses:
            for guess in guesses:
                refuse(dialogue, guess, "a customer is already signed in, and that cannot be changed")


def _arguments(calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [call["args"] for call in calls]
