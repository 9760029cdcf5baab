"""The typed form that an interview fills, one validated answer at a time."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from enum import Enum
from typing import Any

from pydantic import BaseModel

from cuecard.core.codec import decode, encode, quoted
from cuecard.core.errors import UnreadableError, suggest
from cuecard.definition.slots import Slot
from cuecard.dialogue.interview.coercion import Coercion, bare, is_null, member_name, parsed
from cuecard.dialogue.interview.form import Answers, FieldView, form_of
from cuecard.dialogue.interview.table import table

__all__ = ["UNANSWERED", "Artifact", "FieldView"]

MAX_FAILURES = 2


class Unanswered(Enum):
    """An enum, so that it stays one object when copied or pickled."""

    UNANSWERED = "unanswered"

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


UNANSWERED = Unanswered.UNANSWERED


class Artifact:
    """Answers to the fields of a pydantic model, which may be incomplete.

    It keeps what the validators were given rather than what they returned, and always validates from
    that, so that a validator which transforms a value never sees its own output.

    Args:
        model: The pydantic class whose fields are to be answered.
        state: An earlier `dump()` to go on from.
        currency: The currency of an amount of money that is given without one.
        region: The country of a phone number that has no country code.
    """

    def __init__(
        self,
        model: type[BaseModel],
        state: dict[str, Any] | None = None,
        *,
        currency: str | None = None,
        region: str | None = None,
    ) -> None:
        state = state or {}
        self._defaults = currency, region
        self.model = model
        self._form = form_of(model)
        self.fields: dict[str, FieldView] = dict(self._form.fields)
        self.set_aside: dict[str, str] = self._known(state.get("set_aside", {}))
        #: Open fields whose answer was turned away or no longer holds, with the reason.
        self.dropped: dict[str, str] = dict(state.get("dropped", {}))
        self._failures: dict[str, int] = self._known(state.get("failures", {}))
        self._answers: Answers = {}
        self._values: Answers = {}
        if answers := decode(state.get("answers", {})):
            self._settle(answers)

    def update(self, path: str, value: Any, *, now: datetime | None = None, locale: str = "en") -> str | None:
        """Store an answer. Returns None if it was taken, or else the reason that it was not.

        Args:
            path: A field's path, such as `address.city` or `drugs.0`. With "", `value` is a dict of fields.
            value: The answer, typed or as text.
            now: The present, with its zone, for answers such as "tomorrow". The default is now in UTC.
            locale: The locale in which numbers and dates are written.
        """
        try:
            answers, values = self._attempt(path, value, Coercion(now, locale))
        except UnreadableError as error:
            for each in self._blamed(path, str(error)):
                self.fail(each, str(error))
            return str(error)
        self._answers, self._values = answers, values
        for noted in (self.set_aside, self.dropped, self._failures):
            for each in [each for each in noted if self._answered(each)]:
                del noted[each]
        return None

    def preview(self, path: str, value: Any, *, now: datetime | None = None, locale: str = "en") -> Any:
        """What `get` would give after this update, which is not made. Raises `UnreadableError`.

        Args:
            path: A field's path, such as `address.city` or `drugs.0`. With "", `value` is a dict of fields.
            value: The answer, typed or as text.
            now: The present, with its zone, for answers such as "tomorrow". The default is now in UTC.
            locale: The locale in which numbers and dates are written.
        """
        return self._lookup(self._attempt(path, value, Coercion(now, locale))[1], path)

    def fail(self, path: str, why: str) -> None:
        """Count a failed attempt. The second one sets an optional field aside, and never a required one.

        Args:
            path: A field's path, such as `address.city`.
            why: What was wrong.
        """
        for each in self._unanswered(path):
            self._failures[each] = self._failures.get(each, 0) + 1
            if self._failures[each] >= MAX_FAILURES and self.fields[each].required:
                self.dropped[each] = why
            elif self._failures[each] >= MAX_FAILURES:
                self.give_up(each, why)

    def is_stuck(self, path: str) -> bool:
        """Whether a field has failed often enough that it would be set aside, were it optional.

        Args:
            path: A field's path, such as `address.city`.
        """
        return self._failures.get(path, 0) >= MAX_FAILURES

    def slot(self, path: str) -> Slot | None:
        """The slot as which a field is read, if it has one, with the default currency and region.

        Args:
            path: A field's path, such as `address.city`.
        """
        own = self.fields[path].slot if path in self.fields else None
        return own and own.with_defaults(*self._defaults)

    def give_up(self, path: str, why: str) -> None:
        """Set an unanswered field aside, so that it is not asked for again.

        Args:
            path: A field's path, such as `address.city`.
            why: The reason, which `missing` reports.
        """
        self.set_aside |= dict.fromkeys(self._unanswered(path), why)

    def reset(self, path: str) -> None:
        """Makes a field, or all those of a nested model, unanswered and open.

        Args:
            path: A field's or a nested model's path, or "" for the whole form.
        """
        if path and path not in self._form.members:
            raise self._unknown(path)
        for noted in (self.set_aside, self.dropped, self._failures):
            for each in self._leaves(path):
                noted.pop(each, None)
        self._settle({each: value for each, value in self._answers.items() if not _related(each, path)})

    def get(self, path: str) -> Any:
        """The validated value, or `UNANSWERED`. A nested model gives a dict of its answers.

        Args:
            path: A field's path, such as `address.city`.
        """
        return self._lookup(self._values, path)

    @property
    def values(self) -> dict[str, Any]:
        """The validated answers, nested as the model is."""
        return _nest(self._values)

    @property
    def missing(self) -> dict[str, str]:
        """Each field with no answer, and the reason."""
        reasons = self.dropped | self.set_aside
        return {path: reasons.get(path, "unanswered") for path in self.fields if not self._answered(path)}

    @property
    def open(self) -> list[str]:
        """The unanswered fields that have not been set aside."""
        return [path for path in self.missing if path not in self.set_aside]

    @property
    def filled(self) -> int:
        """The number of fields that have an answer."""
        return self.total - len(self.missing)

    @property
    def total(self) -> int:
        """The number of fields."""
        return len(self.fields)

    def result(self) -> BaseModel | None:
        """The author's model, if complete. An optional nested model that is part filled is left out."""
        try:
            return self._form.instance(self._answers)
        except UnreadableError:
            return None

    def describe(self) -> str:
        """Each field with its type and description, for a prompt."""
        lines = []
        for path, view in self.fields.items():
            marks = [view.type] + ["optional"] * (not view.required) + ["you write it"] * view.composed
            lines.append(f"- {path} ({', '.join(marks)}): {view.description}".removesuffix(": "))
        return "\n".join(lines)

    def current(self) -> str:
        """The answers and the fields set aside, for a prompt. Sensitive values are left out."""
        lines = [f"- {path} = {self._shown(path)}" for path in self._values]
        for path, why in self.set_aside.items():
            # A reason may quote the value that was refused.
            lines.append(f"- {path} is set aside" + ("" if self._hidden(path) else f": {quoted(why)}"))
        return "\n".join(lines) or "Nothing is answered yet."

    def dump(self) -> dict[str, Any]:
        """The state as JSON data, from which `Artifact(model, state)` goes on."""
        return {
            "answers": encode(self._answers),
            "failures": dict(self._failures),
            "set_aside": dict(self.set_aside),
            "dropped": dict(self.dropped),
        }

    def __repr__(self) -> str:
        return f"<Artifact {self.model.__name__}: {self.filled} of {self.total}>"

    def _repr_html_(self) -> str:
        missing = {path: "unanswered" if self._hidden(path) else why for path, why in self.missing.items()}
        rows = (
            (path, view.type, *(("", missing[path]) if path in missing else (self._shown(path), "")))
            for path, view in self.fields.items()
        )
        caption = f"{self.model.__name__}: {self.filled} of {self.total}"
        return table(caption, ("field", "type", "value", "missing"), rows)

    def _attempt(self, path: str, value: Any, coercion: Coercion) -> tuple[Answers, Answers]:
        """The answers and the validated values as they would be after an update."""
        changes = list(self._spread(path, bare(value)))
        written = {at: item for at, item in changes if at in self._form.parsing and isinstance(item, str)}
        if written:
            with suppress(UnreadableError):
                return self._changed(changes, coercion, written)
        return self._changed(changes, coercion, {})

    def _changed(
        self, changes: list[tuple[str, Any]], coercion: Coercion, written: Answers
    ) -> tuple[Answers, Answers]:
        answers = self._answers
        for path, value in changes:
            owner, steps = self._split(path)
            try:
                value = written.get(path) or self._read(owner, steps, value, coercion)
            except UnreadableError as error:
                raise UnreadableError(f"{path}: {error}", error.why, error.readings) from None
            answers = {at: held for at, held in answers.items() if not _related(at, owner)} | {owner: value}
        return answers, self._form.judge(answers)

    def _spread(self, path: str, value: Any) -> Iterator[tuple[str, Any]]:
        """A value for a nested model, as values for its leaves."""
        member = self._form.members.get(path)
        if path and (member is None or path in self.fields):
            yield path, value
        elif member and (value is None or is_null(member.shape, value)):
            yield path, None
        elif isinstance(record := parsed(value), dict):
            model = member.shape.base if member else self.model
            for key, item in record.items():
                name = key if "." in key else member_name(model, key)
                yield from self._spread(f"{path}.{name}".lstrip("."), item)
        else:
            raise UnreadableError(f"{path or 'The form'} takes an object of its fields.")

    def _read(self, path: str, steps: list[str], value: Any, coercion: Coercion) -> Any:
        shape, held = self._form.members[path].shape, self._answers.get(path)
        coercion = replace(coercion, slot=self.slot(path))
        if isinstance(value, str) and not value.strip():
            raise UnreadableError("It cannot be blank.")
        shown = None
        if held is not None:
            with suppress(UnreadableError):
                shown = coercion.read(shape, bare(self._values[path]))
        if steps:
            # An index counts in the list as shown, which a validator may have sorted.
            with suppress(UnreadableError):
                if shown != held and self._form.judge(self._answers | {path: shown}) == self._values:
                    held = shown
            return coercion.placed(shape, held, steps, value)
        value = coercion.read(shape, value)
        # A model that repeats what it was shown, or adds to it, must not have that transformed again.
        if shown is not None and value == shown and type(value) is type(shown):
            return held
        match held, shown, value:
            case list(before), list(start), list() if start and value[: len(start)] == start:
                return before + value[len(start) :]
        return value

    def _settle(self, answers: Answers) -> None:
        """Keeps as many of `answers` as the model accepts."""
        for path in list(answers):
            if path not in self.fields and not (path in self._form.members and answers.get(path) is None):
                self.dropped[path] = "The form no longer has this field."
                del answers[path]
        with suppress(UnreadableError):
            self._answers, self._values = answers, self._form.judge(answers)
            return
        self._answers, self._values = {}, {}
        # Twice, since an answer may be valid only beside a later one.
        for path in [path for path in self._form.members if path in answers] * 2:
            trial = self._answers | {path: answers[path]}
            try:
                self._answers, self._values = trial, self._form.judge(trial)
                self.dropped.pop(path, None)
            except UnreadableError as error:
                self.dropped[path] = str(error)

    def _lookup(self, values: Answers, path: str) -> Any:
        if path:
            self._split(path)
        value: Any = _nest({at: held for at, held in values.items() if _related(at, path)})
        for step in path.split(".") if path else ():
            if isinstance(value, list | tuple):
                value = {str(index): item for index, item in enumerate(value)}
            if value is not None:
                value = (dict(value) if isinstance(value, dict | BaseModel) else {}).get(step, UNANSWERED)
        return value

    def _split(self, path: str) -> tuple[str, list[str]]:
        """The field that a path names, and the steps that lead on into its value."""
        if path in self._form.members:
            return path, []
        for each in self.fields:
            if path.startswith(f"{each}."):
                return each, path[len(each) + 1 :].split(".")
        raise self._unknown(path)

    def _unknown(self, path: str) -> UnreadableError:
        return UnreadableError(f"There is no field {path[:80]!r}. {suggest(path[:80], self.fields)}".strip())

    def _blamed(self, path: str, why: str) -> list[str]:
        """The field at fault in an update of several, so that the others are not set aside with it."""
        leaves = self._leaves(path)
        named = [each for each in leaves if why.startswith((f"{each}:", f"{each}."))]
        return named or (leaves if path else [])

    def _leaves(self, path: str) -> list[str]:
        return [each for each in self.fields if _related(each, path)]

    def _unanswered(self, path: str) -> list[str]:
        return [each for each in self._leaves(path) if not self._answered(each)]

    def _answered(self, path: str) -> bool:
        while path and path not in self._answers:
            path = path.rpartition(".")[0]
        return bool(path)

    def _known(self, by_path: dict[str, Any]) -> dict[str, Any]:
        return {path: value for path, value in by_path.items() if path in self.fields}

    def _hidden(self, path: str) -> bool:
        return path in self.fields and self.fields[path].sensitive

    def _shown(self, path: str) -> str:
        return "(answered, hidden)" if self._hidden(path) else quoted(self._values.get(path))


def _related(path: str, other: str) -> bool:
    """Whether one path is, or lies inside, the other."""
    return not other or f"{path}.".startswith(f"{other}.") or other.startswith(f"{path}.")


def _nest(values: Answers) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for path, value in values.items():
        *parents, name = path.split(".")
        place = nested
        for parent in parents:
            place = place.setdefault(parent, {})
        place[name] = deepcopy(value)
    return nested
