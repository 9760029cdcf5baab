"""Which of a Rasa project's files hold the assistant."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuecard.core.errors import DefinitionError, Problem
from cuecard.definition.yaml import Sources, read_yaml, yaml_file, yaml_files
from cuecard.rasa.dialect import RasaDialect
from cuecard.rasa.settings import RasaSettings

if TYPE_CHECKING:
    from cuecard.definition.loader import Loading

_DOMAIN = ("slots", "responses", "actions")
_TRAINING = ("nlu", "rules", "stories")

File = tuple[dict[str, Any], Sources]


def is_rasa(folder: Path) -> bool:
    return bool(yaml_file(folder, "config") or yaml_file(folder, "endpoints"))


def read_project(folder: Path, loading: "Loading") -> None:
    """Add the project to `loading`. An assistant.yml comes first, so that it has the last word."""
    loading.lenient = True
    if own := yaml_file(folder, "assistant"):
        loading.add_file(own)
    config, endpoints = (
        next(_read(filter(None, [yaml_file(folder, name)]), loading), ({}, Sources()))
        for name in ("config", "endpoints")
    )
    settings = loading.rasa = RasaSettings(folder, config, endpoints, loading.problems, extended=bool(own))
    loading.data = settings.keys | loading.data
    dialect = RasaDialect(settings, loading.problems)
    for data, sources in _definitions(folder, loading, own):
        loading.add(dialect.translated(data, sources), sources)
    if not (loading.unreadable or loading.data.get("flows") or loading.data.get("interviews")):
        cause = "The project has no flows, so the assistant can do nothing."
        fix = "Only CALM assistants run here: write the stories, rules and forms as flows under data/."
        loading.problems.append(Problem(cause, fix, str(folder)))


def _definitions(folder: Path, loading: "Loading", own: Path | None) -> Iterator[File]:
    domain = [*filter(None, [yaml_file(folder, "domain")]), *_under(folder / "domain")]
    files = list(_read([*domain, *_under(folder / "data")], loading))
    training = [sources for data, sources in files if any(data.get(key) for key in _TRAINING)]
    if training:
        cause = "NLU examples, rules and stories are not supported, so they have no effect"
        others = f" (here and in {len(training) - 1} more files)." if training[1:] else "."
        fix = "Flows are chosen by their descriptions."
        loading.problems.append(training[0].problem((), cause + others, fix, warning=True))
    # Rasa's `--domain` and `--data` can name any place, so what the usual ones lack is looked for elsewhere.
    missing = [
        key
        for keys in (("flows",), _DOMAIN)
        if not any(data.get(key) for data, _ in files for key in keys)
        for key in keys
    ]
    if missing and not loading.unreadable:
        seen = {own, *domain, *_under(folder / "data")}
        rest = _read((file for file in yaml_files(folder) if file not in seen), None)
        files += [(data, sources) for data, sources in rest if any(key in data for key in missing)]
    for data, sources in files:
        # Training data has `responses` of another kind, and data/ may hold the actions' own YAML.
        beside = data.keys() & set(_DOMAIN) and not data.keys() & set(_TRAINING)
        if beside or "flows" in data or Path(sources.places[()][0]) in domain:
            yield {key: value for key, value in data.items() if key not in _TRAINING}, sources
        elif isinstance(responses := data.get("responses"), dict):
            # Rasa adds these to the domain. Those with a slash answer retrieval intents.
            yield {"responses": {name: responses[name] for name in responses if "/" not in name}}, sources


def _under(folder: Path) -> list[Path]:
    return list(yaml_files(folder, set())) if folder.is_dir() else []


def _read(files: Iterable[Path], loading: "Loading | None") -> Iterator[File]:
    """Those that hold a mapping. With no `loading` to tell, one that cannot be read is none of ours."""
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
