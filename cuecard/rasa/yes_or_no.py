"""Text and categorical slots that a project uses as yes or no, and the values that it expects in them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cuecard.core.predicates import predicate
from cuecard.core.templates import Style
from cuecard.definition.flows import Collect
from cuecard.definition.model import Definition
from cuecard.definition.responses import Variation
from cuecard.definition.slots import Slot
from cuecard.rasa.words import has_word, is_word, opens_with


def with_yes_or_no(definition: Definition, style: Style) -> Definition:
    """Make each such slot a `bool` that is stored as the project's own two values."""
    steps: dict[str, list[Collect]] = {}
    conditions: dict[str, list[str]] = {}
    for program in definition.programs.values():
        for node in program.listed:
            if isinstance(node.step, Collect):
                steps.setdefault(node.step.collect, []).append(node.step)
            for test in (edge.condition for edge in node.edges if isinstance(edge.condition, str)):
                for name in {path[1] for path in predicate(test).paths if path[0] == "slots" and path[1:]}:
                    conditions.setdefault(name, []).append(test)
    slots = dict(definition.slots)
    for name, slot in definition.slots.items():
        if slot.type in ("text", "categorical", "any") and name in steps:
            use = _SlotUse(definition, name, steps[name], conditions.get(name, []), style)
            if answers := use.answers():
                slots[name] = _as_bool(slot, answers)
    return definition.changed(slots=slots)


def _as_bool(slot: Slot, answers: tuple[Any, Any]) -> Slot:
    # Taking the whole message as the value would store a corrected amount as the answer.
    mappings = [mapping for mapping in slot.mappings if mapping.type != "from_text"]
    stored_as = None if all(isinstance(answer, bool) for answer in answers) else answers
    return slot.model_copy(
        update={"type": "bool", "values": [], "synonyms": {}, "mappings": mappings, "stored_as": stored_as}
    )


