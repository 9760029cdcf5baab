"""Whether a message is an unconditional yes to the values that the customer was shown.

Every word must be known to be harmless. An unknown word may be a change, so it is not consent,
except in a question, which asks for information and changes nothing.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from cuecard.language.numbers import find_numbers
from cuecard.language.reader.filling import same
from cuecard.language.reader.forms import Form
from cuecard.language.reader.mentions import Mention, Source, typed_mentions
from cuecard.language.reader.message import Clause, Token, tokenize

AGREEING = frozenset({"yes", "ok", "enough"})
HARMLESS = AGREEING | {"thanks", "goodbye", "greeting"}


def consents(source: Source, clauses: Sequence[Clause], form: Form, shown: Mapping[str, Any]) -> bool:
    question = _Question(source, form, shown)
    agreed = [clause for clause in clauses if question.agrees(clause)]
    if not agreed or not all(question.allows(clause) for clause in clauses):
        return False
    # "OK, what is the fee?" may only be a way to begin the question.
    mild = all(token.carrier or token.has("mild") for clause in agreed for token in clause.words)
    return not (mild and any(clause.asks for clause in clauses))


class _Question:
    def __init__(self, source: Source, form: Form, shown: Mapping[str, Any]) -> None:
        self.source, self.form, self.shown = source, form, shown
        self.values = list(_flat(shown.values()))
        said = tokenize(source.situation.said, source.lexicon)
        texts = (tokenize(value, source.lexicon) for value in self.values if isinstance(value, str))
        self.said = {token.stem for token in said if not token.carrier}
        self.named = {token.stem for tokens in texts for token in tokens}
        self.numbers = {
            number.value for number in find_numbers(source.situation.said, source.situation.locale)
        }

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
        if clause.has("contrast", "doubt", "change", "replaced"):
            return False
        if clause.acts is not None and not clause.has("hedge"):
            if not clause.acts:
                return self._unchanged(clause) is not None
            return clause.acts <= HARMLESS or all(
                t.carrier or t.stem in self.said and t.has("cancel") for t in clause.words
            )
        repeated = self._unchanged(clause)
        if repeated is None:
            return False
        rest = [token for token in clause.words if token not in repeated and not self._echo(token)]
        if any(token.has("hedge", "cancel", "refusal") or token.name for token in rest):
            return False
        if clause.asks:
            return True
        extra = ("information", "another") if clause.has("information") else ()
        return all(token.carrier or token.has(*HARMLESS, *extra) for token in rest)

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
