"""Offering a returning customer last time's choices. They fill a slot only when the customer says so."""

from contextlib import suppress
from typing import Any

from cuecard.core.commands import UseLastChoices
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Button
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue, button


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
        # The definition may have changed since the value was learned.
        with suppress(UnreadableError):
            if (
                slot not in (frame.held if frame.status == "queued" else d.session.slots)
                or d.slot(slot, frame) is None
            ):
                choices[slot] = d.typed(slot, value)
    return choices


def _shown(d: Dialogue, choices: dict[str, Any]) -> list[str]:
    return [d.shown(slot, value) for slot, value in choices.items()]
