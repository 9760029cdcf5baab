"""Sorts a reply to a confirmation by a language file's lists: a plain yes, vetoed, or for the model to read.

With no grammar, a veto falls only on a clause in which every word is accounted for.
"""

from collections.abc import Iterable, Sequence
from itertools import dropwhile, pairwise, takewhile

from cuecard.language.plain.phrasebook import Listed, Phrasebook, PlainClause, clauses_of
from cuecard.language.plain.words import is_unspaced, without_accents, words_of
from cuecard.language.reader.consent import ConsentVerdict

NO_ASSENT = "it has no word of assent"
ASSENT = ("yes", "agreeable", "assent")
FILLER = ("courtesy", "thanks", "small")
STEM = 4
"""Letters by which a word is taken for a form of one in the question."""
NEGATOR_REACH = 2
CONDITION_REACH = 4
"""In clauses."""
COLLOQUIAL_WORDS = 3
QUESTION_WORDS = 2
"""With fewer words of its own, a question may only ask whether the condition holds."""


class Question:
    """The confirmation that was put, the values behind it, and the id of the flow that is its `subject`."""

    def __init__(self, book: Phrasebook, text: str, values: Iterable[object], subject: str) -> None:
        words = list(words_of(" ".join([text, *map(str, values)]), book.language))
        self._stems = {_stem(word) for word in words}
        self.figures = {figure for word in words for figure in _figures(word)}
        self.undoes = any(phrase.has("cancel", "undo") for phrase in book.phrases(f"{text} {subject}"))
        """It is about cancelling something, so "cancel it" may be a yes."""

    def uses(self, phrase: Listed) -> bool:
        return all(_stem(word) in self._stems for word in phrase.words)

    def is_echoed_by(self, phrase: Listed) -> bool:
        """Whether an unlisted word may be the question's verb, as in an order to do the thing."""
        word = phrase.words[0]
        is_word = word.isalpha() and (len(word) >= STEM or (is_unspaced(word) and not _is_kana(word)))
        return (phrase.has("cancel", "undo") and self.undoes) or (
            not phrase.kinds and is_word and self.uses(phrase)
        )


def is_plain_yes(phrases: Sequence[Listed]) -> bool:
    words = [phrase for phrase in phrases if not phrase.has("stop")]
    # "Si es correcto" may be "if it is right", and "ja ja" is no yes.
    is_doubtful = any(
        a.has("condition") and not b.has("stop", "courtesy", "thanks") for a, b in pairwise(phrases)
    ) or any(a.words == b.words for a, b in pairwise(words))
    return (
        any(word.has("yes") for word in words)
        and all(word.has("yes", "agreeable", "courtesy", "thanks") for word in words)
        and not any(phrase.has("query", "unsure") for phrase in phrases)
        and not is_doubtful
    )


def judge(book: Phrasebook, message: str, question: Question) -> ConsentVerdict:
    phrases = book.phrases(message)
    if is_plain_yes(phrases):
        return ConsentVerdict(plain=True)
    clauses = clauses_of(phrases)
    assenting = [clause for clause in clauses if _assents(clause, question)]
    if not assenting:
        return ConsentVerdict(veto=_why_no_assent(clauses, question))
    first = clauses.index(assenting[0])
    answer = [*clauses[: first + 1], *takewhile(_goes_on, clauses[first + 1 :])]
    # In "no, that's right, go ahead" and "wait... yes", the last word holds.
    last_word = list(takewhile(lambda clause: not _only_agrees(clause), reversed(answer)))
    if any(_refuses(clause, question) for clause in last_word):
        return ConsentVerdict(veto="it negates the yes")
    if any(_gives_other_value(clause, question) for clause in answer):
        return ConsentVerdict(veto="it gives another value")
    if any(_puts_off(clause, question) for clause in last_word) or _sets_condition(answer, question):
        return ConsentVerdict(veto="it sets a condition")
    return ConsentVerdict()


def _why_no_assent(clauses: Sequence[PlainClause], question: Question) -> str | None:
    """No list has every colloquial yes, so a few unlisted words with nothing against them are the model's."""
    phrases = [phrase for clause in clauses for phrase in clause.phrases]
    if any(phrase.has("no", "cancel", "undo", "wait", "negator") for phrase in phrases):
        return "it says no"
    if phrases and all(phrase.has("courtesy") for phrase in phrases):
        return None
    unlisted = [phrase.words[0] for phrase in phrases if not phrase.kinds and phrase.words[0].isalpha()]
    is_short = 0 < sum(0.5 if is_unspaced(word) else 1 for word in unlisted) <= COLLOQUIAL_WORDS
    is_turned = any(
        clause.asks
        or clause.has("change", "contrast", "condition", "condition_end")
        or _gives_other_value(clause, question)
        for clause in clauses
    )
    return None if is_short and not is_turned else NO_ASSENT


def _assents(clause: PlainClause, question: Question) -> bool:
    """Whether it has a word of assent, or one of the question's, that is neither denied nor asked about."""
    phrases = clause.phrases
    if clause.asks and all(phrase.has(*ASSENT, *FILLER, "question") for phrase in phrases):
        return False
    for at, phrase in enumerate(phrases):
        near = phrases[max(at - NEGATOR_REACH, 0) : at + NEGATOR_REACH + 1]
        is_denied = any(other.has("negator") for other in near) and not (at == 0 and phrase.has("yes"))
        is_assent = phrase.has(*ASSENT) or question.is_echoed_by(phrase)
        if is_assent and not is_denied and (not clause.asks or (at == 0 and phrase.has("yes"))):
            return True
    return False


