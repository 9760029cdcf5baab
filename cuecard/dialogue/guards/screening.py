"""Decide in code which commands stand, whoever proposed them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.core.templates import RenderError
from cuecard.dialogue.cards.review import pressed
from cuecard.dialogue.dialogue import CARD, Dialogue
from cuecard.dialogue.guards.edits import Edit
from cuecard.dialogue.guards.guidelines import match_guidelines, may_choose, propose, variants
from cuecard.dialogue.guards.screened import UNCLEAR, ScreenedCommands, Start
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.guards.slots import SlotGuard
from cuecard.dialogue.interview.updates import INTERVIEW_COMMANDS
from cuecard.dialogue.situation import confirming, offered

MAX_COMMANDS = 60
UNSUPPORTED = "cannot_handle_not_supported"


def screen(
    dialogue: Dialogue, commands: Sequence[c.Command], hears_yes: Callable[[], bool]
) -> ScreenedCommands:
    """Judge a message's commands. `hears_yes` is the local reader's own view of a confirmation."""
    return _Screen(dialogue, list(commands[:MAX_COMMANDS]), hears_yes).run()


class _Screen:
    def __init__(self, dialogue: Dialogue, commands: list[c.Command], hears_yes: Callable[[], bool]) -> None:
        self.dialogue, self.hears_yes = dialogue, hears_yes
        self.verdict = ScreenedCommands(reason=None if commands else UNCLEAR)
        self.refuse = self.verdict.refuse
        self.button = dialogue.turn.reader == "button"
        self.tracer = Tracer(dialogue)
        self.commands = self.admitted(commands)
        cancels = c.CancelFlow() in self.commands
        self.frames = [f for f in reversed(dialogue.session.stack) if not (cancels and f is dialogue.active)]
        self.starts: dict[int, Start] = {}
        self.answers: list[c.SetSlot | c.AcceptCard] = []

    def admitted(self, commands: list[c.Command]) -> list[c.Command]:
        dialogue, step = self.dialogue, self.dialogue.waiting
        commands = pressed(dialogue, commands, self.verdict)
        for command in commands:
            if isinstance(command, Edit):
                dialogue.guard_secret(command.slot.partition(".")[0], command.value)
        if step and step.force_slot_filling and not self.button:
            for command in commands:
                if getattr(command, "slot", None) != step.collect:
                    self.refuse(command, f"only an answer for {step.collect} counts here")
            return [command for command in commands if getattr(command, "slot", None) == step.collect]
        if self.button:
            # Guidelines and their tools are the model's to judge; a typed payload must not reach them.
            for command in commands:
                if isinstance(command, c.ApplyGuideline | c.CallTool | c.UpdateAgenda):
                    self.refuse(command, "a payload may not give it")
            commands = [
                x for x in commands if not isinstance(x, c.ApplyGuideline | c.CallTool | c.UpdateAgenda)
            ]
        self.verdict.refused += match_guidelines(dialogue, commands)
        return [command for command in commands if not isinstance(command, c.ApplyGuideline)]

    def run(self) -> ScreenedCommands:
        verdict, step = self.verdict, self.dialogue.waiting
        slots = SlotGuard(self.dialogue, verdict, self.tracer, self.frames, self.starts)
        for index, command in enumerate(self.commands):
            if isinstance(command, c.StartFlow | c.UseLastChoices):
                self.start(index, command)
        for index, command in enumerate(self.commands):
            if isinstance(command, c.SetSlot) and step and step.confirms and command.slot == step.collect:
                self.answers.append(command)
            elif isinstance(command, Edit):
                slots.edit(index, command)
            elif index in self.starts:
                verdict.accepted.append(command)
            elif not isinstance(command, c.StartFlow | c.UseLastChoices):
                self.other(command)
        self.finish_starts()
        self.confirmation()
        if verdict.starts or verdict.consent is not None or verdict.has(c.CancelFlow):
            for command in [command for command in verdict.accepted if isinstance(command, c.Clarify)]:
                verdict.withdraw(command, "another command already moves the conversation")
        return verdict

    def start(self, index: int, command: c.StartFlow | c.UseLastChoices) -> None:
        dialogue, name = self.dialogue, command.flow
        same = [frame for frame in self.frames if frame.flow == name]
        before = self.commands[:index]
        # Naming an open flow after answering it, or naming a flow twice, asks for one more run of it.
        another = command in before or (bool(same) and any(isinstance(x, Edit) for x in before))
        brings_values = isinstance(next(iter(self.commands[index + 1 :]), None), Edit)
        recalls = isinstance(command, c.UseLastChoices)
        if recalls and not dialogue.preferences.choices(dialogue.definition, name):
            self.refuse(command, "nothing is remembered for that flow")
        elif recalls and same and same[0] is dialogue.active:
            self.verdict.accepted.append(command)
        elif name not in dialogue.definition.user_flows and not self.triggered(name):
            self.refuse(command, "no such flow may be started", UNSUPPORTED)
        elif another and not brings_values:
            self.refuse(command, "it is already started", None)
        elif same and not another and same[0] is dialogue.active:
            self.refuse(command, "it is already active", None)
        elif same and not another:
            self.verdict.resumed = same[0]
            self.frames.sort(key=lambda frame: frame is not same[0])
            self.verdict.accepted.append(command)
        elif len(dialogue.flows) + len(self.starts) >= dialogue.definition.limits.stack_depth:
            self.refuse(command, "too many flows are open", UNSUPPORTED)
        else:
            self.starts[index] = Start(name)

    def triggered(self, flow: str) -> bool:
        """A closed flow's trigger counts from the author's own button. Anyone can type a payload."""
        dialogue = self.dialogue
        closed = flow not in dialogue.definition.user_flows and flow in dialogue.resources.triggers.values()
        return self.button and closed and c.StartFlow(flow) in offered(dialogue)

    def finish_starts(self) -> None:
        verdict = self.verdict
        changed = {slot: value for values in verdict.changes.values() for slot, value in values.items()}
        for index, start in self.starts.items():
            twin = any((s.flow, s.values) == (start.flow, start.values) for s in verdict.starts)
            if not twin and (self.triggered(start.flow) or self.dialogue.may_start(start.flow, changed)):
                verdict.starts.append(start)
                continue
            own = self.commands[index] if index >= 0 else c.StartFlow(start.flow)
            for command in (own, *(c.SetSlot(*item) for item in start.values.items())):
                if command in verdict.accepted:
                    verdict.accepted.remove(command)
            self.refuse(own, "it is already started" if twin else "its guard does not hold", UNSUPPORTED)

    def confirmation(self) -> None:
        dialogue, verdict = self.dialogue, self.verdict
        moves = (c.CancelFlow, c.HumanHandoff, c.SkipQuestion, c.RegenerateCard, c.EditCard)
        for command in self.answers:
            try:
                answer = (
                    dialogue.typed(command.slot, command.value) if isinstance(command, c.SetSlot) else True
                )
            except UnreadableError:
                answer = None
            if answer is None or verdict.unsettled or verdict.has(*moves) or verdict.consent is not None:
                self.refuse(command, "the message does not simply answer the confirmation")
            elif answer and not (confirming(dialogue) and (self.button or self.hears_yes())):
                verdict.reason = "cannot_handle_no_consent"
                self.refuse(command, "no unconditional yes to the question was heard")
            else:
                verdict.consent = answer
                verdict.accepted.insert(
                    0, replace(command, value=answer) if isinstance(command, c.SetSlot) else command
                )

    def other(self, command: c.Command) -> None:
        dialogue, verdict = self.dialogue, self.verdict
        card = (
            dialogue.top.review.card
            if dialogue.top and dialogue.top.review and dialogue.waiting is CARD
            else None
        )
        if command in verdict.accepted:
            return None
        match command:
            case c.CannotHandle():
                verdict.reason = verdict.reason or UNCLEAR
                return None
            case c.CancelFlow() if not (dialogue.active or dialogue.waiting):
                verdict.already_done |= bool(dialogue.session.ended and dialogue.session.ended.wrote)
                return self.refuse(command, "no flow is open", "cannot_handle_nothing_to_cancel")
            case c.SkipQuestion() if not (dialogue.waiting or dialogue.interviewing):
                return self.refuse(command, "no question is waiting")
            case c.SessionStart() | c.Restart() if not self.button:
                return self.refuse(command, "only a payload may give it")
            case c.ReviewMode(mode=mode) if mode not in ("manual", "auto") or not self.tracer.trusted:
                return self.refuse(command, "only the customer may choose manual or auto")
            case c.AcceptCard() | c.EditCard() | c.RegenerateCard() if card is None:
                return self.refuse(command, "no card is waiting")
            case c.AcceptCard(card=name) if card:
                stale = name not in ("", card.id)
                return (
                    self.refuse(command, "another card is waiting", None)
                    if stale
                    else self.answers.append(command)
                )
            case c.EditCard(value=value) if value in (None, "") or not self.tracer.quoted(value):
                verdict.unsettled = True
                return self.refuse(command, "the new content is not in the customer's own words")
            case _ if isinstance(command, INTERVIEW_COMMANDS) and not dialogue.interviewing:
                return self.refuse(command, "no interview is under way")
            case c.CallTool():
                proposal = propose(dialogue, command, self.tracer.traced)
                if isinstance(proposal, str):
                    return self.refuse(command, proposal)
                verdict.calls.append(proposal)
                verdict.unsettled |= proposal.needs_consent
            case c.Clarify(options=options):
                command = c.Clarify(tuple(filter(self.may_offer, dict.fromkeys(options))))
            case c.ApprovedReply(response=name) if why := self.unsayable(name):
                self.refuse(command, why)
                return self.other(c.SearchAndReply())
        return verdict.accepted.append(command)

    def may_offer(self, name: str) -> bool:
        if name in self.dialogue.definition.user_flows:
            return self.dialogue.may_start(name)
        return not self.unsayable(name)

    def unsayable(self, name: str) -> str | None:
        response = self.dialogue.definition.open_responses.get(name)
        if response is None or not may_choose(self.dialogue, name) or (self.button and not response.examples):
            return "no such response may be chosen now"
        ways = variants(self.dialogue, response)
        if len(ways) > 1:
            return "it does not say which call of the tool is meant"
        try:
            self.dialogue.render(name, None, **ways[0][1])
        except RenderError as error:
            return str(error)
        return None
