"""Reads a message into commands."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from cuecard.core.commands import ChitChat, Command, SetSlot, StartFlow
from cuecard.definition.model import Definition
from cuecard.language.embeddings import Embedder
from cuecard.language.numbers import find_numbers
from cuecard.language.situation import Situation
from cuecard.language.wording import wording

SmallTalk = Literal["greeting", "thanks", "goodbye", "yes", "no", "ok"]


@dataclass(frozen=True)
class Reading:
    commands: list[Command]
    sure: bool
    why: str


class Reader:
    def __init__(self, definition: Definition, embedder: Embedder) -> None:
        self._definition, self._embedder = definition, embedder

    def read(self, message: str, situation: Situation) -> Reading:
        talk, asked = self.small_talk(message), situation.asked
        kind = self._definition.slots[asked].type if asked in self._definition.slots else None
        if asked and kind == "bool" and talk in ("yes", "ok", "no"):
            return Reading([SetSlot(asked, talk != "no")], True, "yes or no")
        if talk:
            return Reading([ChitChat()], True, "small talk")
        if asked and kind in ("int", "float") and len(numbers := find_numbers(message)) == 1:
            return Reading([SetSlot(asked, numbers[0].value)], False, "a number")
        if flows := self._nearest(message, self._flows(), 1, 0.6):
            return Reading([StartFlow(flows[0])], False, "near an example")
        return Reading([SetSlot(asked, message)] if asked and kind == "text" else [], False, "no match")

    def consents(self, message: str, situation: Situation, shown: Mapping[str, Any]) -> bool:
        return self.small_talk(message) in ("yes", "ok")

    def declines(self, message: str) -> bool:
        return self.small_talk(message) == "no"

    def small_talk(self, message: str) -> SmallTalk | None:
        acts: dict[SmallTalk, list[str]] = wording(self._definition.language, "reader")["acts"]
        return next((act for act, words in acts.items() if message.lower().strip(" .!") in words), None)

    def nearest_flows(self, message: str, limit: int) -> list[str]:
        return self._nearest(message, self._flows(), limit, -1)

    def answer(self, message: str) -> str | None:
        examples = {name: r.examples for name, r in self._definition.responses.items() if r.examples}
        return next(iter(self._nearest(message, examples, 1, 0.8)), None)

    def _flows(self) -> dict[str, list[str]]:
        return {name: [f.description, *f.examples] for name, f in self._definition.user_flows.items()}

    def _nearest(self, message: str, texts: dict[str, list[str]], limit: int, least: float) -> list[str]:
        query = self._embedder.query(message)
        near = {name: (self._embedder.embed(own, keep=True) @ query).max() for name, own in texts.items()}
        return [name for name in sorted(near, key=lambda name: -near[name]) if near[name] > least][:limit]
