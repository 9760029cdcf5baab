"""Email addresses, phone numbers and people's names. Their libraries are imported on first use."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.language.numerals import home_territory

LONGEST_EMAIL = 254
LONGEST_PHONE = 50
LONGEST_NAME = 100
MOST_NAME_WORDS = 10

# Only Latin letters: Chinese has no spaces, so the words around an address would pass as part of it.
_LETTER = "0-9A-Za-zÀ-ÖØ-öø-ɏ"
_LOCAL = rf"[{_LETTER}_.+'%&=#/-]"
_EMAIL = re.compile(rf"(?<!{_LOCAL}){_LOCAL}++@[{_LETTER}.-]++")
# In kana mode the hyphen key gives ー.
_PHONE = re.compile(r"[(+]*\d[\d ().\-‐-―−ー/]*+(?:[,;]? ?(?:ext\.?=?|extension|x|#|转|分机) ?\d+)?", re.I)
_NAME_MARKS = " .,'’ʼ-‐–·•・/\u200c\u200d"


def plain_text(value: Any, longest: int) -> str:
    """A value as half-width text, without the stop that ends a sentence."""
    if isinstance(value, bool) or not isinstance(value, str | int) or len(str(value)) > longest:
        raise UnreadableError(f"It takes text of at most {longest} characters.")
    return unicodedata.normalize("NFKC", str(value)).strip().rstrip(".。!").rstrip()


def read_email(slot: Slot, value: Any, locale: str) -> str:
    """The address with its domain in lower case. Nothing is looked up on the network."""
    from email_validator import EmailNotValidError, validate_email

    text = plain_text(value, LONGEST_EMAIL).strip("<>\"'").removeprefix("mailto:")
    if not _EMAIL.fullmatch(text):
        raise UnreadableError("It takes one email address, such as name@example.com.")
    try:
        return validate_email(text, check_deliverability=False).normalized
    except EmailNotValidError as error:
        raise UnreadableError(f"It takes an email address. {error}") from None


def emails_in(slot: Slot, address: str, text: str, locale: str) -> Iterator[str]:
    for match in _EMAIL.finditer(unicodedata.normalize("NFKC", text)):
        if (written := match[0].lstrip("'").rstrip(".-")).casefold() == address.casefold():
            yield written


def read_phone(slot: Slot, value: Any, locale: str) -> str:
    """The number in E.164, such as +442079460958. An extension follows as `;ext=12`."""
    import phonenumbers

    text = plain_text(value, LONGEST_PHONE)
    # The library would pass over any words before the number, even "not".
    if _PHONE.fullmatch(text):
        text = re.sub("转|分机", " ext ", text)
        for written in (text, re.sub("^00", "+", text)):
            with suppress(phonenumbers.NumberParseException):
                number = phonenumbers.parse(written, slot.region or home_territory(locale))
                if phonenumbers.is_valid_number(number):
                    extension = f";ext={number.extension}" if number.extension else ""
                    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) + extension
    raise UnreadableError("It takes one valid phone number, with its country code if it is from abroad.")


def phones_in(slot: Slot, number: str, text: str, locale: str) -> Iterator[str]:
    ending = number.partition(";")[0][-4:]
    for match in _PHONE.finditer(unicodedata.normalize("NFKC", text)):
        # Other figures may stand before or after it, as in "flat 2 020 7946 0958".
        groups = list(re.finditer(r"[(+]*\d+", match[0][: 2 * LONGEST_PHONE]))
        # What follows a country code is no national number.
        firsts = groups[:1] if groups and "+" in groups[0][0] else groups
        spans = (match[0][a.start() : b.end()] for at, a in enumerate(firsts) for b in groups[at:])
        for written in (span for span in spans if ending in re.sub(r"\D", "", span)):
            with suppress(UnreadableError):
                if read_phone(slot, written, locale) == number:
                    yield written


def show_phone(value: Any, locale: str) -> str:
    """A stored number as it is dialled from the locale's country. Other text is left as it is."""
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        number = phonenumbers.parse(str(value))
        is_home = phonenumbers.region_code_for_number(number) == home_territory(locale)
        layouts = phonenumbers.PhoneNumberFormat
        return phonenumbers.format_number(number, layouts.NATIONAL if is_home else layouts.INTERNATIONAL)
    return str(value)


def read_name(slot: Slot, value: Any, locale: str) -> str:
    """The name as typed. Only its shape is checked: no list of words can tell what is a name."""
    name = " ".join(value.split()).rstrip("。!！") if isinstance(value, str) else ""
    # The stop of "Jr." or "J.R." belongs to the name, and that of "Ann Lee." to the sentence.
    name = re.sub(r"(?<=\w{3})\.$", "", name)
    fits = all(unicodedata.category(c)[0] in "LM" or c in _NAME_MARKS for c in name)
    short = len(name) <= LONGEST_NAME and len(name.split()) <= MOST_NAME_WORDS
    if not (fits and short and any(map(str.isalpha, name))):
        raise UnreadableError("It takes a person's name, with no digits or signs.")
    return name
