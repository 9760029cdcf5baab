"""Learning from a database, with a threshold that is set on held-out customers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from cuecard.core.errors import CuecardError
from cuecard.dialogue.resources import DialogueResources
from cuecard.language.embeddings import Embedder
from cuecard.language.reader import Reader
from cuecard.learning.catalogue import Catalogue
from cuecard.learning.examples import Embed, Example, is_same, kind_of
from cuecard.learning.file import Learned, probe
from cuecard.learning.ledger import CHECKED_SHARE
from cuecard.learning.model import Guess, fit
from cuecard.learning.reader import may_take
from cuecard.learning.traffic import authors_examples, read_traffic
from cuecard.learning.trust import Trust, chance_of, fit_trust
from cuecard.learning.wording import as_text, without_values
from cuecard.stores.database import Database

AGREEMENT = 0.98
FOLDS = 5
LEAST_CUSTOMERS = 20
MARGIN = 0.75
"""In standard deviations of the count of held-out errors."""
LEAST_CONFIDENCE = 0.8
USUAL_CONFIDENCE = 0.98
"""The threshold when no held-out guess was doubtful enough to show where it lies."""
ALIKE = 0.8
"""The similarity from which two wordings are taken to say the same."""
NEIGHBOURS = 4
LEAST_USUAL = 100
MOST_SLIPS = 0.05

Tried = tuple[Guess, bool]
"""With whether the model had read the same."""


@dataclass(frozen=True)
class Learning:
    """What `cuecard learn` found. A share is of `messages`."""

    messages: int
    """The customers' messages that were looked at."""
    examples: int
    """Those that were learned from."""
    customers: int
    left_out: dict[str, int]
    """The other messages that the model read, by the reason."""
    share_before: float
    """The messages that took no model call with nothing learned."""
    share: float = 0
    """Those that it is going to take as well, going by the held-out customers."""
    agreement: float | None = None
    """Of those, the ones that it read exactly as the model had."""
    model_slips: float = 0
    """How often the model read a message unlike all those most like it, if that mattered."""
    calls_saved: float = 0
    """In every 100 messages, after the model's checks."""
    kinds: dict[str, int] = field(default_factory=dict)
    """The held-out messages that it took, by their commands."""
    file: Path | None = None
    """Where it was written. None if it takes nothing, or was not written."""


def learn(
    db: Database,
    resources: DialogueResources,
    catalogue: Catalogue,
    embedder: Embedder,
    rules: Reader,
    agreement: float = AGREEMENT,
) -> tuple[Learning, Learned | None]:
    if not 0.9 <= agreement < 1:
        raise CuecardError(f"The agreement is a share from 0.9 to below 1, such as 0.99, not {agreement}.")
    if resources.definition.policy:
        raise CuecardError("An assistant with a policy cannot learn: its model does more than read messages.")
    traffic = read_traffic(db, resources, catalogue)
    examples, messages = traffic.examples, max(traffic.messages, 1)
    customers = [*dict.fromkeys(example.customer for example in examples)]
    found = Learning(
        traffic.messages,
        len(examples),
        len(customers),
        dict(traffic.left_out),
        traffic.without_model / messages,
    )
    if len(customers) < LEAST_CUSTOMERS:
        return found, None
    embed, authors = cache(embedder.query), authors_examples(resources, examples[0].scene.now)
    folds = [*held_out(examples, authors, resources, rules, embed)]
    guesses = sorted(_corrected(folds), key=lambda tried: -tried[0].confidence)
    errors, slips = 1 - agreement, 0.0
    if (floor := _errors_when_surest(guesses, errors)) and (
        slips := min(floor, model_slips(examples, embed))
    ):
        errors = max(errors, slips + errors / 2)
    taken = surest(guesses, errors)
    if not taken:
        return replace(found, model_slips=slips), None
    share, agreed = len(taken) / messages, sum(agrees for _, agrees in taken) / len(taken)
    kinds = dict(Counter(guess.kind for guess, _ in taken).most_common())
    saved = 100 * share * (1 - CHECKED_SHARE)
    model = replace(fit([*examples, *authors], embed), trust=_trust(folds))
    threshold = taken[-1][0].confidence
    if len(taken) == len(guesses):
        threshold = min(threshold, USUAL_CONFIDENCE)
    return (
        replace(found, share=share, agreement=agreed, model_slips=slips, calls_saved=saved, kinds=kinds),
        Learned(model, threshold, agreed, catalogue.prints, Path(embedder.name).name, probe(embedder)),
    )


