"""What learning keeps in a database: the definitions that turns were read under, and the model's checks."""

import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import comb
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
WINDOW = 100
CHANCE = 0.002
"""A kind has drifted when a sound one would disagree so often with no more than this chance."""
SLACK = 0.01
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
                own = kinds.setdefault(name, {"days": {}, "latest": "", "drifted": False})
                checked, agreeing = own["days"].get(_day(at), (0, 0))
                days = own["days"] | {_day(at): (checked + 1, agreeing + agreed)}
                own["days"] = dict(sorted(days.items())[-KEPT_DAYS:])
                own["latest"] = (own["latest"] + "ny"[agreed])[-WINDOW:]
                own["drifted"] = own["drifted"] or _has_drifted(own["latest"], expected)
            if kinds[kind]["drifted"] and not kinds[EVERYTHING]["drifted"]:
                # The fault has been found, so it does not count against the other kinds.
                kinds[EVERYTHING]["latest"] = ""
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


def _has_drifted(latest: str, expected: float) -> bool:
    """Whether the last few checks, or all in the window, disagree more often than chance explains."""
    rate = min(1 - expected + SLACK, 1)

    def chance(checks: str) -> float:
        total = len(checks)
        wrong = range(checks.count("n"), total + 1)
        return sum(comb(total, n) * rate**n * (1 - rate) ** (total - n) for n in wrong)

    return latest.count("n") > 2 and min(chance(latest[-10:]), chance(latest)) <= CHANCE
