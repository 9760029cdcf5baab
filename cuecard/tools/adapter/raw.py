"""Whatever a tool returned, as plain dicts, lists and scalars within the limits."""

import dataclasses
import json
import re
from collections.abc import Iterable, Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any, Self

from pydantic import BaseModel, RootModel

from cuecard.core.errors import UnreadableError
from cuecard.tools.adapter.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_VALUES, too_large
from cuecard.tools.adapter.markup import read_html
from cuecard.tools.adapter.tables import read_csv

_HTML = re.compile(
    r"</(?:table|tr|td|dl|dd|p|div|span|ul|ol|li|b|i|a|em|strong|h\d|body|html)>|<br ?/?>", re.IGNORECASE
)
_FIGURE = re.compile(r"[^\w\s]? ?\d[\d.,]* ?[^\w\s]?")
_LONGEST_FIGURE = 300
_JSON_START = re.compile(r'\{\s*"|\[\s*[{"]')
_BLOCK_KEYS = {"type", "text", "id", "annotations", "meta", "_meta", "extras", "index"}
_RESULT_KEYS = {"content", "isError", "is_error", "structuredContent", "structured_content", "meta", "_meta"}


class ToolFailure(Exception):
    """The result's container says that the call failed."""


class Written(float):
    """A JSON number that remembers its digits, in case it turns out to be money."""

    digits: str

    def __new__(cls, digits: str) -> Self:
        number = super().__new__(cls, digits)
        number.digits = digits
        return number


def plain(raw: Any, model: type[BaseModel] | None = None) -> Any:
    """Unwrap and parse a result. Instances of `model` are already typed and stay as they are."""
    if hasattr(raw, "tool_call_id") and hasattr(raw, "content"):
        return _opened(raw.content, model, failed=getattr(raw, "status", "") == "error")
    raw = _body(raw)
    if isinstance(raw, str):
        raw = _parsed(raw, expected=model is not None)
    data = _Flattener(model).flatten(raw, 0)
    if isinstance(data, dict) and isinstance(data.get("content"), list) and data.keys() <= _RESULT_KEYS:
        return _mcp_result(data, model)
    return _opened(data, model) if _texts(data) else data


def _body(raw: Any) -> Any:
    """The text of an HTTP response or of bytes. A failed response or an exception is a `ToolFailure`."""
    if hasattr(raw, "status_code") and isinstance(getattr(raw, "text", None), str):
        if raw.status_code >= 400:
            raise ToolFailure(f"HTTP {raw.status_code}: {raw.text}")
        return raw.text
    if isinstance(raw, BaseException):
        raise ToolFailure(str(raw) or type(raw).__name__)
    return _decoded(raw) if isinstance(raw, bytes | bytearray) else raw


def _mcp_result(data: dict[str, Any], model: type[BaseModel] | None) -> Any:
    failed = bool(data.get("isError") or data.get("is_error"))
    structured = data.get("structuredContent") or data.get("structured_content")
    if structured and not failed:
        return structured
    return _opened(data["content"], model, failed=failed) if failed or _texts(data["content"]) else data


def plain_value(value: Any) -> Any:
    """A validated value, such as a UUID or a URL, as one that a session can store."""
    return float(value) if isinstance(value, Written) else _Flattener(None).flatten(value, 0)


def _texts(blocks: Any) -> list[str]:
    """The text of LangChain or MCP content blocks; nothing if this is other data."""
    if not isinstance(blocks, list) or not all(isinstance(b, dict) and "type" in b for b in blocks):
        return []
    texts = [block for block in blocks if block["type"] not in ("image", "audio")]
    if all(b["type"] == "text" and isinstance(b.get("text"), str) and b.keys() <= _BLOCK_KEYS for b in texts):
        return [block["text"] for block in texts]
    return []


def _opened(content: Any, model: type[BaseModel] | None, *, failed: bool = False) -> Any:
    texts = _texts(content)
    if failed:
        raise ToolFailure(" ".join(texts) or str(content))
    if not texts:
        return plain(content, model)
    parts = [_parsed(text, expected=model is not None) for text in texts]
    return _Flattener(model).flatten(parts[0] if len(parts) == 1 else parts, 0)


