"""Offering a returning customer last time's choices. They fill a slot only when the customer says so."""

from contextlib import suppress
from typing import Any

from cuecard.core.commands import UseLastChoices
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Button
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue, button


def learn(dialogue: Dialogue, frame: Frame) -> None:
    """Note the choices made in a completed flow. A slot's initial value does not count as a choice."""
    if frame.consent is not None and frame.consent.given is False:
        return
    definition = dialogue.definition
    names = [*frame.inherited, *definition.collects(frame.flow), *definition.owns(frame.flow)]
    values = {name: dialogue.session.slots.get(name) for name in names if definition.slots[name].remember}
    # A run that linked on is asked for again by the flow that it began with.
    flow = next(iter(frame.context.get("linked_from", ())), frame.flow)
    dialogue.learned.append((flow, {name: value for name, value in values.items() if value is not None}))


def offer_last_choices(dialogue: Dialogue, frame: Frame, slot: str) -> None:
    """Offer last time's choices once in a run, after the first question that one of them answers."""
    choices = _unfilled(dialogue, frame)
    if slot in choices and not frame.context.get("recalled"):
        frame.context["recalled"] = True
        offer = dialogue.render("utter_same_as_last_time", frame, choices=_shown(dialogue, choices))
        offer.buttons = [button(dialogue.render("utter_button_same").text, UseLastChoices(frame.flow))]
        dialogue.say(offer)


def use_last_choices(dialogue: Dialogue, frame: Frame) -> None:
    """Fill what is still empty, and show it so that any of it can be corrected."""
    frame.context["recalled"] = True
    choices = _unfilled(dialogue, frame)
    for slot, value in choices.items():
        dialogue.set_slot(slot, value, frame)
    if choices:
        dialogue.say(dialogue.render("utter_using_last_choices", frame, choices=_shown(dialogue, choices)))


def shortcut(dialogue: Dialogue) -> list[Button]:
    """The button that runs the last completed flow again."""
    definition, preferences = dialogue.definition, dialogue.preferences
    flows = [flow for flow in preferences.flows if flow in definition.user_flows and dialogue.may_start(flow)]
    if not (flows and preferences.choices(definition, flows[-1])):
        return []
    title = dialogue.render("utter_button_again", None, flow=dialogue.title(flows[-1])).text
    return [button(title, UseLastChoices(flows[-1]))]


def _unfilled(dialogue: Dialogue, frame: Frame) -> dict[str, Any]:
    choices = {}
    for slot, value in dialogue.preferences.choices(dialogue.definition, frame.flow).items():
        given = (dialogue.session.slots if frame.status == "running" else frame.held).get(slot) is not None
        # The definition may have changed since the value was learned.
        with suppress(UnreadableError):
            if not (given or slot in frame.skipped or slot in frame.frozen):
                choices[slot] = (
                    value if dialogue.definition.slots[slot].record else dialogue.typed(slot, value)
                )
    return choices


def _shown(dialogue: Dialogue, choices: dict[str, Any]) -> list[str]:
    def shown(name: str, value: Any) -> str:
        slot = dialogue.definition.slots[name]
        if slot.type == "bool" and not slot.display:
            return f"{dialogue.definition.label(name)} ({dialogue.show(value)})"
        return dialogue.shown(name, value)

    return [shown(name, value) for name, value in choices.items()]
