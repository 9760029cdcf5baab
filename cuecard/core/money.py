"""An amount together with its currency."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, TypeGuard

from pydantic import BaseModel, ConfigDict, Field


class Money(BaseModel):
    """The type of a tool's parameter that takes a `money` slot. The slot holds these two keys in a dict."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    amount: Decimal
    """The exact amount, in whole units such as dollars."""
    currency: str = Field(pattern="^[A-Z]{3}$")
    """The ISO code, such as `USD`."""

    def __str__(self) -> str:
        return f"{self.amount:f} {self.currency}"


class Priced(Decimal):
    """An amount in a template, with the currency that the tool wrote beside it: a code, a sign or a word."""

    currency: str


def priced(record: Mapping[str, Any], key: str) -> Any:
    """A record's value, which knows its currency if the record has a `<key>_currency`."""
    value, currency = record[key], record.get(f"{key}_currency")
    if not (isinstance(value, Decimal) and isinstance(currency, str) and currency):
        return value
    amount = Priced(str(value))
    amount.currency = currency
    return amount


def is_money(value: object) -> TypeGuard[Mapping[str, Any]]:
    """Whether a value has the very form in which a `money` slot holds one."""
    if not (isinstance(value, Mapping) and value.keys() == {"amount", "currency"}):
        return False
    code = value["currency"]
    return (
        isinstance(value["amount"], Decimal) and isinstance(code, str) and len(code) == 3 and code.isupper()
    )
