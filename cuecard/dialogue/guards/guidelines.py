"""What guidelines allow in a turn: which apply, which responses may be chosen, which tools may be called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import Any

from cuecard.core.codec import plain
from cuecard.core.commands import ApplyGuideline, CallTool, Command
from cuecard.core.record import Refused
from cuecard.definition.base import strictest
from cuecard.definition.checks import Signature
from cuecard.definition.responses import Response
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.naming import field_label, tool_title, wanted_label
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


def variants(dialogue: Dialogue, response: Response) -> list[tuple[str, dict[str, Any]]]:
    """The ways to fill a response, one for each call of a tool that it reads, each with its arguments."""
    roots = {path[0] for path in response.paths} | {path.partition(".")[0] for path in response.requires}
    groups = []
    for root in sorted(roots):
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


@dataclass(frozen=True)
class Proposal:
    """A call that a guideline allows. With a missing or invalid argument, it only leads to a question."""

    tool: str
    args: dict[str, Any]
    valid: bool
    needs_consent: bool

    def context(self, dialogue: Dialogue) -> dict[str, Any]:
        """What `pattern_tool_call` works from."""
        own, schema = f"utter_confirm_{self.tool}", dialogue.resources.tools[self.tool].schema()
        return {
            "tool": self.tool,
            "title": tool_title(dialogue, self.tool),
            "args": self.args,
            "shown": [
                [field_label(dialogue, key, schema.get(key)), value] for key, value in self.args.items()
            ],
            "args_valid": self.valid,
            "needs_consent": self.needs_consent,
            "guidelines": dialogue.turn.guidelines,
            **({"question": own} if own in dialogue.definition.responses else {}),
        }


def shows_arguments(dialogue: Dialogue, tool: str) -> bool:
    """Whether a call is confirmed by the built-in question, which reads back every argument."""
    signature, responses = dialogue.resources.tools.get(tool), dialogue.definition.responses
    if signature is None or not signature.settings.needs_consent or f"utter_confirm_{tool}" in responses:
        return False
    question = "utter_ask_call_confirmed"
    return responses[question] is dialogue.definition.language_file().replies[question]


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


def propose(dialogue: Dialogue, command: CallTool, traced: Callable[[Any], bool]) -> Proposal | str:
    """The call as it may be made, or why it may not."""
    if why := may_call(dialogue, command):
        return why
    name, signature = command.tool, dialogue.resources.tools[command.tool]
    given = {k: v for k, v in command.value.items() if k in signature.parameters and v not in (None, "")}
    for argument, value in given.items():
        dialogue.guard_secret(argument, value)
    args, invalid, untraced = _sort_arguments(dialogue, signature, given, traced)
    missing = _missing_arguments(signature, [*args, *invalid], untraced)
    _note_faults(dialogue, missing, invalid)
    valid = not (missing or invalid)
    if valid and _just_made(dialogue, name, args):
        return "this call has just been made"
    return Proposal(name, args, valid, valid and signature.settings.needs_consent)


def _sort_arguments(
    dialogue: Dialogue, signature: Signature, given: dict[str, Any], traced: Callable[[Any], bool]
) -> tuple[dict[str, Any], dict[str, Any], list[str]]:
    """The usable arguments (typed), the invalid ones, and the names of those with no evidence."""
    typed, invalid = signature.check(given, dialogue.now)
    valid_choices = signature.choices & typed.keys()
    untraced = [k for k, v in given.items() if k not in valid_choices and not traced(typed.get(k, v))]
    usable = {k: v for k, v in typed.items() if k not in untraced}
    return usable, {k: given[k] for k in invalid if k in given and k not in untraced}, untraced


def _missing_arguments(signature: Signature, present: list[str], untraced: list[str]) -> list[str]:
    missing = [name for name, required in signature.parameters.items() if required and name not in present]
    # Leaving out a value that the model gave would make a different call from the one it meant.
    return missing + [name for name in untraced if name not in missing]


def _note_faults(dialogue: Dialogue, missing: list[str], invalid: dict[str, Any]) -> None:
    """Set `std.missing_params` and `std.invalid_params`, so that a response can ask for them."""
    std, label = dialogue.std, partial(wanted_label, dialogue)
    if missing:
        std["missing_params"] = [*(std["missing_params"] or ()), *map(label, missing)]
    if invalid:
        std["invalid_params"] = {label(name): value for name, value in invalid.items()}


def _just_made(dialogue: Dialogue, tool: str, args: dict[str, Any]) -> bool:
    calls = dialogue.turn.tool_calls
    return any(call.name == tool and plain(args).items() <= call.args.items() for call in calls)