@dataclass
class _SlotUse:
    definition: Definition
    name: str
    steps: list[Collect]
    conditions: list[str]
    """The branches that test it."""
    style: Style

    def answers(self) -> tuple[Any, Any] | None:
        """Its values for a yes and a no, or None if it is no yes-or-no slot."""
        meanings = self._meanings()
        if meanings is None or not (meanings or self._asks_yes_or_no()):
            return None
        yeses, noes = (self._values_for(answer, meanings) for answer in (True, False))
        # Any text is true, so a branch on the bare slot needs a no that is false.
        pairs = [(yes, no) for no in (*noes, False, "no") for yes in (*yeses, True, "yes")]
        return next((pair for pair in pairs if self._tells_apart(*pair)), pairs[0])

    def _values_for(self, answer: bool, meanings: list[tuple[Any, bool]]) -> list[Any]:
        """The project's values for an answer, or else one in the form of its other values."""
        if values := [value for value, meaning in meanings if meaning == answer]:
            return values
        unused = not (meanings or self.conditions)
        in_words = self._described(r"\byes\b") if unused else any(isinstance(v, str) for v, _ in meanings)
        return [("yes" if answer else "no") if in_words else answer]

    def _named_values(self) -> tuple[list[Any], dict[str, str]]:
        """Each value that the project names, and the button's title or the intent that stands for it."""
        slot = self.definition.slots[self.name]
        intents = [mapping.model_extra or {} for mapping in slot.mappings]
        titled = [*self._buttons, *((keys.get("value"), str(keys.get("intent"))) for keys in intents)]
        named = [*slot.values, *self._literals, *(value for value, _ in titled)]
        values = list(dict.fromkeys(value for value in named if isinstance(value, str | bool)))
        return values, {str(value): title for value, title in reversed(titled)}

    def _meanings(self) -> list[tuple[Any, bool]] | None:
        """Each named value with what it means. None if they are not a yes and a no."""
        slot, (values, titles) = self.definition.slots[self.name], self._named_values()
        meanings = [_meaning(str(value), titles.get(str(value), "")) for value in values]
        if len(values) == 2 and meanings.count(None) == 1 and self._may_pair(values, meanings):
            known = next(meaning for meaning in meanings if meaning is not None)
            meanings = [not known if meaning is None else meaning for meaning in meanings]
        found = [(value, m) for value, m in zip(values, meanings, strict=True) if m is not None]
        one_sided = len({meaning for _, meaning in found}) == 1
        # A lone "no" is how a question for free text is declined.
        if len(found) < len(values) or (one_sided and (slot.values or not self._lone_answer(found[0]))):
            return None
        return found

    def _may_pair(self, values: list[Any], meanings: list[bool | None]) -> bool:
        """`confirm` and `edit` are a yes and a no. `cancel` and `refund` are two choices."""
        return True in meanings or any(is_word(str(value), "no") for value in values) or self._is_named_so()

    def _lone_answer(self, found: tuple[Any, bool]) -> bool:
        return not self._wants_a_value() if found[1] else self._asks_yes_or_no()

    def _asks_yes_or_no(self) -> bool:
        """With no values to go by: what its description, its question and its name say."""
        if self._described(r"\byes\b.*\bno\b|\btrue\b.*\bfalse\b|\bbool|是.*否"):
            return True
        if self._wants_a_value():
            return False
        if not self.conditions:
            return has_word(self.name.rpartition("_")[2], "confirming")
        # A branch on a required answer can only be false for a no. The question must still ask for one.
        shows_answers = any(variation.parse(variation.source).paths for variation in self._questions)
        return shows_answers or self._is_named_so() or any(opens_with(e, "polar") for e in self._endings)

    def _is_named_so(self) -> bool:
        texts = [self.name, *(step.description for step in self.steps), *(q.source for q in self._questions)]
        return any(has_word(text, "confirming") for text in texts)

    def _wants_a_value(self) -> bool:
        """Whether its question ends by asking what, which or how many, or its value is said back."""
        asks = any(has_word(ending, "asking") and "{" not in ending for ending in self._endings)
        said = (path for response in self.definition.responses.values() for path in response.paths)
        return (asks and not self._described(r"\byes\b")) or (not self._literals and (self.name,) in said)

    def _described(self, pattern: str) -> bool:
        texts = [self.definition.slots[self.name].description, *(step.description for step in self.steps)]
        texts += [question.source for question in self._questions]
        return any(re.search(pattern, text, re.IGNORECASE | re.DOTALL) for text in texts)

    def _tells_apart(self, yes: Any, no: Any) -> bool:
        """Whether the branches that test only this slot tell the two apart."""

        def holds(test: str, value: Any) -> bool:
            return predicate(test).holds({"slots": {self.name: value}}, self.style)

        own = [test for test in self.conditions if len(set(predicate(test).paths)) == 1 and "{{" not in test]
        return not own or any(holds(test, yes) != holds(test, no) for test in own)

    @cached_property
    def _questions(self) -> list[Variation]:
        responses = (self.definition.responses.get(step.question) for step in self.steps)
        return [variation for response in responses if response for variation in response.variations]

    @cached_property
    def _endings(self) -> list[str]:
        """The last sentence of each of its questions."""
        return [re.split(r"(?<=[.!?。！？\n])\s*(?=\S)", q.source.strip())[-1] for q in self._questions]

    @cached_property
    def _literals(self) -> list[Any]:
        """The values that branches and rejections compare it with."""
        slot = self.definition.slots[self.name]
        rules = [*slot.validation.rejections, *(rule for step in self.steps for rule in step.rejections)]
        return list(_compared(self.name, [*self.conditions, *(str(rule.condition) for rule in rules)]))

    @cached_property
    def _buttons(self) -> list[tuple[Any, str]]:
        """The value that each of its buttons gives it, with the button's title."""
        found: list[tuple[Any, str]] = []
        for button in (button for question in self._questions for button in question.buttons):
            payload = button.payload or button.title
            setting = re.search(rf"[(,{{]\s*\"?{re.escape(self.name)}\"?\s*[=:]\s*\"?([^,)\"}}]+)", payload)
            if setting:
                found.append((self._typed(setting[1].strip()), button.title))
            elif not payload.startswith("/") and (meaning := _meaning(payload, button.title)) is not None:
                # Plain words go to the model, which stores them only if the project asks for such words.
                as_words = self._literals or self.definition.slots[self.name].values
                is_bare = is_word(payload, "yes") or is_word(payload, "no")
                if is_bare and not as_words and not self._described(r"\btrue\b"):
                    found.append((payload, button.title))
                elif not as_words:
                    found.append((meaning, button.title))
            elif not payload.startswith("/"):
                found.append((payload, button.title))
        return found

    def _typed(self, text: str) -> Any:
        is_text = self._literals or self.definition.slots[self.name].values
        return text if is_text else {"true": True, "false": False}.get(text.lower(), text)


def _meaning(value: str, title: str) -> bool | None:
    """Whether a value is a yes or a no: by its own plain word, then its button's title, then its sense."""
    for test, text, yes, no in (
        (is_word, value, "yes", "no"),
        (opens_with, title, "yes", "no"),
        (is_word, value, "agreeing", "declining"),
    ):
        if test(text, no) or test(text, yes):
            return not test(text, no)
    return None


def _compared(slot: str, conditions: Iterable[str]) -> Iterator[Any]:
    path = rf"slots\.{re.escape(slot)}\b"
    constant = r"""'[^']*'|"[^"]*"|\btrue\b|\bfalse\b|-?\d[\d.]*"""
    sign = r"\s*(?:[!=<>]=?|is\s+not|is|contains)\s*"
    for condition in conditions:
        sides = re.findall(
            rf"{path}{sign}({constant})|(\{{[^}}]*\}}|{constant}){sign}{path}", condition, re.I
        )
        for literal in re.findall(constant, " ".join(map("".join, sides)), re.I):
            yield (
                literal[1:-1]
                if literal[0] in "'\""
                else {"true": True, "false": False}.get(literal.lower(), literal)
            )
        for pattern in re.findall(rf"""{path}\s+matches\s+['"]([^'"]*)""", condition):
            yield from re.findall(r"[^|^$()]+", re.sub(r"\(\?i\)|\(\?:|\\b", "", pattern))
