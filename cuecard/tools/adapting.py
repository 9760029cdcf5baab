"""Reading a tool's result, with a time-out if that runs code of the author's."""

from functools import partial
from typing import Any

from cuecard.core.observation import Observation
from cuecard.core.validators import has_validators, in_time
from cuecard.tools.adapter import Adapter


def adapt(adapter: Adapter, raw: Any, seconds: float = 0, **options: Any) -> Observation:
    """As `Adapter.adapt`. `seconds` is the tool's own time-out."""
    read = partial(adapter.adapt, raw, **options)
    if adapter.transform or has_validators(adapter.model):
        return in_time(adapter, "Its transform or a validator", read, seconds=seconds)
    return read()
