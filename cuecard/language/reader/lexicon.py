"""What the reader knows about a language before it meets an assistant: the lists of `reader.toml`."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from string import ascii_lowercase

from cuecard.language.negation import negations
from cuecard.language.wording import wording

SHORTEST_STEM = 3


@dataclass
class Role:
    """A kind of slot, such as a person or a place to start from."""

    signs: set[str] = field(default_factory=set)
    before: set[str] = field(default_factory=set)
    near: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Extreme:
    """How "the cheapest" and its like pick an option."""

    least: bool
    details: frozenset[str]
    kind: str | None


class Lexicon:
    """Phrases are keyed without their spaces, so it does not matter where a segmenter cuts Chinese."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        tables = [wording(language, "reader") for language in languages]

        def listed(key: str) -> list[str]:
            return [word for table in tables for word in table.get(key, ())]

        self.endings, self.opposites = listed("endings"), listed("opposites")
        self.prefixes, self.suffixes = listed("prefixes"), listed("suffixes")
        self.viewing, self.obtaining = set(listed("viewing")), set(listed("obtaining"))
        self.acquiring = set(listed("acquiring"))
        self.inward, self.units = set(listed("inward")), set(map(self._root, listed("units")))
        self.hours = {word: range(*ends) for table in tables for word, ends in table["hours"].items()}
        self.possessive: str = tables[0]["possessive"]
        self.plural: str = tables[0]["plural"]
        self.contractions: dict[str, str] = {}
        self.spellings: dict[str, str] = {}
        self.acts = frozenset(act for table in tables for act in table["acts"])
        self.roles: dict[str, Role] = defaultdict(Role)
        self.extremes: dict[str, Extreme] = {}
        self.words: set[str] = set()
        self._synonyms: dict[str, str] = {}
        # A message's contractions are spelled out before its words are looked up.
        negators = [word for language in languages for word in negations(language, contracted=False)]
        marks: dict[str, set[str]] = defaultdict(set, {word: {"negator"} for word in negators})
        self.words.update(negators)
        for table in tables:
            self.contractions |= table.get("contractions", {})
            self.spellings |= table.get("spellings", {})
            for mark, text in (table["acts"] | table["marks"]).items():
                for phrase in expand(text):
                    marks[phrase.replace(" ", "")].add(mark)
                    self.words.update(phrase.split())
            for group in filter(None, map(str.split, table["synonyms"].splitlines())):
                self._synonyms |= {self._root(word): self._root(group[0]) for word in group}
                self.words.update(group)
            for name, lists in table["roles"].items():
                for key, text in lists.items():
                    getattr(self.roles[name], key).update(phrase.replace(" ", "") for phrase in expand(text))
            for entry in table["extremes"]:
                details = frozenset(entry.get("details", "").split())
                extreme = Extreme(entry["pick"] == "least", details, entry.get("kind"))
                self.extremes |= {phrase.replace(" ", ""): extreme for phrase in expand(entry["words"])}
        for phrase in self.extremes:
            marks[phrase].add("extreme")
        self.marks = {phrase: frozenset(found) for phrase, found in marks.items()}
        self.longest = max(map(len, self.marks))
        self.cues = Counter(cue for role in self.roles.values() for cue in role.before)
        """Each word that comes before a value, and for how many roles."""

    def stem(self, word: str) -> str:
        """The same for a word's inflections and its synonyms."""
        root = self._root(word)
        return self._synonyms.get(root, root)

    def spelled_from(self, word: str, stems: Container[str]) -> bool:
        """Whether a Chinese word is only known characters, since a segmenter cuts in different ways."""
        return not word.isascii() and all(
            self.stem(character) in stems or "filler" in self.marks.get(character, ()) for character in word
        )

    def singular(self, word: str) -> str:
        """Stricter than a stem, for declared values: "check" does not name a checking account."""
        return word.removesuffix(self.plural) if len(word) > SHORTEST_STEM else word

    def _root(self, word: str) -> str:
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
