"""What the reader knows about a language before it meets an assistant: the lists of `reader.toml`."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from string import ascii_lowercase

from cuecard.language.negation import negations
from cuecard.language.wording import wording

SHORTEST_STEM = 3


class Lexicon:
    """Phrases are keyed without their spaces, so it does not matter where a segmenter cuts Chinese."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        tables = [wording(language, "reader") for language in languages]
        english = tables[0]

        def listed(key: str) -> list[str]:
            return [word for table in tables for word in table.get(key, ())]

        self.endings, self.prefixes, self.suffixes = map(listed, ("endings", "prefixes", "suffixes"))
        self.hours = {word: range(*ends) for table in tables for word, ends in table["hours"].items()}
        self.plural, self.ongoing = english["plural"], english["ongoing"]
        self.contractions: dict[str, str] = english["contractions"]
        self.spellings: dict[str, str] = english["spellings"]
        self.acts = frozenset(english["acts"])
        self.ends = [
            (set(expand(e["signs"])), set(expand(e["before"]))) for t in tables for e in t["ends"].values()
        ]
        """For each end of a journey or a period, the words that name it and those before its value."""
        self.ways = {word for _, words in self.ends for word in words}
        scales = [scale for table in tables for scale in table["extremes"]]
        self.extremes = {words.replace(" ", ""): e for e in scales for words in expand(e["words"])}
        self.slot_words = {
            kind: {*expand(",".join(t["slots"][kind] for t in tables))} for kind in english["slots"]
        }
        # A message's contractions are spelled out before its words are looked up.
        lists = [("negator", ",".join(negations(language, contracted=False))) for language in languages]
        lists += [item for table in tables for item in (table["acts"] | table["marks"]).items()]
        self.words: set[str] = set()
        self.marks: dict[str, frozenset[str]] = {}
        for mark, text in [*lists, ("extreme", ",".join(self.extremes))]:
            for phrase in expand(text):
                key = phrase.replace(" ", "")
                self.marks[key] = self.marks.get(key, frozenset()) | {mark}
                self.words.update(phrase.split())
        self.longest = max(map(len, self.marks))

    def has(self, word: str, *marks: str) -> bool:
        """Whether the word, on its own, has one of the marks."""
        return not self.marks.get(word, frozenset()).isdisjoint(marks)

    def singular(self, word: str) -> str:
        return word.removesuffix(self.plural) if len(word) > SHORTEST_STEM else word

    def stem(self, word: str) -> str:
        """The same for all of a word's inflections."""
        for ending in self.endings:
            if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_STEM:
                word = word[: -len(ending)]
                break
        doubled = len(word) > SHORTEST_STEM and word[-1] == word[-2] and word.isalpha()
        return word[:-1] if doubled else word


@cache
def lexicon_for(languages: tuple[str, ...]) -> Lexicon:
    """English is always included: customers write "ok" in every language."""
    return Lexicon(tuple(dict.fromkeys(("en", *languages))))


def slips(word: str) -> Iterator[str]:
    """What may have been meant by a mistyped word. Short words allow fewer slips, as names resemble them."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        if len(word) > 4 or tail[:1] == head[-1]:
            yield head + tail[1:]
        for letter in ascii_lowercase if len(word) > 3 else ():
            yield head + letter + tail
            if len(word) > 5:
                yield head + letter + tail[1:]


def expand(text: str) -> Iterator[str]:
    """The phrases of a list, with each "(a|b)" written out."""
    for pattern in filter(str.strip, re.split("[,\n]", text)):
        for parts in product(*(part.split("|") for part in re.split("[()]", pattern))):
            yield " ".join("".join(parts).split())
