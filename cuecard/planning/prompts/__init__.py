"""Prompts are template files. Each has a static part, which providers can cache, and then this turn's."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from cuecard.core.codec import quoted


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # Whatever a customer, a tool or a model wrote is quoted, so that it cannot pose as part of the prompt.
    environment.filters["quoted"] = quoted
    return environment


def prompt(name: str, /, **values: Any) -> list[BaseMessage]:
    template = _environment().get_template(f"{name}.jinja")
    context = template.new_context(values)
    static, turn = ("".join(template.blocks[block](context)).strip() for block in ("static", "turn"))
    return [SystemMessage(static), HumanMessage(turn)]


def fragment(name: str, /, **values: Any) -> str:
    """A template that has no blocks, such as what an agent is told of a call."""
    return _environment().get_template(f"{name}.jinja").render(values).strip()


def record(**properties: Any) -> dict[str, Any]:
    """An object in the subset of JSON Schema that OpenAI's strict mode takes: closed, and all required."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def one_of(*names: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(dict.fromkeys(names))}


def many(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def or_null(*forms: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [*forms, {"type": "null"}]}


TEXT: dict[str, Any] = {"type": "string"}
SCALARS: list[dict[str, Any]] = [TEXT, {"type": "number"}, {"type": "boolean"}]
