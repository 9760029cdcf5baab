"""Pydantic's complaints, reworded for an author and pinned to a file and line."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from cuecard.core.errors import Problem, suggest
from cuecard.definition.flows import STEP_KEYS
from cuecard.definition.program import Path
from cuecard.definition.yaml import Sources

M = TypeVar("M", bound=BaseModel)

_USUALLY_MEANS = {
    "string": "text",
    "str": "text",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "enum": "categorical",
    "array": "list",
}


def validate(
    model: type[M], data: Any, path: Path, sources: Sources, problems: list[Problem], *, lenient: bool = False
) -> M | None:
    """`data` as a `model`, with every mistake added to `problems`.

    Unknown keys are reported (as warnings if `lenient`) and taken out of `data`, so that what is left can
    still be checked.
    """
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        errors = failure.errors()
    trails = [list(_follow(data, error["loc"])) for error in errors]
    unknown = [
        (error, trail)
        for error, trail in zip(errors, trails, strict=True)
        if error["type"] == "extra_forbidden" and trail and trail[-1][1] == error["loc"][-1]
    ]
    for error, trail in unknown:
        holder, key = trail[-1]
        known = _keys_beside(model, error["loc"])
        fix = suggest(key, known, f"The keys here are {', '.join(known)}.")
        if key in known and "variations" in error["loc"]:
            fix = "It is a key of the whole response. Put it beside a `variations` key that holds this list."
        where = (*path, *(key for _, key in trail))
        problems.append(sources.problem(where, f"Unknown key '{key}'.", fix, warning=lenient))
        value = holder.pop(key, None)
        # A misspelt key is read as meant, so that one slip makes one problem.
        for meant in [] if lenient or key in known else get_close_matches(str(key), known, n=1):
            holder.setdefault(meant, value)
    if unknown:
        return validate(model, data, path, sources, problems, lenient=lenient)
    found = {}
    for error, trail in zip(errors, trails, strict=True):
        where = (*path, *(key for _, key in trail))
        # Each member of a union complains of the same value; a validator's own words are the most use.
        same = (where, error["loc"][-1] if error["type"] == "missing" else None)
        if same not in found or error["type"] == "value_error":
            found[same] = sources.problem(where, *_explain(error, where))
    problems += found.values()
    return None


def _follow(data: Any, location: Path) -> Iterator[tuple[Any, str | int]]:
    """The keys of an error's location that the author wrote, each with what holds it."""
    for key in location:
        keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
        if key in keys:
            yield data, key
            data = data[key]


def _explain(error: ErrorDetails, where: Path) -> tuple[str, str]:
    key = next((part for part in reversed(where) if isinstance(part, str)), "it")
    found = repr(error["input"])[:60]
    match error["type"]:
        case "missing":
            return f"The key '{error['loc'][-1]}' is missing.", "Add it."
        case "value_error":
            return str(error["ctx"]["error"]), ""
        case "step_kind":
            keys = error["input"] if isinstance(error["input"], dict) else ()
            fixes = [suggest(name, STEP_KEYS) for name in keys if name not in STEP_KEYS]
            if isinstance(error["input"], str) or {"utter", "say", "response"} & set(keys):
                fixes = ["To say a response, write `action: NAME`."]
            elif {"ask", "slot"} & set(keys):
                fixes = ["To ask for a slot, write `collect: NAME`."]
            return error["msg"], next(filter(None, fixes), "Write each step as its own list item.")
        case "literal_error":
            choices = error["ctx"]["expected"]
            if (meant := repr(_USUALLY_MEANS.get(str(error["input"]).lower()))) in choices:
                choices = meant
            return f"'{key}' cannot be {found}.", f"Use {choices}."
        case "string_type" if isinstance(error["input"], dict | bool):
            return f"'{key}' must be text, but YAML read it as {found}.", "Put it in quotes."
        case "model_type" | "dict_type":
            return f"'{key}' must hold keys and values, not {found}.", "Check the indentation."
    return f"'{key}' cannot be {found}.", error["msg"].replace("Input", "It") + "."


def _keys_beside(model: type[BaseModel], location: Path) -> list[str]:
    """The valid keys of the mapping that holds the last part of `location`."""
    schema = _schema(model)
    definitions = schema.get("$defs", {})

    def forms(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if "$ref" in node:
            node = definitions[node["$ref"].rpartition("/")[2]]
        yield node
        for option in (*node.get("anyOf", ()), *node.get("oneOf", ())):
            yield from forms(option)

    here = list(forms(schema))
    keys: list[str] = []
    for part in location[:-1]:
        # A response may be written with its one variation's keys beside its own.
        if part == "variations":
            keys = [k for form in here for k in form.get("properties", ())]
        if tagged := [form for form in here if form.get("title") == part]:
            here = tagged
            continue
        inner = [
            form.get("items") if isinstance(part, int) else form.get("properties", {}).get(part)
            for form in here
        ]
        inner += [form.get("additionalProperties") for form in here]
        here = [form for node in inner if isinstance(node, dict) for form in forms(node)] or here
    return [key for form in here for key in form.get("properties", ())] + keys


@cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()
