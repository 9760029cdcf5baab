"""Reads the wording around a message's values: what is asked for, and each choice that is made.

Each of these is a question of its own to the network, so "a cheap Thai place" needs customers who asked for
a cheap place and customers who asked for a Thai one, and none who asked for both.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from cuecard.language.embeddings.cache import Vectors
from cuecard.learning.examples import Embed, Example, part_of, slot_of, value_pattern
from cuecard.learning.network import Exercise, Network, Recipe, Stimulus, trained
from cuecard.learning.scene import Scene
from cuecard.learning.wording import SEVERAL, as_text, fingerprint, without_values

RECIPE = Recipe(width=128, epochs=25, batch=128, rate=0.05, dropout=0.45)
MEANING = 2.5
"""The weight of the sentence's vector beside its words."""
STEM = 4
JOINED_SHARE = 0.1
ODDEST = 0.01, 0.05
"""The least and the greatest share of a command's examples that count as its oddest."""
NEAR_ENOUGH = 0.9
"""Of the likeness that a command's oddest examples have to its usual wording."""

REQUEST = ""
"""The question of a message's commands beside its `SetSlot`s. Each other question is a slot's name."""
TO_THE_MODEL = "null"
NOTHING = "[]"

Answers = Mapping[str, str]
"""For each question, a list of commands as JSON. One that is left out has the answer `NOTHING`."""
Worded = tuple[Example, list[str], Answers]

_FOR_THE_MODEL: Answers = {REQUEST: TO_THE_MODEL}


def answers_of(patterns: Sequence[str]) -> Answers:
    """The commands that the wording alone gives."""
    found = defaultdict[str, list[str]](list, {REQUEST: []})
    for pattern in sorted(patterns):
        if pattern != value_pattern(slot := slot_of(pattern) or REQUEST):
            found[slot].append(pattern)
    answers = {question: json.dumps(own, ensure_ascii=False) for question, own in found.items()}
    return answers if patterns else _FOR_THE_MODEL


def fit_classifier(
    examples: Sequence[Example], known: frozenset[int], parts: Sequence[str], embed: Embed
) -> tuple[Network, Vectors]:
    """With the mean vector of the wordings that have each of `parts`, scaled so that 1 is near enough."""
    worded = [*_worded(examples, known)]
    worded += [*_joined(worded)]
    given = {each for *_, answers in worded for each in answers.items()}
    outputs = sorted(given | {(question, NOTHING) for question, _ in given if question != REQUEST})
    labels = [f"{question}:{answer}" for question, answer in outputs]
    vectors = np.array([embed(as_text(wording)) for _, wording, _ in worded])
    exercises = [
        Exercise([_input(wording, vector, example.scene, known)], _wanted(answers, outputs), example.customer)
        for (example, wording, answers), vector in zip(worded, vectors, strict=True)
    ]
    having = [{*map(part_of, example.patterns)} for example in examples]
    usual = [_usual(vectors[np.flatnonzero([part in own for own in having])]) for part in parts]
    questions = _questions(tuple(labels))
    return trained(exercises, labels, RECIPE, lambda scores, _: _chances(scores, questions)), np.array(usual)


def chances_of(
    classifier: Network, wording: list[str], vector: Vectors, scene: Scene, known: Collection[int]
) -> dict[str, dict[str, float]]:
    """For each question, the chance of each answer."""
    questions = _questions(tuple(classifier.labels))
    chances = _chances(classifier.scores([_input(wording, vector, scene, known)]), questions)[0].tolist()
    answers = [label.partition(":")[2] for label in classifier.labels]
    return {name: dict(zip(answers[own], chances[own], strict=True)) for name, own in questions.items()}


@cache
def _questions(labels: tuple[str, ...]) -> dict[str, slice]:
    """Where each question's labels are."""
    runs = groupby(range(len(labels)), lambda at: labels[at].partition(":")[0])
    return {question: slice(min(own := [*run]), max(own) + 1) for question, run in runs}


def _chances(scores: Vectors, questions: Mapping[str, slice]) -> Vectors:
    powers = [np.exp(scores[:, own] - scores[:, own].max(1, keepdims=True)) for own in questions.values()]
    return np.concatenate([each / each.sum(1, keepdims=True) for each in powers], 1)


def _wanted(answers: Answers, outputs: Sequence[tuple[str, str]]) -> Vectors:
    """A message that is for the model may hold any choices, so it teaches nothing about them."""
    wanted = np.array([[answers.get(name, NOTHING) == answer for name, answer in outputs]], np.float32)
    if answers == _FOR_THE_MODEL:
        wanted[0, [question != REQUEST for question, _ in outputs]] = np.nan
    return wanted


def _worded(examples: Sequence[Example], known: frozenset[int]) -> Iterator[Worded]:
    """An example with an answer that few customers have led to teaches only to ask the model."""
    answered = [(example, answers_of(example.patterns)) for example in examples]
    users = defaultdict[tuple[str, str], set[object]](set)
    for example, answers in answered:
        for each in answers.items():
            users[each].update(range(SEVERAL) if example.customer is None else [example.customer])
    for example, answers in answered:
        shown = known - {*map(fingerprint, example.private)} if example.tags is None else known
        is_shared = all(len(users[each]) >= SEVERAL for each in answers.items())
        wording = without_values(example.words, example.tags or (), shown)
        yield example, wording, answers if is_shared else _FOR_THE_MODEL


def _joined(worded: list[Worded]) -> Iterator[Worded]:
    """Two requests in one message, which is for the model. Traffic has too few of them to learn that from."""
    together = [set(json.loads(each) or ()) for each in {answers[REQUEST] for *_, answers in worded}]
    pairs = np.random.default_rng(0).integers(len(worded), size=(int(JOINED_SHARE * len(worded)), 2))
    for (example, first, answers), (_, second, other) in ((worded[a], worded[b]) for a, b in pairs):
        own, others = (set(json.loads(each[REQUEST]) or ()) for each in (answers, other))
        if example.patterns and (
            other == _FOR_THE_MODEL or (own and others and own | others not in together)
        ):
            yield example, [*first, *second], _FOR_THE_MODEL


def _usual(vectors: Vectors) -> Vectors:
    mean: Vectors = vectors.mean(0)
    oddest = np.quantile(vectors @ mean, np.clip(SEVERAL / len(vectors), *ODDEST))
    return mean / max(NEAR_ENOUGH * float(oddest), 1e-6)


def _input(wording: list[str], vector: Vectors, scene: Scene, known: Collection[int]) -> Stimulus:
    features = [
        *(f"word {word}" for word in wording),
        *(f"stem {word[:STEM]}" for word in wording),
        *(f"pair {first} {second}" for first, second in pairwise(wording)),
        *scene.heard(known),
    ]
    cues = [*scene.cues, f"follows {bool(scene.said)} {bool(scene.asked)}"]
    return Stimulus([features, cues], MEANING * vector)
