"""The repair patterns and their words, which every assistant has unless it overrides them by name."""

from functools import cache
from pathlib import Path
from typing import Any

from cuecard.definition.flows import CallFlow, Flow
from cuecard.definition.model import Definition
from cuecard.definition.responses import Response
from cuecard.definition.slots import Slot
from cuecard.definition.yaml import read_yaml

HERE = Path(__file__).parent


@cache
def _read(name: str) -> Any:
    return read_yaml(HERE / f"{name}.yml")[0]


@cache
def _patterns() -> tuple[dict[str, Flow], dict[str, Slot]]:
    data = _read("patterns")
    flows = {name: Flow.model_validate(flow) for name, flow in data["flows"].items()}
    return flows, {name: Slot.model_validate(slot) for name, slot in data["slots"].items()}


def ships(locale: str) -> bool:
    """Whether the repair replies exist in this language."""
    return (HERE / f"{locale.partition('_')[0]}.yml").exists()


@cache
def builtin_responses(locale: str) -> dict[str, Response]:
    """The repair replies in the locale's language, or in English."""
    words = _read(locale.partition("_")[0] if ships(locale) else "en")
    return {name: Response.model_validate(response) for name, response in words.items()}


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
        responses=builtin_responses(definition.language) | definition.responses,
    )
