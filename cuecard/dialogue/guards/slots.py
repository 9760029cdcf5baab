"""Whose slot a command means, and whether its value may be stored."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from cuecard.core.commands import InvalidAnswer, RemoveItem, SetSlot, SkipQuestion
from cuecard.core.errors import UnreadableError
from cuecard.core.observation import MASK
from cuecard.core.session import Choice, Doubt, Frame
from cuecard.core.templates import ExpiredError
from cuecard.definition.flows import Collect
from cuecard.definition.slots import Slot
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.ahead import holds_now
from cuecard.dialogue.flows.choices import (
    chosen,
    every_word,
    members,
    named_by,
    passed_choices,
    resolved,
    several,
)
from cuecard.dialogue.flows.collect import first_broken, is_id
from cuecard.dialogue.flows.records import FieldError, missing_part
from cuecard.dialogue.guards.edits import Edit, NoItemError, edited
from cuecard.dialogue.guards.payloads import read_payload
from cuecard.dialogue.guards.screened import Invalid, ScreenedCommands, Start
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.dialogue.runs import run_id
from cuecard.dialogue.situation import offered, settable
from cuecard.language.facts import tokens
from cuecard.language.slot_types import NORMALISED, is_stated

MAX_READ_BACK = 40
"""Characters. A longer value that nobody said is the model's prose, not a name to check."""

MAX_QUOTED_READ_BACK = 200
"""The same, for a value whose words the model has pointed to."""

UNTRACED = "the value cannot be traced to the conversation"

_TRUTHS = frozenset({"true", "false"})

FOLLOW_UP = -1
"""The key in `starts` of a flow that a follow-up starts again, since no command names that flow."""


def _joined(doubt: Doubt, value: Any) -> Doubt:
    """A doubted list or record after one more edit, which may be in doubt itself."""
    new = value if isinstance(value, Doubt) else Doubt(value=value, part=[], has_source=True)
    parts = [*members(doubt.part), *members(new.part)]
    return Doubt(value=new.value, part=parts, has_source=doubt.has_source and new.has_source)


