"""Decide in code which commands are accepted, whoever proposed them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.core.templates import RenderError
from cuecard.dialogue.cards.decisions import CardMove, addressed, pressed, takes_back_yes
from cuecard.dialogue.cards.review import waiting_card
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.choices import members
from cuecard.dialogue.guards.disputes import asks_what_to_change
from cuecard.dialogue.guards.edits import Edit
from cuecard.dialogue.guards.guidelines import match_guidelines, may_call, may_name, shows, variants
from cuecard.dialogue.guards.screened import UNCLEAR, ScreenedCommands
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.guards.slots import Remarks, SlotGuard
from cuecard.dialogue.guards.starts import FlowCommand, StartGuard
from cuecard.dialogue.interview.updates import INTERVIEW_COMMANDS
from cuecard.dialogue.proposals.guided import as_meant, is_guided, is_queued, is_repeat
from cuecard.dialogue.situation import confirming, settable

MAX_COMMANDS = 120


def screen(
    dialogue: Dialogue, commands: Sequence[c.Command], hears_yes: Callable[[], bool]
) -> ScreenedCommands:
    """Judge a message's commands. `hears_yes` is the local reader's own view of a confirmation."""
    return _Screen(dialogue, list(commands[:MAX_COMMANDS]), hears_yes).run()


class _Screen:
    def __init__(self, dialogue: Dialogue, commands: list[c.Command], hears_yes: Callable[[], bool]) -> None:
        self.dialogue, self.hears_yes = dialogue, hears_yes
        self.screened = ScreenedCommands(reason=None if commands else UNCLEAR)
        self.refuse = self.screened.refuse
        self.button = dialogue.turn.reader == "button"
        self.tracer = Tracer(dialogue)
        self.remarks: dict[int, Remarks] = {}
        """By the `id` of their command, since a message may hold two equal ones."""
        self.commands = self.admitted(self.without_remarks(commands))
        cancels = c.CancelFlow() in self.commands
        self.frames = [f for f in reversed(dialogue.session.stack) if not (cancels and f is dialogue.active)]
        self.answers: list[c.SetSlot | c.AcceptCard] = []

    def without_remarks(self, commands: list[c.Command]) -> list[c.Command]:
        """Take out the commands that only say something of another, and note what they say."""
        kept: list[c.Command] = []
        for command in commands:
            remarks = self.remarks.setdefault(id(kept[-1]), Remarks()) if kept else Remarks()
            if isinstance(command, c.Quote):
                remarks.words = self.tracer.own_words(command.value)
            elif isinstance(command, c.ForFlow):
                remarks.flow = command.flow
            elif isinstance(command, c.Courtesy):
                self.screened.courtesy = command.kind if command.kind in c.COURTESIES else None
            elif isinstance(command, c.MatchOptions):
                # A replay brings the answer of the model's second look with it.
                self.dialogue.matches[command.slot] = members(command.value)
            else:
                kept.append(command)
        return kept

    def as_meant(self, command: c.Command) -> c.Command:
        """Finding fault with a question is a plain no, where the flow has its own way to deal with one."""
        dialogue, step = self.dialogue, self.dialogue.waiting
        if isinstance(command, c.AskWhatToChange) and step and not asks_what_to_change(dialogue):
            is_yes_or_no = dialogue.definition.slots[step.collect].type == "bool"
            return c.SetSlot(step.collect, False) if is_yes_or_no else command
        return command

    def admitted(self, commands: list[c.Command]) -> list[c.Command]:
        dialogue, step = self.dialogue, self.dialogue.waiting
        commands = pressed(dialogue, [self.as_meant(command) for command in commands], self.screened)
        for command in commands:
            if isinstance(command, Edit | c.InvalidAnswer):
                dialogue.guard_secret(command.slot.partition(".")[0], command.value)
        if step and step.force_slot_filling and not self.button:
            kept: list[c.Command] = [
                x
                for x in commands
                if (isinstance(x, Edit | c.InvalidAnswer) and x.slot == step.collect)
                or isinstance(x, c.CheckUrgent | c.AskWhatToChange)
            ]
            for command in commands:
                if command not in kept:
                    self.refuse(command, f"only an answer for {step.collect} counts here")
            return kept
        if self.button:
            # Guidelines and their tools are the model's to judge; a typed payload must not reach them.
            for command in commands:
                if isinstance(command, c.ApplyGuideline | c.CallTool | c.UpdateAgenda):
                    self.refuse(command, "a payload may not give it")
            commands = [
                x for x in commands if not isinstance(x, c.ApplyGuideline | c.CallTool | c.UpdateAgenda)
            ]
        self.screened.refused += match_guidelines(dialogue, commands)
        return [command for command in commands if not isinstance(command, c.ApplyGuideline)]

    def run(self) -> ScreenedCommands:
        screened, step = self.screened, self.dialogue.waiting
        flows = StartGuard(self.dialogue, screened, self.commands, self.frames)
        slots = SlotGuard(self.dialogue, screened, self.tracer, self.frames, flows.starts)
        for index, command in enumerate(self.commands):
            if isinstance(command, FlowCommand):
                flows.start(index, command)
        for index, command in enumerate(self.commands):
            if isinstance(command, c.SetSlot) and step and step.confirms and command.slot == step.collect:
                self.answers.append(command)
            elif isinstance(command, Edit):
                self.edit(slots, index, command)
            elif isinstance(command, c.InvalidAnswer):
                slots.invalid_answer(index, command)
            elif index in flows.starts:
                screened.accepted.append(command)
            elif isinstance(command, c.SkipQuestion):
                self.skip(slots, index, command)
            elif not isinstance(command, FlowCommand):
                self.other(command)
        self.confirmation()
        flows.finish()
        self.drop_settled_doubts()
        return screened

    def skip(self, slots: SlotGuard, index: int, command: c.SkipQuestion) -> None:
        if slots.skip(index, command):
            return
        # A name that is no slot's is a card's or a field's, and means the one that waits.
        is_another = command.slot in self.dialogue.definition.slots and command.slot != slots.asked
        if is_another and not self.dialogue.interviewing:
            self.refuse(command, "no open flow collects it now")
        else:
            self.other(c.SkipQuestion())

    def drop_settled_doubts(self) -> None:
        """A `Clarify` is a further request only if it names nothing that the message has set going."""
        screened = self.screened
        moving = {start.flow for start in screened.starts}
        if screened.consent is not None or screened.has(c.CancelFlow):
            moving |= self.dialogue.active_flows
        elif not moving:
            return
        for command in [command for command in screened.accepted if isinstance(command, c.Clarify)]:
            if not command.options or moving.intersection(command.options):
                screened.withdraw(command, "another command already moves the conversation")

    def edit(self, slots: SlotGuard, index: int, command: Edit) -> None:
        """A value for another flow, or for another run of this one, leaves a yes to this one standing."""
        screened, top = self.screened, self.dialogue.top
        unsettled, refused = screened.unsettled, len(screened.refused)
        name, remarks = command.slot.partition(".")[0], self.remarks.get(id(command), Remarks())
        slots.edit(index, command, remarks)
        if top and not unsettled and top.run not in (*screened.changes, *screened.doubts):
            is_read_back = any(name in start.doubts for start in slots.starts.values() if start is not top)
            is_own = name in settable(self.dialogue, top) and not is_read_back
            screened.unsettled &= is_own and len(screened.refused) > refused

    def confirmation(self) -> None:
        dialogue, screened = self.dialogue, self.screened
        moves = (c.CancelFlow, c.SkipQuestion)
        screened.unsettled |= takes_back_yes(dialogue, screened.accepted)
        for command in self.answers:
            try:
                answer = (
                    dialogue.typed(command.slot, command.value) if isinstance(command, c.SetSlot) else True
                )
            except UnreadableError:
                answer = None
            if answer is None or screened.unsettled or screened.has(*moves) or screened.consent is not None:
                is_beside = answer and screened.calls and not screened.has(*moves)
                screened.yes_beside_a_call = bool(is_beside and self.hears_yes())
                self.refuse(command, "the message does not simply answer the confirmation")
            elif answer and not confirming(dialogue):
                screened.early_yes = True
                self.refuse(command, "the customer may not have seen this question")
            elif answer and not (self.button or self.hears_yes()):
                screened.reason = "cannot_handle_no_consent"
                self.refuse(command, "no unconditional yes to the question was heard")
            else:
                screened.consent = answer
                screened.accepted.insert(
                    0, replace(command, value=answer) if isinstance(command, c.SetSlot) else command
                )

    def other(self, command: c.Command) -> None:
        dialogue, screened = self.dialogue, self.screened
        if isinstance(command, c.SearchAndReply):
            screened.question = screened.question or self.remarks.get(id(command), Remarks()).words or ""
        if isinstance(command, CardMove):
            return self.card_command(command)
        if command in screened.accepted:
            return None
        match command:
            case c.Urgent():
                return self.refuse(command, "there is no such condition")
            case c.CannotHandle():
                screened.reason = screened.reason or UNCLEAR
                return None
            case c.CancelFlow() if not (dialogue.active or dialogue.waiting):
                screened.already_done |= bool(dialogue.session.ended and dialogue.session.ended.wrote)
                return self.refuse(command, "no flow is open", "cannot_handle_nothing_to_cancel")
            case c.SkipQuestion() if not (dialogue.waiting or dialogue.interviewing):
                return self.refuse(command, "no question is waiting")
            case c.AskWhatToChange() if not asks_what_to_change(dialogue):
                return self.refuse(command, "no confirmation is waiting")
            case c.AskWhatToChange():
                screened.disputed = screened.unsettled = True
            case c.SessionStart() | c.Restart() if not self.button:
                return self.refuse(command, "only a payload may give it")
            case c.ReviewMode(mode=mode) if mode not in ("manual", "auto") or not self.tracer.trusted:
                return self.refuse(command, "only the customer may choose manual or auto")
            case c.AcceptCard():
                return self.card_command(command)
            case _ if isinstance(command, INTERVIEW_COMMANDS) and not dialogue.interviewing:
                return self.refuse(command, "no interview is under way")
            case c.CallTool():
                return self.tool_call(command)
            case c.Clarify(options=options):
                command = c.Clarify(tuple(filter(self.may_offer, dict.fromkeys(options))))
            case c.ApprovedReply(response=name) if self.tells_the_waiting_write(name):
                return self.refuse(command, "code tells how the waiting call ends", None)
            case c.ApprovedReply(response=name) if why := self.unsayable(name):
                self.refuse(command, why)
                # The model counted on this reply, so a draft that is lacking or partial is written anew.
                is_short = not dialogue.drafted or self.has_own_question()
                dialogue.counted_on_more = is_short and dialogue.turn.reader == "model"
                return self.other(c.SearchAndReply())
        return screened.accepted.append(command)

    def tells_the_waiting_write(self, name: str) -> bool:
        top, step = self.dialogue.top, self.dialogue.waiting
        response = self.dialogue.definition.open_responses.get(name)
        if not (top and step and response and is_guided(top)):
            return False
        answers = any(isinstance(x, c.SetSlot) and x.slot == step.collect for x in self.commands)
        return answers and shows(response, top.context.get("tool", ""))

    def has_own_question(self) -> bool:
        """Whether the model has pointed to one part of the message as what its draft answers."""
        asked = (command for command in self.commands if isinstance(command, c.SearchAndReply))
        return any(self.remarks.get(id(command), Remarks()).words for command in asked)

    def card_command(self, command: c.AcceptCard | CardMove) -> None:
        dialogue, accepted = self.dialogue, self.screened.accepted
        if isinstance(command, c.UndoCard | c.ReopenCard | c.DropCard) and dialogue.definition.has_cards:
            return accepted.append(command)
        card = waiting_card(dialogue) if isinstance(command, c.AcceptCard) else addressed(dialogue, accepted)
        if card is None:
            return self.refuse(command, "no card is waiting")
        match command:
            case c.AcceptCard(card=name) if name not in ("", card.id):
                return self.refuse(command, "another card is waiting", None)
            case c.AcceptCard():
                return self.answers.append(command)
            case c.EditCard(value=value) if value in (None, "") or not self.may_edit(command, card.content):
                self.screened.unsettled = True
                return self.refuse(command, "the new content is not in the customer's own words")
        return self.screened.accepted.append(command)

    def may_edit(self, command: c.EditCard, content: Any) -> bool:
        """An edited card is shown before it is used, which reads back a value that comes from their words."""
        tracer, remarks = self.tracer, self.remarks.get(id(command), Remarks())
        if tracer.quoted(command.value) or tracer.amends(content, command.value):
            return True
        return bool(remarks.words) and tracer.printable(command.value)

    def tool_call(self, command: c.CallTool) -> None:
        if why := may_call(self.dialogue, command):
            return self.refuse(command, why)
        call = as_meant(self.dialogue, command, self.tracer)
        if is_repeat(self.dialogue, call):
            return self.refuse(command, "this call has just been made")
        if is_queued(self.dialogue, call):
            return self.refuse(command, "this call already waits for its turn", None)
        self.screened.calls.append(call)
        # Proposing the very tool that waits for a yes is a change to that call.
        top = self.dialogue.top
        self.screened.unsettled |= top is not None and top.context.get("tool") == call.tool
        return self.screened.accepted.append(command)

    def may_offer(self, name: str) -> bool:
        if name in self.dialogue.definition.user_flows:
            return self.dialogue.may_start(name)
        return not self.unsayable(name)

    def unsayable(self, name: str) -> str | None:
        response = self.dialogue.definition.open_responses.get(name)
        if response is None or not may_name(self.dialogue, name) or (self.button and not response.examples):
            return "no such response may be chosen now"
        ways = variants(self.dialogue, response)
        if len(ways) > 1:
            return "it does not say which call of the tool is meant"
        try:
            self.dialogue.render(name, None, **ways[0][1])
        except RenderError as error:
            return str(error)
        return None
