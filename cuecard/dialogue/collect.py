"""The collect step: ask until a slot holds a value that every rule accepts."""

from collections.abc import Iterable

from cuecard.core.calls import Request
from cuecard.core.commands import Command, SetSlot, SkipQuestion
from cuecard.core.record import Button
from cuecard.core.session import Frame
from cuecard.definition.base import Rejection
from cuecard.definition.flows import Action, Collect
from cuecard.dialogue import calls, consent
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.scope import Scope

MAX_BUTTONS = 12


def collect(d: Dialogue, frame: Frame, step: Collect) -> Request | None:
    slot = step.collect
    if frame.phase == "enter":
        if step.always_asks:
            _clear(d, slot)
            frame.skipped = [skipped for skipped in frame.skipped if skipped != slot]
        frame.phase = "fill"
    # Only the customer's answer fills a confirmation, whatever else wrote to its slot meanwhile.
    if step.confirms and not (frame.phase != "fill" and frame.consent and frame.consent.given is not None):
        _clear(d, slot)
    if d.slot(slot) is not None and frame.phase != "checked":
        rules = [*d.definition.slots[slot].validation.rejections, *step.rejections]
        if rejection := first_broken(d, rules, d.scope(frame)):
            d.say(d.render(rejection.utter, frame))
            d.rejected.add(slot)
            d.miss()
            _clear(d, slot)
        elif f"validate_{slot}" in d.playbook.tools:
            return calls.request(d, frame, Action(action=f"validate_{slot}"), "validate")
    elif frame.phase == "checked" and d.slot(slot) is None:
        d.miss()
    if d.slot(slot) is not None or slot in frame.skipped:
        frame.phase = "leave"
        return None
    return _ask(d, frame, step)


def first_broken(d: Dialogue, rules: Iterable[Rejection], scope: Scope) -> Rejection | None:
    return next((rule for rule in rules if d.holds(rule.condition, scope)), None)


def may_skip(d: Dialogue, step: Collect) -> bool:
    return step.optional or (step.collect in d.playbook.initial and not step.confirms)


def button(title: str, command: Command) -> Button:
    return Button(title=title, payload=f"/{command}")


def _clear(d: Dialogue, slot: str) -> None:
    if d.slot(slot) is not None:
        d.set_slot(slot, None)


def _ask(d: Dialogue, frame: Frame, step: Collect) -> Request | None:
    slot, name = step.collect, step.question
    frame.phase = "fill"
    if d.unread:
        d.listening = True
        return None
    if d.stuck:
        d.push("pattern_stuck")
        return None
    if slot in d.rejected:
        name = d.definition.slots[slot].validation.refill_utter or name
    if name not in d.definition.responses and f"action_ask_{slot}" not in d.playbook.tools:
        # A slot with an initial value needs no question, so clearing it brings that value back.
        d.reset_slot(slot)
        frame.phase = "leave"
        return None
    if name not in d.definition.responses:
        if step.confirms:
            consent.put(d, frame, step)
        return calls.request(d, frame, Action(action=f"action_ask_{slot}"), "ask")
    question = d.render(frame.context.get("question", name), frame, **frame.context.get("args", {}))
    question.buttons = question.buttons or _buttons(d, step)
    if step.confirms:
        consent.put(d, frame, step)
        question.metadata["rephrase"] = False
    d.say(question)
    frame.phase, d.asking, d.listening = "asked", frame.run, True
    return None


def _buttons(d: Dialogue, step: Collect) -> list[Button]:
    """The choices of a question whose author gave it no buttons."""
    slot = d.definition.slots[step.collect]
    values: list[object] = [True, False] if slot.type == "bool" else [*slot.values]
    titles = [d.show(value).capitalize() if isinstance(value, bool) else d.show(value) for value in values]
    buttons = [button(title, SetSlot(step.collect, v)) for title, v in zip(titles, values, strict=True)]
    if len(buttons) > MAX_BUTTONS:
        buttons = []
    return (
        [*buttons, button(d.render("utter_button_skip").text, SkipQuestion())] if step.optional else buttons
    )
