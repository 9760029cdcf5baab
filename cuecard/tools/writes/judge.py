"""How a write ended, going by what it returned and by what its author has made of that."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cuecard.core.calls import Outcome, Request
from cuecard.core.errors import UnreadableError
from cuecard.core.observation import Observation
from cuecard.dialogue.dialogue import Dialogue
from cuecard.tools.adapter.raw import ToolFailure, plain
from cuecard.tools.tool import Tool
from cuecard.tools.writes.containers import container_signs, fields_of
from cuecard.tools.writes.sequel import Sequel
from cuecard.tools.writes.signs import KeyPath, Sign, SignReader, key_of, says

_LONGEST_CAUSE = 500


@dataclass
class WriteJudge:
    dialogue: Dialogue
    tool: Tool
    request: Request

    def judged(self, outcome: Outcome, raw: Any, observation: Observation | None) -> Outcome:
        """The typed `outcome` of a write that returned, with the status that its result deserves."""
        if self.request.purpose in ("ask", "validate"):
            return outcome
        signs = self._signs(raw, observation) if observation else []
        if observation and observation.error:
            return _ended(outcome, signs or [Sign("doubtful", (), observation.error)])
        if self._is_declared(signs):
            return outcome
        if signs and (self._is_tested(signs, raw) or self._tests_slots(self._slot_signs(outcome))):
            return replace(outcome, rejected=_is_certain(signs))
        if signs := [sign for sign in signs if not self._is_shown(sign)]:
            return _ended(outcome, signs)
        settings = self.tool.settings
        return self._by_slots_and_words(outcome) if settings.confirm or not settings.follow_ups else outcome

    def branches_on(self, raw: Any, envelope: Observation) -> bool:
        """Whether the flow tests an error envelope itself, and so needs it as data."""
        signs = self._signs(raw, envelope) if isinstance(envelope.source, dict) else []
        return not says(envelope.error or "", "unsure", "doubts") and self._is_tested(signs, raw)

    def hands_over(self, raw: Any) -> bool:
        """Whether a person has taken the session, or will from a queue."""
        try:
            source = plain(raw)
        except (ToolFailure, UnreadableError):
            return False
        signs = container_signs(raw) or self._reader.signs(fields_of(raw, source))
        # A number may be a place in the queue.
        return type(raw) is int or all(sign.kind == "pending" for sign in signs)

    def _signs(self, raw: Any, observation: Observation) -> list[Sign]:
        if self.tool.adapter.transform and not observation.error:
            return []
        outer = container_signs(raw)
        if any(sign.kind != "pending" for sign in outer):
            return outer
        if observation.error and observation.source is None:
            # The container reported an error, and only its words can make that certain.
            return [sign for sign in self._reader.signs(observation.error) if sign.kind != "pending"]
        inner = self._reader.signs(fields_of(raw, observation.source))
        return inner or ([] if self._reader.opens else outer)

    def _by_slots_and_words(self, outcome: Outcome) -> Outcome:
        """A Rasa action reports only through its slots and its words, which the flow must not contradict."""
        if not (outcome.slots or outcome.replies):
            return outcome
        signs, sequel = self._slot_signs(outcome), self._sequel
        if self._tests_slots(signs) or not sequel.speaks:
            return replace(outcome, rejected=_is_certain(signs))
        if not any(path[0] in (*outcome.slots, self.request.name) for path in sequel.tested) and signs:
            return _ended(outcome, signs)
        last = outcome.replies[-1] if outcome.replies and not sequel.tested else None
        words = last.text or (last.response or "") if last else ""
        # An action that nobody confirmed may only be reporting, as in "3 errors found".
        kinds = ("failed", "rejected", "negated") if self.tool.settings.confirm else ("failed", "rejected")
        signs = self._reader.signs(words) if says(words, *kinds) else []
        if _is_certain(signs):
            # Its own words give the reason, and the flow stops before its receipt.
            return replace(outcome, status="refused")
        return _ended(outcome, signs) if signs else outcome

    def _slot_signs(self, outcome: Outcome) -> list[Sign]:
        return [
            replace(sign, path=(slot,))
            for slot, value in outcome.slots.items()
            for sign in self._reader.signs({slot: value})
            if sign.kind != "pending" and slot not in self.request.args
        ]

    def _tests_slots(self, signs: list[Sign]) -> bool:
        return any(path[:1] == sign.path for sign in signs for path in self._sequel.tested)

    def _is_declared(self, signs: list[Sign]) -> bool:
        declared = [_keys(source) for source in self.tool.adapter.sources]
        return any(sign.path[: len(keys)] == keys for sign in signs for keys in declared)

    def _is_tested(self, signs: list[Sign], raw: Any) -> bool:
        sequel, name = self._sequel, self.request.name
        tested = {_keys(path[1:]) for path in sequel.tested if path[0] == name}
        if () in tested and isinstance(raw, int | str):
            # `if: pay` holds for an error's text as much as for a receipt.
            return not raw or (name,) in sequel.compared
        return any(s.path and keys[: len(s.path)] == s.path for s in signs for keys in tested)

    def _is_shown(self, sign: Sign) -> bool:
        """Whether the next reply itself says that the write is pending."""
        shown = {_keys(path[1:]) for path in self._sequel.shown if path[0] == self.request.name}
        return sign.kind == "pending" and sign.path in shown

    @cached_property
    def _reader(self) -> SignReader:
        return SignReader(self.tool.name, self.request.args, undoing=self.request.purpose == "undo")

    @cached_property
    def _sequel(self) -> Sequel:
        frame = self.dialogue.frame(self.request.run)
        # A card is marked as accepted before any branch is taken, and an undo has no branches.
        place = frame.place if frame and self.request.purpose == "step" else ()
        return Sequel.of(self.dialogue.definition, place)


def _keys(path: Iterable[str | int]) -> KeyPath:
    return tuple(key_of(step) for step in path if not str(step).isdecimal())


def _is_certain(signs: list[Sign]) -> bool:
    return bool(signs) and all(sign.kind == "failed" for sign in signs)


def _ended(outcome: Outcome, signs: list[Sign]) -> Outcome:
    certain, cause = _is_certain(signs), "; ".join(dict.fromkeys(sign.cause for sign in signs))
    error = outcome.error or f"Its result {'is' if certain else 'may be'} a failure: {cause[:_LONGEST_CAUSE]}"
    return Outcome("failed" if certain else "unknown", error=error, rejected=certain, typed=True)
