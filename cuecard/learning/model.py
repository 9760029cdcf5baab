"""What is learned: one network finds a message's values, and another reads the wording around them."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement, pairwise
from math import prod

from cuecard.core.commands import Command, SetSlot, parse_command
from cuecard.core.errors import UnreadableError
from cuecard.definition.slots import Slot
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.values import coerce
from cuecard.learning.classifier import REQUEST, TO_THE_MODEL, chances_of, fit_classifier
from cuecard.learning.examples import Embed, Example, kind_of, part_of, value_pattern
from cuecard.learning.network import Network
from cuecard.learning.scene import Scene
from cuecard.learning.tagger import fit_tagger, tags_of
from cuecard.learning.trust import Signs, Trust, chance_of, signs_of
from cuecard.learning.wording import (
    NO_VALUE,
    NUMBER,
    RARE,
    SEVERAL,
    Word,
    as_text,
    common_words,
    fingerprint,
    values_in,
    without_values,
)

MOST_RARE = 3
"""A message with more rare words than this, beside its values, may say something new."""


@dataclass(frozen=True)
class Guess:
    commands: list[Command] | None
    """None if the message is for the model."""
    kind: str
    confidence: float
    chances: Mapping[str, float]
    """Of each list of commands, less those that set slots."""
    signs: Signs = field(default_factory=dict)
    """What the confidence rests on."""


@dataclass(frozen=True, eq=False)
class Model:
    known: frozenset[int]
    """The fingerprints of the words that the author or several customers use, outside values."""
    pairs: frozenset[tuple[str, str]]
    """Commands that several customers have had in one turn, in the usual order. Each pairs with itself."""
    tagger: Network | None
    classifier: Network
    usual: Vectors
    """For each command in `pairs`, the mean of its wordings' vectors, scaled so that 1 is near enough."""
    trust: Trust = field(default_factory=dict)

    def guess(
        self, message: str, words: list[Word], scene: Scene, slots: Mapping[str, Slot], embed: Embed
    ) -> Guess:
        tags, sureness = tags_of(self.tagger, words, scene, self.known, embed)
        wording = without_values(words, tags, self.known)
        # A rare word teaches nothing, but its meaning still helps to read the message.
        text = as_text(without_values(words, tags, None)) if any(tags) else message
        vector = embed(text)
        chances = chances_of(self.classifier, wording, vector, scene, self.known)
        answers = {question: max(own, key=own.__getitem__) for question, own in chances.items()}
        chance = sureness * prod(chances[question][answer] for question, answer in answers.items())
        values = [
            (slot, message[words[first].start : words[last - 1].end])
            for tag, first, last in values_in(tags)
            for slot in tag.split()
        ]
        patterns = [pattern for answer in answers.values() for pattern in json.loads(answer) or ()]
        patterns += [value_pattern(slot) for slot, _ in values]
        ordered = self._ordered(patterns) if answers[REQUEST] != TO_THE_MODEL else []
        parts, rare = [*map(part_of, ordered)], wording.count(RARE)
        likeness = float((self.usual @ vector)[[*map(_parts(self.pairs).index, parts)]].max(initial=0))
        # A network is also sure of messages that are like nothing it has seen.
        is_usual = likeness >= 1 and rare <= MOST_RARE and not _has_rare_unit(words, tags, self.known)
        commands = _commands(ordered, dict(values), scene, slots) if is_usual else None
        signs = signs_of(chance, parts, len(wording), rare, likeness)
        return Guess(commands, kind_of(patterns), chance_of(signs, self.trust), chances[REQUEST], signs)

    def _ordered(self, patterns: list[str]) -> list[str]:
        """Empty unless every two of them are known to go together."""
        parts = {part_of(pattern): pattern for pattern in patterns}
        if len(parts) < len(patterns) or any(
            self.pairs.isdisjoint([pair, pair[::-1]]) for pair in combinations_with_replacement(parts, 2)
        ):
            return []
        return sorted(patterns, key=lambda own: sum((other, part_of(own)) in self.pairs for other in parts))


def fit(examples: Sequence[Example], embed: Embed) -> Model:
    """No number, and no word that few customers use, has any effect on the weights beyond its shape."""
    known, pairs = _known_words(examples), _usual_pairs(examples)
    classifier, usual = fit_classifier(examples, known, _parts(pairs), embed)
    return Model(known, pairs, fit_tagger(examples, known, embed), classifier, usual)


def _has_rare_unit(words: list[Word], tags: list[str], known: frozenset[int]) -> bool:
    """Whether a number's next word may change its value, as in "two fortnights" or "5 grand"."""
    tagged = zip(without_values(words, (), known), tags, strict=True)
    return any(
        text == NUMBER and tag and after == (RARE, NO_VALUE) for (text, tag), after in pairwise(tagged)
    )


def _commands(
    patterns: list[str], values: dict[str, str], scene: Scene, slots: Mapping[str, Slot]
) -> list[Command] | None:
    commands = [*map(parse_command, patterns)]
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


def _parts(pairs: frozenset[tuple[str, str]]) -> list[str]:
    return sorted(first for first, second in pairs if first == second)


def _usual_pairs(examples: Sequence[Example]) -> frozenset[tuple[str, str]]:
    users = defaultdict[tuple[str, str], set[str]](set)
    for example in examples:
        for pair in combinations_with_replacement(map(part_of, example.patterns), 2):
            users[pair].update(filter(None, [example.customer]))
    turned = {(first, second): users.get((second, first), set()) for first, second in users}
    return frozenset(
        pair
        for pair, own in users.items()
        if len(own | turned[pair]) >= SEVERAL and (len(own), pair) >= (len(turned[pair]), pair[::-1])
    )
