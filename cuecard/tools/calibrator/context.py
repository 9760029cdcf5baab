"""The context template: kept values as quoted lines between two marks, and a note of what was left out."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from math import inf
from typing import Any

from cuecard.core.codec import well_formed
from cuecard.core.observation import MASK, Observation
from cuecard.tools.calibrator.choice import FieldDecision
from cuecard.tools.calibrator.labels import LONGEST_LABEL, Labels
from cuecard.tools.calibrator.relevance import Language
from cuecard.tools.calibrator.topics import ROW, FieldTopic, keys_of, readable, row_of
from cuecard.tools.calibrator.wanted import Wanted

OPEN, CLOSE = "<data>", "</data>"

# With these escaped as well as JSON's own, no value can end its line, its quotes or the block.
_ESCAPES = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>\x85\u2028\u2029"}
_NOTE_SHARE = 6
_MOST_PROBLEMS = 3
_SHORT_VALUE = 100
_EARLIEST_CUT = 20
_SHORTEST_FIELD = len('a: "b", ')

Rows = dict[str, list[tuple[int, FieldTopic]]]
"""The fields to show of each row, as their positions and topics."""


def escaped(text: str, limit: int) -> tuple[str, bool]:
    """Text that is safe inside the template, at most `limit` long, and whether it had to be cut."""
    size = min(len(text), limit)
    while True:
        whole = well_formed(text[:size])
        safe = json.dumps(whole, ensure_ascii=False)[1:-1].translate(_ESCAPES)
        if len(safe) <= limit:
            return safe, size < len(text)
        size = size * limit // len(safe)


def _name(text: str) -> str:
    return escaped(text, LONGEST_LABEL)[0]


class Fitter:
    """Fits one observation, or the best of it, into a budget of characters."""

    def __init__(
        self, observation: Observation, labels: Labels, words: Mapping[str, Any], budget: int, wanted: Wanted
    ) -> None:
        self.whole = True
        self._wanted = wanted
        self.kept: dict[int, str] = {}
        """The text of each value that fits, by its position in the observation's fields."""
        self._observation = observation
        self._fields = observation.fields
        self._labels = labels
        self._words = words
        self._header = words["header"].format(tool=_name(observation.tool) or words["tool"])
        self._note_room = budget // _NOTE_SHARE
        self._room = budget - len(f"{self._header}\n{OPEN}\n{CLOSE}\n") - self._note_room
        self._label_of: dict[int, str] = {}
        self._notices: list[str] = []
        self._note = ""
        self._rank: dict[int, tuple[int, int]] = {}

    def fill(self, verdicts: list[FieldDecision], question: str, language: Language) -> None:
        """Add what went wrong, and the whole result if it fits. If not, add the best of it."""
        self._add_notices()
        offered = [verdict for verdict in verdicts if verdict.kept or not verdict.withheld]
        self.whole = all(verdict.kept or verdict.barred or not verdict.withheld for verdict in verdicts)
        missed = []
        if not self._add_whole(offered, noted=len(offered) < len(verdicts)):
            self.whole = False
            missed = self._add_chosen(offered, question, language)
            self._add_others(offered)
        self._write_note(verdicts, missed)
        self._rank_kept(verdicts)

    def _add_whole(self, verdicts: list[FieldDecision], *, noted: bool) -> bool:
        """Add every field uncut, or none. With nothing to note, the note's room is free too."""
        room = self._room + (0 if noted or self._observation.problems else self._note_room)
        if sum(len(verdict.topic.members) for verdict in verdicts) * _SHORTEST_FIELD > room:
            return False
        lines: dict[str | int, list[tuple[int, FieldTopic]]] = {}
        for verdict in verdicts:
            for at in verdict.topic.members:
                lines.setdefault(row_of(self._fields[at].path) or at, []).append((at, verdict.topic))
        before, self._room = self._room, room
        if all(self._add(row if isinstance(row, str) else "", line, None) for row, line in lines.items()):
            return True
        self._room, self.kept = before, {}
        return False

    def _add_others(self, verdicts: list[FieldDecision]) -> None:
        """Spend the room that is left on further single values, and on further columns of the rows shown."""
        shown = {row_of(self._fields[at].path) for at in self.kept} | {""}
        for verdict in verdicts:
            topic = verdict.topic
            if not verdict.kept and self._room > _SHORTEST_FIELD:
                fresh = (at for at in topic.members if at not in self.kept)
                column = [(at, topic) for at in fresh if row_of(self._fields[at].path) in shown]
                if column:
                    self._add("", column, None)

    def _rank_kept(self, verdicts: list[FieldDecision]) -> None:
        """A field's place is that of its topic. A list stands where its best topic does."""
        lists: dict[str, int] = {}
        for place, verdict in enumerate(verdicts):
            topic = verdict.topic
            outer = lists.setdefault(topic.name.partition("[]")[0], place) if topic.rows else place
            self._rank.update(dict.fromkeys(topic.members, (outer, -1 if topic.anchor else place)))

    def _add_chosen(self, verdicts: list[FieldDecision], question: str, language: Language) -> list[str]:
        """Add single values, then rows for as long as they fit. Returns notes on the rows left out."""
        chosen = [verdict.topic for verdict in verdicts if verdict.kept]
        single = [topic for topic in chosen if not topic.rows]
        lists = {topic.rows for topic in chosen if topic.rows}
        # Long texts share the room that short values leave, and leave half of it for rows.
        long = sum(len(self._fields[topic.members[0]].shown) > _SHORT_VALUE for topic in single)
        for topic in sorted(single, key=lambda topic: len(topic.first.shown) > _SHORT_VALUE):
            shares = long + bool(lists) if len(topic.first.shown) > _SHORT_VALUE else 1
            self._add("", [(topic.members[0], topic)], self._room // shares)
            long -= len(topic.first.shown) > _SHORT_VALUE
        return self._add_rows(verdicts, lists, question, language) if lists else []

    def text(self, *, masked: bool = False) -> str:
        """The finished context. `masked` hides sensitive values, for a copy that is to be stored."""
        lines: dict[str | int, list[int]] = {}
        for at in sorted(self.kept, key=lambda at: (self._rank[at][0], at)):
            lines.setdefault(row_of(self._fields[at].path) or at, []).append(at)
        body = [
            f"- {_name(row) + ': ' if isinstance(row, str) else ''}"
            + ", ".join(self._entry(at, masked) for at in sorted(line, key=self._rank.__getitem__))
            for row, line in lines.items()
        ]
        return "\n".join(filter(None, [self._header, OPEN, *body, *self._notices, self._note, CLOSE]))

    def _entry(self, at: int, masked: bool) -> str:
        shown = f'"{MASK}"' if masked and self._fields[at].sensitive else self.kept[at]
        return f"{self._label_of[at]}: {shown}"

    def _add_notices(self) -> None:
        notices = [
            f"- {_name(problem.path) or self._words['value']}: {self._words['problems'][problem.why]}"
            for problem in self._observation.problems[:_MOST_PROBLEMS]
        ]
        if error := self._observation.error:
            notices = [f"- {self._words['error']}: {self._quoted(error, self._room // 2)}"]
        for notice in notices:
            if len(notice) < self._room:
                self._notices.append(notice)
                self._room -= len(notice) + 1

    def _quoted(self, text: str, limit: int) -> str:
        if not text:
            return str(self._words["absent"])
        safe, cut = escaped(text, max(limit - len(self._words["cut"]) - len('"" '), _EARLIEST_CUT))
        return f'"{safe}" {self._words["cut"]}' if cut else f'"{safe}"'

    def _add(self, row: str, members: list[tuple[int, FieldTopic]], limit: int | None) -> bool:
        """Add one line, whole or not at all. Each value with its label takes at most `limit`, if given."""
        # A value that is cut at twice the room does not fit either, so none is added cut.
        limit = 2 * (self._room + LONGEST_LABEL) if limit is None else limit
        labels = {at: _name(self._labels.of(topic)) for at, topic in members}
        values = {at: self._quoted(self._fields[at].shown, limit - len(labels[at]) - 8) for at in labels}
        cost = len(f"- {_name(row)}: " if row else "- ") + sum(
            len(f"{labels[at]}: {values[at]}, ") for at in labels
        )
        if cost > self._room:
            return False
        self._room -= cost
        self.kept.update(values)
        self._label_of.update(labels)
        return True

    def _add_rows(
        self, verdicts: list[FieldDecision], lists: set[str], question: str, language: Language
    ) -> list[str]:
        """Add rows with their anchors, first those that the question names. Returns notes on the rest."""
        # The rows that hold a chosen list are shown too, by their anchors.
        verdicts = [
            verdict
            for verdict in verdicts
            if verdict.topic.rows and any(name.startswith(verdict.topic.rows) for name in lists)
        ]
        mentioned = self._mentioned([verdict.topic for verdict in verdicts], question, language)
        rows = self._rows(verdicts, mentioned)
        order, totals = self._row_order(rows, lists, mentioned)
        limit = max(self._room // max(min(len(order), 4), 1), _SHORT_VALUE)
        missed = totals.copy()
        for row, name in order:
            fresh = [each for each in _lineage(row) if each in rows and rows[each][0][0] not in self.kept]
            if not all(
                self._add(each, rows[each], max(limit // len(rows[each]), _SHORT_VALUE)) for each in fresh
            ):
                break
            missed[name] -= 1
        return [
            self._words["more_rows"].format(
                count=count, total=totals[name], name=_name(readable(keys_of(name))) or self._words["entries"]
            )
            for name, count in missed.items()
            if count
        ]

    def _rows(self, verdicts: list[FieldDecision], mentioned: dict[int, float]) -> Rows:
        """Each row's chosen fields, its anchors, and the fields whose value the question names."""
        rows: Rows = {}
        for verdict in verdicts:
            topic = verdict.topic
            for at in topic.members if verdict.kept or topic.anchor else mentioned.keys() & topic.members:
                rows.setdefault(row_of(self._fields[at].path), []).append((at, topic))
        return rows

    def _row_order(
        self, rows: Rows, lists: set[str], mentioned: dict[int, float]
    ) -> tuple[list[tuple[str, str]], Counter[str]]:
        """Each row with its list's name, the most wanted first, and the length of each list."""
        fit: dict[str, float] = defaultdict(float)
        for at, strength in mentioned.items():
            fit[row_of(self._fields[at].path)] += strength
        # Lists take turns, so that a long one does not crowd out a short one.
        totals: Counter[str] = Counter()
        order = []
        for row, members in sorted(rows.items(), key=lambda entry: entry[1][0][0]):
            name = members[0][1].rows
            if name in lists:
                totals[name] += 1
                strength = sum(fit.get(each, 0) for each in _lineage(row)) if fit else 0
                order.append((-inf if self._wanted.has_row(row) else -strength, totals[name], row, name))
        return [(row, name) for *_, row, name in sorted(order)], totals

    def _mentioned(self, topics: list[FieldTopic], question: str, language: Language) -> dict[int, float]:
        """Fields whose value the question names, with a strength that falls as more rows share it."""
        asked = language.terms(question)
        holders: dict[str, list[int]] = {}
        for topic in topics if asked else ():
            for at in topic.members:
                field = self._fields[at]
                if isinstance(field.value, str | int) and len(field.shown) <= _SHORT_VALUE:
                    lowered = field.shown.lower()
                    if any(term in lowered for term in asked):
                        for term in asked & language.terms(lowered):
                            holders.setdefault(term, []).append(at)
        strengths: dict[int, float] = {}
        for places in holders.values():
            for at in places:
                strengths[at] = strengths.get(at, 0) + 1 / len(places)
        return strengths

    def _write_note(self, verdicts: list[FieldDecision], missed_rows: list[str]) -> None:
        shown = {ROW.sub("[]", self._fields[at].path) for at in self.kept}
        dropped = [verdict.topic for verdict in verdicts if verdict.topic.name not in shown]
        unlisted = max(len(self._observation.problems) - len(self._notices), 0)
        words = self._words
        room = self._note_room - len(words["left_out"]) - len(words["more_fields"])
        parts: list[str] = []
        names = (_name(topic.first.label or readable(topic.keys[-2:])) for topic in dropped)
        for part in (each for source in (missed_rows, names) for each in source):
            room -= len(part) + len(words["separator"])
            if room < 0:
                break
            parts.append(part)
        if rest := len(missed_rows) + len(dropped) - len(parts) + unlisted:
            parts.append(words["more_fields"].format(count=rest))
        self._note = words["left_out"].format(what=words["separator"].join(parts)) if parts else ""


def _lineage(row: str) -> list[str]:
    """A row and the rows that hold it, outermost first."""
    return [row[: match.end()] for match in ROW.finditer(row + ".") if match.end() < len(row)] + [row]
