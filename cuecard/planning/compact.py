"""Tools and results in few characters, since every round of a policy sends them again."""

import re
from collections.abc import Mapping
from typing import Any

from cuecard.core.codec import plain, quoted
from cuecard.definition.checks import Signature
from cuecard.tools.proposals.ids import is_index

DEEPEST_TYPE = 6
_BARE = re.compile(r"[\w#$€£¥@%+-](?:[\w #$€£¥@%+./'&-]*[\w%.])?")
_LONGEST_BARE = 60


def compact(data: Any) -> str:
    """JSON without needless quotes and nulls, with like records as `table(head; row; row)`."""
    return _text(plain(data))


def _text(value: Any) -> str:
    if (
        isinstance(value, dict)
        and is_index(value)
        and all(key in item.values() for key, item in value.items())
    ):
        value = list(value.values())
    if isinstance(value, dict):
        return "{" + ",".join(f"{_text(k)}:{_text(v)}" for k, v in value.items() if v is not None) + "}"
    if isinstance(value, list):
        return _table(value) or "[" + ",".join(map(_text, value)) + "]"
    # Longer text keeps its quotes, so that it cannot pose as part of the prompt.
    is_bare = isinstance(value, str) and len(value) <= _LONGEST_BARE and _BARE.fullmatch(value)
    return value if is_bare else quoted(value)


def _table(items: list[Any]) -> str | None:
    if len(items) < 2 or not all(isinstance(item, dict) and item for item in items):
        return None
    for rows in (list(map(_flat, items)), items):
        if all(row.keys() == rows[0].keys() for row in rows):
            lines = [list(rows[0]), *([row[key] for key in rows[0]] for row in rows)]
            return "table(" + "; ".join("|".join(map(_text, line)) for line in lines) + ")"
    return None


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= (
            {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) and value else {key: value}
        )
    return flat


def tool_line(name: str, signature: Signature) -> str:
    """Such as `cancel(order_id, reason: "late"|"broken", note?) Cancel it.` Text is the default type."""
    fields = _fields(signature.schema(), {k for k, required in signature.parameters.items() if required}, 0)
    return f"{name}({fields}) {' '.join(signature.details.split())}".strip()


def _fields(schemas: Mapping[str, Any], required: Any, depth: int) -> str:
    def field(name: str, schema: Mapping[str, Any]) -> str:
        kind, about = _type(schema, depth), " ".join(schema.get("description", "").split())
        head = name + ("" if name in required else "?") + ("" if kind == "string" else f": {kind}")
        return head + (f" ({about})" if about else "")

    return ", ".join(
        field(name, schema if isinstance(schema, dict) else {}) for name, schema in schemas.items()
    )


def _type(schema: Any, depth: int) -> str:
    if not isinstance(schema, dict) or depth > DEEPEST_TYPE:
        return "any"
    if choices := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return "|".join(map(quoted, choices))
    if forms := schema.get("anyOf") or schema.get("oneOf"):
        return "|".join(dict.fromkeys(_type(form, depth + 1) for form in forms if form != {"type": "null"}))
    if "properties" in schema:
        return "{" + _fields(schema["properties"], schema.get("required", ()), depth + 1) + "}"
    if schema.get("type") == "array":
        items = schema.get("prefixItems") or [schema.get("items")]
        return "[" + ", ".join(_type(item, depth + 1) for item in items) + "]"
    kind = schema.get("format") or schema.get("type", "any")
    return "|".join(kind) if isinstance(kind, list) else str(kind)
