"""What learning keeps in a database: the definitions that turns were read under, and the model's checks."""

import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import log
from typing import Any
from weakref import WeakKeyDictionary

from cuecard.core.backlog import Backlog
from cuecard.learning.catalogue import Catalogue, Prints
from cuecard.stores.database import Database
from cuecard.stores.shelf import Shelf

CHECKED_SHARE = 0.03
"""Of the learned turns, those that are also put to the model."""
EVERYTHING = "every kind"
"""Counts all checks together, since a drift may be spread over many kinds."""
SLACK = 0.01
"""A sound kind may disagree this much more often than on held-out customers."""
DRIFT = 0.08
"""One that has drifted disagrees this much more often again."""
ALARM = 8.0
"""The log of odds at which a kind goes back. Five to seven disagreements in a row reach it."""
FRESH_SECONDS = 10
MOST_WAITING = 20
CLOSING_SECONDS = 3.0
KEPT_FILES = 4
KEPT_DAYS = 90

_CHECKS = "cuecard.learning.checks"
_DEFINITION = "cuecard.learning.definition."


@dataclass
class _Memory:
    """What a process knows of one database, so that a turn seldom asks it."""

    checking: Backlog = field(default_factory=lambda: Backlog("The check of learned turns", MOST_WAITING))
    versions: set[str] = field(default_factory=set)
    drifted: dict[str, tuple[float, frozenset[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class KindChecks:
    """How often the model agreed with one kind of learned turn."""

    kind: str
    checked: int
    agreed: int
    drifted: bool


_memories: WeakKeyDictionary[Database, _Memory] = WeakKeyDictionary()


class LearningLedger:
    """It holds names and counts, and nothing of any customer."""

    def __init__(self, db: Database) -> None:
        self._shelf, self._memory = Shelf(db), _memories.setdefault(db, _Memory())
        self.checking = self._memory.checking
        """The checks that wait for the model. They are made one at a time."""

    def close(self, seconds: float = CLOSING_SECONDS) -> None:
        """Give the checks that are under way a moment to end, and drop the rest."""
        self.checking.wait(time.monotonic() + seconds)
        self.checking.close()

    def has_definition(self, catalogue: Catalogue) -> bool:
        return catalogue.version in self._memory.versions

    def note_definition(self, catalogue: Catalogue) -> None:
        if self.definition(catalogue.version) is None:
            with self._shelf.edit(_DEFINITION + catalogue.version) as body:
                body[:] = json.dumps(catalogue.prints).encode()
        self._memory.versions.add(catalogue.version)

    def definition(self, version: str) -> Prints | None:
        """The fingerprints of the definition that a turn's record names."""
        prints: Prints | None = json.loads(self._shelf.read(_DEFINITION + version) or "null")
        return prints

    def drifted(self, file: str) -> frozenset[str]:
        """The kinds that have gone back to the model. Another worker's finding shows within seconds."""
        until, kinds = self._memory.drifted.get(file, (0.0, frozenset[str]()))
        if time.monotonic() >= until:
            kinds = frozenset(kind for kind, own in self._files().get(file, {}).items() if own["drifted"])
            self._memory.drifted[file] = time.monotonic() + FRESH_SECONDS, kinds
        return kinds

    def note_check(self, file: str, kind: str, agreed: bool, expected: float, at: datetime) -> None:
        """Count one check. `expected` is the agreement that the file had on held-out sessions."""
        with self._shelf.edit(_CHECKS) as body:
            files = json.loads(body or "{}")
            files[file] = kinds = files.pop(file, {})
            for name in (kind, EVERYTHING):
                own = kinds.setdefault(name, {"days": {}, "evidence": 0, "drifted": False})
                checked, agreeing = own["days"].get(_day(at), (0, 0))
                days = own["days"] | {_day(at): (checked + 1, agreeing + agreed)}
                own["days"] = dict(sorted(days.items())[-KEPT_DAYS:])
                own["evidence"] = evidence_after(own["evidence"], agreed, expected)
            if kinds[kind]["evidence"] >= ALARM:
                # The fault has been found, so it does not count against the other kinds.
                kinds[kind]["drifted"], kinds[EVERYTHING]["evidence"] = True, 0
            kinds[EVERYTHING]["drifted"] |= kinds[EVERYTHING]["evidence"] >= 2 * ALARM
            body[:] = json.dumps(dict([*files.items()][-KEPT_FILES:])).encode()
        self._memory.drifted.pop(file, None)

    def checks(self, since: datetime) -> list[KindChecks]:
        """Those of the learned file that was checked last. The first, if any, is `EVERYTHING`."""
        kinds: dict[str, Any] = next(reversed(self._files().values()), {})
        found = []
        for kind, own in kinds.items():
            days = [counts for day, counts in own["days"].items() if day >= _day(since)]
            found.append(KindChecks(kind, sum(n for n, _ in days), sum(n for _, n in days), own["drifted"]))
        return sorted(
            found, key=lambda k: (k.kind != EVERYTHING, not k.drifted, k.agreed - k.checked, k.kind)
        )

    def _files(self) -> dict[str, Any]:
        files: dict[str, Any] = json.loads(self._shelf.read(_CHECKS) or "{}")
        return files


def _day(at: datetime) -> str:
    return at.astimezone(UTC).date().isoformat()


def evidence_after(before: float, agreed: bool, expected: float) -> float:
    """A cumulative sum (CUSUM). Testing the latest checks after each one would soon go off by chance."""
    sound = 1 - expected + SLACK
    drifted = sound + DRIFT
    return max(before + log((1 - drifted) / (1 - sound) if agreed else drifted / sound), 0)
