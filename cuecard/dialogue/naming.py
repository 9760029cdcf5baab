"""What a reply calls a slot, a flow, a tool or a field. An English id has no place in another language."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cuecard.dialogue.dialogue import Dialogue
    from cuecard.dialogue.interview.form import FieldView


def field_label(dialogue: "Dialogue", key: str, schema: Mapping[str, Any] | None = None) -> str:
    """A slot's label, or for an argument or a field that of the slot with its name."""
    speech, language, slot = (
        dialogue.resources.speech,
        dialogue.voice.language,
        dialogue.definition.slots.get(key),
    )
    if slot and (label := slot.translation[language].label if language in slot.translation else slot.label):
        return label
    description = slot.description if slot else (schema or {}).get("description", "")
    return (
        speech.name(key, language)
        or speech.phrase(description, language)
        or dialogue.words("engine")["unnamed"]
    )


def wanted_label(dialogue: "Dialogue", key: str, schema: Mapping[str, Any] | None = None) -> str:
    """The label of something that the customer is asked for. There, even its id is better than no name."""
    label = field_label(dialogue, key, schema)
    return dialogue.definition.label(key) if label == dialogue.words("engine")["unnamed"] else label


def without_unnamed(dialogue: "Dialogue", text: str) -> str:
    """A built-in reply less the label, in brackets or before a value, of a slot that has none."""
    unnamed = dialogue.words("engine")["unnamed"]
    return text.replace(f" ({unnamed})", "").replace(
        dialogue.words("proposals")["pair"].format(unnamed, ""), ""
    )


def answer_label(dialogue: "Dialogue", view: "FieldView") -> str:
    """The label of an interview's field: its title, unless that was only made from its name."""
    key = view.path.rpartition(".")[2]
    is_own = view.label != key.replace("_", " ")
    return (
        view.label
        if is_own or dialogue.voice.language == "en"
        else field_label(dialogue, key, {"description": view.description})
    )


def flow_title(dialogue: "Dialogue", key: str) -> str:
    speech, language, flow = (
        dialogue.resources.speech,
        dialogue.voice.language,
        dialogue.definition.flows.get(key),
    )
    if flow and (flow.name or language in flow.translation):
        return dialogue.definition.title(key, language)
    phrases = (speech.phrase(text, language) for text in ((flow.description, *flow.examples) if flow else ()))
    return speech.name(key, language) or next(filter(None, phrases), None) or _task(dialogue, key)


def tool_title(dialogue: "Dialogue", key: str) -> str:
    speech, language, tool = (
        dialogue.resources.speech,
        dialogue.voice.language,
        dialogue.resources.tools.get(key),
    )
    if tool and (title := tool.settings.translation.get(language) or tool.settings.title):
        return title
    # A confirmation must say what it is for, so the id is better than no name at all.
    described = speech.phrase(tool.description, language) if tool else None
    return speech.name(key, language) or described or key.replace("_", " ")


def _task(dialogue: "Dialogue", key: str) -> str:
    """Where several flows lack a name, their ids at least tell them apart."""
    flows = dialogue.definition.user_flows
    is_alone = not any(name != key and not flow.name for name, flow in flows.items())
    return str(dialogue.words("engine").get("task") or key) if is_alone else key.replace("_", " ")
