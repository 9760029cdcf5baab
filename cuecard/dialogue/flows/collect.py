"""The collect step: ask until a slot holds a value that every rule accepts."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from cuecard.core.calls import Request
from cuecard.core.commands import SetSlot, SkipQuestion
from cuecard.core.record import Button, Reply
from cuecard.core.session import Choice, Frame
from cuecard.core.templates import ExpiredError, RenderError
from cuecard.definition.base import Rejection
from cuecard.definition.flows import Action, Collect
from cuecard.dialogue.cards.last_choices import offer_last_choices, take_the_usual
from cuecard.dialogue.dialogue import Dialogue, Open, button
from cuecard.dialogue.flows import calls
from cuecard.dialogue.flows.ahead import certain_rejection, early_values
from cuecard.dialogue.flows.choices import (
    chosen,
    load_options,
    members,
    named_by,
    nearest,
    resolved,
    several,
    take_several,
)
from cuecard.dialogue.flows.frames import end, give_way, step_of
from cuecard.dialogue.flows.read_back import confirmation_follows
from cuecard.dialogue.flows.records import headline, missing_part, validated
from cuecard.dialogue.guards import consent
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.dialogue.scope import Scope
from cuecard.language.facts import find_facts

MAX_BUTTONS = 12
WITHHELD = "withheld"
"""In a run's context: the slots that the customer has said they cannot give, before being asked."""


def collect(dialogue: Dialogue, frame: Frame, step: Collect) -> Request | Open | None:
    """Run the step as far as it can go. Returns the tool call or the model that it must wait for, if any."""
    slot = step.collect
    arrives, had_value = frame.phase == "enter", not frame.context.pop("validating_empty", False)
    if _needs_new_answer(frame, step):
        _clear(dialogue, slot)
        frame.skipped = [skipped for skipped in frame.skipped if skipped != slot]
    if arrives:
        frame.phase = "fill"
    if _used_by_write(dialogue, frame, step):
        frame.phase = "leave"
        return None
    if slot in dialogue.for_validator:
        dialogue.set_slot(slot, dialogue.for_validator.pop(slot))
        dialogue.validating = frame.run, len(dialogue.turn.replies)
        return _call_validator(dialogue, frame, slot)
    if dialogue.validating and dialogue.validating[0] == frame.run:
        _reject_after_validator(dialogue, slot, first=dialogue.validating[1])
    if step.options and not _check_choice(dialogue, frame, step):
        return Open("match") if dialogue.matching else None
    _check_records(dialogue, frame, slot)
    if arrives and _validates_empty(dialogue, step):
        frame.context["validating_empty"] = True
        return _call_validator(dialogue, frame, slot)
    if frame.phase == "checked":
        # The validator has run. If it cleared the slot, that counts as a failed answer.
        if dialogue.slot(slot) is None and had_value:
            dialogue.miss()
    elif _passes_rejections(dialogue, frame, step) and f"validate_{slot}" in dialogue.resources.tools:
        return _call_validator(dialogue, frame, slot)
    if (dialogue.slot(slot) is None and slot not in frame.skipped) or frame.part:
        return _ask(dialogue, frame, step)
    frame.phase = "leave"
    return None


def _needs_new_answer(frame: Frame, step: Collect) -> bool:
    """Whether the step must ask, whatever its slot holds."""
    if frame.phase == "enter" and step.always_asks and step_of(frame) not in frame.used:
        return True
    # Only the customer's answer fills a confirmation, whatever else wrote to its slot meanwhile.
    given = frame.consent is not None and frame.consent.given is not None
    return step.confirms and not (given and frame.phase in ("asked", "checked"))


def _used_by_write(dialogue: Dialogue, frame: Frame, step: Collect) -> bool:
    """Whether a rewind is replaying the step after a write has used its answer."""
    replayed, filled = step_of(frame) in frame.used, dialogue.slot(step.collect) is not None
    return replayed and filled and step.collect in frame.frozen and not step.confirms


