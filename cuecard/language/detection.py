"""Tells which of an assistant's languages a message is in, by the words that only one of them has."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

from cuecard.language.names import is_ordinary
from cuecard.language.plain.words import is_unspaced, normalised, stop_words, without_accents
from cuecard.language.sentences import STOPS

_WORD = re.compile(r"[^\W\d_]+")
_NOT_PROSE = re.compile(r"(?<![!-~À-ɏ])[!-~À-ɏ]*[@/_][!-~À-ɏ]*|\{[{%].*?[%}]\}|\{\S*\}", re.ASCII)
_SCRIPTS = {
    "Jpan": ("HIRAGANA", "KATAKANA", "CJK"),
    "Hans": ("CJK",),
    "Hant": ("CJK",),
    "Kore": ("HANGUL",),
}
CHARACTER = 0.5
"""What a character that two languages share counts for, beside a word."""
MARGIN = 2
"""How many times the words for a new language must outnumber those for the present one."""


def vocabulary_of(texts: Iterable[str]) -> frozenset[str]:
    """The words of some texts and templates, without case or accents."""
    return frozenset(_key(word) for text in texts for word, _ in _words(text))


class LanguageDetector:
    """Args: `texts`, what the assistant can say and recognise in each of its languages."""

    def __init__(self, texts: Mapping[str, Iterable[str]]) -> None:
        self._known = {
            language: vocabulary_of([*own, *stop_words(language)]) for language, own in texts.items()
        }

    def detect(self, message: str, present: str, least: float) -> str | None:
        """The language of the message, or None if it shows too little.

        Args:
            message: What the customer wrote.
            present: The language so far, which a word that both have does not speak against.
            least: How many words it takes to leave `present`.
        """
        # A capital in mid-sentence marks a name, which belongs to no language. "Guten Tag" is none.
        found = list(_words(message))
        is_phrase = any(known.issuperset(_key(word) for word, _ in found) for known in self._known.values())
        words = [word for word, is_name in found if is_phrase or not is_name]
        fits = [
            (own := self._languages_of(word), CHARACTER if is_unspaced(word) and len(own) > 1 else 1)
            for word in words
        ]

        def count(language: str, other: str) -> float:
            return sum(weight for own, weight in fits if language in own and other not in own)

        others = [language for language in self._known if language != present]
        # Characters with no kana among them are Chinese, if both languages fit.
        best = max(others, key=lambda other: (count(other, present) - count(present, other), other != "ja"))
        gained, lost = count(best, present), count(present, best)
        if gained >= least and gained > MARGIN * lost:
            return best
        return present if lost > gained else None

    def _languages_of(self, word: str) -> set[str]:
        script = unicodedata.name(word[0], "").partition(" ")[0].partition("-")[0]
        writing = {language for language in self._known if script in _scripts(language)}
        knowing = {language for language in writing if _key(word) in self._known[language]}
        if script == "CJK":
            # Japanese shares most characters with Chinese, and has none of the simplified ones.
            return writing if word.encode("cp932", "ignore") else writing - {"ja"}
        if script != "LATIN":
            return knowing or writing
        # Brands and codes are in Latin letters everywhere, so only a known word counts.
        return knowing or ({"en"} if "en" in writing and is_ordinary(word.lower()) else set())


def _words(text: str) -> Iterable[tuple[str, bool]]:
    text = _NOT_PROSE.sub(" ", unicodedata.normalize("NFKC", text))
    for found in _WORD.finditer(text):
        before = text[max(found.start() - 3, 0) : found.start()].strip(" ¿¡")
        is_inside = bool(before) and before[-1] not in f"{STOPS}\n"
        is_name = found[0].istitle() and len(found[0]) > 1 and (is_inside or _opens_name(text, found.end()))
        if any(map(is_unspaced, found[0])):
            yield from ((piece, False) for piece in re.findall(r"[A-Za-z]+|.", found[0]))
        else:
            yield found[0], is_name


def _opens_name(text: str, end: int) -> bool:
    """Whether a sentence's first word has only one more with a capital after it, as in "Los Angeles"."""
    rest = text[end : end + 40].split()
    return len(rest) == 1 and rest[0].istitle() and text[end] == " "


def _key(word: str) -> str:
    return without_accents(normalised(word))


@cache
def _scripts(language: str) -> tuple[str, ...]:
    """How Unicode's names for a language's letters begin."""
    from babel import Locale
    from babel.core import get_global, parse_locale

    script = parse_locale(get_global("likely_subtags").get(language, "en_Latn"))[2] or "Latn"
    return _SCRIPTS.get(script) or (str(Locale("en").scripts.get(script, "")).upper(),)


def is_in_latin_letters(language: str) -> bool:
    return _scripts(language) == ("LATIN",)
