"""Decides which slot each value in a clause is for, and whether any word is left unexplained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any

from cuecard.core.commands import AddItem, Command, RemoveItem, SetSlot
from cuecard.language.numbers import Number, fold
from cuecard.language.reader.forms import Blank, Form
from cuecard.language.reader.mentions import Mention, Source, is_possessive, text_mentions, typed_mentions
from cuecard.language.reader.message import Token
from cuecard.language.wording import wording

ASKED = 1.25
"""What it counts for a slot that its question is the one being answered."""
HINT = 1.5
OPTIONAL = 0.5
"""What it counts against a slot that nothing points to, that it need not be filled."""
CLEAR = 1.0
"""A lead over the next slot that leaves no doubt."""
WINDOW = 6
LONGEST_PLACE = 3


@dataclass
class Filling:
    commands: list[Command] = field(default_factory=list)
    again: list[list[Command]] = field(default_factory=list)
    """Values for further runs of the flow, as in "50 to Mia and 20 to Bob"."""
    left: list[Token] = field(default_factory=list)
    """Words that nothing explains."""
    doubts: list[str] = field(default_factory=list)
    loose: list[Token] = field(default_factory=list)
    """Ordinary words that were taken for a text only because nothing else explains them."""
    used: set[int] = field(default_factory=set)
    """The places of the words that became values."""
    stray: bool = False
    """A number, time or declared value found no slot."""

    @property
    def clean(self) -> bool:
        return not (self.left or self.doubts or self.again)


@dataclass(frozen=True)
class Setting:
    """The form that is being filled, and how far it has come."""

    form: Form
    values: Mapping[str, Any] = field(default_factory=dict)
    asked: str | None = None
    correcting: bool = False


@dataclass(eq=False)
class _Pick:
    mention: Mention
    blank: Blank
    value: Any
    score: float
    rivals: list[Blank]
    """Other slots that it fits nearly as well."""


def fill(source: Source, tokens: Sequence[Token], setting: Setting) -> Filling:
    return _Filler(source, tokens, setting).run()


class _Filler:
    def __init__(self, source: Source, tokens: Sequence[Token], setting: Setting) -> None:
        self.source, self.tokens = source, tokens
        self.form, self.values, self.asked = setting.form, setting.values, setting.asked
        self.correcting = setting.correcting or any(token.has("change", "replaced") for token in tokens)
        self.blanks = [blank for blank in self.form.blanks.values() if blank.type not in ("bool", "record")]
        self.result = Filling()
        self.used = self.result.used
        self.mentions: list[Mention] = []

    def run(self) -> Filling:
        self.mentions = [m for m in typed_mentions(self.source, self.tokens, self.form) if not self._idle(m)]
        picks = self._assign([m for m in self.mentions if self._options(m)], [])
        # A figure that fits no slot may be part of a text, as in "12 High Street".
        taken = {at for m in self.mentions if m.kind != "number" or self._options(m) for at in m.places}
        free = {
            at for at, token in enumerate(self.tokens) if at not in taken and self._may_be_text(at, token)
        }
        several = any(blank.slot.type == "list" or "person" in blank.roles for blank in self.blanks)
        texts = text_mentions(self.source, self.tokens, free, lists=several)
        self.mentions += texts
        picks += self._assign(texts, picks)
        self._write(sorted(picks, key=lambda pick: pick.mention.first))
        unused = [m for m in self.mentions if m.kind != "text" and not self.used.issuperset(m.places)]
        self.result.stray = bool(unused)
        odd = {at for mention in unused for at in mention.places}
        self.result.left = [
            token
            for at, token in enumerate(self.tokens)
            if at not in self.used and (at in odd or not self._explained(at, token))
        ]
        return self.result

    def _explained(self, at: int, token: Token) -> bool:
        if token.has("negator", "refusal"):
            return False
        if (
            token.stem in self.source.lexicon.viewing - self.form.own
            and at
            and self.tokens[at - 1].has("determiner")
        ):
            return False
        if token.has("fetching") and not token.opens:
            return True
        if token.carrier or token.has("thanks", "greeting") or self.form.knows(token, self.source.lexicon):
            return True
        if (
            token.has("contrast", "another", "add", "someone", "inquiry", "asking")
            or token.phrase in self.source.lexicon.cues
        ):
            return True
        # "65 is fine" and "good restaurants" differ in what follows.
        return token.has("ok", "yes", "no") and all(after.marks for after in self.tokens[at + 1 : at + 2])

    def _may_be_text(self, at: int, token: Token) -> bool:
        if token.name:
            beside = [self.tokens[n] for n in (at - 1, at + 1) if 0 <= n < len(self.tokens)]
            return any(word.name and not self._explained(at, word) for word in (token, *beside))
        if token.has("relation") or (
            not token.carrier and not token.has("naming") and _after_naming(self.tokens, at)
        ):
            return True
        return not (token.marks - {"information", "chatter", "parting"} or self._explained(at, token))

    def _idle(self, mention: Mention) -> bool:
        """Whether it is a small word used as one, like the "one" of "find me one"."""
        words = self.tokens[mention.first : mention.end]
        if mention.kind == "number" and all(
            w.phrase != w.word and w.has(*self.source.lexicon.acts) for w in words
        ):
            return True
        if not all(word.carrier for word in words) or mention.kind not in (
            "number",
            "choice",
        ):
            return False
        return not any(score >= 1 for _, _, score in self._options(mention))

    def _before(self, mention: Mention) -> list[Token]:
        """The words before a mention, nearest first, back to another value or a stop."""
        others = {at for other in self.mentions if other.kind != "text" for at in other.places}
        found = []
        for at in range(mention.first - 1, max(mention.first - WINDOW, 0) - 1, -1):
            if at in others or self.tokens[at].name or self.tokens[at].has("stop", "joiner"):
                break
            found.append(self.tokens[at])
        return found

    def _cue(self, mention: Mention) -> str:
        cues, before = self.source.lexicon.cues, self._before(mention)
        if mention.kind != "text" and self.tokens[mention.first].word in cues:
            return self.tokens[mention.first].word
        if mention.kind == "choice" and before and before[0].word in cues:
            return before[0].word
        if (
            mention.kind == "choice"
            and mention.first > 1
            and is_possessive(*self.tokens[mention.first - 2 : mention.first])
        ):
            return self.source.lexicon.possessive
        before = [token for token in before if not token.has("determiner") or token.has("naming")]
        pair = "".join(token.word for token in before[1::-1])
        return pair if pair in cues else before[0].phrase if before else ""

    def _options(self, mention: Mention) -> list[tuple[Blank, Any, float]]:
        """The slots that can hold a mention, likeliest first."""
        cue = "" if mention.side else self._cue(mention)
        options = [
            (blank, value, self._score(mention, blank, cue))
            for blank in self.blanks
            if (value := self._value(mention, blank)) is not None
            and (mention.kind != "text" or self._admits(mention, blank, cue))
            and not (cue in blank.against and not self._is_news(mention, blank))
        ]
        return sorted(options, key=lambda option: -option[2])

    def _is_news(self, mention: Mention, blank: Blank) -> bool:
        """Whether the "to" before a value belongs to "change it to" or to an answer, and so names no side."""
        changes = any(token.has("change") for token in self._before(mention))
        return changes or blank.name == self.asked or mention.kind == "number"

    def _score(self, mention: Mention, blank: Blank, cue: str) -> float:
        score = (
            ASKED * (blank.name == self.asked) + blank.cues.get(cue, 0) + HINT * self._hinted(mention, blank)
        )
        score += 2 * HINT * (mention.side in blank.roles) - HINT * (cue in blank.against)
        score -= OPTIONAL * bool(blank.step and blank.step.optional and not score)
        if mention.kind == "text":
            return score + CLEAR * ("code" in blank.roles and any(map(str.isdigit, mention.value)))
        # The slot's own name: "check out on Monday", "two tickets".
        lead = [token.stem for token in (self.tokens[mention.first], *self._before(mention))][::-1]
        after = [token.stem for token in self.tokens[mention.end : mention.end + 1] if not token.carrier]
        score += HINT * (
            bool(set(pairwise(lead)) & set(pairwise(blank.title))) + bool(set(after) & set(blank.title))
        )
        return score + HINT * (
            mention.kind == "number" and mention.value.kind == "money" and "money" in blank.roles
        )

    def _hinted(self, mention: Mention, blank: Blank) -> bool:
        near = [*self._before(mention), *self.tokens[mention.end : mention.end + 1]]
        return any(
            (
                t.stem in blank.hints
                or (not t.word.isascii() and any(hint.startswith(t.word) for hint in blank.hints))
            )
            and not t.carrier
            and t.stem not in self.form.purpose
            for t in near
        )

    def _value(self, mention: Mention, blank: Blank) -> Any:
        """The mention as the slot's type, or None."""
        kind, value = mention.kind, mention.value
        if kind == "choice":
            return blank.choices.get(value)
        if kind == "number":
            return self._number(value, blank) if self._counts(mention, blank) else None
        if kind == blank.type:
            return value
        if kind == "datetime" and blank.type in ("date", "time"):
            return getattr(value, blank.type)()
        old = self.values.get(blank.name)
        if blank.type == "datetime" and isinstance(old, datetime) and kind in ("date", "time"):
            day, clock = (value, old.time()) if kind == "date" else (old.date(), value)
            return datetime.combine(day, clock, self.source.situation.now.tzinfo)
        return None

    def _counts(self, mention: Mention, blank: Blank) -> bool:
        """Whether a number is in the slot's own unit: "one week" is no answer to "how many days"."""
        number, last = mention.value, self.tokens[mention.end - 1]
        spans = [m for m in self.source.moments() if m.kind == "duration" and m.start <= number.start < m.end]
        unit = fold(self.source.text[number.end : max([last.end, *(span.end for span in spans)])]).strip()
        measures = wording("zh", "numbers")["measures"]
        if unit.isascii():
            return not spans or not unit or self.source.lexicon.stem(unit.split()[0]) in blank.hints
        return any(unit[0] in hint for hint in blank.hints) or (not spans and unit[0] in measures)

    def _number(self, number: Number, blank: Blank) -> Any:
        if (
            self.source.is_foreign(number)
            or number.kind == "ordinal"
            or (number.kind == "money" and "count" in blank.roles)
        ):
            return None
        if number.kind == "percent" and blank.roles & {"money", "count"}:
            return None
        if blank.type == "float":
            return number.value
        whole = int(number.value) if number.value == number.value.to_integral_value() else None
        return whole if blank.type == "int" else blank.choices.get((str(number.value),))

    def _admits(self, mention: Mention, blank: Blank, cue: str) -> bool:
        """Whether there is reason enough to take these words for a slot's text."""
        words = [self.tokens[at] for at in mention.places]
        figures = any(c.isdigit() or c == "@" for c in mention.value)
        if "code" in blank.roles and (figures or not blank.roles & {"title", "prose"}):
            return figures
        if words[0].word[0].isdigit() and len(words) == 1 and blank.roles & {"person", "place"}:
            return False
        if blank.name == self.asked:
            opens = all(token.has("determiner", "change") for token in self._before(mention))
            plain = len(words) <= 3 and (opens or cue in blank.cues)
            return plain or self._named(mention) or not blank.roles & {"person", "place"}

        if blank.slot.type == "list":
            return any(token.has("add", "remove", "replaced") for token in self.tokens) or cue in blank.cues
        if "prose" in blank.roles:
            return False
        if any(word.has("relation") for word in words) and "person" not in blank.roles:
            return False
        if all(self.source.is_name(word) or word.carrier for word in words) or any(w.name for w in words):
            person = (words[0].name or words[0].has("relation")) and (
                "person" in blank.roles or not words[0].word.isascii()
            )
            return cue in blank.cues or self.correcting or person or self._hinted(mention, blank)
        if "naming" in self.source.lexicon.marks.get(cue, ()):
            return cue in blank.cues
        cued = blank.cues.get(cue, 0) > 1 and "person" in blank.roles
        return cued and len(words) <= 2 and self._ends_clause(mention)

    def _ends_clause(self, mention: Mention) -> bool:
        return all(
            (token.marks and not token.has("determiner"))
            or any(m.first == mention.end for m in self.mentions)
            for token in self.tokens[mention.end : mention.end + 1]
        )

    def _assign(self, mentions: list[Mention], earlier: list[_Pick]) -> list[_Pick]:
        picks: list[_Pick] = []
        ranked = [(mention, options) for mention in mentions if (options := self._options(mention))]
        for mention, options in sorted(ranked, key=lambda pair: (not self._named(pair[0]), -pair[1][0][2])):
            if self._rejected(mention, options[0][0]):
                continue
            if mention.kind == "datetime" and {"date", "time"} == {blank.type for blank, _, _ in options}:
                for kind in ("date", "time"):
                    picks += self._choose(mention, [o for o in options if o[0].type == kind], picks + earlier)
            else:
                picks += self._choose(mention, options, picks + earlier)
        return picks

    def _named(self, mention: Mention) -> bool:
        words = [self.tokens[at] for at in mention.places]
        return mention.kind != "text" or all(
            word.carrier or word.has("link") or word.word[0].isdigit() or self.source.is_name(word)
            for word in words
        )

    def _rejected(self, mention: Mention, blank: Blank) -> bool:
        """Whether the customer names a value only to refuse it, or to count from it."""
        before = [token for token in self._before(mention) if not token.carrier]
        if before and before[0].has("negator", "replaced", "refusal") and blank.slot.type != "list":
            self.used.update(
                mention.places, (at for at, t in enumerate(self.tokens) if t.phrase == before[0].phrase)
            )
            return True
        beside = [*before[:1], *self.tokens[mention.end : mention.end + 1]]
        return mention.kind == "number" and any(token.has("relative", "add") for token in beside)

    def _choose(
        self, mention: Mention, options: list[tuple[Blank, Any, float]], picks: list[_Pick]
    ) -> list[_Pick]:
        held = {pick.blank.name: pick for pick in picks if pick.blank.slot.type != "list"}
        rival = held.get(options[0][0].name)
        clear = len(options) == 1 or options[0][2] - options[1][2] >= CLEAR
        if not (
            rival and (clear or self._between(rival.mention, mention) & {"either"}) and self._named(mention)
        ):
            options = [option for option in options if option[0].name not in held]
        if not options:
            return []
        blank, value, score = options[0]
        lead = score - options[1][2] if len(options) > 1 else CLEAR
        if lead < 0.2:
            return []
        return [_Pick(mention, blank, value, score, [o[0] for o in options[1:] if score - o[2] < CLEAR])]

    def _between(self, one: Mention, other: Mention) -> set[str]:
        start, end = min(one.end, other.end), max(one.first, other.first)
        return {mark for token in self.tokens[start:end] for mark in token.marks}

    def _write(self, picks: list[_Pick]) -> None:
        for blank in self.blanks:
            own = [pick for pick in picks if pick.blank is blank]
            if own and blank.slot.type == "list":
                self._write_list(blank, own)
            elif own := self._settle(blank, own):
                self.result.commands.append(SetSlot(blank.name, own[0].value))
                self.result.again += [[] for _ in own[1 + len(self.result.again) :]]
                for run, pick in zip(self.result.again, own[1:], strict=False):
                    run.append(SetSlot(blank.name, pick.value))
        for pick in picks:
            self.used.update(pick.mention.places)
            mention, filled = pick.mention, [other.blank for other in picks if other.score > CLEAR]
            if not all(rival in filled for rival in pick.rivals) or (
                mention.kind == "text" and pick.score < CLEAR / 2 and not self.correcting
            ):
                self.result.doubts.append(f"'{pick.value}' may not be for {pick.blank.name}")
            if (
                "place" in pick.blank.roles
                and len(mention.places) > LONGEST_PLACE
                and not pick.value[0].isdigit()
            ):
                self.result.doubts.append(f"'{pick.value}' may be more than a place")
            if not self._named(pick.mention):
                self.result.loose += self.tokens[pick.mention.first : pick.mention.end]
                self.result.doubts.append(f"'{pick.value}' may not be a value")

    def _settle(self, blank: Blank, picks: list[_Pick]) -> list[_Pick]:
        """Of several values for one slot: the one that is meant, one for each run, or none."""
        picks = list({pick.value: pick for pick in picks}.values())
        if len(picks) < 2:
            return picks
        between = self._between(picks[0].mention, picks[-1].mention)
        new = [pick for pick in picks if not same(pick.value, self.values.get(blank.name))]
        if self.correcting and len(new) == 1 and "either" not in between:
            return new
        self.result.doubts.append(f"there are several values for {blank.name}")
        if "either" in between:
            return []
        if between & {"change", "no"}:
            return picks[-1:]
        if "joiner" in between:
            return picks
        first, second = sorted(picks, key=lambda pick: -pick.score)[:2]
        return [first] if first.score - second.score >= CLEAR / 2 else []

    def _write_list(self, blank: Blank, picks: list[_Pick]) -> None:
        old = self.values.get(blank.name) or []
        edits: list[Command] = []
        verb = ""
        for at, token in enumerate(self.tokens):
            if token.has("add", "remove", "negator", "replaced") and not (verb and token.has("joiner")):
                verb = "add" if token.has("add") else "remove"
                self.used.add(at)
            for pick in (pick for pick in picks if pick.mention.first == at):
                kept = next((item for item in old if same(item, pick.value)), pick.value)
                edits.append(
                    RemoveItem(blank.name, kept) if verb == "remove" else AddItem(blank.name, pick.value)
                )
        added = [edit.value for edit in edits if isinstance(edit, AddItem)]
        if old and verb:
            self.result.commands += edits
        elif added:
            self.result.commands.append(SetSlot(blank.name, added))
            if old and not self.correcting and blank.name != self.asked:
                self.result.doubts.append(f"the items may be meant to join {blank.name}")


def _after_naming(tokens: Sequence[Token], at: int) -> bool:
    before = next(
        (t for t in reversed(tokens[max(0, at - WINDOW) : at]) if t.carrier or t.has("naming")), None
    )
    return bool(before and before.has("naming"))


def same(one: Any, other: Any) -> bool:
    """Whether two values mean the same, whatever their case or kind of number."""
    if isinstance(one, str) or isinstance(other, str):
        return str(one).casefold() == str(other).casefold()
    if isinstance(one, int | float | Decimal) and isinstance(other, int | float | Decimal):
        return Decimal(str(float(one))) == Decimal(str(float(other)))
    return bool(one == other)