def _goes_on(clause: PlainClause) -> bool:
    """Whether it still answers the question, as "and make it 60" does and "and my parcel?" does not."""
    return not clause.phrases[0].has("also") or clause.has("change")


def _only_agrees(clause: PlainClause) -> bool:
    agrees = all(phrase.has(*ASSENT, *FILLER) and not phrase.has("condition") for phrase in clause.phrases)
    return agrees and clause.has(*ASSENT) and not clause.asks


def _is_accounted_for(phrases: Iterable[Listed], question: Question, *kinds: str) -> bool:
    return all(phrase.has(*ASSENT, *FILLER, *kinds) or question.uses(phrase) for phrase in phrases)


def _refuses(clause: PlainClause, question: Question) -> bool:
    """Whether it is a bare refusal, or denies a word of assent or the very thing asked."""
    refusals = ("no", "negator", *(() if question.undoes else ("cancel", "undo")))
    is_bare = _is_accounted_for(clause.phrases, question, *refusals, "cancel", "undo", "contrast", "change")
    # "I don't want the booking" agrees to "Cancel the booking?".
    may_agree = (
        question.undoes and not clause.has("cancel", "undo") and any(not p.kinds for p in clause.phrases)
    )
    return clause.has(*refusals) and is_bare and not (clause.asks or may_agree)


def _puts_off(clause: PlainClause, question: Question) -> bool:
    words = [phrase for phrase in clause.phrases if not phrase.has(*FILLER, "contrast")]
    is_bare = _is_accounted_for(words, question, "wait", "negator")
    return clause.has("wait") and (is_bare or (words[0].has("wait") and len(words[0].words) > 1))


def _gives_other_value(clause: PlainClause, question: Question) -> bool:
    if clause.asks:
        return False
    unknown = [phrase for phrase in clause.phrases if not (phrase.kinds or question.uses(phrase))]
    figures = [p for p in clause.phrases if question.figures and _figures(p.words[0]) - question.figures]
    # The 3 of "I have waited 3 weeks" is for a model to read. One more word may be a unit.
    is_figure = bool(figures) and (len({*unknown} - {*figures}) <= 1 or clause.has("change"))
    return is_figure or (clause.phrases[0].has("contrast") and clause.has("change") and bool(unknown))


def _sets_condition(answer: Sequence[PlainClause], question: Question) -> bool:
    """Whether an "if" has nothing but the yes to bear on, unlike that of "if it fails, call me"."""
    for at, clause in enumerate(answer):
        later = [
            p
            for other in answer[at + 1 : at + CONDITION_REACH]
            if other.sentence == clause.sentence
            for p in other.phrases
        ]
        if clause.asks or _leads_to_a_question(at, answer):
            continue
        if clause.has("condition_end"):
            after = list(dropwhile(lambda phrase: not phrase.has("condition_end"), clause.phrases))[1:]
            if _is_accounted_for([*after, *later], question):
                return True
        before = [
            p
            for other in answer[max(at - 1, 0) : at]
            if other.sentence == clause.sentence
            for p in other.phrases
        ]
        is_its_end = clause.phrases[0].has("contrast") or _is_accounted_for([*before, *later], question)
        if is_its_end and _opens_condition(clause, is_first=at == 0, is_alone=not later):
            return True
    return False


def _leads_to_a_question(at: int, answer: Sequence[PlainClause]) -> bool:
    """As in "yes, but if it rains, can I move it?", where the "if" belongs to what is asked."""
    rest = [other for other in answer[at + 1 : at + CONDITION_REACH] if other.sentence == answer[at].sentence]
    own = [phrase for other in rest if other.asks for phrase in other.phrases if not phrase.has(*FILLER)]
    return bool(at and answer[at - 1].stops) and len(own) >= QUESTION_WORDS


def _opens_condition(clause: PlainClause, *, is_first: bool, is_alone: bool) -> bool:
    lead = list(takewhile(lambda phrase: not phrase.has("condition"), clause.phrases))
    rest = clause.phrases[len(lead) + 1 :]
    if not rest or not all(phrase.has(*ASSENT, *FILLER, "contrast") for phrase in lead):
        return False
    # A "si" that opens the message is a yes, unless a clause of its own leads up to the real one.
    may_be_yes = is_first and not lead and clause.phrases[0].has(*ASSENT)
    return not (may_be_yes and (is_alone or all(phrase.kinds for phrase in rest)))


def _stem(word: str) -> str:
    return without_accents(word)[:STEM]


def _is_kana(word: str) -> bool:
    return "\u3040" <= word <= "\u309f"


def _figures(word: str) -> set[str]:
    """The groups of digits of a number, so that "50" repeats "50,00" and "1500" repeats "1.500"."""
    if not word[0].isdigit():
        return set()
    whole, mark, last = word.replace(",", ".").replace(":", ".").rpartition(".")
    parts = [whole.replace(".", ""), last] if mark and len(last) != 3 else [whole.replace(".", "") + last]
    return {part.strip("0") and part.lstrip("0") for part in parts} - {""}
