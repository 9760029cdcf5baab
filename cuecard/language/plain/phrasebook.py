"""A message as the phrases of a language file, in clauses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from cuecard.definition.languages import Acts, LanguageFile
from cuecard.language.plain.words import without_accents, words_of
from cuecard.language.wording import wording

_STOPS = {
    **dict.fromkeys(",、،;:-—–~〜¡", frozenset({"stop"})),
    **dict.fromkeys(".。!।\n", frozenset({"stop", "end"})),
    **dict.fromkeys("?؟", frozenset({"stop", "end", "query"})),
    "¿": frozenset({"stop", "unsure"}),
    "…": frozenset({"stop", "unsure"}),
}
_SHORTEST_STEM, _LONGEST_STEM = 2, 30


@dataclass(frozen=True, eq=False)
class Listed:
    """A phrase with the lists that it is in, or one word that is in none."""

    words: tuple[str, ...]
    kinds: frozenset[str]

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)


@dataclass(eq=False)
class PlainClause:
    sentence: int
    phrases: list[Listed] = field(default_factory=list)
    stops: frozenset[str] = frozenset()

    def has(self, *kinds: str) -> bool:
        return any(phrase.has(*kinds) for phrase in self.phrases)

    @property
    def asks(self) -> bool:
        return "query" in self.stops or self.has("question")


class Phrasebook:
    """The lists of one language file. A phrase also counts as it is typed without accents."""

    def __init__(self, language: str, file: LanguageFile) -> None:
        self.language = language
        table = defaultdict[tuple[str, ...], frozenset[str]](frozenset)
        acts = file.acts if file.acts.yes else Acts(**wording("en", "plain"))
        for kind, phrases in (*acts, *file.consent):
            for phrase in phrases:
                *words, last = [*words_of(phrase.rstrip("*"), language)] or [""]
                key = (*words, last + "*" * phrase.endswith("*"))
                for spelling in (key, tuple(map(without_accents, key))):
                    table[spelling] |= {kind}
        for key, kinds in table.items():
            # "Bitte nicht" is a no by itself, and still denies a word that follows it.
            if "no" in kinds and "negator" in table.get(key[-1:], ()):
                table[key] |= {"negator"}
        self._table = dict(table)
        self._openings = {key[:size] for key in table for size in range(len(key))}
        self.words = frozenset(word for key in table for word in key)

    def phrases(self, text: str) -> list[Listed]:
        """The text's phrases and stops. Of two that start at one place, the longer counts."""
        words, found, at = list(words_of(text, self.language)), [], 0
        while at < len(words):
            phrase = Listed((words[at],), _STOPS.get(words[at], frozenset()))
            end = at
            while end < len(words) and (opening := tuple(words[at:end])) in self._openings:
                if kinds := self._kinds(opening, words[end]):
                    phrase = Listed((*opening, words[end]), kinds)
                end += 1
            found.append(phrase)
            at += len(phrase.words)
        return found

    def _kinds(self, opening: tuple[str, ...], word: str) -> frozenset[str]:
        # An ending may move the accent: "manda", "mándalo".
        plain = without_accents(word[:_LONGEST_STEM])
        stems = (f"{plain[:size]}*" for size in range(len(plain), _SHORTEST_STEM - 1, -1))
        by_stem = next((kinds for stem in stems if (kinds := self._table.get((*opening, stem)))), frozenset())
        return self._table.get((*opening, word)) or by_stem


def clauses_of(phrases: Sequence[Listed]) -> list[PlainClause]:
    """Cut at stops, before a "but", and after a yes or a no that opens a clause."""
    clauses: list[PlainClause] = []
    for phrase in phrases:
        last = clauses[-1] if clauses else None
        if phrase.has("stop"):
            for clause in clauses[-1:]:
                clause.stops |= phrase.kinds
            continue
        if last is None or last.stops or phrase.has("contrast") or _is_answered(last, phrase):
            clauses.append(PlainClause(last.sentence + ("end" in last.stops) if last else 0))
        clauses[-1].phrases.append(phrase)
    return clauses


def _is_answered(clause: PlainClause, following: Listed) -> bool:
    # The Spanish "si" may be an "if", and its "no" may deny the next word.
    only = clause.phrases[0]
    is_answer = len(clause.phrases) == 1 and only.has("yes", "no") and not only.has("condition", "negator")
    return is_answer and not following.has("negator", "question", "condition_end", "small")