@dataclass
class Remarks:
    """What the commands after a value say of it."""

    words: str | None = None
    """The customer's words that it comes from. They have been found in the conversation."""
    flow: str | None = None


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

    def edit(self, index: int, command: Edit, remarks: Remarks) -> None:
        dialogue, screened, name = self.dialogue, self.screened, command.slot.partition(".")[0]
        slot = dialogue.definition.slots.get(name)
        if slot is None or (slot.controlled and not self.was_offered(command)):
            return screened.refuse(command, "only tools may set it" if slot else "there is no such slot")
        if MASK in str(command.value) and MASK not in (dialogue.turn.message or ""):
            return screened.refuse(command, "that is the mask of a value which was not kept", None)
        owner = self.owner(index, name, remarks.flow)
        if owner is None:
            # A detail beside a new request, or one that an open flow asks for later, is no request itself.
            is_open = any(name in dialogue.definition.collects(frame.flow) for frame in dialogue.flows)
            is_said = remarks.words or self.tracer.own_words(command.value)
            if is_said and not (self.starts or is_open):
                screened.not_changed.append(name)
            return screened.refuse(command, "no open flow collects it now")
        pending = owner.values if isinstance(owner, Start) else screened.changes.get(owner.run, {})
        current = pending.get(name, None if isinstance(owner, Start) else dialogue.slot(name, owner))
        whole = isinstance(command, SetSlot) and command.slot == name and not slot.record
        # An edit of a list or a record builds on what this message has already put in doubt.
        doubt = None if whole else self.doubts(owner).get(name)
        value = self.checked(command, name, doubt.value if doubt else current, owner, remarks.words)
        if doubt and value is not ...:
            value = _joined(doubt, value)
        if value is ...:
            screened.unsettled = True
        elif isinstance(owner, Frame) and value == current:
            screened.refuse(command, "it already has that value", None)
        elif isinstance(owner, Frame) and name in owner.frozen:
            screened.already_done = screened.unsettled = True
            screened.refuse(command, "a write has already used it", None)
        elif isinstance(value, Doubt):
            self.keep_in_doubt(command, name, value, owner)
        else:
            pending[name] = value
            self.doubts(owner).pop(name, None)
            if isinstance(owner, Frame):
                screened.changes[owner.run] = pending
                # A run that waits its turn keeps its values apart, so they set no condition on a yes.
                screened.unsettled |= owner.status == "running"
            elif owner not in self.starts.values():
                self.starts[FOLLOW_UP] = owner
            screened.accepted.append(replace(command, value=value) if whole else command)
        return None

    def doubts(self, owner: Frame | Start) -> dict[str, Doubt]:
        return owner.doubts if isinstance(owner, Start) else self.screened.doubts.get(owner.run, {})

    def keep_in_doubt(self, command: Edit, name: str, doubt: Doubt, owner: Frame | Start) -> None:
        if isinstance(owner, Frame):
            self.screened.doubts.setdefault(owner.run, {})
        elif owner not in self.starts.values():
            self.starts[FOLLOW_UP] = owner
        self.doubts(owner)[name] = doubt
        self.screened.unsettled = True
        self.screened.refuse(command, UNTRACED, None)

    def invalid_answer(self, index: int, command: InvalidAnswer) -> None:
        """Send what the model says is no valid value to the rejection that the author wrote for it."""
        name = command.slot.partition(".")[0]
        slot = self.dialogue.definition.slots.get(name)
        owner = self.owner(index, name) if slot and not slot.controlled else None
        if owner is None:
            return self.screened.refuse(command, "no open flow collects it now")
        words = self.tracer.own_words(command.value)
        self.screened.invalid.append(self.judged(name, words, owner)._replace(by_model=True))
        self.screened.unsettled = True
        return self.screened.accepted.append(replace(command, value=words))

    def judged(self, name: str, words: str | None, owner: Frame | Start) -> Invalid:
        """Why an answer is invalid: by a rule or a validator of the author's, or else by its type."""
        dialogue, step = self.dialogue, self.step(name, owner)
        slot, said = dialogue.definition.slots[name], words or dialogue.turn.message
        if step and step.options:
            return Invalid(name, words, self.rejection(name, said, owner) or "utter_not_an_option")
        try:
            if slot.type in ("bool", "list", "record"):
                raise UnreadableError("It is no valid value.")
            value = dialogue.typed(name, said)
        except UnreadableError as error:
            return Invalid(name, words, self.rejection(name, said, owner) or error)
        if rule := self.rejection(name, slot.stored(value), owner):
            return Invalid(name, value, rule)
        validator = dialogue.resources.tools.get(f"validate_{name}")
        is_asked = owner is dialogue.top and name == self.asked
        may_ask = is_asked and validator is not None and validator.settings.read_only
        return Invalid(name, value, "utter_slot_rejection", is_for_validator=may_ask)

    def skip(self, index: int, command: SkipQuestion) -> bool:
        """Note a skip for a question that does not wait. False if it is for no such question."""
        name = command.slot or self.sole_question()
        owner = self.owner(index, name) if name in self.dialogue.definition.slots else None
        if owner is None or (owner is self.dialogue.top and name == self.asked):
            return False
        if isinstance(owner, Start) and owner not in self.starts.values():
            return False
        if isinstance(owner, Frame) and self.dialogue.slot(name, owner) is not None:
            self.edit(index, SetSlot(name, None), Remarks())
        self.screened.withheld.append((owner, name))
        return True

    def sole_question(self) -> str:
        """What a skip that names no slot means beside a request: the one value that is still lacking."""
        lacking = [
            slot
            for start in self.starts.values()
            if isinstance(start, Start)
            for slot, step in self.dialogue.definition.collects(start.flow).items()
            if not (step.always_asks or slot in start.values or slot in self.dialogue.filled)
        ]
        return lacking[0] if len(lacking) == 1 and not (self.asked or self.dialogue.interviewing) else ""

    def step(self, name: str, owner: Frame | Start) -> Collect | None:
        if owner is self.dialogue.top and name == self.asked:
            return self.dialogue.waiting
        return self.dialogue.definition.collects(owner.flow).get(name)

    def rejection(self, name: str, words: Any, owner: Frame | Start) -> str | None:
        """The response of the first rule that these words break, though the slot could not hold them."""
        dialogue, step = self.dialogue, self.step(name, owner)
        rules = [*dialogue.definition.slots[name].validation.rejections, *(step.rejections if step else ())]
        frame = owner if isinstance(owner, Frame) else None
        given = owner.values if isinstance(owner, Start) else self.screened.changes.get(owner.run, {})
        scope = dialogue.scope(frame, slots=given | {name: dialogue.turn.message if words is None else words})
        return next((rule.utter for rule in rules if holds_now(dialogue, rule.condition, scope)), None)

    def owner(self, index: int, slot: str, flow: str | None = None) -> Frame | Start | None:
        """Whose slot it is: the flow named with it or just before, the asker, a later one, or an open one."""
        dialogue = self.dialogue

        def takes(run: Start | Frame) -> bool:
            if isinstance(run, Frame):
                return slot in settable(dialogue, run)
            step = dialogue.definition.collects(run.flow).get(slot)
            return step is not None and not step.always_asks

        if exact := [frame for frame in self.frames if run_id(dialogue, frame) == flow and takes(frame)]:
            return exact[0]
        if flow:
            runs: list[Frame | Start] = [*self.frames, *self.starts.values()]
            # The active run needs no naming, so another of the same flow comes first, unless that one is
            # only waiting its turn while the active one has yet to get this value.
            lacks = dialogue.slot(slot) is None and not self.starts
            runs.sort(key=lambda run: (run is dialogue.active) != lacks)
            if meant := [run for run in runs if run.flow == flow and takes(run)]:
                return meant[0]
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

    def checked(self, command: Edit, name: str, current: Any, owner: Frame | Start, words: str | None) -> Any:
        """The slot's new value, a `Doubt` if that must be read back, or `...` if the command is refused."""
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
            self.refuse_unreadable(command, name, error, owner, words)
            return ...
        if options and members(value):
            if (option_value := resolved(dialogue, options, value)) is None:
                if self.is_description(name, value, options):
                    return value  # The step has it matched to the options.
                self.refuse_as_no_option(command, name, value, options)
                return ...
            value = option_value
        elif value != current and words and dialogue.turn.reader == "local":
            # The local reader points to words only when it has guessed.
            return self.untraced(command, current, Doubt(value=value, part=supplied), owner, words)
        elif value != current and not (
            self.traced(name, supplied, owner) or self.derived(command, current, value, words)
        ):
            return self.untraced(command, current, Doubt(value=value, part=supplied), owner, words)
        return value if self.passes_rules(command, name, value) else ...

    def means_several(self, command: Edit, name: str, owner: Frame | Start, options: list[Choice]) -> bool:
        """Whether the customer chose more than one live option, as in "both" or "A and B"."""
        if not (isinstance(command, SetSlot) and command.slot == name):
            return False
        # "All" is the prompt's word for a choice, whichever words the customer used.
        every = bool(every_word(self.dialogue, command.value))
        if options and isinstance(owner, Frame):
            plural = several(self.dialogue, owner, name, command.value) is not None
            return plural and (every or self.tracer.quoted(command.value))
        return every

    def is_description(self, name: str, value: Any, options: list[Choice]) -> bool:
        """Whether the answer describes options in words that their labels lack: "one with a roof"."""
        dialogue = self.dialogue
        may_look = name in dialogue.matches or (dialogue.has_model and dialogue.turn.reader == "model")
        is_phrase = isinstance(value, str) and len(tokens(value)) > 1 and not is_id(dialogue, value)
        return may_look and is_phrase and name == self.asked and not named_by(dialogue, options, value)

    def refuse_as_no_option(self, command: Edit, name: str, value: Any, options: list[Choice]) -> None:
        fitting = named_by(self.dialogue, options, value) if name == self.asked else []
        if 1 < len(fitting) < len(options):
            self.dialogue.fitting[name] = [option.value for option in fitting]
            self.screened.narrowed = True
        elif not fitting:
            self.screened.invalid.append(Invalid(name, None, "utter_not_an_option"))
        why = "it fits several options" if fitting else "it is not one of the options"
        self.screened.refuse(command, why, None)

    def refuse_unreadable(
        self, command: Edit, name: str, error: UnreadableError, owner: Frame | Start, words: str | None
    ) -> None:
        slot = self.dialogue.definition.slots[name]
        # A reply may quote the value, so it must be the customer's own. Those about a record never do.
        value = None if slot.record else command.value if self.tracer.quoted(command.value) else words
        rule = self.rejection(name, value, owner) if slot.type == "categorical" else None
        self.screened.invalid.append(Invalid(name, value, rule or self.why(name, error)))
        self.screened.refuse(command, str(error))

    def derived(self, command: Edit, current: Any, value: Any, words: str | None) -> bool:
        """Whether the slot's type reads the customer's words as this very value."""
        slot = self.dialogue.definition.slots[command.slot.partition(".")[0]]
        if "money" in (slot.type, slot.item.type):
            return False  # The words may stop short of the currency: the "50" of "50 pesos".
        try:
            return bool(words and edited(self.dialogue, replace(command, value=words), current)[0] == value)
        except UnreadableError as error:
            return value in error.readings  # Which hour "at 11" means is for the model to say.

    def untraced(
        self, command: Edit, current: Any, doubt: Doubt, owner: Frame | Start, words: str | None
    ) -> Any:
        """A value that code cannot derive is read back. One with no source at all is left to its question."""
        dialogue, name = self.dialogue, command.slot.partition(".")[0]
        slot, step = dialogue.definition.slots[name], self.step(name, owner)
        is_text = (slot.item if slot.type == "list" else slot).type in ("text", "any")
        live = bool(step and step.options)
        if words and is_text and (live or not self.may_show(slot, doubt.part, words)):
            # The model's words may not be shown, so the customer's own are put to them, or to the options.
            with suppress(UnreadableError):
                value, part = edited(dialogue, replace(command, value=words), current)
                if live:
                    return value
                doubt = Doubt(value=value, part=part)
        answers = owner is dialogue.top and name == self.asked
        is_asked_later = current is None and name not in dialogue.resources.initial
        doubt.has_source = bool(words) or self.tracer.has_source(doubt.part)
        is_worth_asking = doubt.has_source or answers or not is_asked_later
        if is_worth_asking and self.may_show(slot, doubt.part, words) and not (live and is_text):
            return doubt if self.passes_rules(command, name, doubt.value) else ...
        if not (is_asked_later or answers):
            self.screened.uncaught.append(name)
        self.screened.refuse(command, UNTRACED)
        return ...

    def may_show(self, slot: Slot, part: Any, words: str | None) -> bool:
        """Whether a value may be read back: it is no secret, and none of the model's prose."""
        fields = Artifact(slot.record).fields.values() if slot.record else ()
        if slot.sensitive or any(view.sensitive for view in fields):
            return False
        if str(part).casefold() in _TRUTHS:
            return False  # "True, is that right?" would tell the customer nothing.
        longest = MAX_QUOTED_READ_BACK if words else MAX_READ_BACK
        is_short = len(self.dialogue.show(part)) <= longest
        return is_short and (slot.type in ("categorical", "money", "phone") or self.tracer.printable(part))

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
            self.screened.invalid.append(Invalid(name, value, rule.utter))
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

    def traced(self, name: str, value: Any, owner: Frame | Start) -> bool:
        slot, step = self.dialogue.definition.slots[name], self.step(name, owner)
        if {slot.type, slot.item.type} & NORMALISED and not self.tracer.trusted:
            texts = (text for source in self.tracer.evidence.sources for text in source.texts)
            return is_stated(slot, value, texts, self.dialogue.locale)
        if isinstance(value, str) and value.casefold() in _TRUTHS:
            # A text slot may hold a yes or a no, which nobody says in these words.
            about = tokens(f"{slot.description} {step.description if step else ''}")
            if name == self.asked or not _TRUTHS.isdisjoint(about):
                return True
        if (slot.item if slot.type == "list" else slot).type not in ("bool", "categorical"):
            is_own = step is not None and str(SetSlot(name, value)) in self.button_answers(step)
            return is_own or self.tracer.traced(value) or self.tracer.names_time(value, name == self.asked)
        # A choice needs no evidence, unless the model may have taken it from the customer's preferences.
        remembered = slot.type == "categorical" and value == self.dialogue.preferences.slots.get(name, ...)
        return not remembered or any(map(self.tracer.quoted, [value, *slot.synonyms.get(value, ())]))

    def button_answers(self, step: Collect) -> list[str]:
        """What the buttons of a step's question set. Like declared values, they are the author's choices."""
        response = self.dialogue.definition.responses.get(step.question)
        buttons = [button for each in (response.variations if response else ()) for button in each.buttons]
        return [
            str(c)
            for button in buttons
            for c in read_payload(self.dialogue.resources, button.payload or "") or ()
        ]

    def was_offered(self, command: Edit) -> bool:
        """Whether the author's own button, in the question just asked, holds this very command."""
        answers = self.tracer.trusted and command.slot == self.asked
        return answers and str(command) in map(str, offered(self.dialogue))
