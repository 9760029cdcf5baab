"""Gives each value in some words to the one slot that it can be for, and tells which words are left over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from cuecard.core.commands import SetSlot
from cuecard.language.reader.forms import Blank, FlowForm, cue_at
from cuecard.language.reader.mentions import Mention, MessageText, typed_mentions
from cuecard.language.reader.message import NEUTRAL, SELECTING, TURNING, Token, has, is_han


def same(one: Any, other: Any) -> bool:
    """Whether two values mean the same, whatever their case or kind of number."""
    if isinstance(one, int | float | Decimal) and isinstance(other, int | float | Decimal):
        return float(one) == float(other)
    return bool(one == other) or str(one).casefold() == str(other).casefold()


@dataclass
class SlotFilling:
    """What some words give to a form. `held` are its present values, and `asked` is its waiting question."""

    source: MessageText
    tokens: Sequence[Token]
    form: FlowForm
    held: Mapping[str, Any] = field(default_factory=dict)
    asked: str | None = None
    corrects: bool = False

    def __post_init__(self) -> None:
        self.doubts: list[str] = []
        self.placed: dict[Mention, Blank] = {}
        self._known = self.form.words.union(*(blank.hints for blank in self.form.blanks.values()))
        typed = [
            half for m in typed_mentions(self.source, self.tokens, self.form) for half in self._halves(m)
        ]
        for mention in sorted([*typed, *self._names(typed)], key=lambda mention: mention.first):
            self._place(mention)
        old = self._replaced()
        used = old | {at for mention in self.placed for at in range(mention.first, mention.end)}
        self.stray = [
            m for m in typed if m not in self.placed and m.first not in old and not self._is_small(m)
        ]
        """The typed values that have no slot, or several."""
        # The words of a slot that gets no value here may be its value, as "suite" is of "Standard or suite?".
        about = [b for b in self.form.blanks.values() if b.name == self.asked or b in self.placed.values()]
        titles = [blank.title for blank in self.form.blanks.values() if blank.type != "bool"]
        self._known = self.form.words.union(*titles, *(blank.hints for blank in about))
        self.left = [t for at, t in enumerate(self.tokens) if at not in used and not self._explains(at)]
        """The words that are neither a value, nor a neutral frame, nor the flow's own."""
        self.doubts += ["a value has no slot"] * bool(self.stray)
        # That an example has a numeral does not make it idle, though the flow's name may have one.
        unused = [t for at, t in enumerate(self.tokens) if at not in used and t.base not in self.form.purpose]
        self.doubts += ["a numeral was not read"] * any(t.numeral and not t.marks for t in unused)
        self.doubts += ["a word may be mistyped"] * any(token.mended for token in self.tokens)

    @property
    def commands(self) -> list[SetSlot]:
        """One for each slot, in the flow's order. A value that a word left over bears on is not taken."""
        found = [] if has(self.left, *TURNING, "ok") else [m for m in self.placed if not self._is_touched(m)]
        values = {
            b: [self._value(m, b) for m in found if self.placed[m] is b] for b in self.form.blanks.values()
        }
        return [SetSlot(b.name, own if b.slot.type == "list" else own[0]) for b, own in values.items() if own]

    def _is_touched(self, mention: Mention) -> bool:
        """As in "50 pesos", "Friday is taken", "their savings" and "my friend's savings"."""
        before, after = self.tokens[: mention.first][-2:], self.tokens[mention.end :]
        is_owned = has(before[1:], "copula") and before[0].end == before[1].start and not before[0].carrier
        beside = [*before[-1:], *[t for t in after if not t.has("copula", "small", "another", "counted")][:1]]
        return (is_owned and mention.kind == "choice") or any(token in self.left for token in beside)

    def _explains(self, at: int) -> bool:
        token, before, ending = self.tokens[at], self.tokens[:at][-1:], self.source.lexicon.ongoing
        if token.has(*SELECTING) and not token.carrier:
            return False
        if token.has(*TURNING) and not token.has("change"):
            is_own = " ".join(t.word for t in self.tokens[at : at + 2]) in self.form.words
            is_but = not at and token.has("contrast") and self.corrects
            return is_own or is_but or token.stem in self.form.verbs
        # "Friday is fine" takes Friday, but "the debit card is fine" may spare it.
        approves = token.has("ok") and any(mention.kind != "choice" for mention in self.placed)
        is_object = token.has("object") and any(t.stem in self.form.verbs for t in before)
        is_doing = token.has("subject") and any(t.word.endswith(ending) for t in self.tokens[at + 1 : at + 3])
        is_held = self.corrects and f"{token.word.title()} " in str(self.held)  # "Ava's birthday is..."
        is_view = self.form.shows and token.has("viewing", "what") and not has(before, "determiner")
        is_neutral = token.has(*NEUTRAL, "another", "thanks")
        return any((is_neutral, approves, is_object, is_doing, is_held, is_view)) or self._knows(token.base)

    def _knows(self, word: str) -> bool:
        lexicon = self.source.lexicon
        if word in self._known or word.removesuffix(lexicon.ongoing) in self._known:
            return True
        return bool(is_han(word)) and all(part in self._known or lexicon.has(part, *NEUTRAL) for part in word)

    def _halves(self, mention: Mention) -> list[Mention]:
        """A range is two values if the flow has two slots of its kind, and so is a day with its hour."""
        types = [blank.type for blank in self.form.blanks.values()]
        match mention.value.readings if mention.kind == "unclear" else mention.value:
            case [(start, end)] if mention.kind == "unclear" and types.count(type(start).__name__) == 2:
                halves = [start, end]
            case datetime() as moment if "datetime" not in types:
                halves = [moment.date(), moment.time()]
            case _:
                return [mention]
        return [replace(mention, kind=type(half).__name__, value=half) for half in halves]

    def _names(self, typed: list[Mention]) -> list[Mention]:
        """Runs of names, and ids. A name may hold small words, as "Bank of Elm" does."""
        tokens, taken = self.tokens, {at for m in typed for at in range(m.first, m.end)}
        found: list[Mention] = []
        for at, token in enumerate(tokens):
            is_new = token.name or not self._knows(token.base)
            if at in taken or not (token.code or (is_new and self.source.is_name(token))):
                continue
            links = found and all(
                t.has("link") or t.start == tokens[at - 2].end for t in tokens[found[-1].end : at]
            )
            if links and not token.code and not tokens[found[-1].first].code:
                found[-1].end = at + 1
            else:
                found.append(Mention(at, at + 1, "text", None))
        return found

    def _value(self, mention: Mention, blank: Blank) -> Any:
        """What the slot would hold, or None if the mention is not of its type."""
        value, held = mention.value, self.held.get(blank.name)
        match mention.kind, blank.type:
            case "choice", _:
                return blank.choices.get(value)
            case "text", "text" | "name":  # "My wife Sue" is called Sue.
                words = self.tokens[mention.first : mention.end]
                words = [token for token in words if blank.type == "text" or not token.has("relation")]
                return self.source.written(words) if words else None
            case "number", "money":
                return value.text
            case "number", "int" | "float" if value.kind != "ordinal" and not self.source.is_foreign(value):
                # An amount of money is no count, unless no other slot could take it.
                numeric = [b for b in self.form.blanks.values() if b.type in ("int", "float", "money")]
                is_count = value.value % 1 == 0 and not (value.currency and len(numeric) > 1)
                return value.value if blank.type == "float" else int(value.value) if is_count else None
            case "time", "datetime" if isinstance(held, datetime):
                return datetime.combine(held.date(), value, held.tzinfo)
        return value if mention.kind == blank.type else None

    def _place(self, mention: Mention) -> None:
        """Give it to the slot that the words around point to, or else the expected one, or the only one."""
        cue, lexicon = cue_at(self.tokens, mention.first), self.source.lexicon
        ways = {word for _, own in lexicon.ends for word in own}
        fitting = [blank for blank in self.form.blanks.values() if self._value(mention, blank) is not None]
        if cue in ways and not self.corrects:  # "From Mia" names no recipient.
            fitting = [blank for blank in fitting if cue in blank.cues or not blank.cues & ways]
        named, cued = self._named(mention, fitting), [blank for blank in fitting if cue in blank.cues]
        asked = [blank for blank in fitting if blank.name == self.asked]
        held = [blank for blank in fitting if self.corrects and self.held.get(blank.name) is not None]
        # After "sorry, I meant", a name is for a question that was answered.
        expected = (held, asked) if mention.kind == "text" else (asked, held)
        is_led = cue in self.form.verbs or lexicon.has(cue, "preposition")
        only = fitting if mention.kind != "text" or is_led or self.tokens[mention.first].code else []
        # With nothing to say that it is the day of return, a day is the first one.
        first = [b for b in fitting if b not in self.placed.values()][: mention.kind == "date"]
        is_half = any((other.first, other.kind) == (mention.first, mention.kind) for other in self.placed)
        tiers = (first * is_half, named, cued, *expected, only, first)
        found = next((own for own in tiers if len(own) == 1), [])
        is_meant = mention.kind != "number" or not self._is_small(mention) or found in (named, asked, held)
        is_whole = not mention.rest or self._knows(mention.rest) or lexicon.has(mention.rest, "counted")
        if found and is_whole and is_meant:
            self.placed[mention] = found[0]
            is_guess = found is first or (bool(asked) and len({*asked, *held}) > 1)
            if is_guess or not self._is_plain(mention, is_named=found is named, is_only=found is only):
                self.doubts.append(f"it is not plain that {found[0].name} is meant, and no more")

    def _is_small(self, mention: Mention) -> bool:
        """Whether it may be a mere word of grammar, as "one" is."""
        return all(token.carrier for token in self.tokens[mention.first : mention.end])

    def _is_plain(self, mention: Mention, *, is_named: bool, is_only: bool) -> bool:
        """Whether a placed value can be nothing else. `is_only` says that it had just one slot to go to."""
        words, blank = self.tokens[mention.first : mention.end], self.placed[mention]
        types, lexicon = [other.type for other in self.form.blanks.values()], self.source.lexicon
        if mention.kind == "text":  # Only a name or an id where the author's texts have one.
            is_name = all((word.name or word.code) and not word.marks for word in words)
            is_cued = cue_at(self.tokens, mention.first) in blank.cues
            return is_name and is_cued and types.count("text") + types.count("name") == 1
        if mention.kind != "number":  # "Today" may be a manner of speaking, and "Friday evening" is more.
            is_today = mention.value == self.source.situation.now.date() and blank.name != self.asked
            is_day = mention.kind == "date" and not any(word.word[0].isdigit() for word in words[-3:])
            return not (is_today or (is_day and any(word.word in lexicon.hours for word in words)))
        is_rough = has(words, "qualifier") or lexicon.has(words[-1].word[-1], "qualifier")
        if is_rough or mention.value.kind == "percent":
            return False
        # Money is no count, and a number after the verb counts the verb's object: "book one".
        if mention.value.currency or self.tokens[max(mention.first - 1, 0)].stem in self.form.verbs:
            return blank.type != "int" or (is_named and not mention.value.currency)
        may_be_hour = "time" in types or "datetime" in types
        return not is_only and (is_named or blank.name == self.asked or not may_be_hour)

    def _named(self, mention: Mention, fitting: list[Blank]) -> list[Blank]:
        """The slots that have most of the words since the last value, or a number's unit."""
        start = max((other.end for other in self.placed), default=0)
        near = [*self.tokens[start : mention.first], *self.tokens[mention.end :][: mention.kind == "number"]]
        near = [token for token in near if not token.has("frame")]
        words = {t.base for t in near if t.stem not in self.form.verbs or len(fitting) > 1} | {mention.rest}
        counts = [len(words & (blank.title if mention.kind == "text" else blank.hints)) for blank in fitting]
        return [blank for blank, count in zip(fitting, counts, strict=True) if count == max(counts) > 0]

    def _replaced(self) -> set[int]:
        """The words of "not 50" in "not 50 but 65". Any other two values for one slot are neither."""
        spans: set[int] = set()
        for blank in set(self.placed.values()):
            own = [mention for mention, other in self.placed.items() if other is blank]
            if len(own) < 2 or blank.slot.type == "list":
                continue
            self.doubts.append(f"{blank.name} has several values")
            old = [m for m in own if same(self._value(m, blank), self.held.get(blank.name))]
            is_change = len(own) - len(old) == 1 and has(self.tokens, "negator", "change")
            self.placed = {m: b for m, b in self.placed.items() if m not in (old if is_change else own)}
            spans |= {at for m in old if is_change for at in range(m.first - 1, m.end + 1)}
        return spans
