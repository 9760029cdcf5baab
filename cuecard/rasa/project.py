"""Read a Rasa project's files, and add what Rasa provides without being told."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from cuecard.core.errors import DefinitionError, Problem
from cuecard.definition.builtin import with_builtins
from cuecard.definition.checks import RasaActions
from cuecard.definition.loader import Loading
from cuecard.definition.model import Definition
from cuecard.definition.yaml import Sources, read_yaml, yaml_file, yaml_files
from cuecard.language.style import LocalStyle
from cuecard.rasa.conventions import custom_actions, default_responses, with_consent, with_defaults
from cuecard.rasa.custom_tools import custom_tools
from cuecard.rasa.dialect import RasaDialect
from cuecard.rasa.settings import RasaSettings
from cuecard.rasa.spare_responses import TRIGGER, named_in_code, uses, with_spare_responses

_DOMAIN = ("slots", "responses", "actions")
_TRAINING = ("nlu", "rules", "stories")

File = tuple[dict[str, Any], Sources]


def is_rasa(folder: Path) -> bool:
    return bool(yaml_file(folder, "config") or yaml_file(folder, "endpoints"))


class RasaLoading(Loading):
    """A definition being put together from the Rasa project in `folder`."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, lenient=True)
        # An assistant.yml is read first, so that its keys win over the project's.
        if own := yaml_file(folder, "assistant"):
            self.add_file(own)
        config, endpoints = (
            next(_read(filter(None, [yaml_file(folder, name)]), self), ({}, Sources()))
            for name in ("config", "endpoints")
        )
        self.settings = RasaSettings(folder, config, endpoints, self.problems, extended=bool(own))
        self.data = self.settings.keys | self.data
        dialect = RasaDialect(self.settings, self.problems)
        for data, sources in _definitions(folder, self, own):
            self.add(dialect.translated(data, sources), sources)
        if dialect.session:
            self.data = dialect.session.beneath(self.data)
        if not (self.unreadable or self.data.get("flows") or self.data.get("interviews")):
            cause = "The project has no flows, so the assistant can do nothing."
            fix = "Only CALM assistants run here: write the stories, rules and forms as flows under data/."
            self.problems.append(Problem(cause, fix, str(folder)))

    def complete(
        self, own: Definition, *, replaced: Collection[str], built_in: Collection[str], has_retrievers: bool
    ) -> tuple[Definition, list[Any]]:
        """The definition with Rasa's defaults and confirmations, and a tool for each custom action.

        Args:
            own: What the project's files define.
            replaced: The names of the tools given in Python, which replace custom actions of the same name.
            built_in: The names of the built-in actions.
            has_retrievers: Whether a retriever was given in Python.
        """
        settings = self.settings
        if answers := settings.intentless or uses(own.steps, TRIGGER):
            own = with_spare_responses(own, {*default_responses(), *named_in_code(settings.actions_package)})
        searches = settings.extended or has_retrievers or answers
        definition = with_builtins(with_defaults(own, searches=searches, chats=settings.intentless))
        definition, usages = with_consent(definition, LocalStyle(definition.language, definition.zone))
        usages = {name: usage for name, usage in usages.items() if name not in replaced}
        return definition, custom_tools(self.settings, definition, usages, built_in, self.problems)

    def actions(self, definition: Definition) -> RasaActions:
        return RasaActions(custom_actions(definition), self.settings.unsupported)


def _definitions(folder: Path, loading: Loading, own: Path | None) -> Iterator[File]:
    """The parts of the project's files that define slots, responses, actions and flows."""
    domain = [*filter(None, [yaml_file(folder, "domain")]), *_under(folder / "domain")]
    usual = [*domain, *_under(folder / "data")]
    files = list(_read(usual, loading))
    loading.problems += _training_warnings(files)
    # Rasa's `--domain` and `--data` can name any place, so what the usual ones lack is looked for elsewhere.
    if (missing := _missing_keys(files)) and not loading.unreadable:
        seen = {own, *usual}
        rest = _read((file for file in yaml_files(folder) if file not in seen), None)
        files += [(data, sources) for data, sources in rest if any(key in data for key in missing)]
    for data, sources in files:
        part = _defining_part(data, in_domain=Path(sources.places[()][0]) in domain)
        if part is not None:
            yield part, sources


def _training_warnings(files: list[File]) -> Iterator[Problem]:
    """One warning for all the files that hold training data."""
    if training := [sources for data, sources in files if any(data.get(key) for key in _TRAINING)]:
        cause = "NLU examples, rules and stories are not supported, so they have no effect"
        others = f" (here and in {len(training) - 1} more files)." if training[1:] else "."
        yield training[0].problem((), cause + others, "Flows are chosen by their descriptions.", warning=True)


def _missing_keys(files: list[File]) -> list[str]:
    """`flows` if no file has any, and the domain's keys if no file has one of them."""
    given = {key for data, _ in files for key, value in data.items() if value}
    return [key for keys in (("flows",), _DOMAIN) if given.isdisjoint(keys) for key in keys]


def _defining_part(data: dict[str, Any], *, in_domain: bool) -> dict[str, Any] | None:
    """The keys of one file that belong in the definition, or None if it is a file of another kind."""
    # Training data has `responses` of another kind, and data/ may hold the actions' own YAML.
    like_domain = data.keys() & set(_DOMAIN) and not data.keys() & set(_TRAINING)
    if like_domain or "flows" in data or in_domain:
        return {key: value for key, value in data.items() if key not in _TRAINING}
    if isinstance(responses := data.get("responses"), dict):
        # Rasa adds these to the domain. Those with a slash answer retrieval intents.
        return {"responses": {name: responses[name] for name in responses if "/" not in name}}
    return None


def _under(folder: Path) -> list[Path]:
    return list(yaml_files(folder, set())) if folder.is_dir() else []


def _read(files: Iterable[Path], loading: Loading | None) -> Iterator[File]:
    """The files that hold a mapping. An unreadable one is reported to `loading`, or else skipped."""
    for file in files:
        try:
            data, sources = read_yaml(file)
        except DefinitionError as error:
            if loading:
                loading.problems += error.problems
                loading.unreadable = True
        else:
            if isinstance(data, dict):
                yield data, sources
