"""The slot types with a written form of their own: `email`, `phone`, `name`, `money` and `pattern`."""

from collections.abc import Iterable
from typing import Any

from cuecard.definition.slots import Slot
from cuecard.language.slot_types.amounts import amount_is_stated, read_money
from cuecard.language.slot_types.contacts import emails_in, phones_in, read_email, read_name, read_phone
from cuecard.language.slot_types.patterns import codes_in, read_code

READERS = {
    "email": read_email,
    "phone": read_phone,
    "name": read_name,
    "money": read_money,
    "pattern": read_code,
}
"""Each takes a slot, a whole value and a locale. Words around the value make it unreadable."""

_FINDERS = {"email": emails_in, "phone": phones_in, "pattern": codes_in}
NORMALISED = frozenset({*_FINDERS, "money"})
"""The types that are stored in another form than the one typed, so that `is_stated` must trace them."""


def written_forms(slot: Slot, value: Any, text: str, locale: str) -> list[str]:
    """How `text` writes a stored email address, phone number or code: "020 7946 0958" for +442079460958."""
    if slot.type == "list" and isinstance(value, list):
        return [form for item in value for form in written_forms(slot.item, item, text, locale)]
    if slot.type not in _FINDERS or not isinstance(value, str):
        return []
    return list(_FINDERS[slot.type](slot, value, text, locale))


def is_stated(slot: Slot, value: Any, texts: Iterable[str], locale: str) -> bool:
    """Whether a stored value of a `NORMALISED` type, or each of a list, is in `texts`, the latest first."""
    texts, kind = list(texts), slot.item if slot.type == "list" else slot
    items = value if isinstance(value, list) else [] if value is None else [value]
    if kind.type == "money":
        return all(amount_is_stated(kind, item, texts, locale) for item in items)
    return all(any(written_forms(kind, item, text, locale) for text in texts) for item in items)


def hint(slot: Slot) -> str:
    """What a model must know to give a value for the slot, beyond the name of its type."""
    if slot.type == "money":
        return ', as text: the amount, then the currency if they name one, such as "50 EUR" or "50 pesos"'
    if slot.type == "pattern":
        return f", as text that matches /{slot.pattern}/"
    if slot.type in ("date", "datetime") and slot.prefer == "past":
        return ", in the past"
    return ", as written" if slot.type in READERS else ""
