"""An assistant with several languages answers in the customer's."""

from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.payloads import read_payload

FIRST, LATER, IN_A_TEXT = 1, 2, 3
"""The words of another language that it takes to change: at first, once it is settled, and in a free text."""


def follow_language(dialogue: Dialogue, message: str) -> None:
    """Change to the message's language, if it clearly is in another. A `language` slot overrules this."""
    session, definition = dialogue.session, dialogue.definition
    if len(definition.spoken) < 2 or dialogue.slot("language"):
        return
    is_pressed = any(message.strip() in (button.title, button.payload) for button in session.buttons)
    if is_pressed or read_payload(dialogue.resources, message) is not None:
        return
    asked = definition.slots.get(dialogue.waiting.collect) if dialogue.waiting else None
    if asked and asked.sensitive:
        return
    # A name, an address or a title may be in any language.
    is_text = dialogue.interviewing or (asked and asked.type in ("text", "any", "name", "list", "record"))
    least = IN_A_TEXT if is_text and session.language else LATER if session.language or is_text else FIRST
    if language := dialogue.resources.speech.detector.detect(message, dialogue.voice.language, least):
        dialogue.speak(language)
