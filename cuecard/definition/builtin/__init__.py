"""The repair patterns and their words, which every assistant has unless it overrides them by name."""

from functools import cache
from pathlib import Path

from cuecard.definition.flows import CallFlow, Flow
from cuecard.definition.languages import language_of, shipped
from cuecard.definition.model import Definition
from cuecard.definition.responses import Response
from cuecard.definition.slots import Slot
from cuecard.definition.yaml import read_yaml


@cache
def _patterns() -> tuple[dict[str, Flow], dict[str, Slot]]:
    data = read_yaml(Path(__file__).with_name("patterns.yml"))[0]
    flows = {name: Flow.model_validate(flow) for name, flow in data["flows"].items()}
    return flows, {name: Slot.model_validate(slot) for name, slot in data["slots"].items()}


@cache
def builtin_responses(locale: str) -> dict[str, Response]:
    """The repair replies that ship in the locale's language, or else in English."""
    return shipped("en").replies | shipped(language_of(locale)).replies


def with_builtins(definition: Definition) -> Definition:
    flows, slots = _patterns()
    called = {step.call for step in definition.steps if isinstance(step, CallFlow)} - {definition.start}
    has_phones = any("phone" in (slot.type, slot.item.type) for slot in definition.slots.values())
    region = definition.region if has_phones else None
    own = {name: slot.with_defaults(definition.currency, region) for name, slot in definition.slots.items()}
    return definition.changed(
        flows={
            name: interview.as_flow(name, called=name in called)
            for name, interview in definition.interviews.items()
        }
        | definition.flows
        | {k: v for k, v in flows.items() if k not in definition.flows},
        slots=slots | own,
        responses=definition.language_file().replies | definition.responses,
    )
