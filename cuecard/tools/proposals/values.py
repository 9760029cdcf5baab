"""Whether the values in a model's call have come from the customer or from a result."""

from collections.abc import Mapping
from typing import Any

from cuecard.core.codec import plain, quoted
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.slot_evidence import Tracer
from cuecard.dialogue.proposals.guided import shows_argument
from cuecard.language.facts import find_facts, tokens
from cuecard.tools.proposals.ids import KnownIds, leaves
from cuecard.tools.tool import Tool

LONGEST_SHOWN = 2000
PROSE_WORDS = 8


class ValueCheck:
    """A policy lets the model choose what a read looks for, and what the customer will see and confirm."""

    def __init__(self, dialogue: Dialogue, known: KnownIds) -> None:
        self._dialogue, self._known = dialogue, known
        self._tracer = Tracer(dialogue, trusted=False)

    def unfounded(self, tool: Tool, call: Mapping[str, Any], args: Mapping[str, Any]) -> str | None:
        """Why a value may not be used. A guideline's call names those that were withheld from it."""
        if call.get("guided"):
            return self.withheld(call)
        return next(filter(None, (self._not_free(tool, name, value) for name, value in args.items())), None)

    def withheld(self, call: Mapping[str, Any]) -> str | None:
        """Why a guideline's call has come without some of the values that the model gave it."""
        if not (names := ", ".join(call.get("withheld", ()))):
            return None
        if self._dialogue.mode == "strict":
            return (
                f"No message or result gave its {names} in those words. Strict mode takes an exact quote, "
                "or the customer's words in their order if a confirmation shows them."
            )
        return f"No message or result gave its {names}."

    def _may_show(self, tool: Tool, name: str, value: Any) -> bool:
        return self._tracer.printable(value) or (
            shows_argument(self._dialogue, tool.name, name) and self._tracer.abridges(value)
        )

    def _not_free(self, tool: Tool, name: str, value: Any) -> str | None:
        response = self._dialogue.definition.responses.get(f"utter_confirm_{tool.name}")
        is_shown = tool.settings.needs_consent and (
            not response or any(name in p[:2] for p in response.paths)
        )
        choices = [leaf for key, leaf in leaves(tool.signature.schema()[name]) if key in ("enum", "const")]
        for key, leaf in (pair for pair in leaves(value, name) if plain(pair[1]) not in choices):
            if is_shown and len(str(leaf)) > LONGEST_SHOWN:
                return f"{key} is over {LONGEST_SHOWN} characters."
            is_free = leaf not in (None, "") and not self._known.is_id(tool.signature, key, leaf)
            if is_free and not (
                self._may_show(tool, name, leaf) if is_shown else self._is_supported(tool, leaf)
            ):
                return f"No message or result gave {key} {quoted(leaf)}. Ask, or omit it."
        return None

    def _is_supported(self, tool: Tool, value: Any) -> bool:
        """Prose for a write that needs no yes, such as a summary, is the model's own but for its figures."""
        evidence = self._tracer.evidence
        if tool.settings.needs_consent or not (isinstance(value, str) and len(tokens(value)) >= PROSE_WORDS):
            return evidence.supports(value)
        return all(map(evidence.holds, find_facts(value, self._dialogue.now, self._dialogue.locale)))
