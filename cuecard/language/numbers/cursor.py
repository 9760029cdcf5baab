"""A text as numeral tokens, and what can be seen at one of them."""

from decimal import Decimal
from typing import Any

from cuecard.language.grams import has_unspaced
from cuecard.language.names import segment
from cuecard.language.numerals import (
    NumeralToken,
    fold,
    idiom_index,
    number_words,
    token_pattern,
)

Read = tuple[Decimal, int]
"""A value and the index of the token after it."""


class NumeralText:
    """Each method, here and in the readers built on it, looks at a token's index and moves nothing."""

    def __init__(self, text: str, locale: str) -> None:
        self.text, self.folded, self.locale = text, fold(text), locale
        self.tokens = [
            NumeralToken(match[0], match.start(), match.end(), match.lastgroup == "digits")
            for match in token_pattern().finditer(self.folded)
        ]
        self.count = len(self.tokens)
        # Padding spares every look ahead, and the look behind at index -1, a bounds check.
        self.tokens += [NumeralToken("", -2, -2)] * 6

    def has(self, i: int, table: str) -> bool:
        return self.tokens[i].word in number_words(table)

    def get(self, i: int, table: str) -> Any:
        return number_words(table).get(self.tokens[i].word)

    def touches(self, i: int) -> bool:
        """Whether the token follows the one before it with no space."""
        return self.tokens[i - 1].end == self.tokens[i].start

    def hyphen(self, i: int) -> int:
        return i + (self.tokens[i].word == "-" and self.touches(i) and self.touches(i + 1))

    def ends(self, i: int) -> bool:
        return self.tokens[i].word in ("", ".", "!", "?") or (self.tokens[i].word == "," and self.touches(i))

    def in_word(self, i: int) -> bool:
        """Whether the Chinese numeral before this token begins a word, as in 一起 or 四川."""
        word = self.tokens[i].word
        joined = self.touches(i) and word.isalpha() and has_unspaced(word) and self.has(i - 1, "digit")
        return joined and not (
            word[0] in number_words("measures") or self.has(i, "particles") or self.has(i, "digit")
        )

    def is_measure(self, i: int) -> bool:
        """Whether the segmenter takes this token for a measure word, both after "how many" and here."""
        start = self.tokens[i - 1].start
        asked, here = segment(f"几{self.folded[start + 1]}"), segment(self.folded[start : start + 4])
        return len(asked) == 1 and all(words[0][2] in ("m", "q", "mq") for words in (asked, here))

    def idiom(self, i: int, j: int) -> bool:
        """Whether an idiom holds all the tokens from `i` to before `j`."""
        start, end = self.tokens[i].start, self.tokens[j - 1].end
        for idiom, offset in idiom_index().get(self.tokens[i].word, ()):
            left, right = start - offset, start - offset + len(idiom)
            if left >= 0 and right >= end and self.folded.startswith(idiom, left):
                edges = self.folded[left - 1 : left] + self.folded[right : right + 1]
                if has_unspaced(idiom) or not any(map(str.isalpha, edges)):
                    return not self.folded.startswith(tuple(number_words("not_idioms")), start)
        return False
