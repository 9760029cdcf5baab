"""Which topics come first: as many as the question needs, which is usually fewer than a fixed cut."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cuecard.tools.calibrator.relevance import Relevance, Scores
from cuecard.tools.calibrator.topics import FieldTopic, readable
from cuecard.tools.calibrator.wanted import Wanted

# A topic is kept when it scores within this of the best answer to one of the requests.
_MARGIN = 0.18
# The margin narrows for a request that fits the record less well than the others, such as a pleasantry.
_WEAK_REQUEST = 0.14
# Embedding costs about a millisecond a topic, so beyond this many the question's words pick the candidates.
_MOST_TOPICS = 100
_LARGEST_GROUP = 10
_BESIDE_WRAPPER = 1
_LONGEST_NAMED = 40
_ALWAYS = ("anchor", "critical")


@dataclass
class FieldDecision:
    """A topic's score, and the reason to keep or drop it."""

    topic: FieldTopic
    score: float = 0.0
    kept: bool = False
    why: str = "too many fields to score"
    withheld: bool = False
    """Room alone is no reason to show it: it is sensitive, or its weight is 0."""
    barred: bool = False
    """Nor is the model's asking: its weight is 0, or it is a secret such as a password."""


def choose(
    topics: list[FieldTopic],
    question: str,
    relevance: Relevance,
    keep: int,
    weights: Mapping[str, float],
    tool: str,
) -> list[FieldDecision]:
    """A verdict on every topic, those with the best claim to the budget first."""
    verdicts = [FieldDecision(topic) for topic in topics]
    if len(verdicts) == 1:
        return [FieldDecision(topics[0], 1.0, True, "the only field")]
    if len(verdicts) > _MOST_TOPICS:
        shared = relevance.shared(tuple(topic.text for topic in topics), question)
        verdicts = [verdicts[at] for at in np.argsort(-shared, kind="stable")]
    if verdicts:
        scored = [verdict.topic for verdict in verdicts[:_MOST_TOPICS]]
        factors = np.array([_weight(topic, weights, tool) for topic in scored])
        verdicts[:_MOST_TOPICS] = _ranked(scored, factors, question, relevance, keep)
    asked = relevance.language.terms(question)
    _keep_whole_groups(verdicts, relevance, asked)
    for verdict in verdicts:
        topic = verdict.topic
        verdict.barred = not _weight(topic, weights, tool) or topic.is_secret
        verdict.withheld = verdict.barred or (topic.first.sensitive and not topic.first.secrets)
        if topic.first.critical:
            verdict.kept, verdict.why = True, "critical"
        elif _is_record_anchor(topic):
            verdict.kept, verdict.why = True, "anchor"
        elif not verdict.kept and not topic.rows and _says_value(asked, topic, relevance):
            verdict.kept, verdict.why = True, "named in the question"
    return sorted(verdicts, key=lambda verdict: (not verdict.kept, verdict.why not in _ALWAYS))


def with_wanted(verdicts: list[FieldDecision], wanted: Wanted) -> list[FieldDecision]:
    """The same, with the topics that the model has asked for kept, and first after the anchors."""
    for verdict in verdicts:
        if not verdict.barred and verdict.why not in _ALWAYS and wanted.has_topic(verdict.topic):
            verdict.kept, verdict.why = True, "asked for"
    return sorted(verdicts, key=lambda verdict: (verdict.why not in _ALWAYS, verdict.why != "asked for"))


def _ranked(
    topics: list[FieldTopic], factors: Scores, question: str, relevance: Relevance, keep: int
) -> list[FieldDecision]:
    requests = relevance.language.requests(question)
    authored = all(topic.first.description for topic in topics)
    texts = tuple(f"{topic.text} {topic.written}".strip() for topic in topics)
    scores = relevance.scores(texts, requests, authored=authored)
    weighted = scores + np.abs(scores) * (factors - 1)
    # The best is taken without boosts, so that raising one field never pushes another out.
    # Nor does an anchor: "my order" is in most questions about an order, and its id is kept anyway.
    rivals = np.array([not _is_record_anchor(topic) for topic in topics])
    best = np.minimum(scores, weighted)[:, rivals if rivals.any() else ~rivals].max(axis=1, keepdims=True)
    gaps = (best - weighted + _WEAK_REQUEST * (best.max() - best)).min(axis=0)
    ranked, place = [], 0
    for at in np.argsort(gaps, kind="stable"):
        near = bool(gaps[at] <= _MARGIN and factors[at] > 0)
        why = "far below the best" if not near else "relevant" if place < keep else f"not in the best {keep}"
        ranked.append(
            FieldDecision(topics[at], round(float(weighted[:, at].max()), 3), why == "relevant", why)
        )
        place += rivals[at]
    return ranked


def _weight(topic: FieldTopic, weights: Mapping[str, float], tool: str) -> float:
    names = (f"{tool}.{topic.name}", topic.name, topic.first.path, *topic.keys[-1:])
    return topic.first.weight * next((weights[name] for name in names if name in weights), 1.0)


def _is_record_anchor(topic: FieldTopic) -> bool:
    # An inferred anchor in a list is shown only with a row that is.
    return topic.first.anchor or (topic.anchor and not topic.rows)


def _says_value(asked: frozenset[str], topic: FieldTopic, relevance: Relevance) -> bool:
    """Whether the question has the field's value in it, as "has it been delivered?" has the status."""
    field = topic.first
    if not isinstance(field.value, str) or len(field.shown) > _LONGEST_NAMED:
        return False
    return any(
        (terms := relevance.language.terms(text)) and terms <= asked
        for text in (field.shown, *field.codes.values())
    )


def _keep_whole_groups(verdicts: list[FieldDecision], relevance: Relevance, asked: frozenset[str]) -> None:
    """A small nested record such as an address, named or mostly kept already, is of use only whole."""
    groups: dict[tuple[str, ...], list[FieldDecision]] = {}
    for verdict in verdicts[:_MOST_TOPICS]:
        keys = verdict.topic.keys
        if len(keys) > 1 and not verdict.topic.name.endswith((f"[].{keys[-1]}", "[]")):
            groups.setdefault(keys[:-1], []).append(verdict)
    for parents, group in groups.items():
        kept = sum(verdict.kept for verdict in group)
        named = kept and relevance.language.terms(readable(parents[-1:])) & asked
        # A record that holds everything, such as `data` or `order`, is a wrapper rather than a part.
        is_part = len(group) <= _LARGEST_GROUP and len(group) < len(verdicts) - _BESIDE_WRAPPER
        if is_part and (named or 2 * kept > len(group)):
            for verdict in group:
                if not verdict.kept:
                    verdict.kept, verdict.why = True, f"part of {parents[-1]}"