def _decoded(raw: bytes | bytearray) -> str:
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnreadableError("The result is not UTF-8 text. Decode it in the tool.") from error


def _parsed(text: str, *, expected: bool) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise too_large(f"{MAX_CHARACTERS:,} characters")
    body = text.lstrip("\ufeff").strip()
    if body.startswith(("```json", "```csv", "```html", "```\n")) and body.endswith("\n```"):
        text = body = body[:-3].partition("\n")[2].strip()
    if body.startswith(("{", "[")):
        try:
            return _json(body)
        except ValueError as error:
            if _JSON_START.match(body):
                raise UnreadableError(f"The result starts like JSON but is not valid: {error}.") from error
        except RecursionError:
            raise too_large(f"{MAX_DEPTH} levels of nesting") from None
    is_markup = _HTML.search(body)
    if "\n" in body or "\r" in body:
        # A CSV cell may hold markup, so only text that opens with a tag is taken for HTML first.
        rows = None if body.startswith("<") else read_csv(text.lstrip("\ufeff"), expected=expected)
        if rows is not None:
            return rows
    return read_html(body) if is_markup else text


def _as_figure(text: str) -> str:
    """A field that is one figure in markup, such as `$19<sup>99</sup>`, as it is seen. Other text is kept."""
    seen = read_html(text) if len(text) <= _LONGEST_FIGURE else None
    return seen if isinstance(seen, str) and _FIGURE.fullmatch(seen) else text


def _json(text: str) -> Any:
    try:
        return json.loads(text, parse_float=Written)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return [json.loads(line, parse_float=Written) for line in text.split("\n") if line.strip()]


class _Flattener:
    def __init__(self, model: type[BaseModel] | None) -> None:
        self.model = model
        self.values = 0
        self.characters = 0

    def flatten(self, value: Any, depth: int) -> Any:
        self.values += 1
        if self.values > MAX_VALUES:
            raise too_large(f"{MAX_VALUES:,} values")
        kind = type(value)
        if kind is str:
            self.characters += len(value)
            if self.characters > MAX_CHARACTERS:
                raise too_large(f"{MAX_CHARACTERS:,} characters")
            return _as_figure(value) if "</" in value[:_LONGEST_FIGURE] else value
        if value is None or kind in (int, bool, float, Written, Decimal):
            return value
        if depth >= MAX_DEPTH:
            raise too_large(f"{MAX_DEPTH} levels of nesting")
        if kind is dict:
            return {str(key): self.flatten(item, depth + 1) for key, item in value.items()}
        if kind is list:
            return [self.flatten(item, depth + 1) for item in value]
        if isinstance(value, date | time) or kind is self.model:
            return value
        simpler = _simplified(value)
        if isinstance(simpler, Iterable) and not isinstance(simpler, str | dict):
            return [self.flatten(item, depth + 1) for item in simpler]
        return self.flatten(simpler, depth)


def _simplified(value: Any) -> Any:
    """An object of some library as a dict, an iterable or a scalar."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, RootModel):
        return value.root
    if isinstance(value, BaseModel):
        return value.model_dump()
    records = _as_records(value)
    return _as_value(value) if records is None else records


def _as_records(value: Any) -> Any:
    """An object with named fields as a dict, a table as its rows, and anything else as None."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):  # Named tuples and SQLAlchemy rows.
        return dict(value._asdict())
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # Data frames.
        return value.to_dict("records")
    if isinstance(value, Mapping) or (hasattr(value, "keys") and hasattr(value, "__getitem__")):
        return dict(value)
    if hasattr(value, "fetchall") and getattr(value, "description", None):  # A database cursor.
        names = [column[0] for column in value.description]
        return (dict(zip(names, row, strict=True)) if type(row) is tuple else row for row in value)
    return None


def _as_value(value: Any) -> Any:
    """An object with no declared fields as an iterable, its public attributes or its text."""
    if isinstance(value, bytes | bytearray | memoryview):
        return f"<{len(value)} bytes>"
    if hasattr(value, "tolist"):  # numpy arrays and scalars.
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return value
    public = {key: item for key, item in getattr(value, "__dict__", {}).items() if not key.startswith("_")}
    # Objects with their own text form, such as UUIDs and paths, are values rather than records.
    has_text = any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])
    return public if public and not has_text else "".join(str(value))
