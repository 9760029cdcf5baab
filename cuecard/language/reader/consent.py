"""Whether a message is an unconditional yes to the values that the customer was shown.

One clause must agree, and every clause must be harmless. Word lists and the typed readers veto changes,
conditions, negations and other values. A clause with words that no list has is harmless only if it is a
question, which changes nothing, or if its meaning is clearly favourable.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime
from itertools import pairwise, takewhile
from typing import Any

from cuecard.core.commands import SetSlot
from cuecard.language.reader.filling import fill, same
from cuecard.language.reader.forms import FlowForm
from cuecard.language.reader.mentions import Mention, MessageText, typed_mentions
from cuecard.language.reader.message import Clause, Token, tokenize
from cuecard.language.reader.placing import Setting
from cuecard.language.reader.stances import FAVOURABLE
from cuecard.language.reader.subjects import Subjects

AGREEING = frozenset({"yes", "ok", "enough"})
HARMLESS = AGREEING | {"thanks", "goodbye", "greeting"}
ALTERING = ("negator", "no", "refusal", "hedge", "another", "relative", "all", "vague", "extreme", "either")
MAX_STRANGE = 3
BESIDE_YES, ALONE = 0.2, 0.5
"""The lead that a favourable meaning needs: beside a firm yes, and with none or only a mild one."""


class Question:
    """A confirmation question, with the values that it shows."""

    def __init__(
        self, source: MessageText, subjects: Subjects, form: FlowForm, shown: Mapping[str, Any]
    ) -> None:
        self._source, self._subjects, self._form = source, subjects, form
        self._shown = shown
        self._values = list(_flat(shown.values()))
        blanks = [blank for blank in form.blanks.values() if blank.name in shown and blank.type != "bool"]
        self._about = form.purpose.union(*(blank.title for blank in blanks))
        self._cues = {cue for blank in blanks for cue in blank.cues if cue not in source.lexicon.marks}
        self._details = set[str]().union(*(blank.hints for blank in blanks)) - form.purpose
        texts = [source.situation.said, *(value for value in self._values if isinstance(value, str))]
        said = [token for text in texts for token in tokenize(text, source.lexicon)]
        self._stems = {token.stem for token in said}
        self._undoes = any(token.has("cancel", "remove") for token in said)

    def is_granted(self, clauses: Sequence[Clause]) -> bool:
        agreed = [clause for clause in clauses if self._agrees(clause)] or [
            clause for clause in clauses[:1] if self._affirms(clause)
        ]
        signs = [word for clause in agreed for word in clause.words if word.has(*AGREEING)]
        mild = bool(signs) and all(word.has("mild", "noting") for word in signs)
        if not agreed or not all(self._allows(clause, ALONE if mild else BESIDE_YES) for clause in clauses):
            return False
        if clauses[-1].words and clauses[-1].words[-1].has("unfinished"):
            return False
        # "OK, what is the fee?" may only be a way to begin the question.
        if not mild:
            return True
        return not clauses[-1].tokens[-1].word.endswith(("…", "..")) and not any(
            clause.asks
            or (clause.queried and not clause.has("request"))
            or clause.has("goodbye", "noting")
            or self._goes_elsewhere(clause)
            for clause in clauses
        )

    def _agrees(self, clause: Clause) -> bool:
        if clause.asks or (clause.queried and not clause.has("request")):
            return False
        # 是 means "is" inside a clause, and "yes" as a whole one.
        words = [word for word in clause.words if not word.carrier or len(clause.words) == 1]
        agreeing = [at for at, word in enumerate(words) if word.has(*AGREEING) and not word.has("noting")]
        if agreeing or clause.acts is not None:
            # "The amount is right" leaves the rest open, and "get it right" does not say that it is.
            before = takewhile(lambda word: word is not words[agreeing[0]], clause.words)
            vague = any(word.has("wanted") for word in clause.words[-1:] if word.opens)
            return bool(agreeing) and not (
                vague or any(w.has("unreal") or self._is_detail(w) for w in before)
            )
        # "Send it" orders the very action that the question names.
        action = all(word.stem in self._form.verbs or word.has("proceeding") for word in words)
        return bool(words) and action and clause.has("pronoun") and not clause.has("cancel")

    def _affirms(self, clause: Clause) -> bool:
        """Whether it agrees with no word for yes, as "that matches my plans" does."""
        if clause.acts or clause.asks or clause.queried or clause.has("unreal", *AGREEING):
            return False
        return not any(map(self._is_detail, clause.words)) and self._favours(clause, {"affirming"}, ALONE)

    def _is_detail(self, word: Token) -> bool:
        own = self._source.lexicon.marks.get(word.word, ())
        named = not own and word.stem in self._details
        return (
            named
            or (word.has("quoting", "information") and "information" in own and "chatter" not in own)
            or word.name
            or word.word[0].isdigit()
        )

    def _allows(self, clause: Clause, lead: float) -> bool:
        if self._objects(clause) if clause.asks else self._reverses(clause):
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
        if any(word.has("hedge", "cancel", "refusal") or self._is_new_name(word, clause) for word in rest):
            return False
        if clause.asks:
            # "Is there a cheaper one?" looks for something else.
            return not (clause.has("extreme") or (clause.has("fetching") and clause.has("vague")))
        if self._moves_a_value(clause):
            return False
        # "Can I bring a dog?" asks what is allowed, while "can I send it later?" asks for a change.
        about_this = clause.has("pronoun", "fetching", *ALTERING) or any(
            word.stem in self._form.verbs for word in clause.words
        )
        if clause.has("permission") and not about_this:
            return True
        # "Leaving from Rome" only brings in a value that was shown.
        cues = self._cues if repeated or any(word.name for word in clause.words) else set()
        extra = ("information", "another") if clause.has("information") else ()
        if not clause.has("relative") and all(
            w.carrier or w.has(*HARMLESS, "proceeding", *extra) or w.phrase in cues for w in rest
        ):
            return True
        return self._goes_elsewhere(clause) or self._favours(clause, FAVOURABLE, lead, repeated)

    def _objects(self, clause: Clause) -> bool:
        """Whether a question holds the yes back: "so what?", "who said so?", "the price before booking"."""
        words = clause.words
        empty = all(w.carrier or w.has("asking") for w in words) and not clause.has("auxiliary", "pronoun")
        if len(words) == 1 or clause.has("challenging") or (empty and not clause.has("inquiry")):
            return True
        # With no verb before its subject, "when" opens a condition.
        if words[0].has("when") and not (words[1].has("auxiliary", "request", "asking") or clause.queried):
            return True
        verbs = self._form.verbs | self._source.lexicon.acquiring
        return any(a.has("timing") and (b.stem in verbs or b.has("proceeding")) for a, b in pairwise(words))

    def _reverses(self, clause: Clause) -> bool:
        """Whether it turns the question round: "count me out", or "book it" for a cancellation."""
        acquiring = self._source.lexicon.acquiring
        keeps = any(verb.stem in acquiring and word.has("pronoun") for verb, word in pairwise(clause.words))
        return (self._undoes and keeps) or any(word.has("reversing") for word in clause.words[-1:])

    def _is_new_name(self, word: Token, clause: Clause) -> bool:
        """An abbreviation in a question, as in "does it have GPS?", names nobody."""
        short = self._source.written([word]).isupper() and not self._source.text.isupper()
        return word.name and not (word.has("information") or (clause.asks and short))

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

    def _favours(
        self, clause: Clause, kinds: Set[str], lead: float, values: Set[Token] = frozenset()
    ) -> bool:
        """Whether it means much the same as "that suits me" or "get it done", in words that no list has.

        Likeness is blind to negation and to details, so it is asked only about a clause with neither.
        """
        # Names and figures would pull the clause away from the examples, which have none.
        plain = [word for word in clause.words if word not in values and not word.name]
        strange = [w for w in plain if not (w.carrier or w.has(*HARMLESS, "chatter") or self._echoes(w))]
        if (
            not plain
            or len(strange) > MAX_STRANGE
            or clause.has(*ALTERING, "relation", "someone", "displeased")
        ):
            return False
        words = [word for word in clause.words if not word.has("determiner")]
        if any(before.has("introducing") and word in strange for before, word in pairwise(words)):
            return False
        stance = self._subjects.stance(plain)
        # "Sign me up" is no yes to a cancellation, and "I will arrange it" asks for nothing.
        if stance.kind == "urging" and (self._undoes or clause.has("speaker")):
            return False
        return stance.kind in kinds and stance.lead >= lead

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
            if not ((clause.asks and self._is_idle(mention, words)) or self._was_shown(mention)):
                return None
            repeated.update(words)
        return repeated

    def _is_idle(self, mention: Mention, words: Sequence[Token]) -> bool:
        """Whether a value in a question can stand for none that was shown, as in "is it from last year?"."""
        if mention.kind in ("number", "choice"):
            return mention.kind == "number" and all(word.carrier for word in words)
        today = self._source.situation.now.date()
        dated = any(isinstance(value, date) for value in self._values)
        return type(mention.value) is date and mention.value < today and not dated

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