def held_out(
    examples: Sequence[Example],
    authors: Sequence[Example],
    resources: DialogueResources,
    rules: Reader,
    embed: Embed,
) -> Iterator[list[Tried]]:
    """For each fold, what a model that never saw its customers would take of their turns."""
    customers = dict.fromkeys(example.customer for example in examples)
    folds = {customer: at % FOLDS for at, customer in enumerate(customers)}
    for fold in range(FOLDS):
        model = fit([*(e for e in examples if folds[e.customer] != fold), *authors], embed)
        guesses = (
            (e, model.guess(e.message, e.words, e.scene, resources.definition.slots, embed))
            for e in examples
            if folds[e.customer] == fold
        )
        yield [
            (guess, is_same(guess.commands, e.commands or ()))
            for e, guess in guesses
            if guess.commands and may_take(resources, rules, guess.commands, e.message, e.scene.asked)
        ]


def _trust(folds: Iterable[list[Tried]]) -> Trust:
    return fit_trust([(guess.signs, agrees) for fold in folds for guess, agrees in fold])


def _corrected(folds: Sequence[list[Tried]]) -> Iterator[Tried]:
    """Each fold's guesses, with the confidence that the other folds give them."""
    for fold in folds:
        trust = _trust(other for other in folds if other is not fold)
        yield from ((replace(g, confidence=chance_of(g.signs, trust)), agrees) for g, agrees in fold)


def surest(guesses: Sequence[Tried], errors: float) -> list[Tried]:
    """The most of the first guesses that have at most this share of errors, with a margin for chance."""
    ranked = [each for each in guesses if each[0].confidence >= LEAST_CONFIDENCE]
    # A few errors fall anywhere, so those that the confidences foretell count as much as those found.
    wrong = np.cumsum([(1 - guess.confidence + (not agrees)) / 2 for guess, agrees in ranked])
    most = wrong + MARGIN * np.sqrt(wrong + 0.25)
    confidences = np.array([*(guess.confidence for guess, _ in ranked), 0])
    # A threshold cannot part two equal confidences.
    enough = (most <= errors * np.arange(1, len(ranked) + 1)) & (confidences[:-1] > confidences[1:])
    return ranked[: np.flatnonzero(enough).max(initial=-1) + 1]


def _errors_when_surest(guesses: Sequence[Tried], allowed: float) -> float:
    """The share of errors in the surest third, if clearly more than is allowed. No threshold helps then."""
    third = guesses[: len(guesses) // 3]
    wrong = sum(not agrees for _, agrees in third)
    return wrong / len(third) if wrong - wrong**0.5 > allowed * len(third) else 0


def model_slips(examples: Sequence[Example], embed: Embed) -> float:
    """The share of messages that the model reads against its own habit. No learner agrees on those."""
    vectors = np.array([embed(as_text(without_values(e.words, e.tags or (), None))) for e in examples])
    kinds, scenes, customers = (
        np.unique(names, return_inverse=True)[1]
        for names in zip(
            *((kind_of(e.patterns), str(e.scene.asked), str(e.customer)) for e in examples), strict=True
        )
    )
    usual = slips = 0
    for at, vector in enumerate(vectors):
        likeness = np.where((scenes == scenes[at]) & (customers != customers[at]), vectors @ vector, 0)
        near = np.argpartition(-likeness, NEIGHBOURS)[:NEIGHBOURS]
        if likeness[near].min() >= ALIKE and len({*kinds[near]}) == 1 and examples[near[0]].patterns:
            usual, slips = usual + 1, slips + int(kinds[at] != kinds[near[0]])
    return min(slips / usual, MOST_SLIPS) if usual >= LEAST_USUAL else 0
