"""A customer's message with what could identify them taken out, to be shown as an example."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from cuecard.core.masking import mask, spellings
from cuecard.core.observation import MASK
from cuecard.language.grams import UNSPACED
from cuecard.language.names import find_names, segment
from cuecard.language.numbers import find_numbers
from cuecard.language.wording import language_of

SHARED_BY = 3
"""A word that no dictionary has is shown only if so many customers have used it."""
LONGEST = 300

_LETTER = f"[^\\s{UNSPACED}，。！？、；：]"
_ADDRESS_OR_FIGURE = re.compile(
    rf"(?<!{_LETTER}){_LETTER}*?(?:[@\d]|://|www\.){_LETTER}*?(?=[.,;:!?)]*(?!{_LETTER}))"
)
_MASKS = re.compile(rf"{re.escape(MASK)}(?:[\s-]*{re.escape(MASK)})+")
_WORDS = re.compile(f"[{UNSPACED}]+|[^\\s{UNSPACED}!-@\\[-`{{-~¿¡«»\u2000-\u206f\u3000-\u303f]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def without_values(text: str, values: Iterable[Any]) -> str:
    """`text` with a mask for each of these values, and for each address or word with a digit."""
    text = unicodedata.normalize("NFKC", text[:LONGEST])
    text = _ADDRESS_OR_FIGURE.sub(MASK, " ".join(text.split()))
    return _MASKS.sub(MASK, mask(text, [value for value in spellings(list(values)) if len(value) > 1]))


class ExampleMasker:
    """Hides names and numbers in words. A name in lower case is caught as a word that few have used.

    Args:
        said: Every message, after its customer.
        language: The assistant's language.
    """

    def __init__(self, said: Iterable[tuple[str, str]], language: str) -> None:
        self._language = language_of(language)
        self._users: dict[str, set[str]] = defaultdict(set)
        for customer, text in said:
            for start, end in self._words(text):
                if len(users := self._users[text[start:end].casefold()]) < SHARED_BY:
                    users.add(customer)

    def masked(self, text: str) -> str:
        spans = [(name.start, name.end) for name in find_names(text, self._language)]
        spans += [(number.start, number.end) for number in find_numbers(text, self._language)]
        spans += [(start, end) for start, end in self._words(text) if not self._is_common(text[start:end])]
        hidden = {at for start, end in spans for at in range(start, end)}
        return _MASKS.sub(MASK, "".join(MASK if at in hidden else letter for at, letter in enumerate(text)))

    def _words(self, text: str) -> list[tuple[int, int]]:
        """Japanese has no segmenter, so each pair of characters counts as a word."""
        spans: list[tuple[int, int]] = []
        for run in _WORDS.finditer(text):
            at, end = run.span()
            if not _UNSPACED.match(run[0]):
                spans.append((at, end))
            elif self._language == "ja":
                spans += [(start, min(start + 2, end)) for start in range(at, max(end - 1, at + 1))]
            else:
                spans += [(at + start, at + stop) for start, stop, _ in segment(run[0])]
        return spans

    def _is_common(self, word: str) -> bool:
        import simplemma

        is_shared = len(self._users[word.casefold()]) >= SHARED_BY
        if _UNSPACED.match(word):
            return is_shared or (self._language != "ja" and _is_common_chinese(word))
        with suppress(ValueError):  # The language has no dictionary.
            if simplemma.is_known(word.lower(), self._language):
                is_lower = simplemma.lemmatize(word.lower(), self._language).islower()
                # German gives every noun a capital. Elsewhere one marks a name, however many bear it.
                return is_lower or len(word) == 1 or (is_shared and self._language == "de")
        return is_shared


def _is_common_chinese(word: str) -> bool:
    import rjieba

    return bool(rjieba.has_word(word)) and not segment(word)[0][2].startswith("nr")
