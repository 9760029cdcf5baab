"""The set phrases that answer a card or an offer of last time's choices, read with no model."""

import re
from functools import cache

from cuecard.core.commands import AcceptCard, Command, EditCard, RegenerateCard, ReviewMode
from cuecard.language.facts import tokens
from cuecard.language.negation import negations
from cuecard.language.wording import wording

_EDGES = " \t\n,，.。!！;；:：、~～-—"


@cache
def _phrases(locale: str, key: str) -> tuple[str, ...]:
    own, english = (wording(name, "shortcuts")[key] for name in (locale, "en"))
    shared = [*negations(locale), *negations("en")] if key in ("negation", "objection") else []
    return tuple(sorted({*own, *english, *shared}, key=lambda phrase: (-len(phrase), phrase)))


@cache
def _pattern(locale: str, key: str) -> re.Pattern[str]:
    choices = "|".join(re.escape(phrase).replace("'", "['’]") for phrase in _phrases(locale, key))
    return re.compile(rf"(?<![a-z])(?:{choices})(?![a-z'’])", re.I)


def _rest(message: str, locale: str, key: str) -> str | None:
    """What is left of the message once a phrase of this kind is taken out, or None if it has none."""
    found = _pattern(locale, key).search(message)
    if found is None:
        return None
    before, after = message[: found.start()], message[found.end() :]
    if _ends_in_negation(before, locale):
        return None
    if _is_filler(before, locale):
        before = ""
    return f"{before.strip(_EDGES)} {after.strip(_EDGES)}".strip()


def _ends_in_negation(text: str, locale: str) -> bool:
    text = text.lower().replace("’", "'").rstrip()
    # The "cant" of "significant" is no word.
    return any(
        text.endswith(word) and not re.search(r"[a-z]{2}\Z", text[: len(text) - len(word) + 1])
        for word in _phrases(locale, "negation")
    )


def _is_filler(text: str, locale: str) -> bool:
    """An emoji is never filler: it may be a thumb turned down."""
    left = _pattern(locale, "filler").sub(" ", text)
    return not tokens(left) and not left.strip(f"{_EDGES}?？")


def says_only(message: str, locale: str, key: str) -> bool:
    """Whether the message is a phrase of this kind, politeness aside."""
    rest = _rest(message, locale, key)
    return rest is not None and _is_filler(rest, locale) and not {"?", "？"} & set(message)


def may_object(message: str, locale: str, title: str) -> bool:
    """Whether the message has any sign of being about the card called `title`, or against something."""
    return title.casefold() in message.casefold() or bool(_pattern(locale, "objection").search(message))


def read_mode(message: str, locale: str) -> Command | None:
    return next((ReviewMode(mode) for mode in ("manual", "auto") if says_only(message, locale, mode)), None)


def read_card(message: str, locale: str, title: str = "") -> Command | None:
    """What the message does with the card that waits, if it is a set phrase."""
    if content := _own_version(message, locale, title):
        return EditCard(content)
    for key in ("regenerate", "another"):
        if (rest := _rest(message, locale, key)) is None:
            continue
        if _is_filler(_without(title, rest), locale):
            return RegenerateCard()
        if key == "regenerate" or rest.lower().endswith(_phrases(locale, "manner")):
            return RegenerateCard(rest)
    # "Next" is put forward as a yes so that it is not read as a skip. The guards hear no consent in it.
    return AcceptCard() if any(says_only(message, locale, key) for key in ("accept", "onward")) else None


def _own_version(message: str, locale: str, title: str) -> str | None:
    """The words after "change it to:", or after "change the title to" if that is the card's title."""
    lead, colon, _ = message.replace("：", ":").partition(":")
    if colon and _only_edits(lead, locale, title):
        return message[len(lead) + 1 :].strip()
    to = _pattern(locale, "to").search(message)
    if to and title and title.casefold() in message[: to.start()].casefold():
        return message[to.end() :].strip() if _only_edits(message[: to.end()], locale, title) else None
    return None


def _only_edits(lead: str, locale: str, title: str) -> bool:
    rest = _rest(_without(title, lead), locale, "edit")
    return rest is not None and _is_filler(_pattern(locale, "to").sub(" ", rest), locale)


def _without(title: str, text: str) -> str:
    return re.sub(re.escape(title), " ", text, count=1, flags=re.I) if title else text
