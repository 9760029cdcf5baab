"""An argument as a model writes it, made into what the tool's JSON Schema means."""

import json
from contextlib import suppress
from typing import Any

from pydantic.json_schema import GenerateJsonSchema


class AnyTypeSchemas(GenerateJsonSchema):
    """A parameter of a type that JSON cannot describe takes anything."""

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}


def without_null(schema: Any) -> dict[str, Any]:
    """An argument's schema as an object, without the null that makes it optional. `true` takes anything."""
    if not isinstance(schema, dict):
        return {}
    form = next((form for form in _forms(schema) if form.get("type") != "null"), {})
    return schema | form


def as_meant(value: Any, schema: Any) -> Any:
    """The value with JSON text opened where no text may stand, and null left out where a default should."""
    forms = _forms(schema)
    kinds = {form.get("type") for form in forms}
    if isinstance(value, str) and kinds & {"object", "array"} and not kinds & {"string", None}:
        with suppress(ValueError, RecursionError):
            value = opened if isinstance(opened := json.loads(value), dict | list) else value
    kind = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else ""
    fitting = [form for form in forms if form.get("type") == kind]
    if len(fitting) != 1:
        return value
    if kind == "array":
        return [as_meant(item, fitting[0].get("items")) for item in value]
    fields, required = fitting[0].get("properties", {}), fitting[0].get("required", ())
    return {
        name: as_meant(item, fields.get(name))
        for name, item in value.items()
        if item is not None or name in required or _takes_null(fields.get(name))
    }


def only_given(typed: Any, given: Any) -> Any:
    """A validated value without the defaults that validation added, since nobody said them."""
    if isinstance(typed, dict) and isinstance(given, dict) and given.keys() <= typed.keys():
        return {name: only_given(item, given[name]) for name, item in typed.items() if name in given}
    if isinstance(typed, list) and isinstance(given, list) and len(typed) == len(given):
        return list(map(only_given, typed, given))
    return typed


def _takes_null(schema: Any) -> bool:
    return any(form.get("type") in ("null", None) for form in _forms(schema))


def _forms(schema: Any) -> list[dict[str, Any]]:
    """The alternatives in a schema, each with one type or none."""
    if not isinstance(schema, dict):
        return [{}]
    if isinstance(kinds := schema.get("type"), list):
        return [schema | {"type": kind} for kind in kinds]
    return [form for inner in schema.get("anyOf") or schema.get("oneOf") or () for form in _forms(inner)] or [
        schema
    ]
