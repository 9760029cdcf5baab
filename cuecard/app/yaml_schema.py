"""The JSON Schema of an assistant's YAML: the models' own, widened by the loader's short forms."""

from typing import Any, get_args

from pydantic.json_schema import GenerateJsonSchema

from cuecard.definition.base import Many
from cuecard.definition.loader import SECTIONS
from cuecard.definition.model import Definition
from cuecard.definition.slots import Slot, SlotType

Schema = dict[str, Any]

_NULL = {"type": "null"}
_TEXT = {"type": "string"}
_LISTED = get_args(Many[Any])[1].func


class _Generator(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> Schema:
        return super().str_schema(schema) | ({} if schema.get("strict") else {"type": ["string", "number"]})

    def bool_schema(self, schema: Any) -> Schema:
        words = [
            form(word) for word in ("yes", "no", "on", "off", "true", "false") for form in (str, str.title)
        ]
        return _either({"type": "boolean"}, {"enum": [*words, 0, 1]})

    def int_schema(self, schema: Any) -> Schema:
        return super().int_schema(schema) | {"type": ["integer", "string"], "pattern": r"^[-+]?\d+$"}

    def float_schema(self, schema: Any) -> Schema:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": r"^[-+]?[\d.]+$"}

    def tagged_union_schema(self, schema: Any) -> Schema:
        return _either(*super().tagged_union_schema(schema)["oneOf"])

    def function_before_schema(self, schema: Any) -> Schema:
        full, function = super().function_before_schema(schema), schema["function"]["function"]
        if function is _LISTED:
            return _either(full, full["items"], _NULL)
        return full

    def model_schema(self, schema: Any) -> Schema:
        """A part that expands its input may be written as text."""
        full, model = super().model_schema(schema), schema["cls"]
        if model is Slot:
            return _either(full, {"enum": list(get_args(SlotType))})
        return _either(full, _TEXT) if hasattr(model, "_expand") else full

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def yaml_schema() -> Schema:
    schema = Definition.model_json_schema(schema_generator=_Generator)
    parts, keys = schema["$defs"], schema["properties"]
    parts["Flow"]["properties"]["nlu_trigger"]["anyOf"].append({"type": "array"})
    parts["Response"]["anyOf"] += _response_forms(parts["Response"]["anyOf"][0], parts["Variation"])
    for name, model in SECTIONS.items():
        part = {"$ref": f"#/$defs/{model.__name__}"}
        keys[name] = {
            "type": "object",
            "additionalProperties": _either(part, _NULL) if _takes(model, {}) else part,
        }
    for name, key in keys.items():
        keys[name] = _either(key, _NULL) | {k: key[k] for k in ("description",) if k in key}
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        **schema,
        "title": "A cuecard assistant",
        "type": ["object", "null"],
        "patternProperties": {"^(x-|_)": {"description": "A place to keep anchors."}},
    }


def _response_forms(response: Schema, variation: Schema) -> list[Schema]:
    own = {key: value for key, value in response["properties"].items() if key != "variations"}
    flat = variation | {"properties": variation["properties"] | own}
    listed = {"type": "array", "minItems": 1, "items": _either({"$ref": "#/$defs/Variation"}, _TEXT)}
    return [flat, listed]


def _takes(model: Any, data: Any) -> bool:
    try:
        model.model_validate(data)
    except ValueError:
        return False
    return True


def _either(*forms: Schema) -> Schema:
    return {"anyOf": list(forms)}
