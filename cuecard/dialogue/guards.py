"""Decide in code which commands stand, whoever proposed them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Refused
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError
from cuecard.dialogue.collect import first_broken
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.edits import Edit, edited
from cuecard.dialogue.guided import Proposal, match_guidelines, may_choose, propose, variants
from cuecard.dialogue.payloads import read_payload
from cuecard.dialogue.situation import confirming, evidence, settable
from cuecard.language.evidence import Evidence

MAX_COMMANDS = 30
MAX_READ_BACK = 40
"""Characters. A longer value that nobody said is the model's prose, not a name to check."""


@dataclass(eq=False)
class Start:
    flow: str
    values: dict[str, Any] = field(default_factory=dict)


@dataclass
class Verdict:
    accepted: list[c.Command] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)
    resumed: Frame | None = None
    changes: dict[int, dict[str, Any]] = field(default_factory=dict)
    """New slot values for each open run."""
    consent: bool | None = None
    invalid: list[tuple[str, Any, UnreadableError | str]] = field(default_factory=list)
    """Each slot and value turned away, with the error or the rule's response."""
    doubt: tuple[str, Any] | None = None
    """An answer that cannot be traced, to be read back."""
    already_done: bool = False
    calls: list[Proposal] = field(default_factory=list)
    reason: str | None = None
    """Why nothing could be used, if that is what it comes to. None when the message only repeated itself."""

    def has(self, *kinds: type[c.Command]) -> bool:
        return any(isinstance(command, kinds) for command in self.accepted)


def screen(d: Dialogue, commands: Sequence[c.Command], hears_yes: Callable[[], bool]) -> Verdict:
    """Judge a message's commands. `hears_yes` is the local reader's own view of a confirmation."""
    return _Screen(d, list(commands[:MAX_COMMANDS]), hears_yes).run()


