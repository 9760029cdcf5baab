"""The one way that typed values become JSON and come back: decimals stay exact and times keep their zone."""

import json
import math
import sqlite3
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

TAG = "$type"
_JSON_SCALARS = frozenset({str, bool, int, float, type(None)})


def encode(value: Any) -> Any:
    """JSON for `value`. Models, tuples and sets come back from `decode` as plain dicts and lists."""
    kind = type(value)
    # Every node encodes the session, so its usual values come first.
    if kind is str or kind is bool or value is None or (kind is int and -(2**63) < value < 2**63):
        return value
    if kind is list or kind is tuple:
        return [item if type(item) is str else encode(item) for item in value]
    if kind is dict or isinstance(value, Mapping):
        items = {str(key): item if type(item) is str else encode(item) for key, item in value.items()}
        # Data that happens to hold the tag must not be taken for a tagged value.
        return {TAG: "dict", "value": list(map(list, items.items()))} if TAG in items else items
    return _encode_other(value)


def _encode_other(value: Any) -> Any:
    match value:
        case int() if abs(value) >= 2**63:
            # LangGraph's checkpoints hold no larger number.
            return {TAG: "int", "value": str(value)}
        case float():
            return float(value) if math.isfinite(value) else {TAG: "float", "value": str(value)}
        case list() | tuple() | set() | frozenset():
            return [encode(item) for item in value]
        case Decimal():
            return {TAG: "decimal", "value": str(value)}
        case datetime():
            zone = f"[{value.tzinfo.key}]" if isinstance(value.tzinfo, ZoneInfo) else ""
            return {TAG: "datetime", "value": value.isoformat() + zone}
        case date():
            return {TAG: "date", "value": value.isoformat()}
        case time():
            return {TAG: "time", "value": value.isoformat()}
        case timedelta():
            return {TAG: "timedelta", "value": value.total_seconds()}
        case BaseModel():
            return encode(value.model_dump())
        case sqlite3.Row():
            return encode(dict(value))
    return plain(value)


def decode(data: Any) -> Any:
    """The typed value that `encode` was given."""
    if isinstance(data, dict):
        if TAG in data:
            return _DECODERS[data[TAG]](data["value"])
        return {key: item if type(item) in _JSON_SCALARS else decode(item) for key, item in data.items()}
    if isinstance(data, list):
        return [item if type(item) in _JSON_SCALARS else decode(item) for item in data]
    return data


def plain(value: Any) -> Any:
    """Untagged JSON for people and prompts: decimals and times become text."""
    return to_jsonable_python(value, fallback=str, inf_nan_mode="strings", bytes_mode="base64")


def quoted(value: Any) -> str:
    """`plain` JSON as text, with every script left readable."""
    return json.dumps(plain(value), ensure_ascii=False)


def as_text(value: Any) -> str:
    """For a person who inspects a record: text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def well_formed(text: str) -> str:
    """JSON can carry a lone surrogate, which cannot be stored, embedded or sent. It becomes "?"."""
    return text.encode("utf-8", "replace").decode()


def _zoned(text: str) -> datetime:
    stamp, _, zone = text.partition("[")
    moment = datetime.fromisoformat(stamp)
    return moment.astimezone(ZoneInfo(zone[:-1])) if zone else moment


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "int": int,
    "float": float,
    "decimal": Decimal,
    "datetime": _zoned,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": lambda seconds: timedelta(seconds=seconds),
    "dict": lambda pairs: {key: decode(item) for key, item in pairs},
}
