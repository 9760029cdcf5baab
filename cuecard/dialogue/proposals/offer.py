"""Which tools a policy gives the model, and which tools and flows wait for a sign-in."""

from collections.abc import Mapping
from typing import Any

from cuecard.core.predicates import predicate
from cuecard.definition.checks import Signature
from cuecard.definition.flows import Action, Review, ToolStep
from cuecard.definition.model import Definition
from cuecard.dialogue.guards.terms import nodes_from, tools_of

_FOR_FLOWS = ("validate_", "action_ask_", "action_session_start", "on_handoff")


def policy_tools(definition: Definition, tools: Mapping[str, Signature]) -> list[str]:
    """A write that a flow makes is left to that flow, or the model could skip its steps."""
    if definition.policy is None:
        return []
    if definition.policy.tools is not None:
        return [name for name in definition.policy.tools if name in tools]
    steps = definition.steps
    in_flows: set[Any] = {step.action for step in steps if isinstance(step, Action)}
    in_flows |= {name for step in steps if isinstance(step, Review) for name in (step.review, step.apply)}
    in_flows |= {step.undo for step in steps if isinstance(step, ToolStep)}
    taken: set[Any] = {name for name in in_flows if name in tools and not tools[name].settings.read_only}
    taken |= {name for guideline in definition.guidelines.values() for name in guideline.tools}
    taken |= {*(definition.sign_in.tools if definition.sign_in else ())}
    for settings in (tool.settings for tool in tools.values()):
        helpers = [
            settings.preview,
            *(rule.condition for rule in settings.requires if callable(rule.condition)),
        ]
        taken |= {name for name, tool in tools.items() if name in helpers or tool.target in helpers}
    return [name for name in tools if name not in taken and not name.startswith(_FOR_FLOWS)]


def private_flows(definition: Definition, tools: Mapping[str, Signature]) -> frozenset[str]:
    """The flows that cannot run until the customer is known."""
    if definition.sign_in is None:
        return frozenset()

    def is_private(flow: str) -> bool:
        used = [tools[name].settings for name in tools_of(nodes_from(definition, flow)) if name in tools]
        paths = [tuple(path.split(".")) for settings in used for path in settings.bind.values()]
        rules = [rule.condition for settings in used for rule in settings.requires]
        paths += [path for rule in rules if isinstance(rule, str) for path in predicate(rule).paths]
        return any(path[:2] == ("std", "customer") for path in paths)

    return frozenset([*definition.sign_in.flows, *filter(is_private, definition.user_flows)])
