"""What config.yml and endpoints.yml mean here, and a warning for each part that has no effect."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from cuecard.core.errors import Problem
from cuecard.core.templates import lookup
from cuecard.definition.model import LocaleName
from cuecard.definition.program import Path as Place
from cuecard.definition.yaml import Sources

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_JINJA = re.compile(r"\{\{\s*(.*?)\s*\}\}|\{[%#].*?[%#]\}", re.S)
_PROMPT_NAMES = {"suggested_response": "draft", "history": "conversation"}

_ENDPOINTS = {
    "tracker_store": "Sessions are kept where --db says.",
    "lock_store": "Sessions are locked in the database that --db names.",
    "event_broker": "No events are published; use `on_turn`.",
    "tracing": "No traces are sent.",
    "metrics": "No metrics are sent.",
}
_NLU_ACTIONS = (
    "action_back",
    "action_default_ask_affirmation",
    "action_default_ask_rephrase",
    "action_revert_fallback_events",
    "action_send_text",
    "action_two_stage_fallback",
)


@dataclass(frozen=True)
class Endpoint:
    """Where custom actions run: at `url`, in `module`, or nowhere because of `fault`."""

    url: str | None = None
    module: str | None = None
    fault: str = ""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    params: dict[str, str] = field(default_factory=dict, repr=False)
    auth: tuple[str, str] | None = field(default=None, repr=False)
    cafile: str | None = None


class _File:
    """A file of settings. Only a value that is used has its variables expanded, so others may be unset."""

    def __init__(self, data: dict[str, Any], sources: Sources, problems: list[Problem]) -> None:
        self.data, self.sources, self.problems = data, sources, problems
        self.unset: list[str] = []

    def get(self, *place: str | int) -> Any:
        return lookup(self.data, [str(key) for key in place])

    def text(self, *place: str | int) -> str:
        def value(match: re.Match[str]) -> str:
            found = os.environ.get(match[1]) or match[2]
            if found is None:
                self.unset.append(match[1])
                self.warn(place, f"The environment variable {match[1]} is not set.")
            return found or ""

        written = self.get(*place)
        return "" if written is None else _VARIABLE.sub(value, str(written))

    def is_true(self, *place: str | int) -> bool:
        return self.text(*place).lower() in ("true", "yes", "1")

    def texts(self, *place: str) -> dict[str, str]:
        found = self.get(*place)
        return {key: self.text(*place, key) for key in found} if isinstance(found, dict) else {}

    def items(self, key: str) -> range:
        return range(len(found) if isinstance(found := self.get(key), list) else 0)

    def warn(self, place: Place, cause: str, fix: str = "") -> None:
        self.problems.append(self.sources.problem(place, cause, fix, warning=True))


class RasaSettings:
    def __init__(
        self,
        folder: Path,
        config: tuple[dict[str, Any], Sources],
        endpoints: tuple[dict[str, Any], Sources],
        problems: list[Problem],
        *,
        extended: bool,
    ) -> None:
        self.folder = folder
        self.extended = extended
        """An assistant.yml adds to the project."""
        self.keys: dict[str, Any] = {}
        """The definition's own settings that these files decide."""
        self.unsupported: set[str] = set(_NLU_ACTIONS)
        """What a step may name in Rasa and cannot run here: these actions, and the project's forms."""
        self.intentless = False
        """`IntentlessPolicy` is among the policies."""
        self._config, self._endpoints = _File(*config, problems), _File(*endpoints, problems)
        self.endpoint = self._endpoint()
        self.rephrases = "rephrase" in self._endpoints.text("nlg", "type").lower()
        self.rephrases_all = self.rephrases and self._endpoints.is_true("nlg", "rephrase_all")
        self.instruction = self._instruction()
        self._languages()
        self._pipeline()
        self._policies()
        for key, effect in _ENDPOINTS.items():
            if self._endpoints.get(key):
                self._endpoints.warn((key,), f"`{key}` is not used.", effect)
        if self._endpoints.get("nlg") and not self.rephrases:
            cause = "A custom response generator is not supported, so responses are sent as written."
            self._endpoints.warn(("nlg",), cause)

    @property
    def agents(self) -> set[str]:
        return {path.name for path in self.folder.glob("sub_agents/*") if path.is_dir()}

    @property
    def actions_package(self) -> Path:
        """Where the actions' source is, if the project has it."""
        return self.folder.joinpath(*(self.endpoint.module or "actions").split("."))

    def warning(self, cause: str, fix: str = "") -> Problem:
        """A warning about the custom actions."""
        return self._endpoints.sources.problem(("action_endpoint",), cause, fix, warning=True)

    def _endpoint(self) -> Endpoint:
        file, key = self._endpoints, "action_endpoint"
        if module := file.text(key, "actions_module"):
            return Endpoint(module=module)
        url, params, auth = file.text(key, "url"), file.texts(key, "params"), file.texts(key, "basic_auth")
        if token := file.text(key, "token"):
            params[file.text(key, "token_name") or "token"] = token
        headers, cafile = file.texts(key, "headers"), file.text(key, "cafile")
        if file.unset:
            return Endpoint(fault=f"`{key}` needs the environment variable {file.unset[0]}")
        if not url:
            return Endpoint(fault=f"endpoints.yml has no `{key}`")
        if not url.lower().startswith(("http://", "https://")):
            return Endpoint(fault="the action server's `url` is not http or https, and gRPC is not supported")
        login = (auth.get("username", ""), auth.get("password", "")) if auth else None
        return Endpoint(url, None, "", headers, params, login, str(self.folder / cafile) if cafile else None)

    def _instruction(self) -> str | None:
        if not (self.rephrases and (name := self._endpoints.text("nlg", "prompt"))):
            return None
        try:
            return instruction((self.folder / name).read_text("utf-8-sig"))
        except (OSError, UnicodeDecodeError):
            self._endpoints.warn(
                ("nlg", "prompt"), f"'{name}' cannot be read, so the default prompt is used."
            )
            return None

    def _languages(self) -> None:
        def known(*place: str | int) -> str | None:
            try:
                name = TypeAdapter[str](LocaleName).validate_python(code := self._config.text(*place))
                language, mark, region = name.partition("_")
                return language.lower().rstrip(".") + mark + region
            except ValidationError:
                if code:
                    self._config.warn(place, f"The language '{code}' is not known, so it is not spoken.")
                return None

        others = [known("additional_languages", n) for n in self._config.items("additional_languages")]
        self.keys |= {"language": known("language") or "en", "additional_languages": [*filter(None, others)]}

    def _pipeline(self) -> None:
        config, unused = self._config, []
        for index in config.items("pipeline"):
            name = config.text("pipeline", index, "name")
            if not name.endswith("LLMCommandGenerator"):
                unused.append(name)
            if (limit := config.text("pipeline", index, "user_input", "max_characters")).isdecimal():
                self.keys["limits"] = {"message_characters": max(1, int(limit))}
            for key in ("prompt", "prompt_template"):
                if config.get("pipeline", index, key):
                    config.warn(("pipeline", index, key), "A custom prompt is not used.", "Ours is.")
        if unused:
            cause = f"NLU and custom components are not run: {', '.join(dict.fromkeys(unused))}."
            effect = "Flows are chosen by their descriptions, and intents come only from `/intent` payloads."
            config.warn(("pipeline",), cause, effect)

    def _policies(self) -> None:
        config = self._config
        for index in config.items("policies"):
            name, store = config.text("policies", index, "name"), ("policies", index, "vector_store")
            if "Search" in name:
                source = config.text(*store, "source") or "docs"
                if found := (self.folder / source).is_dir():
                    self.keys["documents"] = source
                effect = f"Answers come from {source}." if found else "Questions find no answer."
                if (kind := config.text(*store, "type") or "faiss") != "faiss":
                    config.warn(store, f"The vector store '{kind}' is not used.", effect)
                elif not found:
                    config.warn(store, f"The documents folder '{source}' does not exist.", effect)
            elif name.endswith("IntentlessPolicy"):
                self.intentless = True
            elif not name.endswith("FlowPolicy"):
                config.warn(("policies", index), f"{name} is not run.", "Only flows decide what happens.")


def instruction(prompt: str) -> str:
    """A rephrasing prompt as an instruction within ours, which itself shows what its variables stand for."""
    return _JINJA.sub(lambda m: f"[{_PROMPT_NAMES.get(m[1], m[1])}]" if m[1] else "", prompt).strip()