class _Screen:
    def __init__(self, d: Dialogue, commands: list[c.Command], hears_yes: Callable[[], bool]) -> None:
        self.d, self.commands, self.hears_yes = d, commands, hears_yes
        self.verdict = Verdict(reason=None if commands else "cannot_handle_default")
        self.button = d.turn.reader == "button"
        self.asked = d.waiting.collect if d.waiting else None
        cancels = any(isinstance(command, c.CancelFlow) for command in commands)
        self.frames = [f for f in reversed(d.session.stack) if not (cancels and f is d.active)]
        self.starts: dict[int, Start] = {}
        self.answers: list[c.SetSlot] = []
        self.unsettled = False
        """The message tries to change something, so it cannot also be an unconditional yes."""

    def run(self) -> Verdict:
        step = self.d.waiting
        if step and step.force_slot_filling and not self.button:
            for command in self.commands:
                if getattr(command, "slot", None) != step.collect:
                    self.refuse(command, f"only an answer for {step.collect} counts here")
            self.commands = [x for x in self.commands if getattr(x, "slot", None) == step.collect]
            self.frames = self.d.session.stack[::-1]
        self.verdict.refused += match_guidelines(self.d, self.commands)
        self.commands = [command for command in self.commands if not isinstance(command, c.ApplyGuideline)]
        for index, command in enumerate(self.commands):
            if isinstance(command, c.StartFlow):
                self.start(index, command)
        for index, command in enumerate(self.commands):
            if isinstance(command, Edit):
                self.edit(index, command)
            elif index in self.starts:
                self.verdict.accepted.append(command)
            elif not isinstance(command, c.StartFlow):
                self.other(command)
        self.finish_starts()
        self.confirmation()
        if self.verdict.starts or self.verdict.has(c.CancelFlow):
            self.drop(c.Clarify, "another command already moves the conversation")
        return self.verdict

    def refuse(self, command: c.Command, why: str, reason: str | None = "cannot_handle_default") -> None:
        self.verdict.refused.append(Refused(command=str(command), why=why))
        self.verdict.reason = self.verdict.reason or reason

    def drop(self, kind: type[c.Command], why: str) -> None:
        for command in [command for command in self.verdict.accepted if isinstance(command, kind)]:
            self.verdict.accepted.remove(command)
            self.refuse(command, why)

    # Flows

    def start(self, index: int, command: c.StartFlow) -> None:
        d, name = self.d, command.flow
        same = [frame for frame in self.frames if frame.flow == name]
        before = self.commands[:index]
        # Naming an open flow after answering it, or naming a flow twice, asks for one more run of it.
        another = command in before or (bool(same) and any(isinstance(x, Edit) for x in before))
        brings_values = isinstance(next(iter(self.commands[index + 1 :]), None), Edit)
        if name not in d.definition.user_flows:
            self.refuse(command, "no such flow may be started", "cannot_handle_not_supported")
        elif another and not brings_values:
            self.refuse(command, "it is already started", None)
        elif same and not another:
            if same[0] is d.active:
                self.refuse(command, "it is already active", None)
            else:
                self.verdict.resumed = same[0]
                self.frames.sort(key=lambda frame: frame is not same[0])
                self.verdict.accepted.append(command)
        elif len(d.flows) + len(self.starts) >= d.definition.limits.stack_depth:
            self.refuse(command, "too many flows are open", "cannot_handle_not_supported")
        else:
            self.starts[index] = Start(name)

    def finish_starts(self) -> None:
        changed = {slot: value for values in self.verdict.changes.values() for slot, value in values.items()}
        for start in self.starts.values():
            twin = any((s.flow, s.values) == (start.flow, start.values) for s in self.verdict.starts)
            if not twin and self.d.may_start(start.flow, changed):
                self.verdict.starts.append(start)
                continue
            for command in (c.StartFlow(start.flow), *(c.SetSlot(*item) for item in start.values.items())):
                if command in self.verdict.accepted:
                    self.verdict.accepted.remove(command)
            why = "it is already started" if twin else "its guard does not hold"
            self.refuse(c.StartFlow(start.flow), why, "cannot_handle_not_supported")

    # Slots

    def owner(self, index: int, slot: str) -> Frame | Start | None:
        """Whose slot it is: the flow named just before, the asker, a flow named later, or an open one."""
        d = self.d

        def takes(start: Start) -> bool:
            step = d.definition.collects(start.flow).get(slot)
            return step is not None and not step.always_asks

        named = {at: start for at, start in self.starts.items() if takes(start)}
        if earlier := [start for at, start in named.items() if at < index]:
            return earlier[-1]
        if slot == self.asked and d.top in self.frames and not self.verdict.resumed:
            return d.top
        holders = [frame for frame in self.frames if slot in settable(d, frame)]
        later = [start for start in named.values() if not any(f.flow == start.flow for f in holders)]
        return next(iter([*later, *holders]), None) or self.follow_up(slot)

    def follow_up(self, slot: str) -> Start | None:
        """A value for the flow that has just ended runs it again, unless that would repeat a write."""
        ended = self.d.session.ended
        if ended is None or slot not in ended.slots or self.d.active or any(at >= 0 for at in self.starts):
            return None
        if ended.wrote:
            self.verdict.already_done = True
        if ended.wrote or ended.flow not in self.d.definition.user_flows:
            return None
        kept = {name: value for name, value in ended.slots.items() if value is not None}
        return self.starts.setdefault(-1, Start(ended.flow, kept))

    def edit(self, index: int, command: Edit) -> None:
        d, name = self.d, command.slot.partition(".")[0]
        slot = d.definition.slots.get(name)
        if slot is None or (slot.controlled and not self.was_offered(command)):
            return self.refuse(command, "only tools may set it" if slot else "there is no such slot")
        d.guard_secret(name, command.value)
        if name == self.asked and d.waiting and d.waiting.confirms and isinstance(command, c.SetSlot):
            return self.answers.append(command)
        had_follow_up = -1 in self.starts
        owner = self.owner(index, name)
        if owner is None:
            return self.refuse(command, "no open flow collects it now")
        pending = owner.values if isinstance(owner, Start) else self.verdict.changes.get(owner.run, {})
        current = pending.get(name, None if isinstance(owner, Start) else d.slot(name, owner))
        value = self.checked(command, name, current, owner)
        if value is ...:
            self.unsettled = True
            if not had_follow_up:
                self.starts.pop(-1, None)
        elif isinstance(owner, Frame) and value == current:
            self.refuse(command, "it already has that value", None)
        elif isinstance(owner, Frame) and name in owner.frozen:
            self.verdict.already_done = True
            self.refuse(command, "a write has already used it", None)
        else:
            pending[name] = value
            if isinstance(owner, Frame):
                self.verdict.changes[owner.run], self.unsettled = pending, True
            whole = isinstance(command, c.SetSlot) and command.slot == name
            self.verdict.accepted.append(replace(command, value=value) if whole else command)
        return None

    def checked(self, command: Edit, name: str, current: Any, owner: Frame | Start) -> Any:
        """The slot's new value, or `...` if the command is turned away."""
        d, slot = self.d, self.d.definition.slots[name]
        try:
            value, supplied = edited(d, command, current)
        except UnreadableError as error:
            # The reply may quote the value, so it must be the customer's own.
            if self.button or d.turn.reader == "local" or self.quoted(command.value):
                self.verdict.invalid.append((name, command.value, error))
            self.refuse(command, str(error))
            return ...
        if value != current and not self.traced(
            slot.item.type if slot.type == "list" else slot.type, supplied
        ):
            answering = owner is d.top and name == self.asked
            words = d.mode == "strict" and slot.type in ("text", "list", "record", "any")
            if answering and not words and len(d.show(value)) <= MAX_READ_BACK:
                self.verdict.doubt = (name, value)
            self.refuse(command, "the value cannot be traced to the conversation")
            return ...
        scope = d.scope(slots={name: value}, stale=True)
        if value is not None and (rule := first_broken(d, slot.validation.rejections, scope)):
            self.verdict.invalid.append((name, value, rule.utter))
            self.refuse(command, f"the rule `{rule.condition}` rejects it")
            return ...
        return value

    @cached_property
    def evidence(self) -> Evidence:
        return evidence(self.d)

    def traced(self, kind: str, value: Any) -> bool:
        if self.d.turn.reader in ("button", "local") or kind in ("bool", "categorical"):
            return True
        # A template prints a slot as it is, so in strict mode its words may not be the model's own.
        return self.evidence.supports(value) and (self.d.mode != "strict" or self.quoted(value))

    def quoted(self, value: Any) -> bool:
        if isinstance(value, dict | list):
            return all(map(self.quoted, value.values() if isinstance(value, dict) else value))
        return not isinstance(value, str) or self.evidence.says(value) or self.evidence.spells(value)

    def was_offered(self, command: c.Command) -> bool:
        """Whether the author's own button, in the question just asked, holds this very command."""
        buttons = [button for reply in self.d.session.last_replies for button in reply.buttons]
        offered = [x for button in buttons for x in read_payload(self.d.playbook, button.payload) or ()]
        return getattr(command, "slot", None) == self.asked and str(command) in map(str, offered)

    def confirmation(self) -> None:
        d, verdict = self.d, self.verdict
        for command in self.answers:
            try:
                answer = d.typed(command.slot, command.value)
            except UnreadableError:
                answer = None
            moved = self.unsettled or verdict.has(c.CancelFlow, c.HumanHandoff, c.SkipQuestion)
            if answer is None or moved or verdict.consent is not None:
                self.refuse(command, "the message does not simply answer the confirmation")
            elif answer and not (confirming(d) and (self.button or self.hears_yes())):
                verdict.reason = "cannot_handle_no_consent"
                self.refuse(command, "no unconditional yes to the question was heard")
            else:
                verdict.consent = answer
                verdict.accepted.insert(0, replace(command, value=answer))

    # The rest

    def other(self, command: c.Command) -> None:
        d = self.d
        if command in self.verdict.accepted:
            return None
        match command:
            case c.CannotHandle():
                self.verdict.reason = self.verdict.reason or "cannot_handle_default"
                return None
            case c.CancelFlow() if not (d.active or d.waiting):
                self.verdict.already_done |= bool(d.session.ended and d.session.ended.wrote)
                return self.refuse(command, "no flow is open", "cannot_handle_nothing_to_cancel")
            case c.SkipQuestion() if not d.waiting:
                return self.refuse(command, "no question is waiting")
            case c.SessionStart() | c.Restart() if not self.button:
                return self.refuse(command, "only a payload may give it")
            case c.CallTool():
                proposal = propose(d, command, self.traced)
                if isinstance(proposal, str):
                    return self.refuse(command, proposal)
                self.verdict.calls.append(proposal)
                self.unsettled |= proposal.needs_consent
            case c.Clarify(options=options):
                command = c.Clarify(tuple(filter(self.may_offer, dict.fromkeys(options))))
            case c.Reply(response=name) if why := self.unsayable(name):
                self.refuse(command, why)
                command = c.SearchAndReply()
                if command in self.verdict.accepted:
                    return None
        return self.verdict.accepted.append(command)

    def may_offer(self, name: str) -> bool:
        if name in self.d.definition.user_flows:
            return self.d.may_start(name)
        return not self.unsayable(name)

    def unsayable(self, name: str) -> str | None:
        response = self.d.definition.open_responses.get(name)
        if response is None or not may_choose(self.d, name) or (self.button and not response.examples):
            return "no such response may be chosen now"
        if len(variants(self.d, response)) > 1:
            return "it does not say which call of the tool is meant"
        try:
            self.d.render(name, None, **variants(self.d, response)[0][1])
        except RenderError as error:
            return str(error)
        return None
