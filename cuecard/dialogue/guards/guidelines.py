"""What guidelines allow in a turn: which apply, which responses may be chosen, which tools may be called."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any

from cuecard.core.commands import ApplyGuideline, CallTool, Command
from cuecard.core.record import Refused
from cuecard.definition.base import strictest
from cuecard.definition.responses import Response
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.scope import fields_of

MAX_VARIANTS = 6


def may_apply(dialogue: Dialogue, name: str) -> bool:
    guideline = dialogue.definition.guidelines.get(name)
    if guideline is None or name in dialogue.session.spent:
        return False
    return not guideline.flows or not dialogue.active_flows.isdisjoint(guideline.flows)


def match_guidelines(dialogue: Dialogue, commands: Sequence[Command]) -> list[Refused]:
    """Put the guidelines that these commands name in force, and return those turned away."""
    guidelines = dialogue.definition.guidelines
    named = [command.guideline for command in commands if isinstance(command, ApplyGuideline)]
    why = {name: "no such guideline may apply now" for name in named if not may_apply(dialogue, name)}
    applying = [name for name in dict.fromkeys([*dialogue.turn.guidelines, *named]) if name not in why]
    why |= {
        other: f"{name} overrides it"
        for name in applying
        for other in guidelines[name].overrides
        if other in applying
    }
    # An overridden guideline loses its action, but its stricter mode still applies.
    dialogue.least_mode = strictest(dialogue.least_mode, *(guidelines[name].mode for name in applying))
    dialogue.turn.guidelines = [name for name in applying if name not in why]
    return [Refused(command=str(ApplyGuideline(name)), why=reason) for name, reason in why.items()]


def may_choose(dialogue: Dialogue, name: str, guidelines: Sequence[str] | None = None) -> bool:
    """Whether an open response's scope is in force, given these guidelines or else the turn's."""
    response, owners = dialogue.definition.open_responses.get(name), dialogue.definition.guided.get(name)
    if response is None or not (owners or response.flows):
        return response is not None
    in_force = dialogue.turn.guidelines if guidelines is None else guidelines
    return not (owners or set()).isdisjoint(in_force) or not dialogue.active_flows.isdisjoint(response.flows)


def shows(response: Response, tool: str) -> bool:
    return tool in _roots(response)


def shows_a_result(dialogue: Dialogue, name: str) -> bool:
    return not _roots(dialogue.definition.responses[name]).isdisjoint(dialogue.resources.tools)


def _roots(response: Response) -> set[str]:
    return {path[0] for path in response.paths} | {path.partition(".")[0] for path in response.requires}


def may_name(dialogue: Dialogue, name: str) -> bool:
    """Whether a `Reply` may name a response. One that a tool's result bears out needs no named guideline."""
    if name not in dialogue.definition.open_responses or not shows_a_result(dialogue, name):
        return may_choose(dialogue, name)
    guidelines, turn = dialogue.definition.guidelines, dialogue.turn
    overridden = {other for each in turn.guidelines for other in guidelines[each].overrides}
    owners = dialogue.definition.guided.get(name, ()) if turn.reader == "model" else ()
    offered = [owner for owner in owners if may_apply(dialogue, owner) and owner not in overridden]
    return may_choose(dialogue, name, [*turn.guidelines, *offered])


def variants(dialogue: Dialogue, response: Response) -> list[tuple[str, dict[str, Any]]]:
    """The ways to fill a response, one for each call of a tool that it reads, each with its arguments."""
    groups = []
    for root in sorted(_roots(response)):
        live = [call for call in reversed(dialogue.session.fetched) if call.name == root and not call.expired]
        if calls := [call for call in live if dialogue.is_fresh(call)] or live:
            groups.append(calls)
    return [
        (
            "; ".join(
                f"{name}={dialogue.show(v)}"
                for call in calls
                for name, v in call.args.items()
                if v is not None
            ),
            {call.name: fields_of(call) for call in calls},
        )
        for calls in islice(product(*groups), MAX_VARIANTS)
    ]


def may_call(dialogue: Dialogue, command: CallTool) -> str | None:
    """Why a model may not make this call, if it may not. The policy or a guideline must offer the tool."""
    guided = [dialogue.definition.guidelines[name].tools for name in dialogue.turn.guidelines]
    if not any(command.tool in tools for tools in (dialogue.resources.policy_tools, *guided)):
        return (
            "no guideline that applies has this tool"
            if not dialogue.definition.policy
            else "it is not offered now"
        )
    return None if isinstance(command.value, dict) else "its arguments must be given by name"
