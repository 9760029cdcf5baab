"""Claims to have done something, which need a write, and promises, which need the author's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from cuecard.language.evidence import Evidence
from cuecard.language.names import HAN, lemma
from cuecard.language.wording import wordings
from cuecard.tools.checks.background import Background
from cuecard.tools.checks.backing import gists, is_reported, paraphrases
from cuecard.tools.checks.commitments import commitments
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.reading import ParsedReply, Span, phrases
from cuecard.tools.checks.records import Records
from cuecard.tools.checks.senses import dealing, gist, words_of
from cuecard.tools.checks.states import excluded_by, state_claims, state_of, state_words

_CHINESE = re.compile(f"[{HAN}]")
_FORMS = ("did", "happened", "stands", "will", "can", "coming")
_OF_THE_PAST = _FORMS[:3]
# Any verb makes a claim in these forms. In the others, only one of the `dealings` does.
_OPEN = ("did", "happened", "will")


@dataclass(frozen=True)
class Deed:
    """A verb in one of the `forms` of `checks.toml`, with the rest of its clause."""

    form: str
    verb: str
    predicate: str
    """The words that follow the form."""
    start: int
    end: int


@cache
def _pattern(form: str) -> re.Pattern[str]:
    written = (each for words in wordings("checks") for each in words["forms"][form])
    adverbs = "|".join(words["forms"]["adverbs"] for words in wordings("checks"))
    return re.compile(f"(?<![a-z])(?:{'|'.join(written)})(?: ?(?:{adverbs})(?![a-z]))* ?(?=\\w)")


def unbacked(
    reading: ParsedReply, evidence: Evidence, records: Records, background: Background
) -> Iterator[Finding]:
    """Each claim of a deed that no write or record bears out, and each promise that no author made."""
    backers, reached = Backers(evidence, records, background), 0
    deeds = sorted(_deeds(reading), key=lambda deed: (deed.start, _FORMS.index(deed.form)))
    claims: list[tuple[str, Finding]] = []
    telling: set[Span] = set()
    for deed in deeds:
        if deed.start < reached:
            continue
        reached, text = deed.end, reading.text[deed.start : deed.end]
        if deed.form not in _OF_THE_PAST:
            if not backers.allow(deed, reading):
                why = reason("promised", evidence, text=text)
                yield Finding("hallucination", text, why, None, deed.start, deed.end, doubt=True)
        elif backers.bear_out(deed, reading):
            telling.add(reading.sentence(deed.start))
        elif not _is_general(deed, reading, evidence):
            # That a write of this very name has not run is beyond doubt.
            sure = deed.form == "did" and gist(deed.verb) in backers.possible and not background.done
            why = reason("not_done", evidence, text=text)
            claims.append(("deed", Finding("hallucination", text, why, None, deed.start, deed.end, not sure)))
    judged = [(reading.clause(deed.start)[0], deed.end) for deed in deeds]
    judged += [(claim.start, claim.end) for claim in state_claims(reading) if claim.meaning in backers.states]
    # Each new write bears out one sentence in any words, such as "it's booked, and your cab is on its way".
    for kind, claim in (*claims, *commitments(reading, evidence, background, judged)):
        sentence = reading.sentence(claim.start or 0)
        is_spare = kind == "deed" and len({*telling, sentence}) <= background.unreported
        if is_spare and backers.may_be_new(claim, reading):
            telling.add(sentence)
        else:
            yield claim


def _deeds(reading: ParsedReply) -> Iterator[Deed]:
    for form in _FORMS:
        for match in _pattern(form).finditer(reading.folded):
            start, end = match.start(), reading.clause(match.end())[1]
            verb = _verb(form, match[0], words_of(reading.folded[match.end() : end]))
            # "I Met You" is a title.
            titled = reading.text[match.end() : match.end() + 2].istitle()
            if not verb or titled or reading.asks(start) or _is_denied(reading, match, verb):
                continue
            supposed = form in _OF_THE_PAST and reading.has("conditions", reading.clause(start)[0], start)
            if not supposed and not is_reported(reading, start):
                yield Deed(
                    form,
                    verb,
                    reading.text[match.end() : end],
                    start,
                    start + len(reading.trimmed(start, end)),
                )


def _verb(form: str, lead: str, words: list[str]) -> str | None:
    """The verb that follows a form, if it is one that makes a claim."""
    if not words:
        return None
    verb = words[0]
    if _CHINESE.match(verb):
        # A Chinese verb may stand after its object, and has no tense.
        spoken = phrases("speech")
        words = [each for pair in pairwise([*words, ""]) for each in ("".join(pair), pair[0])]
        verb = next((word for word in words if dealing(word) or word in spoken or word[0] in spoken), verb)
        if verb[0] in spoken:
            return None
    elif form in _OF_THE_PAST and not (_is_past(verb) or lead.split()[-1] in phrases("infinitive")):
        return None
    if {verb, lemma(verb)} & phrases("speech"):
        return None
    return verb if form in _OPEN or dealing(verb) else None


def _is_past(word: str) -> bool:
    regular = word.endswith("ed") and not word.endswith("eed")
    return regular or word in phrases("past") or (lemma(word) != word and not word.endswith(("s", "ing")))


def _is_denied(reading: ParsedReply, match: re.Match[str], verb: str) -> bool:
    end = max(reading.folded.find(verb, match.end()), match.end()) + len(verb)
    return reading.has("negations", reading.clause(match.start())[0], end) or reading.after("negations", end)


def _is_general(deed: Deed, reading: ParsedReply, evidence: Evidence) -> bool:
    """ "Refunds are issued to the card" repeats a rule, and claims nothing of this customer's."""
    start, end = reading.clause(deed.start)
    named = any(fact.kind == "id" and start <= fact.start < end for fact in reading.facts)
    own = deed.form == "did" or named or reading.has("addressed", start, deed.start)
    return not own and paraphrases(reading.text[start:end], evidence, deed.verb)


