"""Where a reply states a field's value, and the words by which it would name that field."""

import re
from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from functools import lru_cache

from cuecard.core.observation import Field
from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact, find_facts, tokens
from cuecard.language.grams import has_unspaced
from cuecard.language.meanings import Meanings
from cuecard.language.names import lemma
from cuecard.language.numerals import fold
from cuecard.tools.checks.finding import key_of
from cuecard.tools.checks.reading import ParsedReply, phrases
from cuecard.tools.checks.senses import stem, words_of

_FIGURE = re.compile(r"\W?\d[\d\W]{0,9}")
_LONGEST_VALUE = 80


def mentions(field: Field, reading: ParsedReply, evidence: Evidence) -> Iterator[Fact]:
    """The places where the reply states this field's value, by meaning or in so many words."""
    value = field.value
    if value is None or isinstance(value, bool) or (isinstance(value, str) and len(value) > _LONGEST_VALUE):
        return
    found = []
    if not isinstance(value, str) or _FIGURE.fullmatch(value):
        meanings = _meanings(value, evidence)
        found = [fact for fact in reading.facts if meanings.hold(fact)]
        # A field such as `wait: 7` leaves its unit to its name.
        found += [span for span, number in reading.lengths.items() if meanings.hold(number)]
    elif ids := [fact for fact in reading.facts if fact.kind == "id"]:
        # A phone number or a code is the same however it is spaced.
        found = [fact for fact in ids if "".join(tokens(fact.text)) == "".join(tokens(value))]
    yield from found
    if isinstance(value, str) and not found and len(value) > 1 and (words := fold(value)) in reading.folded:
        for match in re.finditer(
            rf"(?<![a-z0-9]){re.escape(words)}s?(?![a-z0-9])(?![.,:]\d)", reading.folded
        ):
            yield Fact("name", *match.span(), reading.text[match.start() : match.end()])


def _meanings(value: object, evidence: Evidence) -> Meanings:
    meanings = Meanings(evidence.now)
    if isinstance(value, str):
        for fact in find_facts(value, evidence.now, evidence.locale):
            if fact.text == value:
                meanings.add_fact(fact)
    elif isinstance(value, date | time):
        meanings.add(value)
    else:
        # A debit is often told without its sign.
        meanings.add(Decimal(str(value)))
        meanings.add(abs(Decimal(str(value))))
    return meanings


def names_of(field: Field) -> list[frozenset[str]]:
    """The telling words of the field's label, and those of its key."""
    names = (name_words(field.label), name_words(key_of(field)))
    return [words for words in dict.fromkeys(names) if words]


@lru_cache(maxsize=1024)
def name_words(name: str) -> frozenset[str]:
    """The stems of a field's name, without words that any field could have."""
    idle = phrases("vague_labels") | phrases("linking_words") | phrases("articles")
    return frozenset(stem(word) for word in words_of(name) if word not in idle)


def heard(words: frozenset[str], text: str) -> frozenset[str]:
    """Those of a name's words that are in `text`."""
    stems = {form for word in tokens(text) for form in (stem(word), lemma(word))}
    return frozenset(word for word in words if (word in text if has_unspaced(word) else word in stems))
