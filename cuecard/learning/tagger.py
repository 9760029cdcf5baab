"""Finds a message's values by the words around them, and by the shape and meaning of its rare words."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from cuecard.language.embeddings.cache import Vectors
from cuecard.learning import spans
from cuecard.learning.examples import Embed, Example
from cuecard.learning.network import Exercise, Network, Recipe, Stimulus, trained
from cuecard.learning.scene import Scene
from cuecard.learning.wording import (
    LONGEST_VALUE,
    NO_VALUE,
    RARE,
    Word,
    as_text,
    fingerprint,
    values_in,
    without_values,
)

RECIPE = Recipe(width=48, epochs=8, batch=16, rate=0.1, dropout=0.3)
MANY = 5
"""A rare word's meaning is learned from only if this many customers have used the word."""
FEW_STAND_INS = 10
"""With this many stand-ins of its own, a slot borrows half of the time, so as not to learn them by heart."""
MOST_RUNS = 8
"""Each takes a call of the embedding model."""

Run = tuple[int, int]
"""The first of some rare words in a row, and the word after the last."""

_EDGE = ["|"] * 3


def fit_tagger(examples: Sequence[Example], known: Collection[int], embed: Embed) -> Network | None:
    """Its labels are the tags, once for each of a word's roles. None if no message had a value."""
    tagged = [example for example in examples if example.tags and example.customer]
    if not (tags := sorted({tag for example in tagged for tag in example.tags or () if tag != NO_VALUE})):
        return None
    exercises, dimensions = [], len(embed(tags[0]))
    for example, texts in zip(tagged, _anonymous_runs(tagged, known), strict=True):
        marking = [(tags.index(tag), first, last) for tag, first, last in values_in(example.tags or ())]
        wanted = spans.used(marking, len(example.words), len(tags)).reshape(len(example.words), -1)
        inputs = _inputs(example.words, example.scene, known, [*map(embed, texts)], dimensions)
        exercises.append(Exercise(inputs, wanted, example.customer))
    return trained(exercises, tags * len(spans.ROLES), RECIPE, _chances)


def tags_of(
    tagger: Network | None, words: Sequence[Word], scene: Scene, known: Collection[int], embed: Embed
) -> tuple[list[str], float]:
    """Each word's tag, and the chance that all are right."""
    tags = [NO_VALUE] * len(words)
    if not (tagger and words):
        return tags, 1
    vectors = [embed(as_text(word.text for word in words[slice(*run)])) for run in _runs(words, known)]
    scores = tagger.scores(_inputs(words, scene, known, vectors, tagger.dimensions))
    markings = spans.likeliest(_by_role(scores), LONGEST_VALUE)
    top, best = markings[0]
    for tag, first, last in best:
        tags[first:last] = [tagger.labels[tag]] * (last - first)
    return tags, 1 / float(np.exp([weight - top for weight, _ in markings]).sum())


def _runs(words: Sequence[Word], known: Collection[int]) -> list[Run]:
    rare = [text if text == RARE else NO_VALUE for text in without_values(words, (), known)]
    return [(first, last) for _, first, last in values_in(rare)][:MOST_RUNS]


def _anonymous_runs(examples: Sequence[Example], known: Collection[int]) -> Iterator[list[str]]:
    """Each run's words that many customers use. One with none gets those of another run with its tag."""
    users = defaultdict[str, set[object]](set)
    for example in examples:
        for word in example.words:
            users[word.text].add(example.customer)
    runs = [
        [
            (
                max((example.tags or ())[slice(*run)]),
                as_text(word.text for word in example.words[slice(*run)] if len(users[word.text]) >= MANY),
            )
            for run in _runs(example.words, known)
        ]
        for example in examples
    ]
    stand_ins = defaultdict[str, list[str]](list)
    for tag, text in sorted({run for own in runs for run in own if all(run)}):
        stand_ins[tag].append(text)
    ordinary, random = sorted(word for word in users if fingerprint(word) in known) or ["?"], Random(0)

    def stand_in(tag: str) -> str:
        has_own = random.randrange(len(stand_ins[tag]) + FEW_STAND_INS) >= FEW_STAND_INS
        return random.choice(stand_ins[tag] if has_own else ordinary)

    return ([text or stand_in(tag) for tag, text in own] for own in runs)


def _by_role(scores: Vectors) -> Vectors:
    return scores.reshape(len(scores), len(spans.ROLES), -1)


def _chances(scores: Vectors, lengths: NDArray[np.intp]) -> Vectors:
    return spans.expected(_by_role(scores), lengths).reshape(scores.shape)


def _inputs(
    words: Sequence[Word], scene: Scene, known: Collection[int], vectors: Sequence[Vectors], dimensions: int
) -> list[Stimulus]:
    """`vectors` has one for each run."""
    wording = without_values(words, (), known)
    texts, shapes = [*_EDGE, *wording, *_EDGE], [*_EDGE, *_shapes(words, wording), *_EDGE]
    # A word in lower case is less likely to be part of a name if this customer gives names their capitals.
    has_capitals = not {"title True", "upper True"}.isdisjoint(shapes)
    features = {
        at: [
            *(f"word {step} {texts[at + step]}" for step in range(-3, 4)),
            *(f"shape {step} {shapes[at + step]}" for step in range(-2, 3)),
            *(f"pair {step} {texts[at + step]} {texts[at + step + 1]}" for step in range(-2, 2)),
            *(f"shapes {step} {shapes[at + step]} {shapes[at + step + 1]}" for step in (-1, 0)),
            f"shapes {shapes[at - 1 : at + 2]}",
            *(f"beside {step} {texts[at + step]} {shapes[at]}" for step in (-1, 1)),
            f"self {texts[at]} {word.shape}",
            f"capitals {has_capitals} {shapes[at]}",
            f"repeats {word.text in scene.words} {texts[at] == RARE}",
            f"asked {scene.asked} {shapes[at]}",
            f"in {scene.flow} {shapes[at]}",
        ]
        for at, word in enumerate(words, len(_EDGE))
    }
    inputs = {at: Stimulus([own], np.zeros(dimensions, np.float32)) for at, own in features.items()}
    # A name is a run of rare words, and what stands around the whole run says which slot it is for.
    for run, vector in zip(_runs(words, known), vectors, strict=True):
        first, last = (at + len(_EDGE) for at in run)
        around = [
            *(f"before {texts[first - size : first]}" for size in (1, 2)),
            *(f"after {texts[last : last + size]}" for size in (1, 2)),
            f"length {last - first}",
            f"run {shapes[first:last]}",
            *scene.cues,
        ]
        for at in range(first, last):
            inputs[at] = Stimulus([features[at] + around, scene.heard(known)], vector)
    return [*inputs.values()]


def _shapes(words: Sequence[Word], wording: Sequence[str]) -> list[str]:
    """Each word's case, and whether it is rare. A capital that opens a sentence says less."""
    shapes, opens = [], True
    for word, text in zip(words, wording, strict=True):
        case = f"opening {word.shape}" if opens and word.shape != "lower" else word.shape
        shapes.append(word.text if word.is_kind else f"{case} {text == RARE}")
        opens = word.text in ".?!"
    return shapes
