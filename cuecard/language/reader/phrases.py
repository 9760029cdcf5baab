"""A reply to a confirmation as the phrases of `consent.toml`, in clauses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from cuecard.language.names import HAN
from cuecard.language.numerals import fold
from cuecard.language.reader.lexicon import expand, lexicon_for
from cuecard.language.wording import wordings

Table = Mapping[tuple[str, ...], frozenset[str]]
"""The words of each phrase, with the lists that it is in."""

LONGEST = 9
_WORD = re.compile(rf"[{HAN}]|\d+(?:[.,:]\d+)*|[^\W\d_{HAN}]+(?:'[a-z]+)?|[.。]{{2,}}|\n|\S")
_UNSPACED = re.compile(f"[{HAN}]")
_GAP = re.compile(rf"(?<=[{HAN}]) (?=\s*[{HAN}])")
"""Chinese has no spaces between words, so one that is typed stands for a comma."""
_EMOJI_STYLE = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")
_STOPS = {
    **dict.fromkeys(",，、;:-—–~", frozenset({"stop"})),
    **dict.fromkeys(".。!\n", frozenset({"stop", "end"})),
    "?": frozenset({"stop", "end", "query"}),
    "…": frozenset({"stop", "trailing"}),
}


@dataclass(frozen=True)
class Phrase:
    """A listed phrase, or one word that is in no list."""

    words: tuple[str, ...]
    start: int
    end: int
    kinds: frozenset[str]

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    @property
    def is_unspaced(self) -> bool:
        """Whether it is in a script that puts no spaces between words."""
        return bool(_UNSPACED.match(self.words[0]))


@dataclass(frozen=True)
class Stretch:
    """The phrases of one clause, and the stops after them."""

    phrases: Sequence[Phrase]
    stops: frozenset[str]
    sentence: int

    def has(self, *kinds: str) -> bool:
        return any(phrase.has(*kinds) for phrase in self.phrases)

    @property
    def asks(self) -> bool:
        """Whether it asks about a fact. "Can you send it?" asks for an action."""
        first = next((p for p in self.phrases if not p.has("contrast", "also")), self.phrases[0])
        is_condition = first.has("condition") and "query" not in self.stops
        words = [word for phrase in self.phrases for word in phrase.words]
        # 退不退 and 有没有 ask, whatever the verb.
        is_either_way = any(
            a == c != b and "negator" in shipped().get((b,), ()) and _UNSPACED.match(b)
            for a, b, c in zip(words, words[1:], words[2:], strict=False)
        )
        return self.has("question") or is_either_way or (first.has("asking") and not is_condition)


def words_of(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word, Chinese character and sign with its span. Contractions are written out."""
    english = lexicon_for(("en",))
    text = _GAP.sub(",", fold(text).replace("’", "'").replace(":)", "😊 "))
    for found in _WORD.finditer(_EMOJI_STYLE.sub(" ", text)):
        word = "…" if found[0].startswith(("..", "。。", ".。", "。.")) else found[0]
        ending = next((e for e in english.contractions if word.endswith(e)), None)
        written = f"{word.removesuffix(ending)} {english.contractions[ending]}" if ending else word
        for part in english.spellings.get(word, written).split(" "):
            yield part, *found.span()


def table_of(lists: Iterable[tuple[str, str]]) -> Table:
    """A table from pairs of a list's name and its text."""
    table = defaultdict[tuple[str, ...], frozenset[str]](frozenset)
    for kind, text in lists:
        for phrase in expand(text):
            table[tuple(word for word, _, _ in words_of(phrase))] |= {kind}
    return dict(table)


@cache
def shipped() -> Table:
    """The lists of every language, since customers answer in their own."""
    return table_of(item for lists in wordings("consent") for item in lists.items() if item[0] != "verb")


def phrases_of(text: str, table: Table) -> list[Phrase]:
    found = list(words_of(text))
    words = [_unstretched(word, table) for word, _, _ in found]
    phrases, at = [], 0
    while at < len(words):
        keys = (tuple(words[at : at + size]) for size in range(LONGEST, 1, -1))
        key = next((key for key in keys if key in table), (words[at],))
        kinds = table.get(key) or _STOPS.get(key[0], frozenset())
        phrases.append(Phrase(key, found[at][1], found[at + len(key) - 1][2], kinds))
        at += len(key)
    return phrases


def _unstretched(word: str, table: Table) -> str:
    """`yes` for "yesss"."""
    short = word.rstrip(word[-1:]) + word[-1:]
    return short if (word,) not in table and "yes" in table.get((short,), ()) else word


def stretches_of(phrases: Sequence[Phrase]) -> list[Stretch]:
    """Cut at stops, before "but", "also" or a thumb turned down, and after an opening yes."""
    groups: list[tuple[list[Phrase], set[str]]] = []
    asked = _ending_in_a_question_particle(phrases)
    last = next((p for p in reversed(phrases) if not p.has("stop", "courtesy", "small")), None)
    for phrase in phrases:
        if phrase.has("stop"):
            for _, stops in groups[-1:]:
                stops |= phrase.kinds
        elif phrase is last and phrase.has("sole") and groups and not groups[-1][1]:
            groups[-1][0].append(phrase)  # With nothing after it, it opens no other subject.
        elif not groups or groups[-1][1] or _opens(phrase, groups[-1][0], is_asked=phrase.start in asked):
            groups.append(([phrase], set()))
        else:
            groups[-1][0].append(phrase)
    stretches, sentence = [], 0
    for own, stops in groups:
        stretches.append(Stretch(own, frozenset(stops), sentence))
        sentence += "end" in stops
    return stretches


def _ending_in_a_question_particle(phrases: Sequence[Phrase]) -> set[int]:
    """The starts of the phrases from which the text runs on to a 吗 with no stop."""
    starts, is_asked = set(), False
    for phrase in reversed(phrases):
        is_asked = phrase.has("whether") or (is_asked and not phrase.has("stop"))
        starts |= {phrase.start} if is_asked else set()
    return starts


def _opens(phrase: Phrase, before: Sequence[Phrase], *, is_asked: bool) -> bool:
    # The 可以 of 可以吗 is what is asked, and no yes before a question.
    is_particle = phrase.has("question") and len(phrase.words) == 1
    after_yes = all(p.has("yes") and not p.has("small") for p in before)
    # 可以退到微信吗 is one question. A yes that ends in a particle, such as 好的, cannot begin one.
    last = before[-1]
    if is_asked and last.is_unspaced and "small" not in shipped().get(last.words[-1:], ()):
        after_yes = False
    is_sign = phrase.has("refusal") and not phrase.words[0].isalpha()
    return (after_yes and not (phrase.has("yes") or is_particle)) or is_sign or phrase.has("contrast", "also")
