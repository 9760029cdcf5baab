"""What is learned: one network finds a message's values, and another reads the wording around them."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cuecard.core.commands import Command, SetSlot, parse_command
from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.values import coerce
from cuecard.learning.examples import FROM_MESSAGE, Example, kind_of, value_pattern
from cuecard.learning.network import Labelled, Network, Recipe, Stimulus, trained
from cuecard.learning.scene import Scene
from cuecard.learning.wording import (
    NO_VALUE,
    RARE,
    SEVERAL,
    Word,
    as_text,
    common_words,
    fingerprint,
    plain_words,
    values_in,
    without_values,
)

Embed = Callable[[str], Vectors]
Worded = tuple[Example, list[str], str]
"""An example with its wording and its label."""

TO_THE_MODEL = "null"
TAGGER = Recipe(width=64, epochs=6, rate=0.2, dropout=0.2)
CLASSIFIER = Recipe(width=128, epochs=25, rate=0.05, dropout=0.45)
MEANING = 1.6
"""The weight of the sentence's vector beside its words."""
STEM = 4
JOINED_SHARE = 0.1
NEAR_ENOUGH = 0.9
"""Of the likeness that a label's oddest examples have to its usual wording."""
MOST_RARE = 3
"""A message with more rare words than this, beside its values, may say something new."""

_NO_VECTOR: Vectors = np.zeros(0, np.float32)


@dataclass(frozen=True)
class Guess:
    commands: list[Command] | None
    """None if the message is for the model."""
    kind: str
    confidence: float
    chances: Mapping[str, float]
    """Of each list of commands, less those with values from the message."""


@dataclass(frozen=True, eq=False)
class Model:
    known: frozenset[int]
    """The fingerprints of the words that the author or several customers use, outside values."""
    kinds: dict[str, list[str]]
    """The kinds of turn that several customers have had, each with its patterns in the usual order."""
    tagger: Network | None
    classifier: Network
    usual: Vectors
    """For each label, the mean of its wordings' vectors, scaled so that 1 is near enough."""

    def guess(
        self, message: str, words: list[Word], scene: Scene, slots: Mapping[str, Slot], embed: Embed
    ) -> Guess:
        tags, sureness = [NO_VALUE] * len(words), 1.0
        if self.tagger and words:
            each = self.tagger.chances(_word_inputs(words, scene, self.known))
            tags, sureness = [self.tagger.labels[at] for at in each.argmax(1)], float(each.max(1).prod())
        wording = without_values(words, tags, self.known)
        # A rare word teaches nothing, but its meaning still helps to read the message.
        text = as_text(without_values(words, tags, None)) if any(tags) else message
        vector = embed(text)
        chances = self.classifier.chances([_message_input(wording, vector, scene, self.known)])[0]
        label = self.classifier.labels[best := int(chances.argmax())]
        # A network is also sure of messages that are like nothing it has seen.
        is_usual = self.usual[best] @ vector >= 1 and wording.count(RARE) <= MOST_RARE
        values = [
            (slot, message[words[first].start : words[last - 1].end])
            for tag, first, last in values_in(tags)
            for slot in tag.split()
        ]
        kind = kind_of([*(json.loads(label) or ()), *(value_pattern(slot) for slot, _ in values)])
        commands = (
            self._commands(kind, dict(values), scene, slots) if is_usual and label != TO_THE_MODEL else None
        )
        by_label = dict(zip(self.classifier.labels, chances.tolist(), strict=True))
        return Guess(commands, kind, sureness * by_label[label], by_label)

    def _commands(
        self, kind: str, values: dict[str, str], scene: Scene, slots: Mapping[str, Slot]
    ) -> list[Command] | None:
        commands = [*map(parse_command, self.kinds.get(kind, ()))]
        try:
            for at, command in enumerate(commands):
                if isinstance(command, SetSlot):
                    written = values.get(command.slot, command.value)
                    commands[at] = SetSlot(
                        command.slot, coerce(slots[command.slot], written, scene.now, scene.locale)
                    )
        except (UnreadableError, KeyError):
            return None
        return commands or None


def fit(examples: Sequence[Example], embed: Embed) -> Model:
    """No value, and no word that few customers use, has any effect on the weights."""
    known, kinds = _known_words(examples), _usual_kinds(examples)
    labels = {label_of(patterns) for patterns in kinds.values()}
    labels |= {label_of(example.patterns) for example in examples if example.customer is None}
    worded = [
        (
            example,
            _wording(example, known),
            label if (label := label_of(example.patterns)) in labels else TO_THE_MODEL,
        )
        for example in examples
    ]
    messages = [
        Labelled(
            _message_input(wording, embed(as_text(wording)), example.scene, known), label, example.customer
        )
        for example, wording, label in (*worded, *_joined(worded))
    ]
    classifier = trained(messages, CLASSIFIER)
    usual = [
        _usual([m.input.vector / MEANING for m in messages if m.label == label])
        for label in classifier.labels
    ]
    return Model(known, kinds, _tagger(examples, known), classifier, np.array(usual, np.float32))


