"""A word that no record has, in the place of a text that the reply leaves out.

That text is a category ("your savings account"), a status ("your bike is ready"), or what the customer has
asked for by its field's name ("What colour is it?" "It is blue.").
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cuecard.core.observation import Field
from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact, has_phrase
from cuecard.language.names import word_set
from cuecard.language.sentences import is_question, sentences_of
from cuecard.tools.adapter.vocabulary import kind_of
from cuecard.tools.checks.backing import last_message
from cuecard.tools.checks.finding import Finding, doubt_about, key_of
from cuecard.tools.checks.labels import form_of, meaning_of
from cuecard.tools.checks.mentions import heard, names_of
from cuecard.tools.checks.reading import ParsedReply, pattern, phrases
from cuecard.tools.checks.records import Cell, Records, StatedValue
from cuecard.tools.checks.senses import senses, words_of
from cuecard.tools.checks.states import state_claims, state_of

# A participle only leads up to the value: "it is located at".
_PREDICATE = re.compile(
    r"\b(?:it|that|they|this)(?:'s|'re| is| are) (?:an? )?(?![a-z]{3,}(?:ed|ing)\b)([a-z]+)"
)
_STANDING = re.compile(r"\byour (?:[a-z]+ ){1,2}(?:is|are|has|have) (?:now |already )?(?!been\b)([a-z]+)")
# A category may stand for the record that holds a figure: "your savings has $5", "$5 in savings".
_HOLDER = re.compile(r"\b([a-z]+) has \W?\d|\d in (?:your )?([a-z]+)(?=[.,;!]|$)")


def stand_ins(
    found: Sequence[StatedValue], records: Records, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    known = evidence.only("author", "business", "request").including(*records.data)
    stated = {column for mention in found for column in mention.fields}
    values = " ".join(cell.field.value for cell in records.cells if isinstance(cell.field.value, str))
    idle = word_set("en", "openers") | phrases("linking_words") | phrases("others")
    for column, (cell, *_) in records.columns.items():
        if column in stated or not isinstance(cell.field.value, str):
            continue
        for match in (
            m for place in _places(cell, reading, evidence) for m in place.finditer(reading.folded)
        ):
            word, (start, end) = match[match.lastindex or 0], match.span(match.lastindex or 0)
            is_denied = reading.has("negations", reading.sentence(start)[0], end)
            if (
                word in idle
                or kind_of(word)
                or is_denied
                or reading.asks(start)
                or reading.after("hedges", start)
            ):
                continue
            # A field called `ready_by` does not make anything ready, unless its day is told too.
            is_dated = any(end <= fact.start < reading.clause(start)[1] for fact in reading.facts)
            if not (
                has_phrase(values, [word]) if match.re is _STANDING and not is_dated else known.says(word)
            ):
                yield doubt_about(
                    Fact("name", start, end, reading.text[start:end]), "meaning", cell.field, evidence
                )


def _places(cell: Cell, reading: ParsedReply, evidence: Evidence) -> Iterator[re.Pattern[str]]:
    """Where a reply would put the field's value."""
    field = cell.field
    if "kind" in meaning_of(field):
        yield _category_pattern(key_of(field))
        yield from [_HOLDER] if words_of(key_of(field))[1:] else []
    if state_of(field) or words_of(key_of(field))[-1:] == ["status"]:
        yield from [] if state_claims(reading) else [_STANDING]
    elif not (cell.is_anchor or field.codes) and form_of(field) == "text" and _is_asked_for(field, evidence):
        yield _PREDICATE


def _is_asked_for(field: Field, evidence: Evidence) -> bool:
    """Whether the customer's question has the field's name or, for a category, any word for one."""
    message = last_message(evidence)
    asked = " ".join(each for each in sentences_of(message) if is_question(each) or each == message)
    is_kind = "kind" in meaning_of(field) and any("kind" in senses(w, "before") for w in words_of(asked))
    return is_kind or any(heard(words, asked) == words for words in names_of(field))


@lru_cache(maxsize=256)
def _category_pattern(key: str) -> re.Pattern[str]:
    """For `ride_type`, the word in "the ride type is X", "the X ride type" and "your X ride"."""
    words = words_of(key)
    whole = " ".join(map(re.escape, words))
    noun = " ".join(re.escape(word) for word in words if "kind" not in senses(word, "fields"))
    determiner, copula = (
        pattern(phrases("articles") | phrases("linking_words")),
        pattern(phrases("predicates")),
    )
    before = f"(?:{determiner} |^)([a-z]+) (?:{whole}|{noun or whole})s?\\b"
    return re.compile(f"\\b{whole} {copula} (?:[a-z]+ly )?([a-z]+)|{before}")
