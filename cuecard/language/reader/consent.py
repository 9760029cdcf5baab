"""Whether a message is an unconditional yes to the values that the customer was shown.

Every word must be known to be harmless. An unknown word may be a change, so it is not consent,
except in a question, which asks for information and changes nothing.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise, takewhile
from typing import Any

from cuecard.core.commands import SetSlot
from cuecard.language.reader.filling import fill, same
from cuecard.language.reader.forms import Form
from cuecard.language.reader.mentions import Mention, Source, typed_mentions
from cuecard.language.reader.message import Clause, Token, tokenize
from cuecard.language.reader.placing import Setting
from cuecard.language.reader.subjects import Subjects

AGREEING = frozenset({"yes", "ok", "enough"})
HARMLESS = AGREEING | {"thanks", "goodbye", "greeting"}
ALTERING = ("negator", "no", "refusal", "hedge", "another", "relative", "all", "vague", "extreme", "either")


class Question:
    """A confirmation question, with the values that it shows."""

    def __init__(self, source: Source, subjects: Subjects, form: Form, shown: Mapping[str, Any]) -> None:
        self._source, self._subjects, self._form = source, subjects, form
        self._shown = shown
        self._values = list(_flat(shown.values()))
        titles = [
            blank.title for blank in form.blanks.values() if blank.name in shown and blank.type != "bool"
        ]
        self._about = form.purpose.union(*titles)
        texts = [source.situation.said, *(value for value in self._values if isinstance(value, str))]
        self._stems = {token.stem for text in texts for token in tokenize(text, source.lexicon)}

    def is_granted(self, clauses: Sequence[Clause]) -> bool:
        agreed = [clause for clause in clauses if self._agrees(clause)]
        if not agreed or not all(map(self._allows, clauses)):
            return False
        if clauses[-1].words and clauses[-1].words[-1].has("unfinished"):
            return False
        # "OK, what is the fee?" may only be a way to begin the question.
        signs = [word for clause in agreed for word in clause.words if word.has(*AGREEING)]
        mild = bool(signs) and all(word.has("mild") for word in signs)
        return not (
            mild
            and any(
                clause.asks or clause.has("goodbye") or self._goes_elsewhere(clause) for clause in clauses
            )
        )

    def _agrees(self, clause: Clause) -> bool:
        if clause.asks or (clause.queried and not clause.has("request")):
            return False
        words = [word for word in clause.words if not word.carrier]
        agreeing = [at for at, word in enumerate(words) if word.has(*AGREEING) and not word.has("noting")]
        if agreeing or clause.acts is not None:
            # "The amount is right" leaves the rest open.
            return bool(agreeing) and not any(
                map(self._is_detail, takewhile(lambda w: w is not words[agreeing[0]], clause.words))
            )
        # "Send it" orders the very action that the question names.
        action = all(word.stem in self._form.verbs or word.has("proceeding") for word in words)
        return bool(words) and action and clause.has("pronoun") and not clause.has("cancel")

    def _is_detail(self, word: Token) -> bool:
        own = self._source.lexicon.marks.get(word.word, ())
        named = not own and word.stem in self._about - self._form.purpose
        return (
            named
            or (word.has("quoting", "information") and "information" in own and "chatter" not in own)
            or word.name
            or word.word[0].isdigit()
        )

    def _allows(self, clause: Clause) -> bool:
        if clause.asks and len(clause.words) == 1:
            return False
        # In "how long is the wait" these words are part of the question.
        opening = takewhile(lambda word: not word.has("asking", "inquiry"), clause.words)
        weighed = opening if clause.asks else clause.words
        if clause.has("contrast", "change", "replaced") or any(w.has("doubt", "timing") for w in weighed):
            return False
        if clause.acts and not clause.has("hedge"):
            # "Yes, cancel it" agrees to a cancellation.
            echoed = all(word.stem in self._stems for word in clause.words if word.has("cancel"))
            return clause.acts <= HARMLESS | {"cancel"} and echoed
        if (repeated := self._repeated(clause)) is None:
            return False
        rest = [word for word in clause.words if word not in repeated and not self._echoes(word)]
        if any(w.has("hedge", "cancel", "refusal") or (w.name and not w.has("information")) for w in rest):
            return False
        if clause.asks:
            return not (clause.has("fetching") and clause.has("vague", "extreme"))
        if self._moves_a_value(clause):
            return False
        # "Can I bring a dog?" asks what is allowed, while "can I send it later?" asks for a change.
        about_this = clause.has("pronoun", "fetching", *ALTERING) or any(
            word.stem in self._form.verbs for word in clause.words
        )
        if clause.has("permission") and not about_this:
            return True
        extra = ("information", "another") if clause.has("information") else ()
        if not clause.has("relative") and all(
            w.carrier or w.has(*HARMLESS, "proceeding", *extra) for w in rest
        ):
            return True
        return self._goes_elsewhere(clause) or self._praises(clause)

    def _moves_a_value(self, clause: Clause) -> bool:
        """Whether it gives a shown value to another slot, as when two cities change places."""
        filling = fill(self._source, clause.tokens, Setting(self._form))
        given = [
            c for c in filling.commands if isinstance(c, SetSlot) and self._shown.get(c.slot) is not None
        ]
        moved = [
            c
            for c in given
            if not same(c.value, self._shown[c.slot]) and any(same(c.value, v) for v in self._values)
        ]
        pairs = [
            (blank, self._shown.get(name))
            for name, blank in self._form.blanks.items()
            if blank.type == "text"
        ]
        return bool(moved) or any(
            before.word in blank.against and same(word.word, value)
            for before, word in pairwise(clause.words)
            for blank, value in pairs
        )

    def _goes_elsewhere(self, clause: Clause) -> bool:
        """Whether it plainly asks for another flow, to follow this one."""
        subject = (
            self._subjects.of([clause]) if clause.acts is None and clause.words[0].has("joiner") else None
        )
        return bool(subject and subject.sure and not subject.refused) and (
            subject is not None and subject.topic.name != self._source.situation.flow
        )

    def _praises(self, clause: Clause) -> bool:
        """Whether it means much the same as "that is great" or "thanks", in words that no list has."""
        if clause.has(*ALTERING, "relation", "someone", "displeased") or len(clause.words) < 3:
            return False
        verdict = self._subjects.verdict([clause])
        return verdict.likely and verdict.topic.kind == "talk" and verdict.topic.name in HARMLESS

    def _echoes(self, word: Token) -> bool:
        """Whether a word only repeats the question, its values or the name of the flow."""
        if word.has(*ALTERING):
            return False
        lexicon, known = self._source.lexicon, self._stems if word.name else self._stems | self._about
        return word.stem in known or (not word.name and lexicon.spelled_from(word.word, known))

    def _repeated(self, clause: Clause) -> set[Token] | None:
        """The words that repeat shown values, or None if the clause holds a value that was not shown."""
        repeated: set[Token] = set()
        for mention in typed_mentions(self._source, clause.tokens, self._form):
            words = clause.tokens[mention.first : mention.end]
            idle = clause.asks and mention.kind == "number" and all(word.carrier for word in words)
            if not (idle or self._was_shown(mention)):
                return None
            repeated.update(words)
        return repeated

    def _was_shown(self, mention: Mention) -> bool:
        if mention.kind == "choice":
            meant = [blank.choices.get(mention.value) for blank in self._form.blanks.values()]
        elif mention.kind == "number":
            meant = [] if self._source.is_foreign(mention.value) else [mention.value.value]
        else:
            meant = list(mention.value.readings) if mention.kind == "unclear" else [mention.value]
        return any(same(one, value) for one in meant if one is not None for value in self._values)


def _flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, Mapping | list | tuple):
            yield from _flat(value.values() if isinstance(value, Mapping) else value)
        elif isinstance(value, datetime):
            yield from (value, value.date(), value.time())
        elif value is not None and not isinstance(value, bool):
            yield value
