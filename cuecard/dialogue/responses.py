"""One way to fill a response, whether a flow named it or a model chose it."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cuecard.core.predicates import predicate
from cuecard.core.record import Button, Reply
from cuecard.core.templates import RenderError, Style, lookup
from cuecard.definition.responses import Response, Variation, filled


@dataclass(frozen=True)
class Voice:
    """Who is being spoken to, and how."""

    style: Style
    language: str
    channel: str | None = None
    seed: str = ""
    """Fixes the choice among equal variations, so that a replayed turn says the same."""


def choose(response: Response, scope: Mapping[str, Any], voice: Voice) -> Variation:
    """A variation whose condition holds, preferring this channel's and then conditional ones."""
    tiers: dict[tuple[bool, bool], list[Variation]] = {}
    for variation in response.variations:
        if variation.channel in (None, voice.channel) and _applies(variation, scope, voice.style):
            tiers.setdefault((variation.channel is None, variation.condition is None), []).append(variation)
    if not tiers:
        raise RenderError("no variation's condition holds")
    best = tiers[min(tiers)]
    return best[0] if len(best) == 1 else random.Random(voice.seed).choice(best)


def render(name: str, response: Response, scope: Mapping[str, Any], voice: Voice) -> Reply:
    """The reply, or a `RenderError` that names what is missing."""
    for required in response.requires:
        if lookup(scope, required.split(".")) is None:
            raise RenderError(f"'{required}' has no value")
    variation = choose(response, scope, voice)

    def fill(source: str) -> str:
        return variation.parse(source).render(scope, voice.style).strip()

    buttons = []
    for button in variation.buttons:
        words = button.translation.get(voice.language)
        title = fill((words and words.title) or button.title)
        buttons.append(
            Button(title=title, payload=fill((words and words.payload) or button.payload or "") or title)
        )
    return Reply(
        text=fill(variation.translation.get(voice.language, variation.source)),
        response=name,
        buttons=buttons,
        image=variation.image and fill(variation.image),
        custom=filled(variation.custom, fill),
        metadata={key: value for key, value in variation.metadata.items() if key != "template"},
    )


def _applies(variation: Variation, scope: Mapping[str, Any], style: Style) -> bool:
    condition = variation.condition
    if isinstance(condition, list):
        values = [(lookup(scope, ("slots", equal.name)), equal.value) for equal in condition]
        return all(a == b and isinstance(a, bool) == isinstance(b, bool) for a, b in values)
    return condition is None or predicate(condition).holds(scope, style)
