"""The reader's one test: each word is part of a value or of a neutral frame, or else it is left over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from cuecard.core.commands import Command, SetSlot, StartFlow
from cuecard.language.facts import find_ids
from cuecard.language.reader.forms import Blank, words_of
from cuecard.language.reader.mentions import TEXTS, Mention, longest, same, typed_mentions
from cuecard.language.reader.message import NEUTRAL, SELECTING, TURNING, Token, has, is_han
from cuecard.language.reader.parsed import ParsedMessage, Reading

SHORTEST_REFERENCE = 4
CODES = {"text", "pattern", "phone"}


class SlotClaim(NamedTuple):
    """What speaks for a value's being a certain slot's, the weightiest first."""

    named: int
    """How many of the slot's words stand beside the value."""
    cued: bool
    asked: bool
    corrected: bool


class Cover:
    """Some words, read as values for a new run of `flow`, or else for the flow at hand."""

    def __init__(self, parsed: ParsedMessage, tokens: Sequence[Token], flow: str | None = None) -> None:
        self.parsed, self.tokens, self.flow = parsed, tokens, flow
        self.form = parsed.knowledge.form(flow) if flow else parsed.form
        self.blanks, self.asked = [*self.form.blanks.values()], None if flow else parsed.asked
        self.held = parsed.values if parsed.corrects and not flow else {}
        # The hints of a slot that gets no value may be its value, as "suite" is of "Standard or suite?".
        self.known = self.form.words.union(*(blank.title for blank in self.blanks if blank.type != "bool"))
        self.known |= self.asked.hints if self.asked else set()
        is_typed = self.asked and not (parsed.wants_text or parsed.wants_answer)
        if is_typed or (flow and flow == parsed.accepted):  # It may echo the question or the offer.
            self.known |= words_of(parsed.knowledge.read(parsed.situation.said))
        self.placed: dict[Mention, Blank] = {}
        self.stray: list[Mention] = []
        """The typed values that have no slot, or several."""
        self.taken: set[Token] = set()
        """The words that are part of a value."""
        self.is_plain = not any(token.mended for token in tokens)
        for mention in sorted(self._mentions(), key=lambda mention: mention.words[0].start):
            self._place(mention)
        for blank in self.blanks:
            self._keep_one(blank)
        self.every = self._every()
        self.left = [token for token in tokens if not (token in self.taken or self._is_frame(token))]

    @property
    def given(self) -> list[SetSlot]:
        """The values, in the flow's order, less those that a word left over may undo."""
        found = [] if has(self.left, *TURNING, "ok") else [m for m in self.placed if not self._is_touched(m)]
        values = {b: [self._value(m, b) for m in found if self.placed[m] is b] for b in self.blanks}
        return [SetSlot(b.name, own if b.slot.type == "list" else own[0]) for b, own in values.items() if own]

    def reading(self, given: Sequence[SetSlot]) -> Reading:
        """A run of the flow with these values, or one run for each of "both"."""
        start, runs = StartFlow(self.flow or self.parsed.flow or ""), [[*given, each] for each in self.every]
        commands: list[Command] = [command for run in runs or [[*given]] for command in (start, *run)]
        found = Reading(commands if self.flow else commands[1:]).leave(self.left)
        return found.doubt("a value may mean something else", self.stray or not self.is_plain)

    def _mentions(self) -> Iterator[Mention]:
        """Typed values, ids and runs of names. A range is two values, and so may a day with its hour be."""
        parsed, types = self.parsed, [blank.type for blank in self.blanks]
        codes = (fact for fact in find_ids(parsed.text) if any(map(str.isalpha, fact.text)))
        ids = [m for fact in codes for m in parsed.mention(self.tokens, fact, "id") if len(m.words) > 1]
        typed = longest([*typed_mentions(parsed, self.tokens, self.form), *ids])
        for mention in typed:
            match mention.value.readings if mention.kind == "unclear" else mention.value:
                case [(start, end)] if mention.kind == "unclear" and types.count(type(start).__name__) == 2:
                    yield from (replace(mention, kind=type(v).__name__, value=v) for v in (start, end))
                case datetime() as moment if "datetime" not in types:
                    day = [word for word in mention.words if word.word not in parsed.lexicon.hours]
                    yield Mention(day or mention.words, "date", moment.date(), mention.rest)
                    yield replace(mention, kind="time", value=moment.time())
                case _:
                    yield replace(mention, kind="id") if self._is_reference(mention) else mention
        free = [token for token in self.tokens if not any(token in mention.words for mention in typed)]
        yield from (Mention([token], "id") for token in free if token.code)
        new = [token for token in free if not token.code and (token.name or not self._knows(token.base))]
        names = {*filter(parsed.is_name, new)}
        # A name may hold small words, as "Bank of Elm" and "Mia's Diner" do.
        names |= {t for t in free if {t.before, t.after} <= names and (t.has("link") or t.is_ending)}
        runs = groupby(self.tokens, lambda token: token in names)
        yield from (Mention([*run], "name") for is_name, run in runs if is_name)

    def _is_reference(self, mention: Mention) -> bool:
        """Whether it is a figure that the name of a slot for texts or codes announces, as in "order 1001"."""
        text, cue = self.parsed.written(mention.words), mention.words[0].cue
        named = {blank.type for blank in self.blanks if cue in blank.title}
        return text.isdigit() and len(text) >= SHORTEST_REFERENCE and bool(named) and named <= CODES

    def _value(self, mention: Mention, blank: Blank) -> Any:
        """What the slot would hold, or None if the mention is not of its type."""
        value, held, rest = mention.value, self.held.get(blank.name), mention.rest
        is_whole = not rest or rest in blank.hints or self.parsed.lexicon.has(rest, "counted")
        if not (is_whole or self._knows(rest)):
            return None
        match mention.kind, blank.type:
            case "choice", _:
                return blank.choices.get(value)
            case "name" | "id", "text" | "name":  # "My wife Sue" is called Sue.
                words = [t for t in mention.words if blank.type == "text" or not t.has("relation")]
                return self.parsed.written(words) if words else None
            case "id" | "number", "pattern" | "phone" if blank.title & {token.base for token in self.tokens}:
                text = self.parsed.written(mention.words)
                return text if len(text) >= SHORTEST_REFERENCE and text.isalnum() else None
            case "number", "money":
                return value.text
            case "number", "int" | "float" if value.kind != "ordinal" and not self.parsed.is_foreign(value):
                # An amount of money is no count, unless no other slot could take it.
                numeric = [other for other in self.blanks if other.type in ("int", "float", "money")]
                is_count = value.value % 1 == 0 and not (value.currency and len(numeric) > 1)
                return value.value if blank.type == "float" else int(value.value) if is_count else None
            case "time", "datetime" if isinstance(held, datetime):
                return datetime.combine(held.date(), value, held.tzinfo)
        return value if mention.kind == blank.type else None

    def _claim(self, mention: Mention, blank: Blank, fitting: list[Blank]) -> SlotClaim:
        since, first = max((token.end for token in self.taken), default=0), mention.words[0]
        near = [token for token in self.tokens if since <= token.start < first.start]
        near += [mention.words[-1].after] * (mention.kind == "number")
        words = {mention.rest, *(token.base for token in near if not token.has("frame"))}
        named = words & (blank.title if mention.kind in TEXTS else blank.hints)
        # After "sorry, I meant", a name is for a question that was answered.
        is_past = mention.kind in TEXTS and any(self.held.get(other.name) for other in fitting)
        is_asked = blank is self.asked and not is_past
        return SlotClaim(len(named), first.cue in blank.cues, is_asked, self.held.get(blank.name) is not None)

    def _place(self, mention: Mention) -> None:
        """Give a value to the slot with the best claim to it."""
        first, lexicon = mention.words[0], self.parsed.lexicon
        fitting = [blank for blank in self.blanks if self._value(mention, blank) is not None]
        if first.cue in lexicon.ways and not self.held:  # "From Mia" names no recipient.
            fitting = [blank for blank in fitting if first.cue in blank.cues or not blank.cues & lexicon.ways]
        claims = {blank: self._claim(mention, blank, fitting) for blank in fitting}
        best = [blank for blank in fitting if claims[blank] == max(claims.values())]
        if mention.kind == "date" and (len(best) > 1 or first in self.taken):  # Days come in their order.
            best = [blank for blank in fitting if blank not in self.placed.values()][:1]
        # With no claim at all, a name needs a verb or a preposition, and "one" is a word of grammar.
        is_small = all(word.carrier for word in mention.words)
        is_led = first.cue in self.form.verbs or lexicon.has(first.cue, "preposition")
        stands_alone = is_led if mention.kind == "name" else not (is_small and mention.kind == "number")
        if len(best) == 1 and (any(claims[best[0]]) or stands_alone):
            self.is_plain &= self._is_plain(mention, best[0], claims)
            self.placed[mention] = best[0]
            self.taken, self.known = self.taken | {*mention.words}, self.known | best[0].hints
        elif mention.kind not in TEXTS and not is_small:
            self.stray.append(mention)

    def _is_plain(self, mention: Mention, blank: Blank, claims: dict[Blank, SlotClaim]) -> bool:
        """Whether a value can be no other slot's, and says no more than the slot would hold."""
        words, claim = mention.words, claims.pop(blank)
        if any((rival >= claim or rival.corrected) and rival[:2] >= claim[:2] for rival in claims.values()):
            return False
        if mention.kind in TEXTS:  # Only a name or an id, where the author's texts have one.
            is_written = mention.kind == "id" or all(word.name and not word.marks for word in words)
            return is_written and claim.cued and sum(b.type in ("text", "name") for b in self.blanks) == 1
        if mention.kind == "date":  # "Today" may be a manner of speaking, and "Friday evening" is more.
            is_today = mention.value == self.parsed.situation.now.date() and not claim.asked
            return not is_today and not any(word.word in self.parsed.lexicon.hours for word in words)
        if mention.kind != "number":
            return True
        number, is_object = mention.value, words[0].before.stem in self.form.verbs
        is_rough = has(words, "qualifier") or self.parsed.lexicon.has(words[-1].word[-1], "qualifier")
        if is_rough or number.kind == "percent":
            return False
        if number.currency or is_object:  # Money is no count, and "book one" counts the verb's object.
            return blank.type != "int" or (claim.named > 0 and not number.currency)
        may_be_hour = any(other.type in ("time", "datetime") for other in self.blanks)
        return claim.named > 0 or claim.asked or (any(claim) and not may_be_hour)

    def _keep_one(self, blank: Blank) -> None:
        """Two values for one slot are neither, unless one is the old value, as in "not 50, 65"."""
        own = [mention for mention, other in self.placed.items() if other is blank]
        if len(own) < 2 or blank.slot.type == "list":
            return
        old = [m for m in own if same(self._value(m, blank), self.parsed.values.get(blank.name))]
        if len(own) - len(old) == 1 and has(self.tokens, "negator", "change"):
            own, self.taken = old, self.taken | {mention.words[0].before for mention in old}
        else:
            self.taken -= {word for mention in own for word in mention.words}
        self.placed, self.is_plain = {m: b for m, b in self.placed.items() if m not in own}, False

    def _every(self) -> list[SetSlot]:
        """For "both" or "all the cards": each value that is offered or declared."""
        words = [token for token in self.tokens if token.has("all")]
        nouns = {token.base for token in self.tokens if words and token.start > words[0].start}
        blank = next((b for b in self.blanks if self.flow and b.choices and b.title & nouns), self.asked)
        if not (words and blank) or blank.type == "bool":
            return []
        offered = [c for option in self.parsed.situation.offered for c in option.commands]
        found = [c.value for c in offered if isinstance(c, SetSlot) and c.slot == blank.name]
        found = found or [*dict.fromkeys(blank.choices.values())]
        if not found or (len(found) != 2 and has(words, "both")):
            return []
        self.taken |= {*words}
        items = [item for own in found for item in (own if isinstance(own, list) else [own])]
        return [SetSlot(blank.name, value) for value in ([items] if blank.slot.type == "list" else found)]

    def _is_frame(self, token: Token) -> bool:
        """Whether a word only presents a value or a request, or is the author's own for this flow."""
        form, after, lexicon = self.form, token.after, self.parsed.lexicon
        # That an example has a word for which or how many does not make it idle.
        if (token.has(*SELECTING) and not token.carrier) or (token.numeral and not token.marks):
            return token.numeral and token.base in form.purpose
        if token.has(*TURNING) and not token.has("change"):
            is_but = token is self.tokens[0] and token.has("contrast") and bool(self.held)
            return is_but or f"{token.word} {after.word}" in form.words or token.stem in form.verbs
        in_place = (
            # "Friday is fine" takes Friday, but "the debit card is fine" may spare it.
            token.has("ok") and any(mention.kind != "choice" for mention in self.placed),
            token.has("object") and token.before.stem in form.verbs,
            token.has("light") and after.after.stem in form.verbs,
            token.has("subject") and any(t.word.endswith(lexicon.ongoing) for t in (after, after.after)),
            after.is_ending and f"{token.word.title()} " in str(self.held),  # "Ava's birthday is..."
            token.has("viewing", "what") and form.shows and not token.before.has("determiner"),
        )
        return token.has(*NEUTRAL, "another", "thanks") or any(in_place) or self._knows(token.base)

    def _knows(self, word: str) -> bool:
        lexicon = self.parsed.lexicon
        is_made_up = is_han(word) and all(part in self.known or lexicon.has(part, *NEUTRAL) for part in word)
        return bool(is_made_up or self.known & {word, word.removesuffix(lexicon.ongoing)})

    def _is_touched(self, mention: Mention) -> bool:
        """As in "50 pesos", "Friday is taken", "their savings" and "my friend's savings"."""
        before, after = mention.words[0].before, mention.words[-1].after
        while after.has("copula", "small", "another", "counted"):
            after = after.after
        is_owned = mention.kind == "choice" and before.is_ending and not before.before.carrier
        return is_owned or before in self.left or after in self.left
