"""The slot guard: a name or a number that a model gives must be traceable to the evidence."""

from functools import cached_property
from typing import Any

from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.scope import approved_part
from cuecard.language.evidence import Evidence
from cuecard.language.facts import tokens


def evidence(dialogue: Dialogue) -> Evidence:
    """Everything that a value may come from: the customer's words, tool results, slots and context.

    Earlier replies are left out: the fields in them may have expired, and those that have not are here.
    """
    session, found = dialogue.session, Evidence(dialogue.now, dialogue.locale)
    definition = dialogue.definition
    found.add([definition.name, definition.description, dialogue.context.profile, dialogue.std["variables"]])
    interview = dialogue.active and dialogue.active.interview
    for said in interview.transcript if interview else session.history:
        if said.speaker != "assistant":
            found.add(said.text, said.at)
    for call in session.fetched:
        if not call.expired:
            found.add([call.args, approved_part(call)])
    found.add([[b.title, b.payload] for b in session.buttons])
    found.add([list(dialogue.filled.values()), [list(frame.held.values()) for frame in session.stack]])
    found.add(list(session.ended.slots.values()) if session.ended else None)
    found.add(dialogue.turn.message)
    return found


class Tracer:
    def __init__(self, dialogue: Dialogue, *, trusted: bool = True) -> None:
        self.dialogue = dialogue
        self.trusted = trusted and dialogue.turn.reader in ("button", "local")
        """Values need no evidence, since buttons and the local reader only copy from the message."""

    @cached_property
    def evidence(self) -> Evidence:
        return evidence(self.dialogue)

    def traced(self, value: Any) -> bool:
        # A template prints a value as it is, so in strict mode its words may not be the model's own.
        strict = self.dialogue.mode == "strict"
        return self.trusted or (self.evidence.supports(value) and (not strict or self.quoted(value)))

    def quoted(self, value: Any) -> bool:
        """Whether each text in `value` stands in the evidence word for word."""
        if isinstance(value, dict | list):
            return all(map(self.quoted, value.values() if isinstance(value, dict) else value))
        words = isinstance(value, str) and not self.trusted
        if words and not tokens(value):
            # Signs and emoji have no words to compare.
            return any(value in text for source in self.evidence.sources for text in source.texts)
        return not words or self.evidence.says(value) or self.evidence.spells(value)