class Backers:
    """What the writes, the records and the author's text each speak of."""

    def __init__(self, evidence: Evidence, records: Records, background: Background) -> None:
        self._evidence, self._records, self._background = evidence, records, background

    @cached_property
    def possible(self) -> set[str]:
        return {each for name in self._background.possible for each in gists(name)}

    @cached_property
    def states(self) -> set[str]:
        return {state for cell in self._records.cells if (state := state_of(cell.field))}

    @cached_property
    def _done(self) -> set[str]:
        return {each for write in self._background.done for each in gists(write)}

    @cached_property
    def _recorded(self) -> set[str]:
        """The words of the records' texts, and of the names of fields that are set, such as `shipped_at`."""
        fields = [cell.field for cell in self._records.cells if cell.field.value not in (False, 0)]
        texts = {
            field.shown or field.value for field in fields if isinstance(field.value, str) or field.codes
        }
        keys = (cells[0].field for cells in self._records.columns.values())
        texts |= {f"{field.path} {field.label}" for field in keys if field.value not in (False, 0)}
        return {each for text in texts for each in gists(str(text))}

    def bear_out(self, deed: Deed, reading: ParsedReply) -> bool:
        """Only a write bears out "I have cancelled it". A record also bears out "It has been cancelled"."""
        sense = gist(deed.verb)
        if sense in self._done or (self._background.done and sense in phrases("any_write")):
            return self._is_same_object(deed.start, deed.end, reading)
        if deed.form == "did":
            return False
        return sense in self._recorded or self._follows(deed.verb, sense)

    def allow(self, deed: Deed, reading: ParsedReply) -> bool:
        """Whether a promise is the author's, is foreseen by a record, or offers what a tool can do."""
        sense, (start, end) = gist(deed.verb), reading.sentence(deed.start)
        offered = deed.form == "can" or reading.has("conditions", start, end)
        if offered and (sense in self.possible or (self.possible and sense in phrases("any_write"))):
            return True
        if deed.form == "coming" and (sense in self._recorded or sense in self._done):
            return True
        return paraphrases(deed.predicate, self._evidence, deed.verb, reading.text[start:end])

    def may_be_new(self, claim: Finding, reading: ParsedReply) -> bool:
        """Whether it may tell of a write: it has no other dealing, nor another write's verb or record."""
        own = {None, *self._done, *self._recorded, *phrases("any_write")}
        words = words_of(claim.text)
        is_other = not own >= set(map(dealing, words)) or self.possible & set(map(gist, words)) - own
        return not is_other and self._is_same_object(claim.start or 0, claim.end or 0, reading)

    def _is_same_object(self, start: int, end: int, reading: ParsedReply) -> bool:
        """Cancelling one order is no ground for "I have cancelled" another, which a later read has shown."""
        start = reading.clause(start)[0]
        ids = [fact for fact in reading.facts if fact.kind == "id" and start <= fact.start < end]
        written = self._evidence.only().including(list(self._background.done))
        own = [cell.field.value for cell in self._records.cells if written.says(cell.tool)]
        return not ids or any(map(written.including(own).holds, ids))

    def _follows(self, verb: str, sense: str) -> bool:
        """An order on record was placed, and a delivered one shipped. A wrong status is found as drift."""
        if sense in phrases("recorded"):
            return bool(self._records.cells)
        told = next((state for word, state in state_words().items() if word.endswith(verb)), None)
        held = self.states
        drifts = any(told in excluded_by(state) for state in held)
        return drifts or told in held or (told == "shipped" and "delivered" in held)
