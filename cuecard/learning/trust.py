"""Corrects the networks' own confidence by how their guesses have fared on held-out customers.

The networks are as sure of a request that the model reads in two ways as of one that it always reads alike.
A logistic regression learns how far to believe them, for each command and for a message's signs of doubt.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import exp, log

import numpy as np

SUREST = 1 - 1e-4
RESTRAINT = 4.0
"""Keeps the weights near 0, where the networks' confidence stands, unless many guesses speak against it."""
STEPS = 50

Signs = Mapping[str, float]
Trust = Mapping[str, float]
"""A weight for each sign."""

_ODDS = "odds"


def signs_of(chance: float, parts: Iterable[str], words: int, rare: int, likeness: float) -> Signs:
    """`chance` is the networks' own, and `parts` are the commands without their values."""
    chance = min(max(chance, 1 - SUREST), SUREST)
    odds = log(chance / (1 - chance))
    signs = {_ODDS: odds, "any": 3, "words": log(1 + words), "rare": rare, "likeness": min(likeness, 2)}
    for part in parts:
        signs |= {part: 1, f"{_ODDS} {part}": odds / 4}
    return signs


def chance_of(signs: Signs, trust: Trust) -> float:
    """That the guess is right."""
    odds = signs[_ODDS] + sum(value * trust.get(name, 0) for name, value in signs.items())
    return 1 / (1 + exp(min(-odds, 100)))


def fit_trust(guesses: Sequence[tuple[Signs, bool]]) -> Trust:
    """From guesses about customers that the networks had not seen, each with whether it was right."""
    if not (names := sorted({name for signs, _ in guesses for name in signs})):
        return {}
    values = np.array([[signs.get(name, 0) for name in names] for signs, _ in guesses])
    right, weights = np.array([is_right for _, is_right in guesses]), np.zeros(len(names))

    def odds(weights: np.ndarray) -> np.ndarray:
        return np.asarray(values[:, names.index(_ODDS)] + values @ weights)

    def loss(weights: np.ndarray) -> float:
        return float(
            np.logaddexp(0, odds(weights) * (1 - 2 * right)).sum() + RESTRAINT / 2 * weights @ weights
        )

    for _ in range(STEPS):
        chances = np.exp(-np.logaddexp(0, -odds(weights)))
        curvature = (values.T * chances * (1 - chances)) @ values + RESTRAINT * np.eye(len(names))
        step = np.linalg.solve(curvature, values.T @ (right - chances) - RESTRAINT * weights)
        # A whole step of Newton's method overshoots where the networks were very sure and wrong.
        weights = min((weights + step / 2**halved for halved in range(8)), key=loss)
        if np.abs(step).max() < 1e-4:
            break
    return dict(zip(names, weights.tolist(), strict=True))
