"""A call's arguments as a customer reads them: each id as the thing that it names."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from cuecard.core.money import is_money
from cuecard.definition.checks import Signature
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.naming import field_label
from cuecard.dialogue.proposals.view import as_called
from cuecard.tools.adapter.vocabulary import kind_of
from cuecard.tools.paths import words
from cuecard.tools.proposals.ids import KnownIds, Record, Sighting

MOST_DETAILS = 8
MOST_CONTENTS = 4
LONGEST_DETAIL = 60


class Labeller:
    """Words one call. `sources` collects the reads that its labels came from."""

    def __init__(
        self, dialogue: Dialogue, signature: Signature, args: Mapping[str, Any], known: KnownIds
    ) -> None:
        self._dialogue, self._signature, self._args, self._known = dialogue, signature, args, known
        self._signs = dialogue.words("proposals")
        self.sources: list[dict[str, Any]] = []

    def labels(self, value: Any, key: str = "") -> Any:
        """The arguments in their own shape, with text in place of each single value."""
        if isinstance(value, Mapping) and not is_money(value):
            return {name: self.labels(item, name) for name, item in value.items() if item not in (None, "")}
        if isinstance(value, list):
            return [self.labels(item, key) for item in value]
        if self._known.is_id(self._signature, key, value):
            return self._named(key, value)
        return self._value(key, value)

    def shown(self, labels: Mapping[str, Any]) -> list[list[str]]:
        """A name and a text for each argument, each item of a list, and each field of such an item."""
        schemas, lines = self._signature.schema(), []
        for name, value in labels.items():
            title, is_list = self._title(name, schemas.get(name, {})), isinstance(value, list)
            for item in (value or [self._signs["nothing"]]) if is_list else [value]:
                fields = item if is_list and isinstance(item, Mapping) else {}
                own = [[self._label(key), self._joined(field)] for key, field in fields.items()]
                lines += own or [[title, self._joined(item)]]
        return lines

    def preview(self, data: Any) -> str:
        if isinstance(data, Mapping) and not is_money(data):
            parts = [
                self._pair(key, self._joined(self.labels(v, key))) for key, v in data.items() if v is not None
            ]
            return str(self._signs["between"].join(parts))
        return "" if data is None else self._joined(self.labels(data))

    def subject(self, args: Mapping[str, Any]) -> str:
        """The shortest words for what a call is about: its first id, or the name that stands for that."""
        for key, value in args.items():
            if self._known.is_id(self._signature, key, value):
                seen = self._sighting(key, value)
                return (seen and self._name(seen)) or str(value)
        return ""

    def receipt(self, target: str | None) -> list[str]:
        """Each argument but the one that the call is about, in words that the write cannot outdate."""
        schemas = self._signature.schema()
        about = self._sighting(target, self._args[target]) if target else None
        return [
            text
            if _has_fields(value)
            else self._signs["pair"].format(self._title(name, schemas.get(name, {})), text)
            for name, value in self._args.items()
            if name != target and (text := self._briefly(value, name, about))
        ]

    def _briefly(self, value: Any, key: str, about: Sighting | None) -> str:
        if value in (None, "") or kind_of(key) == "secret":
            return ""
        if isinstance(value, Mapping) and not is_money(value):
            texts = {name: self._briefly(item, name, about) for name, item in value.items()}
            return self._joined({name: text for name, text in texts.items() if text})
        if isinstance(value, list):
            return self._joined([self._briefly(item, key, about) for item in value])
        if not self._known.is_id(self._signature, key, value):
            return self._value(key, value)
        if not (seen := self._sighting(key, value)):
            return str(value)
        name, record = self._name(seen), seen.record or {}
        # A part of the record that the call is about, such as an order's item, needs only its name.
        if name and about and seen.call is about.call:
            return name
        lasting = {k: v for k, v in record.items() if not is_sum(k, v) and words(k)[-1:] != ("status",)}
        details = self._details(lasting, is_thing=bool(name))
        head, comma = name or (details.pop(0) if details else str(value)), self._signs["comma"]
        return str(self._signs["about"].format(head, comma.join(details))) if details else head

    def _title(self, name: str, schema: Mapping[str, Any]) -> str:
        """The author's `title`, unless pydantic made it from the name or from the type's."""
        title = schema.get("title", "")
        is_own = title and words(title) != words(name) and not ({"properties", "enum"} & schema.keys())
        return str(title) if is_own else self._label(name, schema)

    def _label(self, key: str, schema: Mapping[str, Any] | None = None) -> str:
        if self._dialogue.voice.language == "en":
            return _spoken(key)
        return field_label(
            self._dialogue, key if key in self._dialogue.definition.slots else _spoken(key), schema
        )

    def _joined(self, label: Any) -> str:
        if isinstance(label, Mapping):
            return str(self._signs["between"].join(self._pair(k, self._joined(v)) for k, v in label.items()))
        return str(
            self._signs["between"].join(map(self._joined, label)) if isinstance(label, list) else label
        )

    def _pair(self, key: str, text: str) -> str:
        label = self._label(key)
        is_unnamed = (
            self._dialogue.voice.language != "en" and label == self._dialogue.words("engine")["unnamed"]
        )
        return text if is_unnamed else str(self._signs["pair"].format(label, text))

    def _value(self, key: str, value: Any) -> str:
        if value is None:
            return str(self._signs["nothing"])
        if is_sum(key, value) and not is_money(value) and self._dialogue.definition.currency:
            return self._dialogue.voice.style.money(value)
        if isinstance(value, str) and (
            name := self._dialogue.resources.speech.given_name(value, self._dialogue.voice.language)
        ):
            return name
        # A line break in a value could pose as another line of the confirmation.
        return " ".join(self._dialogue.show(value).split())

    def _sighting(self, key: str, value: Any) -> Sighting | None:
        found = [seen for seen in self._known.sightings(key, value) if seen.record]
        # What a write returned cannot be read again, so it words nothing that a yes depends on.
        usable = [seen for seen in found if not seen.call.write]
        return min(usable, key=self._rank, default=None)

    def _rank(self, seen: Sighting) -> tuple[Any, ...]:
        """An item is worded from the order that the call is about, and from another order only last."""
        shared = [self._args[key] == value for key, value in seen.call.args.items() if key in self._args]
        # The order of the results changes when they are read again, so it must not decide.
        return seen.call.expired, not all(shared), not shared, as_called(vars(seen.call))

    def _named(self, key: str, value: Any) -> str:
        seen = self._sighting(key, value)
        if seen is None or seen.record is None:
            return str(value)
        source = {"tool": seen.call.tool, "args": seen.call.args}
        self.sources += [] if source in self.sources else [source]
        name, details = self._name(seen), self._details(seen.record)
        comma = self._signs["comma"]
        if name and details:
            return str(comma.join([name, *details]))
        details = [name] if name else [*details, *self._contents(seen.record)]
        return str(self._signs["about"].format(value, comma.join(details)) if details else value)

    def _name(self, seen: Sighting) -> str | None:
        """A variant is called after its product, but a customer's card is not called after the customer."""
        parent = seen.parent or {}
        is_person = not self._known.ownership.ids.isdisjoint(map(str, parent.values())) or not seen.call.args
        return _name_of(seen.record or {}) or (None if is_person else _name_of(parent))

    def _details(self, record: Record, *, is_thing: bool = False) -> list[str]:
        name, plain, sums = _name_of(record), [], []
        is_thing = is_thing or bool(name) or "price" in record
        for key, value in record.items():
            if isinstance(value, dict) and not is_money(value):
                is_flat = not any(isinstance(item, dict | list) for item in value.values())
                # An order's address is no part of its name, as a lamp's options are.
                pairs = value.items() if is_flat and is_thing else ()
                plain += [self._pair(k, self._value(k, v)) for k, v in pairs if _is_detail(k, v)]
            elif _is_detail(key, value) and value != name and not isinstance(value, bool):
                text = self._value(key, value)
                if words(key)[-1:] in (("price",), ("total",)):
                    is_clear = self._dialogue.definition.currency and len(words(key)) == 1
                    sums.append(text if is_clear else self._pair(key, text))
                else:
                    speaks = isinstance(value, str) and not any(map(str.isdigit, value))
                    plain.append(text.replace("_", " ") if speaks else self._pair(key, text))
        return [*plain[: MOST_DETAILS if is_thing else MOST_CONTENTS], *sums[:1]]

    def _contents(self, record: Record) -> list[str]:
        lists = (value for value in record.values() if isinstance(value, list))
        names = [
            name for items in lists for item in items if isinstance(item, dict) and (name := _name_of(item))
        ]
        return [*names[:MOST_CONTENTS], *(["…"] if names[MOST_CONTENTS:] else [])]


def _has_fields(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, Mapping) and not is_money(first)


def _spoken(key: str) -> str:
    parts = words(key)
    is_suffixed = len(parts) > 1 and parts[-1] in ("id", "ids")
    return " ".join(parts[:-1] if is_suffixed else parts) or key


def _name_of(record: Record) -> str | None:
    names = (value for key, value in record.items() if kind_of(key) == "name" and isinstance(value, str))
    return next((" ".join(name.split())[:LONGEST_DETAIL] for name in names), None)


def _is_detail(key: str, value: Any) -> bool:
    is_single = is_money(value) or not isinstance(value, dict | list | None)
    return is_single and kind_of(key) not in ("id", "secret") and len(str(value)) <= LONGEST_DETAIL


def is_sum(key: str, value: Any) -> bool:
    is_number = isinstance(value, Decimal | float | int) and not isinstance(value, bool)
    return is_money(value) or (is_number and _is_money_key(key, value))


def _is_money_key(key: str, value: Any) -> bool:
    """`price`, or an amount with decimals under a key such as `total` or `price_difference`."""
    kinds = {kind_of(word) for word in words(key)}
    return kind_of(key) == "money" or (not isinstance(value, int) and bool(kinds & {"money", "total"}))