def _check_records(dialogue: Dialogue, frame: Frame, name: str) -> None:
    """Pass the slot's records through their model, and note which field or item is still missing."""
    slot = dialogue.definition.slots[name]
    value = validated(dialogue, slot, dialogue.slot(name))
    if value != dialogue.slot(name):
        dialogue.set_slot(name, value)
    part = missing_part(dialogue, slot, dialogue.slot(name))
    frame.part = part and f"{name}.{part}"


def _validates_empty(dialogue: Dialogue, step: Collect) -> bool:
    """As in Rasa, a validator that takes no value also sees the empty slot, and may fill it."""
    validator = dialogue.resources.tools.get(f"validate_{step.collect}")
    if validator is None or validator.parameters or step.confirms:
        return False
    return dialogue.slot(step.collect) is None


def _passes_rejections(dialogue: Dialogue, frame: Frame, step: Collect) -> bool:
    """Whether the slot holds a complete value that breaks no rule. One that breaks a rule is rejected."""
    name, value = step.collect, dialogue.slot(step.collect)
    if value is None or frame.part:
        return False
    rules = [*dialogue.definition.slots[name].validation.rejections, *step.rejections]
    if rejection := first_broken(dialogue, rules, dialogue.scope(frame)):
        _reject_by_rule(dialogue, frame, name, rejection)
    return rejection is None


def _reject_by_rule(dialogue: Dialogue, frame: Frame, name: str, rule: Rejection) -> None:
    slot = dialogue.definition.slots[name]
    about = {"value": dialogue.slot(name), "label": dialogue.label(name), "slot": dict(slot)}
    built_in = rule.utter == "utter_categorical_slot_rejection"
    _reject(dialogue, name, dialogue.render(rule.utter, frame, **(about if built_in else {})))


def _reject_early_values(dialogue: Dialogue, frame: Frame) -> None:
    """A value that a later step is sure to reject is rejected now, before more is asked on top of it."""
    for name in early_values(dialogue, frame):
        if rule := certain_rejection(dialogue, frame, name):
            # A reply that shows what a tool has yet to read must wait for its step.
            with suppress(ExpiredError, RenderError):
                _reject_by_rule(dialogue, frame, name, rule)


def _reject_after_validator(dialogue: Dialogue, slot: str, first: int) -> None:
    """The validator was only asked for its words: an answer that the model called invalid is never kept."""
    replies, dialogue.validating = dialogue.turn.replies, None
    if dialogue.slot(slot) is not None:
        del replies[first:]
    if not replies[first:]:
        dialogue.say(dialogue.render("utter_slot_rejection", None, label=dialogue.label(slot)))
    dialogue.rejected.add(slot)
    _clear(dialogue, slot)


def _take_withheld(dialogue: Dialogue, frame: Frame, step: Collect) -> bool:
    """Skip a question that the customer has already declined, or say why it is asked. True if either."""
    slot = step.collect
    if slot not in frame.context.get(WITHHELD, ()):
        return False
    frame.context[WITHHELD].remove(slot)
    if dialogue.slot(slot) is not None:
        return False
    if may_skip(dialogue, step):
        frame.skipped.append(slot)
        dialogue.reset_slot(slot)
    else:
        dialogue.push("pattern_skip_question", skipped=False, slot=slot, label=dialogue.label(slot))
    return True


def _call_validator(dialogue: Dialogue, frame: Frame, slot: str) -> Request | None:
    return calls.request(dialogue, frame, Action(action=f"validate_{slot}"), "validate")


def first_broken(dialogue: Dialogue, rules: Iterable[Rejection], scope: Scope) -> Rejection | None:
    return next((rule for rule in rules if dialogue.holds(rule.condition, scope)), None)


def may_skip(dialogue: Dialogue, step: Collect) -> bool:
    return step.optional or (step.collect in dialogue.resources.initial and not step.confirms)


def _clear(dialogue: Dialogue, slot: str) -> None:
    if dialogue.slot(slot) is not None:
        dialogue.set_slot(slot, None)


def _reject(dialogue: Dialogue, slot: str, reply: Reply) -> None:
    dialogue.say(reply)
    dialogue.rejected.add(slot)
    dialogue.miss()
    _clear(dialogue, slot)


