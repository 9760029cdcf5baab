"""A value told twice, a category that no record has, and a debt told without its sign."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from cuecard.core.observation import Field
from cuecard.language.evidence import Evidence
from cuecard.language.facts import NUMBERS, Fact, has_phrase
from cuecard.language.names import word_set
from cuecard.language.sentences import is_question, sentences_of
from cuecard.tools.checks.finding import Finding, doubt_about, key_of
from cuecard.tools.checks.labels import form_of, meaning_of, words_between
from cuecard.tools.checks.mentions import heard, names_of
from cuecard.tools.checks.reading import ParsedReply, pattern, phrases
from cuecard.tools.checks.records import Records, StatedValue, number_of
from cuecard.tools.checks.senses import senses, words_of
from cuecard.tools.checks.states import state_claims, state_of

# A participle only leads up to the value: "it is located at".
_PREDICATE = re.compile(
    r"\b(?:it|that|they|this)(?:'s|'re| is| are) (?:an? )?(?![a-z]{3,}(?:ed|ing)\b)([a-z]+)"
)
_STANDING = re.compile(r"\byour (?:[a-z]+ ){1,2}(?:is|are|has|have) (?:now |already )?(?!been\b)([a-z]+)")


def doubled(found: Sequence[StatedValue], reading: ParsedReply, evidence: Evidence) -> Iterator[Finding]:
    """One field's value in two places of a sentence about one record, as in "from Paris to Paris"."""
    for _, group in groupby(found, lambda mention: reading.sentence(mention.fact.start)):
        columns: dict[str, list[StatedValue]] = defaultdict(list)
        for mention in (mention for mention in group if len(mention.fields) == 1):
            columns[mention.cells[0].column].append(mention)
        if all(len({m.cells[0].field.value for m in same}) == 1 for same in columns.values()):
            for *_, first, second in (same for same in columns.values() if len(same) > 1):
                if _is_repeated(first, second, reading):
                    yield doubt_about(second.fact, "doubled", second.cells[0].field, evidence)


def _is_repeated(first: StatedValue, second: StatedValue, reading: ParsedReply) -> bool:
    """A new clause may take a name up again as its subject, or give it for a second record that shares it."""
    start = reading.clause(second.fact.start)[0]
    is_subject = not words_between(reading, start, second.fact.start)
    is_shared = len(second.cells) > 1 and first.fact.start < start
    return second.fact.kind == "name" and not (is_subject or is_shared)


def unlisted(
    found: Sequence[StatedValue], records: Records, reading: ParsedReply, evidence: Evidence
) -> Iterator[Finding]:
    """A word that no record has, in the place of a text that the reply leaves out.

    That text is a category ("your savings account", "the plan is premium"), a status ("your bike is ready"),
    or what the customer has asked
    for by its field's name ("What colour is it?" "It is blue.").
    """
    known = evidence.only("author", "business", "request").including(*records.data)
    stated = {column for mention in found for column in mention.fields}
    values = " ".join(cell.field.value for cell in records.cells if isinstance(cell.field.value, str))
    said = (text for source in evidence.only("customer").sources[:1] for text in source.texts)
    message = " ".join(
        each for text in said for each in sentences_of(text) if is_question(each) or each == text
    )
    for column, cells in records.columns.items():
        field = cells[0].field
        if column in stated or not isinstance(field.value, str):
            continue
        places = [_category_pattern(key_of(field))] if "kind" in meaning_of(field) else []
        if _is_status(field) and not state_claims(reading):
            places.append(_STANDING)
        places += [_PREDICATE] if not cells[0].is_anchor and _is_asked_for(field, message) else []
        for match in (match for place in places for match in place.finditer(reading.folded)):
            word, (start, end) = match[match.lastindex or 0], match.span(match.lastindex or 0)
            idle = word in word_set("en", "openers") | phrases("linking_words") | phrases("others")
            denies = reading.has("negations", reading.sentence(start)[0], end) or reading.after(
                "hedges", start
            )
            # A field called `ready_by` does not make anything ready, unless its day is told too.
            is_bare = match.re is _STANDING and not any(
                end <= f.start < reading.clause(start)[1] for f in reading.facts
            )
            is_known = has_phrase(values, [word]) if is_bare else known.says(word)
            if not (idle or denies or reading.asks(start) or is_known):
                yield doubt_about(
                    Fact("name", start, end, reading.text[start:end]), "meaning", field, evidence
                )


def _is_status(field: Field) -> bool:
    return bool(state_of(field)) or words_of(key_of(field))[-1:] == ["status"]


def _is_asked_for(field: Field, message: str) -> bool:
    """Whether the message has the field's name or, for a category, any word for one."""
    if form_of(field) != "text" or state_of(field) or field.codes:
        return False
    is_kind = "kind" in meaning_of(field) and any("kind" in senses(w, "before") for w in words_of(message))
    return is_kind or any(heard(words, message) == words for words in names_of(field))


@lru_cache(maxsize=256)
def _category_pattern(key: str) -> re.Pattern[str]:
    """For `ride_type`, the word in "the ride type is X", "the X ride type" and "your X ride"."""
    words = words_of(key)
    whole = " ".join(map(re.escape, words))
    noun = " ".join(re.escape(word) for word in words if "kind" not in senses(word, "fields"))
    determiner, copula = pattern(phrases("articles")), pattern(phrases("predicates"))
    before = f"{determiner} ([a-z]+) (?:{whole}|{noun or whole})\\b"
    return re.compile(f"\\b{whole} {copula} (?:[a-z]+ly )?([a-z]+)|{before}")


def unsigned(found: Sequence[StatedValue], reading: ParsedReply, evidence: Evidence) -> Iterator[Finding]:
    """Each negative number told without its sign, and with no word such as "owe" in its place."""
    for mention in found:
        fact = mention.fact
        if fact.kind not in NUMBERS or fact.readings[0] <= 0:
            continue
        negative = all((number_of(cell.field) or 0) < 0 for cell in mention.cells)
        # "We owe you" turns the debt round.
        is_ours = reading.has("ourselves", reading.clause(fact.start)[0], fact.start)
        if negative and (is_ours or not reading.has("minus", *reading.sentence(fact.start))):
            yield doubt_about(fact, "sign", mention.cells[0].field, evidence)