def label_of(patterns: list[str]) -> str:
    """The commands that the wording alone gives."""
    rest = [pattern for pattern in patterns if not pattern.endswith(f", {FROM_MESSAGE})")]
    return json.dumps(sorted(rest), ensure_ascii=False) if patterns else TO_THE_MODEL


def _wording(example: Example, known: frozenset[int]) -> list[str]:
    if example.tags is None:
        known -= {*map(fingerprint, example.private)}
    return without_values(example.words, example.tags or (), known)


def _joined(worded: list[Worded]) -> Iterator[Worded]:
    """Two requests in one message, which is for the model. Traffic has too few of them to learn that from."""
    together = [set(json.loads(label) or ()) for label in {label for *_, label in worded}]
    pairs = np.random.default_rng(0).integers(len(worded), size=(int(JOINED_SHARE * len(worded)), 2))
    for (example, first, label), (_, second, other) in ((worded[a], worded[b]) for a, b in pairs):
        own, others = (set(json.loads(each) or ()) for each in (label, other))
        if own and (other == TO_THE_MODEL or (others and own | others not in together)):
            yield example, [*first, *second], TO_THE_MODEL


def _usual(vectors: list[Vectors]) -> Vectors:
    mean: Vectors = np.mean(vectors, 0)
    return mean / max(NEAR_ENOUGH * float(np.quantile(np.array(vectors) @ mean, 0.05)), 1e-6)


def _tagger(examples: Sequence[Example], known: frozenset[int]) -> Network | None:
    if not any(any(example.tags or ()) for example in examples):
        return None
    words = [
        Labelled(input, tag, example.customer)
        for example in examples
        if example.tags and example.customer
        for input, tag in zip(_word_inputs(example.words, example.scene, known), example.tags, strict=True)
    ]
    return trained(words, TAGGER)


def _known_words(examples: Sequence[Example]) -> frozenset[int]:
    used = [
        (example.customer, word.text, word.text in example.private)
        for example in examples
        for word in example.words
        if not word.is_kind
    ]
    authors = {word for customer, word, _ in used if customer is None}
    common = common_words((customer, word, is_value) for customer, word, is_value in used if customer)
    values = {word for _, word, is_value in used if is_value}
    return frozenset(map(fingerprint, common | (authors - values)))


def _usual_kinds(examples: Sequence[Example]) -> dict[str, list[str]]:
    customers, orders = defaultdict[str, set[str]](set), defaultdict[str, Counter[tuple[str, ...]]](Counter)
    for example in examples:
        if example.customer and example.patterns:
            customers[kind_of(example.patterns)].add(example.customer)
            orders[kind_of(example.patterns)][tuple(example.patterns)] += 1
    usual = sorted(kind for kind, own in customers.items() if len(own) >= SEVERAL)
    return {kind: [*orders[kind].most_common(1)[0][0]] for kind in usual}


def _message_input(wording: list[str], vector: Vectors, scene: Scene, known: Collection[int]) -> Stimulus:
    features = [
        *(f"word {word}" for word in wording),
        *(f"stem {word[:STEM]}" for word in wording),
        *(f"pair {first} {second}" for first, second in pairwise(wording)),
        *scene.cues,
        *_said(scene, known),
    ]
    return Stimulus(features, MEANING * vector)


def _said(scene: Scene, known: Collection[int]) -> list[str]:
    return [f"heard {word}" for word in plain_words(scene.said) if fingerprint(word) in known]


def _word_inputs(words: Sequence[Word], scene: Scene, known: Collection[int]) -> list[Stimulus]:
    wording, edge = without_values(words, (), known), ["|"] * 3
    texts = [*edge, *wording, *edge]
    shapes = [
        *edge,
        *(f"{word.shape} {text == RARE}" for word, text in zip(words, wording, strict=True)),
        *edge,
    ]
    said, features = set(plain_words(scene.said)), dict[int, list[str]]()
    for at, word in enumerate(words, len(edge)):
        features[at] = [
            *(f"word {step} {texts[at + step]}" for step in range(-3, 4)),
            *(f"shape {step} {shapes[at + step]}" for step in range(-2, 3)),
            *(f"pair {step} {texts[at + step]} {texts[at + step + 1]}" for step in range(-2, 2)),
            f"self {texts[at]} {word.shape}",
            f"repeats {word.text in said}",
            f"asked {scene.asked} {shapes[at]}",
            f"in {scene.flow}",
        ]
    # A name is a run of rare words, and what stands around the whole run says which slot it is for.
    for _, first, last in values_in([text if text == RARE else NO_VALUE for text in texts]):
        around = [
            *(f"before {texts[first - size : first]}" for size in (1, 2)),
            *(f"after {texts[last : last + size]}" for size in (1, 2)),
            f"length {last - first}",
            *scene.cues,
        ]
        for at in range(first, last):
            features[at] += [*around, "rare", f"rare {shapes[at]} {shapes[at - 1].startswith(('|', 'sign'))}"]
    return [Stimulus(own, _NO_VECTOR) for own in features.values()]
