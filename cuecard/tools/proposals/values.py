"""Whether the values in a model's call have come from the customer or from a result."""

from collections.abc import Mapping
from typing import Any

from cuecard.core.codec import plain, quoted
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.guards.slots import MAX_READ_BACK
from cuecard.language.facts import find_facts, tokens
from cuecard.tools.proposals.ids import KnownIds, leaves
from cuecard.tools.tool import Tool

LONGEST_SHOWN = 2000
PROSE_WORDS = 8


class ValueCheck:
    """A policy lets the model choose what a read looks for, and what the customer will see and confirm.

    A guideline does not: an argument that the customer has not given is one to ask them for.
    """

    def __init__(self, dialogue: Dialogue, known: KnownIds) -> None:
        self._dialogue, self._known = dialogue, known
        self._tracer = Tracer(dialogue, trusted=False)

    def unfounded(self, tool: Tool, args: Mapping[str, Any], guided: int | None) -> dict[str, str]:
        """Why each argument may not be used. `guided` is the turn that asked for a guideline's call."""
        faults = {
            name: self._not_given(tool, name, value, guided) if guided else self._not_free(tool, name, value)
            for name, value in args.items()
        }
        return {name: why for name, why in faults.items() if why}

    def _not_given(self, tool: Tool, name: str, value: Any, turn: int) -> str | None:
        tracer = self._tracer
        is_choice = (
            name in tool.signature.choices and not tool.signature.check({name: value}, self._dialogue.now)[1]
        )
        if is_choice or tracer.traced(value) or (tool.settings.read_only and tracer.is_search(value)):
            return None
        may_show = self._is_read_back(tool) and len(self._dialogue.show(value)) <= MAX_READ_BACK
        is_reading = may_show and tracer.printable(value) and tracer.has_source(value, self._said_since(turn))
        return None if is_reading else _unsupported(name, value)

    def _is_read_back(self, tool: Tool) -> bool:
        """Whether a call is confirmed by the built-in question, which shows every argument."""
        definition, question = self._dialogue.definition, "utter_ask_call_confirmed"
        is_built_in = definition.responses[question] is definition.language_file().replies[question]
        has_own = f"utter_confirm_{tool.name}" in definition.responses
        return tool.settings.needs_consent and is_built_in and not has_own

    def _said_since(self, turn: int) -> str:
        """A call may have waited for a sign-in, or for the yes to another."""
        dialogue = self._dialogue
        texts = [said.text for said in dialogue.session.history if said.speaker == "customer"]
        return "\n".join([*texts, dialogue.turn.message or ""][turn - dialogue.turn.number - 1 :])

    def _not_free(self, tool: Tool, name: str, value: Any) -> str | None:
        if tool.settings.read_only:
            return None
        response = self._dialogue.definition.responses.get(f"utter_confirm_{tool.name}")
        is_shown = tool.settings.needs_consent and (
            not response or any(name in p[:2] for p in response.paths)
        )
        choices = [leaf for key, leaf in leaves(tool.signature.schema()[name]) if key in ("enum", "const")]
        for key, leaf in (pair for pair in leaves(value, name) if plain(pair[1]) not in choices):
            if is_shown and len(str(leaf)) > LONGEST_SHOWN:
                return f"{key} is over {LONGEST_SHOWN} characters."
            is_free = leaf not in (None, "") and not self._known.is_id(tool.signature, key, leaf)
            if is_free and not (self._tracer.printable(leaf) if is_shown else self._is_supported(tool, leaf)):
                return _unsupported(key, leaf)
        return None

    def _is_supported(self, tool: Tool, value: Any) -> bool:
        """Prose for a write that needs no yes, such as a summary, is the model's own but for its figures."""
        evidence = self._tracer.evidence
        if tool.settings.needs_consent or not (isinstance(value, str) and len(tokens(value)) >= PROSE_WORDS):
            return evidence.supports(value)
        return all(map(evidence.holds, find_facts(value, self._dialogue.now, self._dialogue.locale)))


def _unsupported(key: str, value: Any) -> str:
    return f"No message or result gave {key} {quoted(value)}. Ask, or omit it."
