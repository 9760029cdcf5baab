"""A domain or flows file as Rasa accepts it, rewritten in place as the definition's own keys."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import ValidationError

from cuecard.core.errors import Problem
from cuecard.core.templates import template
from cuecard.definition.program import Path
from cuecard.definition.slots import SlotType
from cuecard.definition.yaml import Sources
from cuecard.rasa.settings import RasaSettings, instruction
from cuecard.rasa.timing import SessionConfig

SESSION_START = "action_session_start"

_MOST_ITEMS = 10_000
_RICH = ("attachment", "elements")
_SAYS = {"template", "buttons", "image", "custom"}
_REMOVED = ("block_digressions", "ask_confirm_digressions")
_UNUSED = {
    "forms": "Forms are not supported, so they never start. Write each as a flow.",
    "intents": "Intents are not predicted: one counts only when it is sent as a `/intent` payload.",
    "entities": "Entities are not extracted: slots are filled from the message itself, or from a payload.",
}
_UNUSED_PATTERNS = {
    "pattern_collect_information": "Questions, rejections and validate_ actions run in the usual order.",
    "pattern_validate_slot": "A slot's `validation` is applied in the usual way.",
    "pattern_user_silence": "Voice is not supported. To react to silence in a chat, write `on_silence`.",
}


class RasaDialect:
    def __init__(self, settings: RasaSettings, problems: list[Problem]) -> None:
        self.settings, self.problems = settings, problems
        self.sources, self.agents = Sources(), settings.agents
        self.told: set[str] = set()
        self.session: SessionConfig | None = None

    def translated(self, data: dict[str, Any], sources: Sources) -> dict[str, Any]:
        """Anything of the wrong shape is left as it is, for validation to report."""
        self.sources = sources
        if isinstance(forms := data.get("forms"), dict):
            self.settings.unsupported.update(forms)
        for key, effect in _UNUSED.items():
            if data.pop(key, None):
                self.warn((key,), effect)
        data.pop("config", None)
        if session := data.pop("session_config", None):
            self.session_config(session)
        for place, slot in _mappings(data, (), "slots"):
            self.slot(place, slot)
        for place, flow in _mappings(data, (), "flows"):
            self.flow(place, flow)
        if isinstance(responses := data.get("responses"), dict):
            for name in list(responses):
                if not responses[name]:
                    self.warn(("responses", name), f"'{name}' has no variations, so it is left out.")
                    del responses[name]
                for place, variation in _mappings(responses, ("responses",), name, list):
                    self.variation(variation)
                    self.jinja(place, variation)
        return data

    def warn(self, place: Path, cause: str) -> None:
        if cause not in self.told:
            self.told.add(cause)
            self.problems.append(self.sources.problem(place, cause, warning=True))

    def session_config(self, written: Any) -> None:
        try:
            self.session = SessionConfig.model_validate(written)
        except ValidationError as error:
            fault = error.errors()[0]
            self.warn(("session_config", *fault["loc"]), f"`session_config` has no effect. {fault['msg']}.")

    def slot(self, place: Path, slot: dict[str, Any]) -> None:
        _drop_empty(slot)
        slot.pop("auto_fill", None)
        if slot.get("type") == "strict_categorical":
            slot["type"] = "categorical"
        kind = slot.get("type", "text")
        if kind == "unfeaturized" or (kind not in get_args(SlotType) and "." in str(kind)):
            self.warn((*place, "type"), f"The slot type '{kind}' is not supported, so any value is taken.")
            slot["type"] = "any"
        elif kind == "list":
            slot |= {"min_items": 0, "max_items": _MOST_ITEMS} | slot
        if isinstance(slot.get("values"), list):
            slot["values"] = [value for value in slot["values"] if value is not None]
        if kind == "categorical":
            _choices(str(place[-1]), slot)
        elif isinstance(slot.get("values"), list):
            slot["values"] = [_text(value) for value in slot["values"]]
        for where, mapping in _mappings(slot, place, "mappings", list):
            if action := mapping.get("run_action_every_turn") or mapping.get("action"):
                self.warn(where, f"'{action}' is not run on every turn, only where a flow names it.")

    def variation(self, variation: dict[str, Any]) -> None:
        _drop_empty(variation)
        if "quick_replies" in variation:
            variation.setdefault("buttons", variation.pop("quick_replies"))
        if rich := {key: variation.pop(key) for key in _RICH if key in variation}:
            variation.setdefault("custom", rich)
        for _, button in _mappings(variation, (), "buttons", list):
            button |= {key: _text(button[key]) for key in ("title", "payload") if key in button}
            _by_language(button)
        _by_language(variation)
        if not str(variation.get("text", "")).strip() and not variation.keys() & _SAYS:
            # An empty text is how an author silences a built-in response.
            variation.pop("text", None)
            variation["template"] = "{{ '' }}"
        if isinstance(metadata := variation.setdefault("metadata", {}), dict):
            self.rephrasing(metadata)

    def jinja(self, place: Path, variation: dict[str, Any]) -> None:
        """Rasa parses a template only to send it, so a broken one may lie in a working project."""
        metadata, text = variation["metadata"], variation.get("text")
        if isinstance(metadata, dict) and metadata.get("template") == "jinja" and isinstance(text, str):
            try:
                template(text)
            except ValueError as error:
                self.warn((*place, "text"), f"{error} A flow that says '{place[1]}' ends with an apology.")
                # Nothing defines this, so the reply cannot be filled.
                variation["text"] = "{{ context.invalid_template }}"

    def rephrasing(self, metadata: dict[str, Any]) -> None:
        settings, prompt = self.settings, metadata.pop("rephrase_prompt", None)
        wanted = str(metadata.pop("rephrase", settings.rephrases_all)).lower() in ("true", "yes")
        if wanted and settings.rephrases:
            metadata["rephrase"] = True
            if told := instruction(str(prompt)) if prompt else settings.instruction:
                metadata.setdefault("rephrase_instruction", told)

    def flow(self, place: Path, flow: dict[str, Any]) -> None:
        name = str(place[-1])
        _drop_empty(flow)
        _by_language(flow)
        if name.startswith("pattern_"):
            flow.setdefault("description", name)
        if name in _UNUSED_PATTERNS:
            self.warn(place, f"{name} is never run. {_UNUSED_PATTERNS[name]}")
        steps = list(_steps(flow, place, "steps"))
        for where, part in [(place, flow), *steps]:
            for key in _REMOVED:
                if part.pop(key, None):
                    self.warn((*where, key), f"`{key}` has no effect: a customer may always digress.")
        for where, step in steps:
            self.step(where, step)
        # Rasa starts the session whether or not the author's pattern says so.
        actions = [step.get("action") for _, step in steps]
        if name == "pattern_session_start" and actions and SESSION_START not in actions:
            flow["steps"].insert(0, {"action": SESSION_START})
            self.sources.shift((*place, "steps"), 1)

    def step(self, place: Path, step: dict[str, Any]) -> None:
        _drop_empty(step)
        for key in ("silence_timeout", "dtmf"):
            if key in step:
                self.warn((*place, key), f"Voice is not supported, so `{key}` has no effect.")
        if "call" in step and (step.keys() & {"mcp_server", "exit_if"} or str(step["call"]) in self.agents):
            what = "MCP tool" if "mcp_server" in step else "sub-agent"
            effect = "a customer who reaches this step gets an apology, and the flow ends"
            self.warn(place, f"The {what} '{step['call']}' is not supported: {effect}.")
            for key in step.keys() - {"id", "next", "description"}:
                del step[key]
            step["action"] = "action_unsupported"


def _choices(name: str, slot: dict[str, Any]) -> None:
    """Rasa stores a choice as it is declared, and branches count on that: the text "false" would be true."""
    values = slot.get("values")
    if not values:
        slot["type"] = "text"
    elif not isinstance(values, list):
        return
    elif all(isinstance(value, bool) for value in values):
        slot |= {"type": "bool", "values": []}
    elif all(type(value) in (int, float) for value in values):
        listed = [str(value) for value in values]
        slot |= {"type": "int" if all(type(value) is int for value in values) else "float", "values": listed}
        slot.setdefault("description", f"One of {', '.join(listed)}.")
        other = f"not ({{{' '.join(listed)}}} contains slots.{name})"
        rules = slot.setdefault("validation", {})
        if isinstance(rules, dict) and isinstance(own := rules.get("rejections") or [], list):
            rejection = {"if": other, "utter": "utter_categorical_slot_rejection"}
            slot["validation"] = rules | {"rejections": [*own, rejection]}
    else:
        first: dict[str, Any] = {}
        for value in values:
            first.setdefault(str(value).lower(), _text(value))
        slot["values"] = list(first.values())


def _mappings(
    holder: dict[str, Any], place: Path, key: str, kind: type = dict
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The mappings in `holder[key]`, if that is of the right kind, each with its place."""
    if isinstance(found := holder.get(key), kind):
        entries = found.items() if isinstance(found, dict) else enumerate(holder[key])
        yield from (((*place, key, name), part) for name, part in entries if isinstance(part, dict))


def _steps(holder: dict[str, Any], place: Path, key: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    for where, part in _mappings(holder, place, key, list):
        if not part.keys() & {"then", "else"}:
            yield where, part
        for inner in ("next", "then", "else"):
            yield from _steps(part, where, inner)


def _drop_empty(part: dict[str, Any]) -> None:
    for key in [key for key, value in part.items() if value is None]:
        del part[key]


def _text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


def _by_language(part: dict[str, Any]) -> None:
    """A translation is chosen by its language alone, so `de-DE` also stands for `de`."""
    if isinstance(words := part.get("translation"), dict):
        _drop_empty(words)
        part["translation"] = {key.replace("_", "-").partition("-")[0]: words[key] for key in words} | words
