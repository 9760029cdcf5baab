"""What a message can be about, each with a fingerprint that changes when its definition does."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from cuecard.core.commands import ApprovedReply, Command, SetSlot, StartFlow
from cuecard.definition.base import Part
from cuecard.definition.model import Definition
from cuecard.language.embeddings import Embedder
from cuecard.language.embeddings.cache import Vectors, digest

LEAST_LIKENESS = 0.35
"""Below this, a message has nothing to do with a topic's own texts."""
CLEAR_LEAD = 0.1

Prints = Mapping[str, str]
"""Fingerprints by name, such as `flow transfer_money`, `answer fees`, `guideline upset` or `slot amount`."""


class Catalogue:
    """An assistant's flows, answers and guidelines, which are its topics, and its slots."""

    def __init__(self, definition: Definition, embedder: Embedder) -> None:
        self._definition, self._embedder = definition, embedder

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        """The author's words for each topic."""
        definition = self._definition
        answers = definition.open_responses.items()
        return (
            {f"flow {name}": [f.description, *f.examples] for name, f in definition.user_flows.items()}
            | {f"answer {name}": [*r.examples] or [r.variations[0].source] for name, r in answers}
            | {f"guideline {name}": [g.condition, *g.examples] for name, g in definition.guidelines.items()}
        )

    @cached_property
    def prints(self) -> Prints:
        definition = self._definition
        parts, slots = dict[str, list[Part]](), dict[str, Part]()
        for name, flow in definition.user_flows.items():
            own = {slot: definition.slots[slot] for slot in definition.collects(name)}
            parts[f"flow {name}"] = [
                flow,
                *(n.step for _, n in definition.walk(name, links=True)),
                *own.values(),
            ]
            slots |= own
        for kind, named in (
            ("answer", definition.open_responses),
            ("guideline", definition.guidelines),
            ("slot", slots),
        ):
            parts |= {f"{kind} {name}": [part] for name, part in named.items()}
        return {
            name: _fingerprint([p.model_dump(exclude_defaults=True) for p in own])
            for name, own in parts.items()
        }

    @cached_property
    def version(self) -> str:
        """One fingerprint of them all."""
        return _fingerprint(self.prints)

    def changed_since(self, earlier: Prints) -> frozenset[str]:
        """What has been added, changed or removed."""
        return frozenset(name for name, _ in self.prints.items() ^ earlier.items())

    def may_be_about(self, rivals: frozenset[str], message: str, read_as: Iterable[str]) -> bool:
        """Whether the message is about as near to one of `rivals` as to the topics that it was read as."""
        if rivals.isdisjoint(self.texts):
            return False
        names, vectors = self._vectors
        likeness = vectors @ self._embedder.query(message)
        own = likeness[np.isin(names, [*read_as])].max(initial=0)
        return bool(likeness[np.isin(names, [*rivals])].max() >= max(LEAST_LIKENESS, own - CLEAR_LEAD))

    @cached_property
    def _vectors(self) -> tuple[np.ndarray, Vectors]:
        names, texts = zip(*((name, text) for name, own in self.texts.items() for text in own), strict=True)
        return np.array(names), self._embedder.embed(texts, keep=True)


def named_by(commands: Iterable[Command]) -> set[str]:
    """The catalogue's names for the flows, answers and slots in these commands."""
    names = set()
    for command in commands:
        match command:
            case StartFlow(flow):
                names.add(f"flow {flow}")
            case ApprovedReply(response):
                names.add(f"answer {response}")
            case SetSlot(slot):
                names.add(f"slot {slot}")
    return names


def _fingerprint(values: object) -> str:
    # A record's model is a class, whose module is named anew in each process.
    return digest(json.dumps(values, sort_keys=True, default=lambda v: getattr(v, "__name__", str(v))))[:12]
