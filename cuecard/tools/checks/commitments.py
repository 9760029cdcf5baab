"""Deeds, promises and offers of a person in any words: "consider it forgotten", "this one is on us".

Grammar cannot find these. A sentence model sets each sentence beside those of `commitments.toml`, and the
more of a sentence the evidence retells, the more like a commitment it must be to raise a doubt.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from cuecard.core.errors import ModelError
from cuecard.language.embeddings import Embedder
from cuecard.language.evidence import Evidence
from cuecard.language.facts import tokens
from cuecard.language.numerals import fold
from cuecard.language.reader.head import RidgeClassifier
from cuecard.language.sentences import is_question, sentence_spans
from cuecard.language.wording import language_of, wording
from cuecard.tools.checks.background import Background
from cuecard.tools.checks.backing import gists, rules_of
from cuecard.tools.checks.finding import Finding, reason
from cuecard.tools.checks.reading import ParsedReply, Span, cue, phrases

KINDS = ("other", "deed", "promise", "person")
_REASONS = {"deed": "not_done", "promise": "promised", "person": "no_person"}
LIKELY = 0.52
"""The score, from 0 for another kind of sentence to 1 for a commitment, above which a doubt is raised."""
RETOLD = 0.35
"""What is added to that for a sentence that the evidence nearly retells."""
IN_AN_INTERVIEW = 0.27
"""What is added to it for an interviewer's sentence."""
_SHARED = 3
# Each costs a few milliseconds, and no reply to a customer has more that the evidence does not retell.
_MOST_SENTENCES = 40


def commitments(
    reading: ParsedReply, evidence: Evidence, background: Background, judged: Sequence[Span]
) -> Iterator[tuple[str, Finding]]:
    """Each sentence that may commit the business to more than the evidence does, after its kind.

    Args:
        reading: The reply.
        evidence: All that it may rest on.
        background: The writes, and the sentence model. With no model, nothing is found.
        judged: The statuses, and the deeds and promises known by their grammar, which are not judged again.
    """
    if not (embedder := background.embedder):
        return
    sentences = list(_untold(reading, evidence, background, judged))[:_MOST_SENTENCES]
    scored = _scores(embedder, evidence.locale, [text for _, text, _ in sentences]) if sentences else []
    reached, least = 0, LIKELY + IN_AN_INTERVIEW * background.is_interview
    for (start, text, retold), scores in zip(sentences, scored, strict=True):
        kind = max(_REASONS, key=scores.__getitem__)
        is_free = background.has_people if kind == "person" else is_question(text)
        if not is_free and start >= reached and 1 - scores["other"] > least + RETOLD * retold:
            reached = start + len(text)
            why = reason(_REASONS[kind], evidence, text=text)
            yield kind, Finding("hallucination", text, why, None, start, reached, doubt=True)


def _untold(
    reading: ParsedReply, evidence: Evidence, background: Background, judged: Sequence[Span]
) -> Iterator[tuple[int, str, float]]:
    """Each sentence with a word that the evidence lacks: its start, its text, and the share that is retold.

    It may retell the records, the writes and one sentence of the author's, if both or neither deny something.
    """
    sources = evidence.only("business").including(list(background.done)).sources
    known = frozenset().union(*(gists(text) for each in sources for text in (*each.texts, *each.keys)))
    known |= phrases("any_write") if background.done else frozenset()
    checked = [*judged, *((fact.start, fact.end) for fact in reading.facts)]
    quiet = {at for span in checked for at in range(*span)}
    # "I'm sorry that it broke" is the customer's account, and "I can't confirm it" commits to nothing.
    reported = (
        range(m.start(), reading.clause(m.start())[1])
        for m in chain(*(cue(key).finditer(reading.folded) for key in ("reporting", "disclaiming")))
    )
    quiet.update(*reported)
    for start, end in _statements(reading, quiet):
        words = gists("".join(" " if at in quiet else reading.text[at] for at in range(start, end)))
        text = reading.text[start:end]
        if words <= known:
            continue
        count = sum(start <= first < end for first, _ in checked)
        # "Refund issued!" is no retelling of "Refunds are issued within a week of a return".
        rules = (
            own
            for rule, own in rules_of(evidence)
            if len(words & own) + count >= min(_SHARED, len(own)) and _denies(rule) == _denies(text)
        )
        if untold := min(len(words - known - own) for own in (frozenset[str](), *rules)):
            yield end - len(text.lstrip()), text.strip(), 1 - untold / (len(words) + count)


def _statements(reading: ParsedReply, checked: set[int]) -> Iterator[Span]:
    """Each sentence and, since a fact would outweigh it, its last clause if that follows one and has none."""
    for start, end in sentence_spans(reading.text):
        yield start, end
        last = reading.clause(end - 1)[0]
        is_apart = checked.isdisjoint(range(last, end)) and len(tokens(reading.text[last:end])) > _SHARED
        if is_apart and not reading.after("list_ends", last) and not checked.isdisjoint(range(start, last)):
            yield last, end


@lru_cache(maxsize=4096)
def _denies(sentence: str) -> bool:
    return bool(cue("negations").search(fold(sentence)))


def _scores(embedder: Embedder, locale: str, texts: list[str]) -> list[dict[str, float]]:
    """Each text's score for each kind. While the sentence model is down, any text may be a promise."""
    try:
        classifier, vectors = _classifier(embedder, language_of(locale)), embedder.embed(texts)
    except ModelError:
        return [dict.fromkeys(KINDS, 0.0) | {"promise": 1.0} for _ in texts]
    ranked = (classifier.rank(text, vector, len(KINDS)) for text, vector in zip(texts, vectors, strict=True))
    return [{KINDS[match.label]: match.score for match in matches} for matches in ranked]


@lru_cache(maxsize=8)
def _classifier(embedder: Embedder, language: str) -> RidgeClassifier:
    files = (wording(each, "commitments") for each in ("en", language))
    labels = {text: at for own in files for at, kind in enumerate(KINDS) for text in own[kind].splitlines()}
    texts = list(labels)
    return RidgeClassifier(texts, embedder.embed(texts, keep=True), np.array([*labels.values()]))
