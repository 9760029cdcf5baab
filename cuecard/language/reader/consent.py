"""Whether a message is an unconditional yes to the values that the customer was shown.

Every word must be known to be harmless. An unknown word may be a change, so it is not consent,
except in a question, which asks for information and changes nothing.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any


from cuecard.language.reader.filling import same
from cuecard.language.reader.forms import Form
from cuecard.language.reader.mentions import Mention, Source, typed_mentions
from cuecard.language.reader.message import Clause, Token, tokenize

AGREEING = frozenset({"yes", "ok", "enough"})
HARMLESS = AGREEING | {"thanks", "goodbye", "greeting"}


def consents(
    source: Source,
    clauses: Sequence[Clause],
    form: Form,
    shown: Mapping[str, Any],
    elsewhere: Callable[[Clause], bool],
) -> bool:
    """`elsewhere` tells whether a clause plainly asks for another flow, to follow this one."""
    question = _Question(source, form, shown, elsewhere)
    agreed = [clause for clause in clauses if question.agrees(clause)]
    if not agreed or not all(question.allows(clause) for clause in clauses):
        return False
    # "OK, what is the fee?" may only be a way to begin the question.
    mild = all(token.carrier or token.has("mild") for clause in agreed for token in clause.words)
    return not (mild and any(clause.asks or clause.acts is None and elsewhere(clause) for clause in clauses))


class _Question:
    def __init__(
        self, source: Source, form: Form, shown: Mapping[str, Any], elsewhere: Callable[[Clause], bool]
    ) -> None:
        self.source, self.form, self._elsewhere = source, form, elsewhere
        self.values = list(_flat(shown.values()))
        said = tokenize(source.situation.said, source.lexicon)
        texts = (tokenize(value, source.lexicon) for value in self.values if isinstance(value, str))
        self.said = {token.stem for token in said if not token.carrier}
        self.named = {token.stem for tokens in texts for token in tokens}

    def agrees(self, clause: Clause) -> bool:
        if clause.asks or (clause.queried and not clause.has("request")):
            return False
        if clause.acts is not None:
            return bool(clause.acts & AGREEING)
        words = [token for token in clause.words if not token.carrier]
        if any(token.has(*AGREEING) for token in words):
            return True
        # "Send it" orders the very action that the question names.
        action = all(token.stem in self.form.purpose and not token.has("cancel") for token in words)
        return bool(words) and action and clause.words[-1].has("pronoun", "filler") and clause.has("pronoun")

    def allows(self, clause: Clause) -> bool:
        # In "how long is the wait" these words are part of the question.
        opening = takewhile(lambda token: not token.has("asking", "inquiry"), clause.words)
        weighed = list(opening) if clause.asks else clause.words
        if clause.has("contrast", "change", "replaced") or any(t.has("doubt", "timing") for t in weighed):
            return False
        if clause.acts and not clause.has("hedge"):
            return all(
                token.stem in self.said for token in clause.words if token.has(*clause.acts - HARMLESS)
            ) and (clause.acts <= HARMLESS | {"cancel"})
        repeated = self._unchanged(clause)
        if repeated is None:
            return False
        rest = [token for token in clause.words if token not in repeated and not self._echo(token)]
        if any(
            token.has("hedge", "cancel", "refusal") or (token.name and not token.has("information"))
            for token in rest
        ):
            return False
        # "Can I bring a dog?" asks what is allowed, while "can I send it later?" asks for a change.
        about_this = clause.has("pronoun", "relative", "vague", "fetching", "extreme") or any(
            t.stem in self.form.verbs for t in clause.words
        )
        if clause.has("permission") and not about_this:
            return True
        if clause.asks:
            return not (clause.has("fetching") and clause.has("vague", "extreme"))
        if self._elsewhere(clause):
            return True
        extra = ("information", "another") if clause.has("information") else ()
        return all(token.carrier or token.has(*HARMLESS, "proceeding", *extra) for token in rest)

    def _echo(self, token: Token) -> bool:
        """Whether a word only repeats the question, its values or the name of the flow."""
        if token.has("negator", "no", "refusal", "hedge", "another", "relative", "all", "vague"):
            return False
        known = self.said | self.named | (set() if token.name else self.form.purpose)
        if token.stem in known:
            return True
        return not (token.word.isascii() or token.name) and all(
            self.source.lexicon.stem(c) in known or "filler" in self.source.lexicon.marks.get(c, ())
            for c in token.word
        )

    def _unchanged(self, clause: Clause) -> set[Token] | None:
        """The words that repeat shown values, or None if the clause holds a value that was not shown."""
        repeated: set[Token] = set()
        for mention in typed_mentions(self.source, clause.tokens, self.form):
            words = clause.tokens[mention.first : mention.end]
            idle = clause.asks and mention.kind == "number" and all(word.carrier for word in words)
            if not (idle or self._was_shown(mention, words)):
                return None
            repeated.update(words)
        return repeated

    def _was_shown(self, mention: Mention, words: Sequence[Token]) -> bool:
        if mention.kind == "choice":
            meant = [blank.choices.get(mention.value) for blank in self.form.blanks.values()]
        elif mention.kind == "number":
            meant = [mention.value.value]
        else:
            meant = list(mention.value.readings) if mention.kind == "unclear" else [mention.value]
        return any(same(one, value) for one in meant if one is not None for value in self.values)


def _flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, Mapping | list | tuple):
            yield from _flat(value.values() if isinstance(value, Mapping) else value)
        elif isinstance(value, datetime):
            yield from (value, value.date(), value.time())
        elif value is not None and not isinstance(value, bool):
            yield value