def _check_choice(dialogue: Dialogue, frame: Frame, step: Collect) -> bool:
    """Check the slot against the live options. False if the flow has ended, or waits for the model."""
    assert step.options
    slot, earlier = step.collect, frame.options.get(step.collect, [])
    is_new = slot not in frame.options
    options, value = load_options(dialogue, frame, step), dialogue.slot(slot)
    if not options and step.optional:
        _clear(dialogue, step.collect)
        frame.skipped = list(dict.fromkeys([*frame.skipped, slot]))
    elif not options:
        dialogue.say(dialogue.render(step.options.empty, frame))
        end(dialogue, frame, "refused")
        return False
    elif (values := several(dialogue, frame, slot, value)) is not None:
        take_several(dialogue, frame, slot, values)
    elif value is not None:
        offered = [option.value for option in options]
        gone = {o.label: o.value for o in earlier if o.value in members(value) and o.value not in offered}
        if gone:
            # It was a fair choice when it was made, so this is no failed answer.
            dialogue.say(dialogue.render("utter_option_gone", frame, choice=list(gone)))
            left = [member for member in members(value) if member not in gone.values()]
            dialogue.set_slot(slot, left or None)
            return _check_choice(dialogue, frame, step)
        if (exact := resolved(dialogue, options, value)) is None:
            return _match(dialogue, step, options, value, were_shown=not is_new and frame.phase == "asked")
        if exact != value:
            dialogue.set_slot(slot, exact)
    elif is_new and len(options) == 1:
        _take_sole_option(dialogue, frame, step, options[0])
    return True


def _take_sole_option(dialogue: Dialogue, frame: Frame, step: Collect, option: Choice) -> None:
    """Fill the slot with no question, unless the customer could also choose nothing or must be asked."""
    name, slot = step.collect, dialogue.definition.slots[step.collect]
    if step.optional or step.always_asks or name in dialogue.rejected or slot.min_items != 1:
        return
    dialogue.set_slot(name, [option.value] if slot.type == "list" else option.value)
    if not confirmation_follows(dialogue, frame.place, name):
        dialogue.say(dialogue.render("utter_only_option", frame, choice=option.label))


def _match(dialogue: Dialogue, step: Collect, options: list[Choice], words: Any, *, were_shown: bool) -> bool:
    """Fit a description to the options. False if the model must look first."""
    name, is_list = step.collect, isinstance(words, list)
    fitting = [] if is_list else named_by(dialogue, options, words)
    # An id, or a value from the host, describes nothing: it is an option or it is not.
    is_exact = name in dialogue.session.shared or all(is_id(dialogue, each) for each in members(words))
    may_look = (
        dialogue.has_model and name not in dialogue.matches and name not in dialogue.resources.sensitive
    )
    if may_look and not (fitting or is_exact):
        dialogue.matching = {"slot": name, "words": words, "options": [o.model_dump() for o in options]}
        return False
    # The answer is for this description only, and a turn has one look for each slot.
    matched, dialogue.matches[name] = dialogue.matches.get(name), None
    if fitting or matched is None:
        fitting = fitting or ([] if is_exact else nearest(dialogue, options, words))
    else:
        named = [chosen(dialogue, options, value) for value in matched]
        fitting = [option for option in options if option in named]
        if len(fitting) == len(members(words)):
            dialogue.set_slot(name, [option.value for option in fitting] if is_list else fitting[0].value)
            return True
    _clear(dialogue, name)
    if fitting:
        dialogue.fitting[name] = [option.value for option in fitting]
    else:
        if were_shown:
            dialogue.miss()
        is_certain = is_exact or matched is not None
        dialogue.say(dialogue.render("utter_not_an_option" if is_certain else "utter_no_option_fits"))
    return True


def is_id(dialogue: Dialogue, value: Any) -> bool:
    facts = find_facts(str(value), dialogue.now, dialogue.locale)
    return [(fact.kind, fact.text) for fact in facts] == [("id", str(value))]


