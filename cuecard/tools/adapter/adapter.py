"""The adapter: a raw result in, an observation out."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from cuecard.core.masking import mask, spellings
from cuecard.core.observation import MASK, Observation, UnreadValue
from cuecard.core.shapes import ANY, Shape
from cuecard.tools.adapter.declaration import Record
from cuecard.tools.adapter.envelope import error_in
from cuecard.tools.adapter.fields import Describer, instance, masked
from cuecard.tools.adapter.raw import ToolFailure, plain
from cuecard.tools.adapter.reading import MISSING, ValueReader, pick
from cuecard.tools.adapter.secrets import secrets_in, without_secrets

_LONGEST_ERROR = 500


class Adapter:
    """Turns a tool's raw results into observations with typed fields.

    Args:
        model: A pydantic model that declares the result's fields. Without one, key names and forms decide.
        transform: Receives each raw result first, and returns anything that the adapter can read.
    """

    def __init__(
        self, model: type[BaseModel] | None = None, *, transform: Callable[[Any], Any] | None = None
    ) -> None:
        if model is not None and not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise TypeError(f"An adapter's model is a pydantic class, as in Adapter(Order), not {model!r}.")
        self.model = model
        self.transform = transform
        self._record = Record(model) if model else None

    @property
    def sources(self) -> list[Sequence[str | int]]:
        """The paths in a raw result that the model declares."""
        fields = self._record.fields.values() if self._record else ()
        return [source for field in fields for source in field.sources]

    def adapt(
        self, raw: Any, *, now: datetime, locale: str = "en", tool: str = "", envelopes: bool = True
    ) -> Observation:
        """Read a result at the time `now`, whose zone is the business's.

        Raises `UnreadableError` for broken JSON or CSV and for a result over the size or nesting limit.

        Args:
            raw: What the tool returned: data, JSON, CSV or HTML text, an HTTP response or database rows.
            now: The present, with the business's time zone.
            locale: The customer's locale, such as `en`, `en_GB` or `zh_CN`.
            tool: The tool's name, which the observation carries.
            envelopes: False reads an error envelope as any other record.
        """
        if now.tzinfo is None:
            raise ValueError(
                "`now` needs the business's zone, as in datetime.now(ZoneInfo('Asia/Shanghai'))."
            )
        envelope = None
        try:
            envelope = data = plain(self._transformed(raw) if self.transform else raw, self.model)
            if envelopes:
                self._refuse_envelope(data)
            envelope, reading = None, ValueReader(now, locale, data)
            typed = self._declared(data, self._record, reading) if self._record else reading.undeclared(data)
        except ToolFailure as failure:
            error = without_secrets(mask(str(failure)[: 2 * _LONGEST_ERROR], secrets_in(envelope)))
            return Observation(tool, error=error[:_LONGEST_ERROR], source=envelope)
        problems = list(reading.problems.values())
        observation = self._observation(None if typed is MISSING else typed, now, locale, tool, problems)
        observation.source = raw if self.transform else data
        return observation

    def restore(self, data: Any, *, now: datetime, locale: str = "en", tool: str = "") -> Observation:
        """The observation of `data` that `adapt` made earlier.

        Args:
            data: An earlier observation's `data`.
            now: The present, with the business's time zone.
            locale: The customer's locale, such as `en`, `en_GB` or `zh_CN`.
            tool: The tool's name, which the observation carries.
        """
        return self._observation(data, now, locale, tool, ())

    def masked(self, data: Any) -> Any:
        """An observation's data with `***` for each sensitive value. The data itself is not changed.

        Args:
            data: The `data` of an observation from this adapter.
        """
        return masked(data, self._shape(data))

    def storable(self, observation: Observation) -> Any:
        """The raw result without its secrets, or the masked data if the raw result might give a value away.

        A sensitive value that stands in the raw result as it does in the data is left for `mask` to find.

        Args:
            observation: An observation that `adapt` returned.
        """
        source, hidden = observation.source, [f for f in observation.fields if f.sensitive or f.secrets]
        if any(problem.raw == MASK for problem in observation.problems) or (hidden and self.transform):
            return self.masked(observation.data)
        if self.model and hidden and not set(spellings([f.value for f in hidden])) <= set(spellings(source)):
            return self.masked(observation.data)
        # Every value of an undeclared result is among its fields, unless it failed or one was not read.
        is_judged = not (self.model or observation.error or observation.problems)
        return source if is_judged and not hidden else without_secrets(source)

    def _transformed(self, raw: Any) -> Any:
        assert self.transform
        try:
            return self.transform(raw)
        except (LookupError, TypeError, AttributeError, ValueError):
            # A transform is written for the shape of success, so an error envelope breaks it.
            self._refuse_envelope(plain(raw))
            raise

    def _refuse_envelope(self, data: Any) -> None:
        own = {str(source[0]) for source in self.sources if len(source) == 1}
        # These keys belong to the record only when it has others of its own beside them.
        if own - {"status", "code", "message"} and isinstance(data, dict):
            own -= {"status", "code", "message"}
        if message := error_in(data, own):
            raise ToolFailure(message)

    def _declared(self, data: Any, record: Record, reading: ValueReader) -> Any:
        many = (
            isinstance(data, list)
            and not record.reads_by_index
            and (len(record.fields) == 1 or all(isinstance(row, dict | list | BaseModel) for row in data))
        )
        name = record.model.__name__
        first = data[0] if many and data else data
        fields = record.fields.values()
        if isinstance(first, dict) and first and all(pick(first, field) is MISSING for field in fields):
            raise ToolFailure(f"The result has none of the fields of {name}. It has: {', '.join(first)}.")
        if isinstance(data, str) and len(record.fields) > 1 and reading.undeclared(data) is not None:
            raise ToolFailure(f"The result is text, not the fields of {name}: {data}")
        return reading.declared(data, self._shape([] if many else {}))

    def _shape(self, data: Any) -> Shape:
        if self._record is None:
            return ANY
        one = self._record.shape
        return Shape("list", list, parts=(one,)) if isinstance(data, list) else one

    def _observation(
        self, data: Any, now: datetime, locale: str, tool: str, problems: Sequence[UnreadValue]
    ) -> Observation:
        shape = self._shape(data)
        return Observation(
            tool,
            data,
            lambda: Describer(now, locale).fields(data, shape),
            value=lambda: instance(data, shape),
            problems=problems,
        )
