"""The set phrases that answer a card or an offer of last time's choices, read with no model."""

import re
from functools import cache

from cuecard.core.commands import AcceptCard, Command, EditCard, RegenerateCard, ReviewMode
from cuecard.language.facts import tokens
from cuecard.language.wording import wording

_EDGES = " \t\n,，.。!！;；:：、~～-—"


@cache
def _phrases(locale: str, key: str) -> list[str]:
    own, english = (wording(name, "shortcuts")[key] for name in (locale, "en"))
    return sorted({*own, *english}, key=len, reverse=True)


def _rest(message: str, locale: str, key: str) -> str | None:
    """What is left of the message once a phrase of this kind is taken out, or None if it has none."""
    for phrase in _phrases(locale, key):
        if found := re.search(rf"(?<![a-z]){re.escape(phrase)}(?![a-z])", message, re.I):
            before = message[: found.start()].lower().rstrip()
            if not before.endswith(tuple(_phrases(locale, "negation"))):
                return (
                    f"{message[: found.start()].strip(_EDGES)} {message[found.end() :].strip(_EDGES)}".strip()
                )
    return None


def _is_filler(text: str, locale: str) -> bool:
    while (less := _rest(text, locale, "filler")) is not None:
        text = less
    return not tokens(text)


def says_only(message: str, locale: str, key: str) -> bool:
    """Whether the message is a phrase of this kind, politeness aside."""
    rest = _rest(message, locale, key)
    return rest is not None and _is_filler(rest, locale) and not message.rstrip().endswith(("?", "？"))


def read_mode(message: str, locale: str) -> Command | None:
    return next((ReviewMode(mode) for mode in ("auto", "manual") if says_only(message, locale, mode)), None)


def read_card(message: str, locale: str) -> Command | None:
    """What the message does with the card that waits, if it is a set phrase."""
    lead, colon, content = message.replace("：", ":", 1).partition(":")
    if colon and content.strip() and len(lead) < 30 and _rest(lead, locale, "edit") is not None:
        return EditCard(message[len(lead) + 1 :].strip())
    if (rest := _rest(message, locale, "regenerate")) is not None:
        return RegenerateCard(None if _is_filler(rest, locale) else rest)
    return AcceptCard() if says_only(message, locale, "accept") else None
