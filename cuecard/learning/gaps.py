"""What customers ask for that the assistant lacks, from the stored turns in which it had no answer."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

import numpy as np

from cuecard.core.commands import CannotHandle, Quote, SearchAndReply, parse_command
from cuecard.core.record import Turn
from cuecard.language.embeddings import Embedder
from cuecard.learning.clusters import clusters
from cuecard.learning.masks import ExampleMasker, without_values
from cuecard.stores import turns
from cuecard.stores.database import Database

MOST_TURNS = 10_000
"""Only the latest are read."""
MOST_GAPS = 50
EXAMPLES = 3
FEWEST_CUSTOMERS = 2
LEAST_LIKENESS = 0.55
"""The mean cosine between the messages of two groups that makes them one."""

_BATCH = 200
_PARTS = ("utter_part_unanswered", "utter_partly_answered")
_LATEST = (
    "SELECT session, number FROM turns WHERE unanswered = 1 OR (unanswered = 0 AND flagged = 1) "
    "ORDER BY at DESC LIMIT ?"
)
_TURN = (
    "SELECT turns.body, unanswered, customer, settings FROM turns JOIN sessions ON sessions.id = session "
    "WHERE session = ? AND number = ?"
)


@dataclass(frozen=True)
class Gap:
    """One thing that several customers have asked for."""

    turns: int
    customers: int
    """A guest counts once for each session."""
    examples: list[str]
    """The most typical messages, masked."""


@dataclass(frozen=True)
class Gaps:
    turns: int = 0
    """The turns with no answer that were read, whether or not they are in a gap."""
    found: list[Gap] = field(default_factory=list)
    """Those of the most customers first."""


def find_gaps(db: Database, embedder: Embedder, language: str = "en") -> Gaps:
    """Group the messages that had no answer by what they ask for.

    Args:
        db: A desk's database.
        embedder: The assistant's embedding model.
        language: The assistant's language.
    """
    said = list(islice(_unanswered(db), MOST_TURNS))
    askers: dict[str, list[str]] = defaultdict(list)
    for customer, text in said:
        askers[text].append(customer)
    if not (texts := list(askers)):
        return Gaps()
    vectors = np.concatenate([embedder.embed(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])
    groups: dict[int, list[int]] = defaultdict(list)
    for at, label in enumerate(clusters(vectors, LEAST_LIKENESS)):
        groups[label].append(at)

    def size(members: list[int]) -> tuple[int, int]:
        customers = [customer for at in members for customer in askers[texts[at]]]
        return len(set(customers)), len(customers)

    masker, found = ExampleMasker(said, language), []
    for members in sorted(groups.values(), key=size, reverse=True)[:MOST_GAPS]:
        customers, count = size(members)
        if customers >= FEWEST_CUSTOMERS:
            typical = np.argsort(-vectors[members] @ vectors[members].mean(axis=0))[: 3 * EXAMPLES]
            examples = dict.fromkeys(masker.masked(texts[members[at]]) for at in typical)
            found.append(Gap(count, customers, list(examples)[:EXAMPLES]))
    return Gaps(len(said), found)


def _unanswered(db: Database) -> Iterator[tuple[str, str]]:
    """Each customer and what they asked for in vain, without its values. The latest come first."""
    for session, number in db.query(_LATEST, [10 * MOST_TURNS]):
        for body, is_unanswered, customer, settings in db.query(_TURN, [session, number]):
            turn = turns.parsed(body).turn
            text = without_values(_request(turn, is_unanswered), _values(turn, settings))
            if any(map(str.isalpha, text)):
                yield f"customer {customer}" if customer else f"guest {session}", text


def _request(turn: Turn, is_unanswered: bool) -> str:
    """The words that had no answer. A button, or a turn that broke down, shows no lack."""
    is_part = any(reply.response in _PARTS for reply in turn.replies)
    if turn.reader == "button" or turn.errors or not (is_unanswered or is_part):
        return ""
    for command, following in pairwise(map(parse_command, turn.proposed)):
        if isinstance(command, SearchAndReply | CannotHandle) and isinstance(following, Quote):
            return str(following.value)
    return turn.message or ""


def _values(turn: Turn, settings: str) -> list[object]:
    """What the session knows of the customer, and the values that this message gave."""
    commands = [parse_command(command) for command in turn.proposed]
    given = [getattr(command, "value", None) for command in commands if not isinstance(command, Quote)]
    fields = turn.interview.values if turn.interview else {}
    return [turn.slots, fields, given, json.loads(settings).get("customer")]
