"""Gives each value in some words to the one slot that it can be for, and tells which words are left over."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from cuecard.core.commands import Command, SetSlot
from cuecard.language.reader.forms import Blank, FlowForm, cue_at, is_code
from cuecard.language.reader.mentions import TIMES, Mention, MessageText, typed_mentions
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, has

_TAKES = {"number": ("int", "float", "money"), "text": ("text", "name"), "time": ("time", "datetime")}


def same(one: Any, other: Any) -> bool:
    """Whether two values mean the same, whatever their case or kind of number."""
    if isinstance(one, str) or isinstance(other, str):
        return str(one).casefold() == str(other).casefold()
    if isinstance(one, int | float | Decimal) and isinstance(other, int | float | Decimal):
        return float(one) == float(other)
    return bool(one == other)


def _without_ends(blanks: list[Blank]) -> list[Blank]:
    return [blank for blank in blanks if not blank.ends]


def _is_possessive(owner: Token, token: Token) -> bool:
    return token.word == "is" and token.start == owner.end and owner.marks <= {"relation"}


class SlotFilling:
    """What some words give to a form. `held` are its present values, and `asked` is its waiting question."""

    def __init__(
        self,
        source: MessageText,
        tokens: Sequence[Token],
        form: FlowForm,
        held: Mapping[str, Any],
        asked: str | None = None,
        *,
        corrects: bool = False,
    ) -> None:
        self._source, self._tokens, self._form = source, tokens, form
        self._held, self._asked, self._corrects = held, asked, corrects
        self.doubts: list[str] = []
        self.placed: dict[Mention, Blank] = {}
        self.stray = False
        """A typed value has no slot, or several."""
        self._used: set[int] = set()
        self._known = form.words.union(*(blank.hints for blank in form.blanks.values()))
        typed = typed_mentions(source, tokens, form)
        for mention in sorted([*typed, *self._names(typed)], key=lambda mention: mention.first):
            self._place(mention)
        self._drop_replaced()
        # The words of a slot that gets no value here may be its value, as "suite" is of "Standard or suite?".
        about = [
            blank for blank in form.blanks.values() if blank.name == asked or blank in self.placed.values()
        ]
        self._known = form.words.union(
            *(b.hints for b in about), *(b.title for b in form.blanks.values() if b.type != "bool")
        )
        self.left = [t for at, t in enumerate(tokens) if at not in self._used and not self._explains(at)]
        """The words that are neither a value, nor a neutral frame, nor the flow's own."""
        if self.left:
            self.doubts.append(f"nothing explains '{' '.join(token.word for token in self.left[:5])}'")
        if any(token.mended for token in tokens):
            self.doubts.append("a word may be mistyped")

    @property
    def commands(self) -> list[Command]:
        """One for each slot, in the flow's order. A value that touches a word left over is not trusted."""
        if has(self.left, *TURNING, "ok") or self._is_remarked_on():
            return []
        values: dict[Blank, list[Any]] = {blank: [] for blank in self._form.blanks.values()}
        for mention, blank in self.placed.items():
            if not self._is_touched(mention):
                values[blank].append(self._value(mention, blank))
        return [SetSlot(b.name, own if b.slot.type == "list" else own[0]) for b, own in values.items() if own]

    def _is_touched(self, mention: Mention) -> bool:
        """Whether a word left over bears on it: "50 pesos", "their savings", "my friend's savings"."""
        before = self._tokens[: mention.first][-2:]
        after = [token for token in self._tokens[mention.end :][:1] if not token.carrier]
        is_owned = mention.kind == "choice" and len(before) == 2 and _is_possessive(*before)
        return is_owned or any(token in self.left for token in (*before[-1:], *after))

    def _is_remarked_on(self) -> bool:
        """Whether an answer goes on to say something about its value, as "Friday is taken" does."""
        after = self._tokens[max((mention.end for mention in self.placed), default=0) :]
        return bool(self._asked) and has(after, "copula") and not has(after, "ok")

    def _explains(self, at: int) -> bool:
        token, after = self._tokens[at], self._tokens[at + 1 : at + 2]
        if token.has(*TURNING) and not token.has("change"):
            is_own = bool(after) and (token.word, after[0].word) in self._form.turned
            is_own |= token.stem in self._form.verbs
            return is_own or (at == 0 and token.has("contrast") and self._corrects)
        # "Friday is fine" takes Friday, but "the debit card is fine" may spare it.
        approves = token.has("ok") and {m.kind for m in self.placed} - {"choice"}
        is_held = self._corrects and f"{token.word.title()} " in str(self._held)
        is_view = token.has("viewing") and not self._form.confirms
        return (
            token.has(*NEUTRAL, "another", "thanks")
            or bool(approves)
            or is_view
            or self._knows(token.word)
            or is_held
        )

    def _knows(self, word: str) -> bool:
        lexicon = self._source.lexicon
        if lexicon.singular(word) in self._known or word.removesuffix("ing") in self._known:
            return True
        marks = (lexicon.marks.get(part, frozenset()) for part in word if part not in self._known)
        return not word.isascii() and all(own.intersection(NEUTRAL) for own in marks)

    def _names(self, typed: list[Mention]) -> list[Mention]:
        """Runs of names, and ids. A name may hold small words, as "Bank of Elm" does."""
        tokens, taken = self._tokens, {at for m in typed for at in range(m.first, m.end)}
        lists = any(blank.slot.type == "list" for blank in self._form.blanks.values())
        found: list[Mention] = []
        for at, token in enumerate(tokens):
            is_new = token.name or not self._knows(token.word)
            if at in taken or not (is_code(token) or (is_new and self._source.is_name(token))):
                continue
            between = tokens[found[-1].end : at] if found else ()
            links = all(t.has("link") and not (lists and t.has("joiner")) for t in between)
            links |= len(between) == 1 and _is_possessive(tokens[at - 2], between[0])
            if found and links and not is_code(token) and not is_code(tokens[found[-1].first]):
                found[-1].end = at + 1
            else:
                found.append(Mention(at, at + 1, "text", None))
        return found

    def _fits(self, mention: Mention, blank: Blank) -> bool:
        if mention.kind == "choice":
            return mention.value in blank.choices
        if blank.type not in _TAKES.get(mention.kind, (mention.kind,)):
            return False
        if mention.kind == "time" and blank.type == "datetime":
            return isinstance(self._held.get(blank.name), datetime)
        if mention.kind != "number" or blank.type == "money":
            return True
        number = mention.value
        if blank.type == "int":
            return (
                number.kind in ("cardinal", "money")
                and number.value % 1 == 0
                and self._is_priced(number, blank)
            )
        return number.kind != "ordinal" and not self._source.is_foreign(number)

    def _is_priced(self, number: Any, blank: Blank) -> bool:
        """An amount of money is no count, so it goes only where no other slot could take it."""
        others = [b for b in self._form.blanks.values() if b is not blank and b.type in _TAKES["number"]]
        return not number.currency or not (others or self._source.is_foreign(number))

    def _value(self, mention: Mention, blank: Blank) -> Any:
        if mention.kind == "choice":
            return blank.choices[mention.value]
        if mention.kind == "text":
            return self._source.written(self._tokens[mention.first : mention.end])
        if mention.kind == "number":
            number = mention.value
            return {"int": int(number.value), "money": number.text}.get(blank.type, number.value)
        if mention.kind == "time" and blank.type == "datetime":
            held = self._held[blank.name]
            return datetime.combine(held.date(), mention.value, held.tzinfo)
        return mention.value

    def _place(self, mention: Mention) -> None:
        fitting = [blank for blank in self._form.blanks.values() if self._fits(mention, blank)]
        if mention.kind == "unclear" and self._place_range(mention):
            return
        blank = self._choose(mention, fitting) if not mention.rest or self._knows_rest(mention) else None
        if blank is None:
            self.stray |= mention.kind != "text" and not self._tokens[mention.first].carrier
            return
        self.placed[mention] = blank
        if mention.kind == "number" and not self._is_exact(mention):
            self.doubts.append(f"'{mention.value.text}' is no plain number")
        self._used.update(range(mention.first, mention.end))
        for at in range(mention.end, len(self._tokens)) if blank.type == "int" else ():
            if not self._tokens[at].has("counted"):
                break
            self._used.add(at)
            if not self._knows(self._tokens[at].word):
                self.doubts.append(f"{blank.name} may count something else")

    def _is_exact(self, mention: Mention) -> bool:
        words, marks = self._tokens[mention.first : mention.end], self._source.lexicon.marks
        is_rough = has(words, "qualifier") or "qualifier" in marks.get(words[-1].word[-1], ())
        return not is_rough and mention.value.kind != "percent"

    def _place_range(self, mention: Mention) -> bool:
        """A range fills the flow's two slots of its kind, in order."""
        match mention.value.readings:
            case [(start, end)]:
                halves = [replace(mention, kind=type(point).__name__, value=point) for point in (start, end)]
                blanks = [blank for blank in self._form.blanks.values() if blank.type == halves[0].kind]
                if len(blanks) == 2:
                    self.placed |= dict(zip(halves, blanks, strict=True))
                    self._used.update(range(mention.first, mention.end))
                    return True
        return False

    def _knows_rest(self, mention: Mention) -> bool:
        return self._knows(mention.rest) or "counted" in self._source.lexicon.marks.get(mention.rest, ())

    def _choose(self, mention: Mention, fitting: list[Blank]) -> Blank | None:
        """The slot that the words around point to, or else the one asked for, or else the only one."""
        cue = cue_at(self._tokens, mention.first)
        fitting = fitting if self._corrects else self._facing(cue, fitting)
        asked = [blank for blank in fitting if blank.name == self._asked]
        held = [*filter(self._is_correctable, fitting)]
        cued = [blank for blank in fitting if cue in blank.learned | blank.ends]
        named = self._named(mention, fitting)
        if mention.kind == "text" and not self._may_be_text(mention, cued, held or named):
            return None
        # After "sorry, I meant", a name is for a question that was answered.
        expected = (held, asked) if mention.kind == "text" else (asked, held)
        # With nothing to say that it is the day of return, a day is the first one.
        first = _without_ends(fitting) if mention.kind in TIMES else []
        found = next((own for own in (named, cued, *expected, fitting, first) if len(own) == 1), None)
        if found:
            self._doubt_place(found[0], is_guess=found is first, rivals=asked + held * bool(asked))
            self._doubt_number(mention, is_placed=any((asked, named, held, cued)))
        return found[0] if found else None

    def _is_correctable(self, blank: Blank) -> bool:
        return self._corrects and self._held.get(blank.name) is not None

    def _facing(self, cue: str, fitting: list[Blank]) -> list[Blank]:
        """ "From Mia" names no recipient, if the author writes "to" before one."""
        ways = {word for _, words in self._source.lexicon.ends for word in words}
        return [
            b for b in fitting if cue not in ways or cue in (own := (b.learned | b.ends) & ways) or not own
        ]

    def _doubt_place(self, blank: Blank, *, is_guess: bool, rivals: list[Blank]) -> None:
        if is_guess or any(rival is not blank for rival in rivals):
            self.doubts.append(f"it may not be for {blank.name}")

    def _doubt_number(self, mention: Mention, *, is_placed: bool) -> None:
        if mention.kind == "number" and not (is_placed or self._has_unit(mention)):
            self.doubts.append("nothing says what the number is")

    def _has_unit(self, mention: Mention) -> bool:
        before = self._tokens[max(mention.first - 1, 0)]
        return bool(mention.value.currency) or before.stem in self._form.verbs

    def _named(self, mention: Mention, fitting: list[Blank]) -> list[Blank]:
        """The slots that have most of the words since the last value, or a number's unit."""
        start = max((other.end for other in self.placed), default=0)
        near = [
            *self._tokens[start : mention.first],
            *self._tokens[mention.end :][: mention.kind == "number"],
        ]
        near = [t for t in near if t.stem not in self._form.verbs or len(fitting) > 1]
        words = {self._source.lexicon.singular(token.word) for token in near} | {mention.rest}
        if mention.kind == "text":
            return [blank for blank in fitting if blank.title & words]
        counts = [len(blank.hints & words) for blank in fitting]
        return [blank for blank, count in zip(fitting, counts, strict=True) if count == max(counts) > 0]

    def _may_be_text(self, mention: Mention, cued: list[Blank], likely: list[Blank]) -> bool:
        """Only a name or an id where the author's texts have one is sure. Other text is for a model."""
        words, cue = self._tokens[mention.first : mention.end], cue_at(self._tokens, mention.first)
        texts = [blank for blank in self._form.blanks.values() if blank.type in _TAKES["text"]]
        is_id = is_code(words[0])
        is_led = cue in self._form.verbs or "preposition" in self._source.lexicon.marks.get(cue, ())
        if not (is_id or cued or likely or is_led):
            return False
        is_name = all(word.name and not word.marks for word in words)
        is_shown = self._form.has_codes if is_id else is_name and any(cue in b.learned for b in cued)
        if not (is_shown and len(texts) == 1):
            self.doubts.append("free text is for a model to read")
        return True

    def _drop_replaced(self) -> None:
        """In "not 50 but 65" the 50 is what the slot holds. Any other two values for one slot are neither."""
        for blank in set(self.placed.values()):
            own = [mention for mention, other in self.placed.items() if other is blank]
            if len(own) < 2 or blank.slot.type == "list":
                continue
            self.doubts.append(f"{blank.name} has several values")
            old = [m for m in own if same(self._value(m, blank), self._held.get(blank.name))]
            if len(own) - len(old) == 1:
                edges = [at for m in old for at in (m.first - 1, m.end) if 0 <= at < len(self._tokens)]
                self._used.update(at for at in edges if self._tokens[at].has("negator", "contrast"))
            else:
                old, self.stray = own, True
            self.placed = {m: other for m, other in self.placed.items() if m not in old}
