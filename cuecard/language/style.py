"""How templates print values for one customer."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cuecard.core.money import Priced, is_money
from cuecard.core.templates import RenderError
from cuecard.language.display import display, join, money
from cuecard.language.numerals import babel_locale
from cuecard.language.slot_types.contacts import show_phone


@dataclass(frozen=True)
class LocalStyle:
    locale: str
    zone: dt.tzinfo
    currency: str | None = None
    truths: tuple[str, str] | None = None
    """The words for true and false, in place of the locale's."""

    def show(self, value: Any) -> str:
        if isinstance(value, bool) and self.truths:
            return self.truths[not value]
        if is_money(value):
            return self.money(value)
        if isinstance(value, Mapping):
            return " ".join(self.show(item) for item in value.values() if item is not None)
        if isinstance(value, list | tuple):
            return self.listed(value)
        if value is None:
            raise RenderError("a list holds an item with no value")
        return display(value, self.locale, self.zone)

    def listed(self, value: Any, conjunction: str = "and") -> str:
        return join([self.show(item) for item in value], self.locale, "or" if conjunction == "or" else "and")

    def money(self, value: Any, currency: str | None = None) -> str:
        if isinstance(value, Mapping) and value.keys() >= {"amount", "currency"}:
            # Another sign would state another sum.
            return money(value["amount"], value["currency"], self.locale)
        if not (code := currency or (value.currency if isinstance(value, Priced) else self.currency)):
            raise RenderError("`money` needs a currency: set `currency`, or write money('USD')")
        return money(value, code, self.locale)

    def phone(self, value: Any) -> str:
        return show_phone(value, self.locale)

    def date(self, value: Any, format: str = "medium") -> str:
        from babel.dates import format_date

        return format_date(self._local(value), format, babel_locale(self.locale))

    def time(self, value: Any, format: str = "short") -> str:
        from babel.dates import format_time

        value = self._local(value)
        if format == "short":
            return self.show(value.time() if isinstance(value, dt.datetime) else value)
        return format_time(value, format, locale=babel_locale(self.locale))

    def _local(self, value: Any) -> Any:
        if not isinstance(value, dt.date | dt.time):
            raise RenderError(f"{value!r} is not a date or a time")
        return value.astimezone(self.zone) if isinstance(value, dt.datetime) else value