def _ask(dialogue: Dialogue, frame: Frame, step: Collect) -> Request | None:
    slot, name = step.collect, frame.context.get("question", step.question)
    frame.phase = "fill"
    # A slot that the flow asks for again may be changed, even if an earlier write used it.
    frame.frozen = [frozen for frozen in frame.frozen if frozen != slot]
    if give_way(dialogue, frame) or _take_withheld(dialogue, frame, step):
        return None
    if take_the_usual(dialogue, frame, slot):
        return None
    _reject_early_values(dialogue, frame)
    if slot in dialogue.rejected:
        name = dialogue.definition.slots[slot].validation.refill_utter or name
    if frame.part and frame.part.removeprefix(f"{slot}.").isdigit():
        least = dialogue.definition.slots[slot].min_items
        items = dialogue.shown(slot, dialogue.slot(slot), frame)
        question = dialogue.render("utter_need_item", frame, items=items, least=least)
        question.buttons = _buttons(dialogue, frame, step)
    elif frame.part:
        question = _part_question(dialogue, frame, step)
    elif name in dialogue.definition.responses:
        question = dialogue.render(name, frame, **frame.context.get("args", {}))
        question.buttons = question.buttons or _buttons(dialogue, frame, step)
    elif f"action_ask_{slot}" in dialogue.resources.tools:
        consent.put(dialogue, frame, step)
        return calls.request(dialogue, frame, Action(action=f"action_ask_{slot}"), "ask")
    else:
        # A slot with an initial value needs no question, so clearing it brings that value back.
        dialogue.reset_slot(slot)
        frame.phase = "leave"
        return None
    consent.put(dialogue, frame, step)
    if step.confirms:
        question.metadata.pop("rephrase", None)
    dialogue.say(question)
    offer_last_choices(dialogue, frame, slot)
    dialogue.wait(frame)
    return None


def _part_question(dialogue: Dialogue, frame: Frame, step: Collect) -> Reply:
    """Ask for the one field that a record lacks."""
    slot, value = dialogue.definition.slots[step.collect], dialogue.slot(step.collect)
    assert frame.part and slot.record
    field = frame.part.partition(".")[2]
    position, _, field = field.partition(".") if slot.type == "list" else ("1", "", field)
    item = value[int(position) - 1] if slot.type == "list" else value
    view = Artifact(slot.record).fields[field]
    own = f"utter_ask_{step.collect}_{field.replace('.', '_')}"
    question = dialogue.render(
        own if own in dialogue.definition.responses else "utter_need_part",
        frame,
        item=item,
        position=int(position),
        whose=headline(item) or dialogue.label(step.collect),
        field=view.description.rstrip(".。") or dialogue.label(field.replace(".", " ")),
    )
    question.buttons = question.buttons or [
        button(c, SetSlot(frame.part, c)) for c in view.choices[:MAX_BUTTONS]
    ]
    return question


def _buttons(dialogue: Dialogue, frame: Frame, step: Collect) -> list[Button]:
    """The choices of a question whose author gave it no buttons."""
    slot = dialogue.definition.slots[step.collect]
    choices: list[tuple[str, object]] = [
        (dialogue.resources.speech.given_name(value, dialogue.voice.language) or value, value)
        for value in slot.values
        if len(slot.values) <= MAX_BUTTONS
    ]
    options = frame.options.get(step.collect, [])
    options = [o for o in options if o.value in dialogue.fitting.get(step.collect, ())] or options
    if step.options and slot.type == "list":
        held = members(dialogue.slot(step.collect))
        choices = [(o.label, [*held, o.value]) for o in options if o.value not in held]
    elif step.options:
        choices = [(option.label, option.value) for option in options]
    elif slot.type == "bool":
        choices = [(dialogue.show(value).capitalize(), value) for value in (True, False)]
    buttons = [button(title, SetSlot(step.collect, value)) for title, value in choices]
    if step.optional:
        buttons.append(button(dialogue.render("utter_button_skip").text, SkipQuestion()))
    return [*buttons, *(Button(**more) for more in frame.context.get("more_buttons", ()))]
