"""The providers' documented rules for a schema. Each function returns the complaint, or None."""

import json


def nodes(schema, depth=0):
    yield schema, depth
    for inner in schema.get("properties", {}).values():
        yield from nodes(inner, depth + 1)
    for inner in [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else [])]:
        yield from nodes(inner, depth)


def _unknown(schema, allowed):
    return next((key for node, _ in nodes(schema) for key in node if key not in allowed.split()), None)


def _objects(schema):
    return [node for node, _ in nodes(schema) if node.get("type") == "object"]


_COMMON = "type properties required additionalProperties enum items anyOf description title format"


def openai(schema):
    every = [node for node, _ in nodes(schema)]
    if key := _unknown(schema, f"{_COMMON} const pattern minimum maximum minItems maxItems"):
        return f"'{key}' is not permitted."
    if schema.get("type") != "object" or any("type" not in n and "anyOf" not in n for n in every):
        return "schema must have a 'type' key."
    for node in _objects(schema):
        if node.get("additionalProperties") is not False:
            return "'additionalProperties' is required to be supplied and to be false."
        if sorted(node.get("required", ())) != sorted(node["properties"]):
            return "'required' is required to be an array including every key in properties."
    for node in every:
        if [] in (node.get("enum"), node.get("anyOf")):
            return "[] should be non-empty."
        firsts = [next(iter(b["properties"].items())) for b in node.get("anyOf", ()) if b.get("properties")]
        if len(set(map(json.dumps, firsts))) < len(firsts):
            return "Objects provided via 'anyOf' must not share identical first keys."
    if sum(len(node.get("enum", ())) for node in every) > 1000:
        return "Expected at most 1000 enum values in total."
    if sum(len(node["properties"]) for node in _objects(schema)) > 5000:
        return "Too many object properties."
    return "Too many levels of nesting." if max(depth for _, depth in nodes(schema)) > 10 else None


def anthropic(schema):
    if key := _unknown(schema, f"{_COMMON} const pattern"):
        return f"property '{key}' is not supported"
    if any(node.get("additionalProperties") is not False for node in _objects(schema)):
        return "For 'object' type, 'additionalProperties' must be explicitly set to false"
    parameters = [
        (key in node["required"], p) for node in _objects(schema) for key, p in node["properties"].items()
    ]
    unions = sum("anyOf" in p or isinstance(p.get("type"), list) for _, p in parameters)
    if unions > 16 or sum(not is_required for is_required, _ in parameters) > 24:
        return "Schema is too complex for compilation."
    return None


def gemini(schema):
    key = _unknown(schema, f"{_COMMON} minimum maximum minItems maxItems prefixItems propertyOrdering")
    return key and "Request contains an invalid argument."
