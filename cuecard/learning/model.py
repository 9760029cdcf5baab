"""What is learned: one network finds a message's values, and another reads the wording around them."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cuecard.core.commands import Command, SetSlot, parse_command
from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.values import coerce
from cuecard.learning.examples import Example, kind_of, value_pattern
from cuecard.learning.network import Labelled, Network, Stimulus, trained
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

TO_THE_MODEL = "null"
MEANING = 3.0
"""The weight of the sentence's vector beside its words."""
STEM = 4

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
        chances = self.classifier.chances([_message_input(wording, embed(text), scene, self.known)])[0]
        label = self.classifier.labels[int(chances.argmax())]
        values = [
            (slot, message[words[first].start : words[last - 1].end])
            for tag, first, last in values_in(tags)
            for slot in tag.split()
        ]
        kind = kind_of([*(json.loads(label) or ()), *(value_pattern(slot) for slot, _ in values)])
        commands = None if label == TO_THE_MODEL else self._commands(kind, dict(values), scene, slots)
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
    words = (
        [
            Labelled(input, tag, example.customer)
            for example in examples
            if example.tags and example.customer
            for input, tag in zip(
                _word_inputs(example.words, example.scene, known), example.tags, strict=True
            )
        ]
        if any(any(example.tags or ()) for example in examples)
        else []
    )
    labels = {_label(patterns) for patterns in kinds.values()}
    labels |= {_label(example.patterns) for example in examples if example.customer is None}
    messages = []
    for example in examples:
        hidden = known - {*map(fingerprint, example.private)} if example.tags is None else known
        wording = without_values(example.words, example.tags or (), hidden)
        label = _label(example.patterns) if _label(example.patterns) in labels else TO_THE_MODEL
        input = _message_input(wording, embed(as_text(wording)), example.scene, known)
        messages.append(Labelled(input, label, example.customer))
    tagger = trained(words, width=64, epochs=6) if words else None
    return Model(known, kinds, tagger, trained(messages, width=128, epochs=15))


def _label(patterns: list[str]) -> str:
    """The commands that the wording alone gives."""
    rest = [pattern for pattern in patterns if not pattern.endswith(value_pattern("x")[-4:])]
    return json.dumps(sorted(rest), ensure_ascii=False) if patterns else TO_THE_MODEL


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
    shapes = [*edge, *(f"{word.shape} {text == RARE}" for word, text in zip(words, wording, strict=True)), *edge]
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
