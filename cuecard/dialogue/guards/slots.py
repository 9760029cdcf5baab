"""Whose slot a command means, and whether its value may be stored."""

from dataclasses import dataclass, replace
from typing import Any

from cuecard.core.commands import RemoveItem, SetSlot
from cuecard.core.errors import UnreadableError
from cuecard.core.session import Choice, Frame
from cuecard.core.templates import ExpiredError
from cuecard.definition.slots import Slot
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.choices import chosen, every_word, members, passed_choices, resolved, several
from cuecard.dialogue.flows.collect import first_broken
from cuecard.dialogue.flows.records import FieldError, missing_part
from cuecard.dialogue.guards.edits import Edit, NoItemError, edited
from cuecard.dialogue.guards.screened import ScreenedCommands, Start
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.situation import offered, settable
from cuecard.language.slot_types import NORMALISED, is_stated

MAX_READ_BACK = 40
"""Characters. A longer value that nobody said is the model's prose, not a name to check."""

FOLLOW_UP = -1
"""The key in `starts` of a flow that a follow-up starts again, since no command names that flow."""


@dataclass
class SlotGuard:
    dialogue: Dialogue
    screened: ScreenedCommands
    tracer: Tracer
    frames: list[Frame]
    """The frames that may take a value, likeliest first."""
    starts: dict[int, Start | Frame]
    """The runs that the message starts or goes back to, by the position of their command."""

    @property
    def asked(self) -> str | None:
        return self.dialogue.waiting.collect if self.dialogue.waiting else None

    def edit(self, index: int, command: Edit) -> None:
        dialogue, screened, name = self.dialogue, self.screened, command.slot.partition(".")[0]
        slot = dialogue.definition.slots.get(name)
        if slot is None or (slot.controlled and not self.was_offered(command)):
            return screened.refuse(command, "only tools may set it" if slot else "there is no such slot")
        owner = self.owner(index, name)
        if owner is None:
            return screened.refuse(command, "no open flow collects it now")
        pending = owner.values if isinstance(owner, Start) else screened.changes.get(owner.run, {})
        current = pending.get(name, None if isinstance(owner, Start) else dialogue.slot(name, owner))
        value = self.checked(command, name, current, owner)
        if value is ...:
            screened.unsettled = True
        elif isinstance(owner, Frame) and value == current:
            screened.refuse(command, "it already has that value", None)
        elif isinstance(owner, Frame) and name in owner.frozen:
            screened.already_done = screened.unsettled = True
            screened.refuse(command, "a write has already used it", None)
        else:
            pending[name] = value
            if isinstance(owner, Frame):
                screened.changes[owner.run] = pending
                # A run that waits its turn keeps its values apart, so they set no condition on a yes.
                screened.unsettled |= owner.status == "running"
            elif owner not in self.starts.values():
                self.starts[FOLLOW_UP] = owner
            whole = isinstance(command, SetSlot) and command.slot == name and not slot.record
            screened.accepted.append(replace(command, value=value) if whole else command)
        return None

    def owner(self, index: int, slot: str) -> Frame | Start | None:
        """Whose slot it is: the flow named just before, the asker, a flow named later, or an open one."""
        dialogue = self.dialogue

        def takes(run: Start | Frame) -> bool:
            if isinstance(run, Frame):
                return slot in settable(dialogue, run)
            step = dialogue.definition.collects(run.flow).get(slot)
            return step is not None and not step.always_asks

        named = {at: run for at, run in self.starts.items() if takes(run)}
        if earlier := [run for at, run in named.items() if at < index]:
            return earlier[-1]
        if slot == self.asked and dialogue.top in self.frames:
            return dialogue.top
        holders = [frame for frame in self.frames if slot in settable(dialogue, frame)]
        open_flows = {frame.flow for frame in holders}
        later = [run for run in named.values() if isinstance(run, Start) and run.flow not in open_flows]
        owners: list[Frame | Start] = [*later, *holders]
        return owners[0] if owners else self.follow_up(slot)

    def follow_up(self, slot: str) -> Start | None:
        """A value for the flow that has just ended runs it again, unless that would repeat a write."""
        ended = self.dialogue.session.ended
        if ended is None or slot not in ended.slots or self.dialogue.active or self.starts:
            return None
        self.screened.already_done |= ended.wrote
        if ended.wrote or ended.flow not in self.dialogue.definition.user_flows:
            return None
        return Start(ended.flow, {name: value for name, value in ended.slots.items() if value is not None})

    def checked(self, command: Edit, name: str, current: Any, owner: Frame | Start) -> Any:
        """The slot's new value, or `...` if the command is refused."""
        dialogue = self.dialogue
        step, options = dialogue.definition.collects(owner.flow).get(name), self.options(name, owner)
        if step and step.options:
            if self.means_several(command, name, owner, options):
                # The step turns these words into runs, once it has its options.
                return every_word(dialogue, command.value) or members(command.value)[0]
            if every_word(dialogue, current):
                current = None
        if isinstance(command, RemoveItem) and (option := chosen(dialogue, options, command.value)):
            command = replace(command, value=option.value)
        try:
            value, supplied = edited(dialogue, command, current)
        except UnreadableError as error:
            self.refuse_unreadable(command, name, error)
            return ...
        if options and members(value):
            if (value := resolved(dialogue, options, value)) is None:
                self.screened.invalid.append((name, None, "utter_not_an_option"))
                self.screened.refuse(command, "it is not one of the options")
                return ...
        elif value != current and not self.traced(name, dialogue.definition.slots[name], supplied):
            self.refuse_untraced(command, name, value, owner)
            return ...
        return value if self.passes_rules(command, name, value) else ...

    def means_several(self, command: Edit, name: str, owner: Frame | Start, options: list[Choice]) -> bool:
        """Whether the customer chose more than one live option, as in "both" or "A and B"."""
        if not (isinstance(command, SetSlot) and command.slot == name):
            return False
        if options and isinstance(owner, Frame):
            plural = several(self.dialogue, owner, name, command.value) is not None
        else:
            plural = bool(every_word(self.dialogue, command.value))
        return plural and self.tracer.quoted(command.value)

    def refuse_unreadable(self, command: Edit, name: str, error: UnreadableError) -> None:
        record = self.dialogue.definition.slots[name].record
        # A reply may quote the value, so it must be the customer's own. Those about a record never do.
        if record or self.tracer.quoted(command.value):
            self.screened.invalid.append((name, None if record else command.value, self.why(name, error)))
        elif self.dialogue.definition.slots[name].type in NORMALISED:
            # The model has respelt it, as "50 EUR" for "fifty euros". The reason still holds.
            self.screened.invalid.append((name, None, error))
        self.screened.refuse(command, str(error))

    def refuse_untraced(self, command: Edit, name: str, value: Any, owner: Frame | Start) -> None:
        """Refuse a value that is not in the evidence. A short answer to the open question is read back."""
        dialogue, slot = self.dialogue, self.dialogue.definition.slots[name]
        answering = owner is dialogue.top and name == self.asked and not slot.record
        words = dialogue.mode == "strict" and slot.type in ("text", "list", "any")
        if answering and not words and len(dialogue.show(value)) <= MAX_READ_BACK:
            self.screened.doubt = (name, value)
        self.screened.refuse(command, "the value cannot be traced to the conversation")

    def passes_rules(self, command: Edit, name: str, value: Any) -> bool:
        """Apply the slot's own rejections to a complete value, and refuse the command if one holds."""
        dialogue, slot = self.dialogue, self.dialogue.definition.slots[name]
        if value is None or missing_part(dialogue, slot, value):
            return True
        try:
            rule = first_broken(
                dialogue, slot.validation.rejections, dialogue.scope(slots={name: slot.stored(value)})
            )
        except ExpiredError:
            return True  # The collect step reads afresh, and applies the rule then.
        if rule:
            self.screened.invalid.append((name, value, rule.utter))
            self.screened.refuse(command, f"the rule `{rule.condition}` rejects it")
            return False
        return True

    def options(self, name: str, owner: Frame | Start) -> list[Choice]:
        """The slot's live options, if they are known and nothing else in the message may change them."""
        if isinstance(owner, Start) or self.screened.changes.get(owner.run, {}).keys() - {name}:
            return []
        asked = owner is self.dialogue.top and name == self.asked
        passed = any(step.collect == name for _, step in passed_choices(self.dialogue, owner))
        return owner.options.get(name, []) if asked or passed else []

    def why(self, name: str, error: UnreadableError) -> UnreadableError | str:
        """The response that says why a value is turned away, or else the error to choose one by."""
        if isinstance(error, NoItemError):
            return "utter_no_such_item"
        own = f"utter_invalid_{name}_{error.field}".replace(".", "_") if isinstance(error, FieldError) else ""
        return own if own in self.dialogue.definition.responses else error

    def traced(self, name: str, slot: Slot, value: Any) -> bool:
        if {slot.type, slot.item.type} & NORMALISED and not self.tracer.trusted:
            texts = (text for source in self.tracer.evidence.sources for text in source.texts)
            return is_stated(slot, value, texts, self.dialogue.locale)
        if (slot.item if slot.type == "list" else slot).type not in ("bool", "categorical"):
            return self.tracer.traced(value)
        # A choice needs no evidence, unless the model may have taken it from the customer's preferences.
        remembered = slot.type == "categorical" and value == self.dialogue.preferences.slots.get(name, ...)
        return not remembered or any(map(self.tracer.quoted, [value, *slot.synonyms.get(value, ())]))

    def was_offered(self, command: Edit) -> bool:
        """Whether the author's own button, in the question just asked, holds this very command."""
        answers = self.tracer.trusted and command.slot == self.asked
        return answers and str(command) in map(str, offered(self.dialogue))
