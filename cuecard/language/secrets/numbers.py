"""Numbers that show by their form and checksum what they are."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

_DIGITS = re.compile(r"(?<![0-9A-Za-z+])(?<![0-9][.,])\d(?:(?:[ ./_\n-]| - |  )?\d){12,}[Xx]?(?![0-9A-Za-z])")
_GLUED = re.compile(r"(?<=[A-Za-z]{2}|\d[.,])\d{15,18}[Xx]?(?![0-9A-Za-z])")
_GROUP = re.compile(r"[\dXx]+")
# The networks' prefixes, each with its lengths. One number in ten passes the checksum by chance.
_CARD = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5\d|2[2-7]|35|6\d|8[12])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:62|60|95)\d{15,17}"
)
_EXPIRY = r"(?:0[1-9]|1[0-2])\D?(?:20)?\d\d"
_CODE_OF_CARD = re.compile(
    rf"\D{{1,16}}{_EXPIRY}\D{{1,16}}(\d{{3,4}})(?![/:-]?\d)|\W{{1,3}}(\d{{3,4}})\D{{1,16}}{_EXPIRY}(?!\d)"
)
_SHORTEST_GROUP, _FEWEST_DIGITS, _MOST_DIGITS = 3, 13, 19
_IDS = {
    # Social security numbers have no checksum, and no other number is grouped like them.
    "": r"\d{3}-\d{2}-\d{4}|\d{3} \d{2} \d{4}",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d{2}",
    "kr.rrn": r"\d{6}-\d{7}",
    "it.codicefiscale": r"[A-Z]{6}\d{2}[A-Z]\d{2}[A-Z]\d{3}[A-Z]",
}
_ID = re.compile(rf"(?<![0-9A-Za-z+-])(?<!\d )(?:({')|('.join(_IDS.values())}))(?![0-9A-Za-z]|-\d)")


def checked_numbers(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each card number and national id."""
    for run in (*_DIGITS.finditer(text), *_GLUED.finditer(text)):
        yield from _in_groups(list(_GROUP.finditer(text, *run.span())))
    for found in _ID.finditer(text):
        module = list(_IDS)[(found.lastindex or 0) - 1]
        if not module or _checksums(module).is_valid(found[0]):
            yield "id", *found.span()


def code_of_card(text: str, end: int) -> tuple[int, int] | None:
    """Where the security code stands, if it and an expiry date follow the card number that ends here."""
    found = _CODE_OF_CARD.match(text, end)
    return found.span(found.lastindex or 0) if found else None


def _in_groups(groups: list[re.Match[str]]) -> Iterator[tuple[str, int, int]]:
    """An expiry date or a second card may follow in the same run of digits."""
    spelled_out = all(len(group[0]) <= 2 for group in groups)
    for first, opening in enumerate(groups[:1] if spelled_out else groups):
        digits = ""
        for group in groups[first : first + _MOST_DIGITS]:
            if len(digits := digits + group[0]) > _MOST_DIGITS:
                break
            if len(digits) >= _FEWEST_DIGITS and (kind := _kind(digits)):
                yield kind, opening.start(), group.end()
            if len(group[0]) < _SHORTEST_GROUP and not spelled_out:
                break


def _kind(digits: str) -> str | None:
    if _is_chinese_id(digits.upper()):
        return "id"
    return "card" if _CARD.fullmatch(digits) and _checksums("luhn").is_valid(digits) else None


@cache
def _checksums(name: str) -> Any:
    return import_module(f"stdnum.{name}")


def _is_chinese_id(digits: str) -> bool:
    """The place of birth is not looked up: the table of places is large, and never complete."""
    if not re.fullmatch(r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dX]", digits):
        return False
    return bool(digits[-1] == _checksums("cn.ric").calc_check_digit(digits))
