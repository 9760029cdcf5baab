"""The ids in tools' results and in a call's arguments, and whose records they stand in."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from cuecard.core.session import Fetched
from cuecard.definition.checks import Signature
from cuecard.tools.adapter.vocabulary import kind_of, listed
from cuecard.tools.paths import words

SHORT_NUMBER = 6
"""A number with fewer digits may well be the id of two kinds of thing, so its kind must agree too."""

Record = dict[str, Any]


@lru_cache(maxsize=4096)
def noun_of(key: str) -> tuple[str, ...]:
    """What a key is about, in the singular: `new` and `item` for `new_item_ids`."""
    parts = words(key)[: -1 if kind_of(key) == "id" else None]
    return tuple(part.removesuffix("s") for part in parts)


def is_code(value: Any) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool) and value != ""


@dataclass(frozen=True)
class Ownership:
    """Tells the signed-in customer's records from other people's, by the fields that name an owner."""

    ids: frozenset[str] = frozenset()
    """What the customer is known by. Empty if nobody has signed in."""
    argument: str = ""
    """The author's own name for a customer's id."""

    def named(self, record: Record) -> set[str]:
        """The people whose ids the record holds."""
        return {str(value) for key, value in record.items() if self._names_a_person(key) and is_code(value)}

    def is_own(self, data: Any) -> bool:
        if isinstance(data, list):
            return bool(data) and all(map(self.is_own, data))
        if not isinstance(data, dict):
            return False
        is_wrapper = len(data) == 1 and self.is_own(next(iter(data.values())))
        return is_wrapper or not self.ids.isdisjoint(self.named(data))

    def is_foreign(self, data: Any) -> bool:
        people = self.named(data) if self.ids and isinstance(data, dict) else set()
        return bool(people) and self.ids.isdisjoint(people)

    def without_foreign(self, data: Any) -> Any:
        """A copy that lacks other people's records, except inside one that is the customer's own."""
        if isinstance(data, list):
            return [self.without_foreign(item) for item in data if not self.is_foreign(item)]
        if not isinstance(data, dict) or not self.ids.isdisjoint(self.named(data)):
            return data
        return {key: self.without_foreign(item) for key, item in data.items() if not self.is_foreign(item)}

    def _names_a_person(self, key: str) -> bool:
        return key == self.argument or (
            kind_of(key) == "id" and " ".join(words(key)[:-1]) + " " in listed("people")
        )


@dataclass(frozen=True)
class Sighting:
    """One place where a result holds an id."""

    call: Fetched
    noun: tuple[str, ...]
    record: Record | None
    """The record that the id names, if it is that record's own and no mere reference."""
    parent: Record | None = None


class KnownIds:
    """Every id in the results that this customer has been given."""

    def __init__(self, calls: Iterable[Fetched], ownership: Ownership) -> None:
        self.ownership = ownership
        self._seen: dict[str, list[Sighting]] = defaultdict(list)
        self._nouns: set[tuple[str, ...]] = set()
        for call in calls:
            self._walk(call, call.data, call.tool, None)

    def sightings(self, key: str, value: Any) -> list[Sighting]:
        """Where an argument's value was seen as such an id, the latest first."""
        text = str(value)
        found = [seen for seen in reversed(self._seen.get(text, ())) if text not in seen.call.unproven]
        alike = [seen for seen in found if not set(seen.noun).isdisjoint(noun_of(key))]
        is_short = text.isdecimal() and len(text) < SHORT_NUMBER and bool(noun_of(key))
        return alike if is_short else alike or found

    def holds(self, key: str, value: Any) -> bool:
        return str(value) in self.ownership.ids or bool(self.sightings(key, value))

    def is_id(self, signature: Signature, key: str, value: Any) -> bool:
        """Whether an argument, or a field inside one, refers to a record."""
        if not is_code(value) or key in signature.choices:
            return False
        if signature.settings.ids is not None:
            return key in signature.settings.ids
        # `order` is an id where results have an `order_id`.
        is_like_one = isinstance(value, str) and " " not in value and any(map(str.isdigit, value))
        return kind_of(key) == "id" or (is_like_one and noun_of(key) in self._nouns)

    def unknown(self, signature: Signature, args: Mapping[str, Any]) -> list[tuple[str, Any]]:
        """The ids among the arguments that no result holds, each with its key."""
        ids = [(key, value) for key, value in leaves(args) if self.is_id(signature, key, value)]
        return [(key, value) for key, value in ids if not self.holds(key, value)]

    def _walk(self, call: Fetched, data: Any, about: str, parent: Record | None) -> None:
        if isinstance(data, list):
            for item in data:
                if is_code(item):
                    self._add(item, Sighting(call, noun_of(about), None))
                self._walk(call, item, about, parent)
        elif isinstance(data, dict) and is_index(data):
            for key, item in data.items():
                if not self.ownership.is_foreign(item):
                    self._add(key, Sighting(call, noun_of(about), item, parent))
                    self._record(call, item, about, parent, key)
        elif isinstance(data, dict) and not self.ownership.is_foreign(data):
            self._record(call, data, about, parent, None)
        elif is_code(data) and parent is None:
            self._add(data, Sighting(call, noun_of(about), None))

    def _record(self, call: Fetched, record: Record, about: str, parent: Record | None, name: Any) -> None:
        declared = [key for key in record if kind_of(key) == "id" or words(key) in (("number",), ("code",))]
        keys = [key for key in declared if is_code(record[key])]
        own = _own_key(record, keys, about, name)
        for key in keys:
            noun = noun_of(key) if kind_of(key) == "id" else ()
            kind = (*noun, *noun_of(about)) if key == own else noun
            self._nouns.add(noun or noun_of(about)[-1:])
            self._add(record[key], Sighting(call, kind, record if key == own else None, parent))
        for key, value in record.items():
            if isinstance(value, dict | list):
                self._walk(call, value, about if key in listed("wrappers") else key, record)

    def _add(self, value: Any, sighting: Sighting) -> None:
        self._seen[str(value)].append(sighting)


def _own_key(record: Record, keys: list[str], about: str, name: Any) -> str | None:
    """Of the ids in a record, the one that is the record's own."""
    if name is not None:
        return next((key for key in keys if str(record[key]) == name), None)
    is_named = any(kind_of(key) == "name" or key == "price" for key in record)
    alike = [key for key in keys if not set(noun_of(key)).isdisjoint(noun_of(about)[-1:])]
    bare = [key for key in keys if len(words(key)) == 1]
    # `get_order_details` has its noun in the middle, but a `payment_history` holds no payment methods.
    within = [key for key in keys if set(noun_of(key)) <= set(noun_of(about))]
    return next(iter([*bare, *alike, *within, *(keys if is_named and len(keys) == 1 else ())]), None)


def is_index(data: Mapping[str, Any]) -> bool:
    """Whether a mapping holds records under their ids."""
    return bool(data) and all(
        isinstance(item, dict) and (any(map(str.isdigit, key)) or key in item.values())
        for key, item in data.items()
    )


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each single value, with the nearest key above it."""
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield from leaves(item, str(inner))
    elif isinstance(value, Collection) and not isinstance(value, str | bytes):
        for item in value:
            yield from leaves(item, key)
    else:
        yield key, value
