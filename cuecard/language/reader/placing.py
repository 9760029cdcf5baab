"""Which slots a mention could be for, and how strongly the words around it point to each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from cuecard.language.numbers import Number
from cuecard.language.numerals import fold
from cuecard.language.reader.forms import Blank, FlowForm
from cuecard.language.reader.mentions import Mention, MessageText, is_possessive
from cuecard.language.reader.message import Token
from cuecard.language.wording import wording

ASKED = 1.25
"""What it counts for a slot that its question is the one being answered."""
HINT = 1.5
"""What a word about the slot counts, near the value."""
OPTIONAL = 0.5
"""What it counts against a slot that nothing points to, that it need not be filled."""
WINDOW = 6


@dataclass(frozen=True)
class Setting:
    """The form that is being filled, and how far it has come."""

    form: FlowForm
    values: Mapping[str, Any] = field(default_factory=dict)
    asked: str | None = None
    correcting: bool = False


class Placement(NamedTuple):
    blank: Blank
    value: Any
    score: float


class Placer:
    def __init__(
        self, source: MessageText, tokens: Sequence[Token], setting: Setting, typed: list[Mention]
    ) -> None:
        self._source, self._tokens, self._setting = source, tokens, setting
        self._typed = {at for mention in typed for at in mention.places}
        self.blanks = [
            blank for blank in setting.form.blanks.values() if blank.type not in ("bool", "record")
        ]

    def placements(self, mention: Mention) -> list[Placement]:
        """The slots that can hold a mention, likeliest first."""
        before = self.before(mention)
        cue = "" if mention.side else self._cue(mention, before)
        # The "to" of "change it to savings" says nothing about direction.
        directed = mention.kind != "number" and not any(token.has("change") for token in before)
        found = [
            Placement(blank, value, self._score(mention, blank, before, cue))
            for blank in self.blanks
            if (value := self._value(mention, blank)) is not None
            if not (directed and cue in blank.against and blank.name != self._setting.asked)
            if mention.kind != "text" or self._admits(mention, blank, before, cue)
        ]
        return sorted(found, key=lambda placement: -placement.score)

    def before(self, mention: Mention) -> list[Token]:
        """The words before a mention, nearest first, back to another value or a stop."""
        found = []
        for at in reversed(range(max(mention.first - WINDOW, 0), mention.first)):
            if at in self._typed or self._tokens[at].name or self._tokens[at].has("stop", "joiner"):
                break
            found.append(self._tokens[at])
        return found

    def is_plain(self, mention: Mention) -> bool:
        """Whether it is a value by its very form: typed, a name or a code, and not just ordinary words."""
        return mention.kind != "text" or all(
            word.carrier or word.has("link") or not word.word.isalpha() or self._source.is_name(word)
            for word in self._tokens[mention.first : mention.end]
        )

    def _after(self, mention: Mention) -> Sequence[Token]:
        return self._tokens[mention.end : mention.end + 1]

    def _cue(self, mention: Mention, before: list[Token]) -> str:
        """The word that introduces a mention, such as "to"."""
        lexicon, first = self._source.lexicon, self._tokens[mention.first]
        if mention.kind != "text" and first.word in lexicon.cues:
            return first.word
        if mention.kind == "choice" and before:
            if before[0].word in lexicon.cues:
                return before[0].word
            if mention.first > 1 and is_possessive(self._tokens[mention.first - 2], before[0]):
                return lexicon.possessive
        before = [token for token in before if not token.has("determiner", "relation")]
        pair = "".join(token.word for token in before[1::-1])
        return pair if pair in lexicon.cues else before[0].phrase if before else ""

    def _score(self, mention: Mention, blank: Blank, before: list[Token], cue: str) -> float:
        signs = (
            self._hinted(mention, blank, before) + 2 * (mention.side in blank.roles) - (cue in blank.against)
        )
        if mention.kind == "text":
            signs += "code" in blank.roles and any(map(str.isdigit, mention.value))
        else:
            # The slot's own name, as in "check out on Monday" and "two tickets".
            lead = [token.stem for token in (self._tokens[mention.first], *before)][::-1]
            signs += not set(pairwise(lead)).isdisjoint(pairwise(blank.title))
            signs += any(token.stem in blank.title and not token.carrier for token in self._after(mention))
            signs += mention.kind == "number" and mention.value.kind == "money" and "money" in blank.roles
        score = HINT * signs + ASKED * (blank.name == self._setting.asked) + blank.cues.get(cue, 0)
        return score or -OPTIONAL * bool(blank.step and blank.step.optional)

    def _hinted(self, mention: Mention, blank: Blank, before: list[Token]) -> int:
        near = [t for t in (*before, *self._after(mention)) if not t.carrier]
        stems = {token.stem for token in near} - self._setting.form.purpose
        chinese = tuple(stem for stem in stems if not stem.isascii())
        return any(hint in stems or hint.startswith(chinese) for hint in blank.hints)

    def _value(self, mention: Mention, blank: Blank) -> Any:
        """The mention as the slot's type, or None."""
        kind, value = mention.kind, mention.value
        if kind == "choice":
            return blank.choices.get(value)
        if kind == "number":
            return self._number(value, blank) if self._has_unit_of(mention, blank) else None
        if kind == blank.type:
            return value
        if kind == "datetime" and blank.type in ("date", "time"):
            return getattr(value, blank.type)()
        old = self._setting.values.get(blank.name)
        if blank.type == "datetime" and isinstance(old, datetime) and kind in ("date", "time"):
            day, clock = (value, old.time()) if kind == "date" else (old.date(), value)
            return datetime.combine(day, clock, self._source.situation.now.tzinfo)
        return None

    def _number(self, number: Number, blank: Blank) -> Any:
        barred = {"money": {"count"}, "percent": {"money", "count"}}.get(number.kind, set())
        if number.kind == "ordinal" or barred & blank.roles or self._source.is_foreign(number):
            return None
        if blank.type == "float":
            return number.value
        if blank.type == "int":
            return int(number.value) if number.value == number.value.to_integral_value() else None
        return blank.choices.get((str(number.value),))

    def _has_unit_of(self, mention: Mention, blank: Blank) -> bool:
        """Whether a number is in the slot's own unit: "one week" is no answer to "how many days"."""
        lexicon, form = self._source.lexicon, self._setting.form
        stuck = fold(self._source.text[mention.value.end : self._tokens[mention.end - 1].end])
        after = "".join(token.stem for token in self._after(mention))
        unit = stuck[:1] or (after if after.isascii() else after[0])
        if unit not in lexicon.units:
            return not stuck or unit in form.characters or unit in wording("zh", "numbers")["measures"]
        own = lexicon.units.intersection(
            blank.hints | {c for hint in blank.hints if not hint.isascii() for c in hint}
        )
        return unit in own if own else not blank.roles & {"money", "count"}

    def _admits(self, mention: Mention, blank: Blank, before: list[Token], cue: str) -> bool:
        """Whether there is reason enough to take these words for a slot's text."""
        words, roles = self._tokens[mention.first : mention.end], blank.roles
        figures = any(character.isdigit() or character == "@" for character in mention.value)
        if "code" in roles and (figures or not roles & {"title", "prose"}):
            # A reference may be all letters, and is then written in capitals.
            return figures or (
                blank.name == self._setting.asked and len(words) == 1 and self.is_plain(mention)
            )
        if words[0].word[0].isdigit() and len(words) == 1 and roles & {"person", "place"}:
            return False
        if blank.name == self._setting.asked:
            # "With Dr Wong" names someone else than the one whose name was asked.
            if "title" in roles and cue not in blank.cues and any(token.has("with") for token in before[:2]):
                return False
            opens = cue in blank.cues or all(token.has("determiner", "change") for token in before)
            return (opens and len(words) <= 3) or self.is_plain(mention) or not roles & {"person", "place"}
        if blank.slot.type == "list":
            return cue in blank.cues or any(token.has("add", "remove", "replaced") for token in self._tokens)
        relative = any(word.has("relation") for word in words)
        if "prose" in roles or (relative and "person" not in roles):
            return False
        if any(word.name for word in words) or all(
            word.carrier or self._source.is_name(word) for word in words
        ):
            alone = not roles and sum(other.type == "text" for other in self.blanks) == 1
            evident = words[0].name and ("person" in roles or alone or not words[0].word.isascii())
            evident |= relative and not self._setting.asked
            return (
                cue in blank.cues
                or self._setting.correcting
                or evident
                or bool(self._hinted(mention, blank, before))
            )
        if before and before[0].has("naming"):
            return cue in blank.cues
        ends = mention.end in self._typed or all(
            t.marks and not t.has("determiner") for t in self._after(mention)
        )
        return cue in blank.learned and len(words) <= 2 and ends
