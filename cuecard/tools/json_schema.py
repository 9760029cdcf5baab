"""Checking arguments against a JSON Schema, whose regular expressions get a time-out."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators  # type: ignore[import-untyped]
from jsonschema.exceptions import best_match  # type: ignore[import-untyped]

from cuecard.core.expressions import matches


def fault_in(args: Any, schema: dict[str, Any]) -> str | None:
    """What is wrong with them, if anything."""
    try:
        error = best_match(_Validator(_without_dialect(schema)).iter_errors(args))
    except TimeoutError:
        return "a pattern took too long on one of them"
    where = ".".join(map(str, error.absolute_path)) if error else ""
    return f"{where}{where and ': '}{error.message}" if error else None


def _without_dialect(part: Any) -> Any:
    """A part that names its `$schema` would be given to the library's own validator."""
    if isinstance(part, dict):
        return {key: _without_dialect(value) for key, value in part.items() if key != "$schema"}
    return list(map(_without_dialect, part)) if isinstance(part, list) else part


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[Any]:
    if isinstance(value, str) and not matches(pattern, value, whole=False):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, patterns: dict[str, Any], value: Any, schema: Any) -> Iterator[Any]:
    for pattern, inner in patterns.items():
        for key in value if isinstance(value, dict) else ():
            if matches(pattern, key, whole=False):
                yield from validator.descend(value[key], inner, path=key, schema_path=pattern)


def _other_properties(keyword: str) -> Any:
    """The library's own keyword, told by name which keys the patterns have matched."""

    def check(validator: Any, allowed: Any, value: Any, schema: dict[str, Any]) -> Any:
        schema, keys = dict(schema), value if isinstance(value, dict) else ()
        patterns = schema.pop("patternProperties", ())
        matched = {key: True for key in keys for pattern in patterns if matches(pattern, key, whole=False)}
        schema["properties"] = matched | schema.get("properties", {})
        return Draft202012Validator.VALIDATORS[keyword](validator, allowed, value, schema)

    return check


_Validator = validators.extend(
    Draft202012Validator,
    {"pattern": _pattern, "patternProperties": _pattern_properties}
    | {keyword: _other_properties(keyword) for keyword in ("additionalProperties", "unevaluatedProperties")},
)
