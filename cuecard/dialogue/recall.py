"""Offering a returning customer last time's choices. They fill a slot only when the customer says so."""

from contextlib import suppress
from typing import Any

from cuecard.core.commands import UseLastChoices
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Button
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue, button


def learn(d: Dialogue, frame: Frame) -> None:
    """Note the choices of a flow that the customer saw through. A slot's initial value is nobody's choice."""
    if frame.consent is not None and frame.consent.given is False:
        return
    definition = d.definition
    names = [*frame.inherited, *definition.collects(frame.flow), *definition.owns(frame.flow)]
    values = {name: d.session.slots.get(name) for name in names if definition.slots[name].remember}
    # A run that linked on is asked for again by the flow that it began with.
    flow = next(iter(frame.context.get("linked_from", ())), frame.flow)
    d.learned.append((flow, {name: value for name, value in values.items() if value is not None}))


def offer_last_choices(d: Dialogue, frame: Frame, slot: str) -> None:
    """After the first question that they could answer, and only that one."""
    choices = _unfilled(d, frame)
    if slot in choices and not frame.context.get("recalled"):
        frame.context["recalled"] = True
        offer = d.render("utter_same_as_last_time", frame, choices=_shown(d, choices))
        offer.buttons = [button(d.render("utter_button_same").text, UseLastChoices(frame.flow))]
        d.say(offer)


def use_last_choices(d: Dialogue, frame: Frame) -> None:
    """Fill what is still empty, and show it so that any of it can be corrected."""
    frame.context["recalled"] = True
    choices = _unfilled(d, frame)
    for slot, value in choices.items():
        d.set_slot(slot, value, frame)
    if choices:
        d.say(d.render("utter_using_last_choices", frame, choices=_shown(d, choices)))


def shortcut(d: Dialogue) -> list[Button]:
    """The button that runs the last completed flow again."""
    flows = [flow for flow in d.preferences.flows if flow in d.definition.user_flows and d.may_start(flow)]
    return [
        button(d.render("utter_button_again", None, flow=d.title(flow)).text, UseLastChoices(flow))
        for flow in flows[-1:]
        if d.preferences.choices(d.definition, flow)
    ]


def _unfilled(d: Dialogue, frame: Frame) -> dict[str, Any]:
    choices = {}
    for slot, value in d.preferences.choices(d.definition, frame.flow).items():
        given = (d.session.slots if frame.status == "running" else frame.held).get(slot) is not None
        # The definition may have changed since the value was learned.
        with suppress(UnreadableError):
            if not (given or slot in frame.skipped or slot in frame.frozen):
                choices[slot] = value if d.definition.slots[slot].record else d.typed(slot, value)
    return choices


def _shown(d: Dialogue, choices: dict[str, Any]) -> list[str]:
    def shown(name: str, value: Any) -> str:
        slot = d.definition.slots[name]
        if slot.type == "bool" and not slot.display:
            return f"{d.definition.label(name)} ({d.show(value)})"
        return d.shown(name, value)

    return [shown(name, value) for name, value in choices.items()]
