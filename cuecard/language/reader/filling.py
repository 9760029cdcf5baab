"""Gives each value in some clauses to a slot, and tells which words are left unexplained."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

from cuecard.core.commands import AddItem, Command, RemoveItem, SetSlot
from cuecard.language.reader.forms import Blank
from cuecard.language.reader.mentions import (
    Mention,
    MessageText,
    text_mentions,
    typed_mentions,
    with_capitals,
)
from cuecard.language.reader.message import Token
from cuecard.language.reader.placing import WINDOW, Placement, Placer, Setting

CLEAR, TIED = 1.0, 0.2
"""Leads over the next slot: one that leaves no doubt, and one below which any choice is a guess."""
LONGEST_PLACE = 3
MAX_MENTIONS = 40


@dataclass
class SlotFilling:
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


@dataclass(eq=False)
class _Pick:
    mention: Mention
    blank: Blank
    value: Any
    score: float
    rivals: list[Blank]
    """Other slots that it fits nearly as well."""


def fill(source: MessageText, tokens: Sequence[Token], setting: Setting) -> SlotFilling:
    # "Not Pete, Paul" corrects with no word for a change.
    denies = any(
        before.has("negator") and any(same(token.word, value) for value in setting.values.values())
        for before, token in pairwise(tokens)
    )
    if denies or any(token.has("change", "replaced") for token in tokens):
        setting = replace(setting, correcting=True)
    return _Filler(source, tokens, setting).run()


def same(one: Any, other: Any) -> bool:
    """Whether two values mean the same, whatever their case or kind of number."""
    if isinstance(one, str) or isinstance(other, str):
        return str(one).casefold() == str(other).casefold()
    if isinstance(one, int | float | Decimal) and isinstance(other, int | float | Decimal):
        return float(one) == float(other)
    return bool(one == other)


class _Filler:
    def __init__(self, source: MessageText, tokens: Sequence[Token], setting: Setting) -> None:
        self.source, self.tokens, self.setting = source, tokens, setting
        self.found = typed_mentions(source, tokens, setting.form)
        self.placer = Placer(source, tokens, setting, self.found)
        self.declared = {at for mention in self.found if mention.kind == "choice" for at in mention.places}
        self.result = SlotFilling()
        self.picks: list[_Pick] = []

    def run(self) -> SlotFilling:
        result, tokens, placer = self.result, self.tokens, self.placer
        typed = [mention for mention in self.found if not self._idle(mention)]
        # A figure that fits no slot may be part of a text, as in "12 High Street".
        taken = {at for m in typed if m.kind != "number" or placer.placements(m) for at in m.places}
        free = {at for at in range(len(tokens)) if at not in taken and self._may_be_text(at)}
        several = any(blank.slot.type == "list" or "person" in blank.roles for blank in placer.blanks)
        texts = text_mentions(self.source, tokens, free, lists=several)
        if len(typed) + len(texts) <= MAX_MENTIONS:
            self._assign(typed)
            self._assign(texts)
        self.picks.sort(key=lambda pick: pick.mention.first)
        for pick in self.picks:
            self._weigh(pick)
        for blank in placer.blanks:
            if own := [pick for pick in self.picks if pick.blank is blank]:
                (self._write_list if blank.slot.type == "list" else self._write)(blank, own)
        odd = {at for mention in typed for at in mention.places} - result.used
        result.stray = bool(odd)
        rest = (at for at in range(len(tokens)) if at not in result.used)
        result.left = [tokens[at] for at in rest if at in odd or not self._explained(at)]
        return result

    def _explained(self, at: int) -> bool:
        token, lexicon, form = self.tokens[at], self.source.lexicon, self.setting.form
        # After "a", "show" is a thing and no longer a way to ask.
        noun = at and self.tokens[at - 1].has("determiner") and token.stem in lexicon.viewing - form.own
        if noun or token.has("negator", "refusal"):
            return False
        idle = token.has("thanks", "greeting", "contrast", "another", "add", "someone", "inquiry", "asking")
        if (
            idle
            or self._describes(at)
            or token.carrier
            or token.phrase in lexicon.cues
            or form.knows(token, lexicon)
        ):
            return True
        # "65 is fine" and "good restaurants" differ in what follows.
        remark = token.has("ok", "yes", "no") and all(after.marks for after in self.tokens[at + 1 : at + 2])
        return remark or (token.has("fetching") and not token.opens)

    def _describes(self, at: int) -> bool:
        """Whether it only says who the name after it is, as in "my brother Sam"."""
        after = self.tokens[at + 1 : at + 2]
        return self.tokens[at].has("relation") and any(
            self.source.is_name(token) and not token.has("relation") for token in after
        )

    def _may_be_text(self, at: int) -> bool:
        token = self.tokens[at]
        if self._describes(at):
            return False
        if token.name:
            beside = range(max(at - 1, 0), min(at + 2, len(self.tokens)))
            return any(
                self.tokens[n].name and n not in self.declared and not self._explained(n) for n in beside
            )
        stops = (
            t for t in reversed(self.tokens[max(0, at - WINDOW) : at + 1]) if t.carrier or t.has("naming")
        )
        lead = next(stops, token)
        if token.has("relation") or (lead is not token and lead.has("naming")):
            return True
        return not (
            token.marks - {"information", "chatter", "parting", "proceeding", "reaching", "displeased"}
            or self._explained(at)
        )

    def _idle(self, mention: Mention) -> bool:
        """Whether it is a small word used as one, like the "one" of "find me one" or of "one more time"."""
        words = self.tokens[mention.first : mention.end]
        if mention.kind == "number" and all(
            w.phrase != w.word and w.has(*self.source.lexicon.acts) for w in words
        ):
            return True
        small = mention.kind in ("number", "choice") and all(word.carrier for word in words)
        return small and not any(placement.score >= CLEAR for placement in self.placer.placements(mention))

    def _assign(self, mentions: list[Mention]) -> None:
        ranked = [(mention, found) for mention in mentions if (found := self.placer.placements(mention))]
        ranked.sort(key=lambda pair: (not self.placer.is_plain(pair[0]), -pair[1][0].score))
        for mention, placements in ranked:
            if self._rejected(mention, placements[0].blank):
                continue
            kinds = {placement.blank.type for placement in placements}
            if mention.kind == "datetime" and kinds == {"date", "time"}:
                for kind in ("date", "time"):
                    self._choose(
                        mention, [placement for placement in placements if placement.blank.type == kind]
                    )
            else:
                self._choose(mention, placements)

    def _rejected(self, mention: Mention, blank: Blank) -> bool:
        """Whether the customer names a value only to refuse it, or to count from it."""
        before = [token for token in self.placer.before(mention) if not token.carrier][:1]
        if before and before[0].has("negator", "replaced", "refusal") and blank.slot.type != "list":
            denial = (at for at, token in enumerate(self.tokens) if token.phrase == before[0].phrase)
            self.result.used.update(mention.places, denial)
            return True
        beside = [*before, *self.tokens[mention.end : mention.end + 1]]
        counts_on = self.setting.values.get(blank.name) is not None and blank.slot.type != "list"
        return mention.kind == "number" and any(
            t.has("relative") or (counts_on and t.has("add")) for t in beside
        )

    def _choose(self, mention: Mention, placements: list[Placement]) -> None:
        held = {pick.blank.name: pick for pick in self.picks if pick.blank.slot.type != "list"}
        rival = held.get(placements[0].blank.name)
        clear = len(placements) == 1 or placements[0].score - placements[1].score >= CLEAR
        contests = rival and (clear or "either" in self._between(rival.mention, mention))
        if not (contests and self.placer.is_plain(mention)):
            placements = [placement for placement in placements if placement.blank.name not in held]
        if placements:
            best, *others = placements
            if all(best.score - other.score >= TIED for other in others):
                rivals = [other.blank for other in others if best.score - other.score < CLEAR]
                self.picks.append(_Pick(mention, *best, rivals))

    def _between(self, one: Mention, other: Mention) -> set[str]:
        start, end = min(one.end, other.end), max(one.first, other.first)
        return {mark for token in self.tokens[start:end] for mark in token.marks}

    def _weigh(self, pick: _Pick) -> None:
        """Take a pick's words as used, and note what speaks against it."""
        mention, blank, doubts = pick.mention, pick.blank, self.result.doubts
        text = mention.kind == "text"
        if text and not blank.roles & {"person", "place", "code"}:
            pick.value = with_capitals(self.source, self.tokens, mention)
        self.result.used.update(mention.places)
        filled = [other.blank for other in self.picks if other.score > CLEAR]
        unprompted = text and pick.score < CLEAR / 2 and not self.setting.correcting
        if unprompted or not all(rival in filled for rival in pick.rivals):
            doubts.append(f"'{pick.value}' may not be for {blank.name}")
        if mention.kind == "datetime" != blank.type and sum(p.mention is mention for p in self.picks) < 2:
            doubts.append("only the day or the hour has a slot")
        if (
            text
            and "place" in blank.roles
            and len(mention.places) > LONGEST_PLACE
            and not pick.value[0].isdigit()
        ):
            doubts.append(f"'{pick.value}' may be more than a place")
        if not self.placer.is_plain(mention):
            self.result.loose += self.tokens[mention.first : mention.end]
            doubts.append(f"'{pick.value}' may not be a value")

    def _write(self, blank: Blank, picks: list[_Pick]) -> None:
        runs = [self.result.commands, *self.result.again]
        for at, pick in enumerate(self._settle(blank, picks)):
            if at == len(runs):
                runs.append([])
            runs[at].append(SetSlot(blank.name, pick.value))
        self.result.again = runs[1:]

    def _settle(self, blank: Blank, picks: list[_Pick]) -> list[_Pick]:
        """Of several values for one slot: the one that is meant, one for each run, or none."""
        picks = list({pick.value: pick for pick in picks}.values())
        if len(picks) < 2:
            return picks
        between = self._between(picks[0].mention, picks[-1].mention)
        new = [pick for pick in picks if not same(pick.value, self.setting.values.get(blank.name))]
        if self.setting.correcting and len(new) == 1 and "either" not in between:
            return new
        self.result.doubts.append(f"there are several values for {blank.name}")
        # "Two fifty" is neither 2 nor 50.
        if "either" in between or (picks[0].mention.end == picks[1].mention.first and blank.type != "text"):
            return []
        if between & {"change", "no"}:
            return picks[-1:]
        if "joiner" in between:
            return picks
        first, second = sorted(picks, key=lambda pick: -pick.score)[:2]
        return [first] if first.score - second.score >= CLEAR / 2 else []

    def _write_list(self, blank: Blank, picks: list[_Pick]) -> None:
        old = self.setting.values.get(blank.name) or []
        values = {pick.mention.first: pick.value for pick in picks}
        edits: list[Command] = []
        verb = ""
        for at, token in enumerate(self.tokens):
            if token.has("add", "remove", "negator", "replaced") and not (verb and token.has("joiner")):
                verb = "add" if token.has("add") else "remove"
                self.result.used.add(at)
            if at in values:
                value = next((item for item in old if same(item, values[at])), values[at])
                edits.append((RemoveItem if verb == "remove" else AddItem)(blank.name, value))
        added = [edit.value for edit in edits if isinstance(edit, AddItem)]
        if old and verb:
            self.result.commands += edits
        elif added:
            self.result.commands.append(SetSlot(blank.name, added))
            if old and not self.setting.correcting and blank.name != self.setting.asked:
                self.result.doubts.append(f"the items may be meant to join {blank.name}")
