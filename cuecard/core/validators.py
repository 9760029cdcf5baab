"""The author's pydantic validators and transforms, which sync logic calls, run with a time-out."""

import sys
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel

from cuecard.core.bridge import run_sync
from cuecard.core.errors import CuecardError
from cuecard.core.lanes import CallTimeoutError, Lanes, StuckError
from cuecard.core.shapes import per_class

T = TypeVar("T")

SECONDS = 10
_TRUSTED = {"pydantic", "pydantic_core", "annotated_types", *sys.stdlib_module_names}
_NOT_VALIDATION = ("metadata", "serialization", "default", "computed_fields")

_LANES = Lanes()

hung: ContextVar[list[Any] | None] = ContextVar("cuecard_hung_validators", default=None)
"""What has run out of time in this turn. Each node validates anew, and none should wait for it again."""


class ValidatorTimeoutError(CuecardError):
    """Nothing is known of the value, so it must be neither taken nor dropped."""


def in_time(lane: Hashable, what: str, check: Callable[[], T], given: Any = None, seconds: float = 0) -> T:
    """The result of `check`, which validates `given`. It has `SECONDS`, or `seconds` if that is more."""
    seconds, earlier = max(seconds, SECONDS), hung.get()
    late = ValidatorTimeoutError(f"{what} gave no answer in {seconds:g} s.")
    if earlier and (lane, given) in earlier:
        raise late
    try:
        result: T = run_sync(_LANES.call(lane, seconds, check))
    except (CallTimeoutError, StuckError):
        if earlier is not None and given is not None:
            earlier.append((lane, given))
        raise late from None
    return result


@per_class
def has_validators(model: type[BaseModel] | None) -> bool:
    """Whether validating it, or anything inside it, runs code of the author's."""
    parts: list[Any] = [model.__pydantic_core_schema__] if model else []
    for part in parts:
        if isinstance(part, dict):
            is_schema = isinstance(part.get("type"), str)
            if is_schema and _runs_authors_code(part):
                return True
            parts += [value for key, value in part.items() if not (is_schema and key in _NOT_VALIDATION)]
        elif isinstance(part, list | tuple):
            parts += part
    return False


def _runs_authors_code(schema: dict[str, Any]) -> bool:
    if schema.get("custom_init") or schema.get("post_init"):
        return True
    functions = (schema.get(key) for key in ("function", "default_factory", "discriminator"))
    return any(map(_is_authors, filter(callable, functions)))


def _is_authors(function: Any) -> bool:
    while isinstance(function, partial):
        function = function.func
    module = getattr(function, "__module__", None) or type(function).__module__
    is_ours = module.startswith("cuecard.") and not module.startswith("cuecard.examples.")
    return not (is_ours or module.partition(".")[0] in _TRUSTED)
