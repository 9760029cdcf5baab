"""The one loader: YAML files, or the same data from Python, become a `Definition` and a list of problems."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args, get_origin

from cuecard.core.errors import DefinitionError, Problem
from cuecard.definition.base import MODELS
from cuecard.definition.model import Definition
from cuecard.definition.validation import validate
from cuecard.definition.yaml import Sources, read_yaml, yaml_files

SECTIONS = {
    name: get_args(about.annotation)[1]
    for name, about in Definition.model_fields.items()
    if get_origin(about.annotation) is dict and hasattr(get_args(about.annotation)[1], "model_validate")
}
"""The top-level keys that hold named parts, each with its model."""


@dataclass
class Loading:
    """A definition being put together."""

    path: Path | None = None
    data: dict[str, Any] = field(default_factory=dict)
    sources: Sources = field(default_factory=Sources)
    problems: list[Problem] = field(default_factory=list)
    broken: set[str] = field(default_factory=set)
    """Parts that failed to validate. References to them are not further mistakes."""
    unreadable: bool = False
    """A whole file could not be read, so no reference can be judged."""
    lenient: bool = False
    """Stray keys and ambiguous predicates are warnings, as a Rasa project expects."""

    def add_file(self, file: Path) -> None:
        try:
            data, sources = read_yaml(file)
        except DefinitionError as error:
            self.problems += error.problems
            self.unreadable = True
            return
        if isinstance(data, dict) and "test_cases" not in data:
            self.add(data, sources)
        elif data is not None and not isinstance(data, dict):
            self.problems.append(sources.problem((), "The file must hold keys such as `flows:`."))

    def add(self, data: Mapping[str, Any], sources: Sources) -> None:
        """Merge in one file's top-level keys."""
        for key, value in data.items():
            # A key that starts with `x-` or `_` is a place to keep anchors.
            if value is None or key.startswith(("x-", "_")):
                continue
            if isinstance(value, Mapping) and key in SECTIONS:
                section = self.data.setdefault(key, {})
                for name, part in value.items():
                    if name in section and section[name] != part:
                        self._twice((key, name), sources)
                    section.setdefault(name, part)
            elif key in SECTIONS:
                cause = f"'{key}' must map names to their definitions."
                self.problems.append(sources.problem((key,), cause, "Write `name:` with no dash before it."))
                self.unreadable = True
            elif isinstance(value, list) and isinstance(self.data.get(key), list):
                self._extend(key, value, sources)
            elif self.data.setdefault(key, value) != value and key != "version":
                self._twice((key,), sources)
        self.sources.places = sources.places | self.sources.places

    def override(self, keys: Mapping[str, Any]) -> None:
        """Add keys from Python. Each replaces the setting, or the part, of the same name."""
        for key, value in _copied(keys).items():
            both = isinstance(value, dict) and isinstance(self.data.get(key), dict)
            self.data[key] = self.data[key] | value if both else value
            replaced = [(key, name) for name in value] if both else [(key,)]
            places = self.sources.places.items()
            self.sources.places = {
                p: at for p, at in places if p[:1] not in replaced and p[:2] not in replaced
            }

    def _extend(self, key: str, items: list[Any], sources: Sources) -> None:
        sources.shift((key,), len(self.data[key]))
        self.data[key] = [*self.data[key], *items]

    def _twice(self, path: tuple[str, ...], sources: Sources) -> None:
        file, line = self.sources.places.get(path, ("another place", 0))
        cause = f"'{path[-1]}' is already defined in {file}:{line}."
        self.problems.append(sources.problem(path, cause, "Remove or rename one.", warning=self.lenient))

    def finish(self, models: Mapping[str, Any] | None = None) -> Definition:
        """The parts that validate. Each is validated separately, so that one mistake hides no other.

        `models` is where the names of artifacts and records are looked up.
        """
        token = MODELS.set(models or {})
        try:
            return self._finish()
        finally:
            MODELS.reset(token)

    def _finish(self) -> Definition:
        settings = {key: value for key, value in self.data.items() if key not in SECTIONS}
        definition = self._validate(Definition, settings, ())
        sections: dict[str, dict[str, Any]] = {key: {} for key in SECTIONS}
        for key, model in SECTIONS.items():
            misspelt = settings.get(key) if isinstance(settings.get(key), dict) else {}
            for name, raw in (misspelt | self.data.get(key, {})).items():
                if key in ("slots", "flows", "interviews") and not re.fullmatch(r"\w[\w-]*", name):
                    fix = "Use letters, digits, `_` and `-`."
                    self.problems.append(
                        self.sources.problem((key, name), f"'{name}' is not a valid name.", fix)
                    )
                elif part := self._validate(model, {} if raw is None else raw, (key, name)):
                    sections[key][name] = part
                    continue
                self.broken.add(name)
        return (definition or Definition()).changed(**sections)

    def _validate(self, model: Any, data: Any, path: tuple[str, ...]) -> Any:
        found: list[Problem] = []
        part = validate(model, data, path, self.sources, found, lenient=self.lenient)
        # Without a file and line, the part's name is all that says where to look.
        label = ".".join(path)
        self.problems += [p if p.file or not path else replace(p, cause=f"{label}: {p.cause}") for p in found]
        return part


def _copied(data: Any) -> Any:
    """A deep copy of mappings and lists, since validation removes unknown keys in place."""
    if isinstance(data, Mapping):
        return {key: _copied(value) for key, value in data.items()}
    return [_copied(item) for item in data] if isinstance(data, list | tuple) else data


def load_folder(source: Path) -> Loading:
    """Read a folder of YAML files, or a single one."""
    loading = Loading(source)
    files = list(yaml_files(source)) if source.is_dir() else [source]
    if not files:
        fix = "Add an assistant.yml, or start a project with `cuecard init`."
        raise DefinitionError([Problem("The folder holds no YAML file.", fix, str(source))])
    for file in files:
        loading.add_file(file)
    return loading
