"""Learning a customer's choices, and asking less of those who keep coming back."""

from contextlib import suppress
from typing import Any

from cuecard.core.commands import UseLastChoices
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Button
from cuecard.core.session import Frame
from cuecard.definition.flows import Action
from cuecard.dialogue.cards.ledger import REVISIT
from cuecard.dialogue.dialogue import Dialogue, button
from cuecard.dialogue.guards.terms import nodes_from


def learn(dialogue: Dialogue, frame: Frame) -> None:
    """Note the choices made in a completed flow. A slot's initial value does not count as a choice."""
    if frame.consent is not None and frame.consent.given is False:
        return
    accepted = [state for state in frame.cards if state.outcome == "accepted" and state.wishes]
    dialogue.wished += [(s.card.title, wish) for s in accepted for wish in s.wishes[s.card.version - 1]]
    if REVISIT in frame.context:
        return
    definition = dialogue.definition
    names = [*frame.inherited, *definition.collects(frame.flow), *definition.owns(frame.flow)]
    values = {name: dialogue.session.slots.get(name) for name in names if definition.slots[name].remember}
    # A run that linked on is asked for again by the flow that it began with.
    flow = next(iter(frame.context.get("linked_from", ())), frame.flow)
    dialogue.learned.append((flow, {name: value for name, value in values.items() if value is not None}))


def take_the_usual(dialogue: Dialogue, frame: Frame, slot: str) -> bool:
    """Spare a regular the questions that they keep answering alike. True if `slot` has been filled."""
    preferences = dialogue.preferences
    if preferences.familiarity != "regular" or frame.context.get("recalled"):
        return False
    steady = preferences.steady.get(frame.flow, ())
    choices = {name: value for name, value in _unfilled(dialogue, frame).items() if name in steady}
    if slot not in choices or slot in dialogue.rejected or not _is_reviewed(dialogue, frame):
        return False
    _fill(dialogue, frame, choices)
    return True


def _is_reviewed(dialogue: Dialogue, frame: Frame) -> bool:
    """Whether nothing lasting can follow from the run's values until the customer has said yes to it."""
    tools = dialogue.resources.tools
    steps = [node.step for flow, step in frame.place for node in nodes_from(dialogue.definition, flow, step)]
    writes = [
        (step, tools[step.action].settings)
        for step in steps
        if isinstance(step, Action) and step.action in tools
    ]
    return all(settings.read_only or settings.needs_consent or step.undo for step, settings in writes)


def offer_last_choices(dialogue: Dialogue, frame: Frame, slot: str) -> None:
    """Offer last time's choices once in a run, at the first question that one of them answers.

    A new customer gets the question and then the offer. For the others, the offer is the only question.
    """
    choices = _unfilled(dialogue, frame)
    if slot not in choices or frame.context.get("recalled"):
        return
    frame.context["recalled"] = True
    offer = dialogue.render("utter_same_as_last_time", frame, choices=_shown(dialogue, choices))
    offer.buttons = [button(dialogue.render("utter_button_same").text, UseLastChoices(frame.flow))]
    # A yes to the offer must not be taken for the answer to a question that was never put.
    if dialogue.preferences.familiarity != "new" and dialogue.definition.slots[slot].type != "bool":
        offer.buttons += dialogue.turn.replies.pop().buttons
    dialogue.say(offer)


def use_last_choices(dialogue: Dialogue, frame: Frame) -> None:
    """Fill what is still empty, and show it so that any of it can be corrected."""
    _fill(dialogue, frame, _unfilled(dialogue, frame))


def _fill(dialogue: Dialogue, frame: Frame, choices: dict[str, Any]) -> None:
    frame.context["recalled"] = True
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
            return f"{dialogue.label(name)} ({dialogue.show(value)})"
        return dialogue.shown(name, value)

    return [shown(name, value) for name, value in choices.items()]
