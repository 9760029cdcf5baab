"""Put a definition and its code together, and check them against each other."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cuecard.core.classes import is_a
from cuecard.core.errors import DefinitionError, Problem, suggest
from cuecard.definition.builtin import with_builtins
from cuecard.definition.checks import Checker, check
from cuecard.definition.loader import Loading, load_folder
from cuecard.definition.model import Definition
from cuecard.definition.responses import Response
from cuecard.definition.tools import ToolSettings
from cuecard.definition.validation import validate
from cuecard.dialogue.flows.actions import ACTIONS
from cuecard.dialogue.resources import HANDOFF
from cuecard.graph.policy_file import with_policy_text
from cuecard.graph.resources import Resources
from cuecard.language.embeddings import Embedder, embedder_for
from cuecard.language.values import coerce
from cuecard.rasa.project import RasaLoading, is_rasa
from cuecard.stores.documents import Documents
from cuecard.tools.api import DECLARED, is_langchain, tool
from cuecard.tools.module import import_tools, tools_in
from cuecard.tools.tool import Tool

HOOKS = (HANDOFF, "on_no_match", "on_variables")


@dataclass
class Code:
    """The Python side of an assistant."""

    tools: list[Any] = field(default_factory=list)
    retrievers: dict[str, Any] = field(default_factory=dict)
    hooks: dict[str, Callable[..., Any]] = field(default_factory=dict)
    members: dict[str, Any] = field(default_factory=dict)

    def over(self, file: Path) -> "Code":
        """Add what `file` defines. Where a name is in both, the one given here wins."""
        module = import_tools(file)
        members = vars(module)
        hooks = {name: members[name] for name in HOOKS if name in members}
        tools = [found for found in tools_in(module) if not any(found is hook for hook in hooks.values())]
        retrievers = {
            name: value
            for name, value in members.items()
            if is_a(value, "BaseRetriever") and not name.startswith("_")
        }
        return Code([*tools, *self.tools], retrievers | self.retrievers, hooks | self.hooks, members)


def read_source(source: Path) -> Loading:
    """Read a Rasa project, a folder of YAML files or a single one."""
    return RasaLoading(source) if is_rasa(source) else load_folder(source)


def assemble(loading: Loading, code: Code, embeddings: Any = None) -> tuple[Resources, list[Problem]]:
    """Return the resources and the warnings, or raise a `DefinitionError` with every mistake."""
    folder = loading.path and (loading.path if loading.path.is_dir() else loading.path.parent)
    problems = loading.problems
    code = _with_tools_file(code, folder, loading)
    own = loading.finish(code.members)
    definition, code = _completed(own, code, loading)
    definition = with_policy_text(definition, folder or Path(), loading)
    tools = _tools(code, definition, loading)
    embedder = embedder_for(_hardest_language(definition), embeddings or _embeddings_name(definition, folder))
    documents = _documents(definition, folder or Path(), embedder, loading)
    resources = Resources(definition, tools, embedder, code.retrievers, documents, code.hooks)
    if not loading.unreadable:
        parts = {(key, name) for key in ("slots", "flows", "responses") for name in getattr(own, key)}
        problems += check(_checker(resources, loading), parts)
    problems.sort(key=lambda problem: (problem.file or "", problem.line or 0))
    if any(problem.severity == "error" for problem in problems):
        raise DefinitionError(problems)
    return resources, problems


def _with_tools_file(code: Code, folder: Path | None, loading: Loading) -> Code:
    """Add what the folder's tools.py defines, if it has one."""
    if not (folder and (folder / "tools.py").exists()):
        return code
    # A Rasa project may have a tools.py of its own, which is ours only beside an assistant.yml.
    if isinstance(loading, RasaLoading) and not loading.settings.extended:
        return code
    try:
        return code.over(folder / "tools.py")
    except DefinitionError as error:
        loading.problems += error.problems
        loading.unreadable = True
        return code


def _completed(own: Definition, code: Code, loading: Loading) -> tuple[Definition, Code]:
    """Add the built-in patterns and, for a Rasa project, its defaults and custom actions."""
    if not isinstance(loading, RasaLoading):
        return with_builtins(own), code
    definition, actions = loading.complete(
        own, replaced=set(map(_name, code.tools)), built_in=ACTIONS, has_retrievers=bool(code.retrievers)
    )
    return definition, replace(code, tools=[*actions, *code.tools])


def _embeddings_name(definition: Definition, folder: Path | None) -> str | None:
    """The embedding model's name, or its path if the name is a folder in the project."""
    name = definition.embeddings
    return str(folder / name) if name and folder and (folder / name).is_dir() else name


def _documents(
    definition: Definition, folder: Path, embedder: Embedder, loading: Loading
) -> Documents | None:
    if not definition.documents:
        return None
    try:
        return Documents(folder / definition.documents, embedder, definition.retrieval.chroma_url)
    except DefinitionError as error:
        problems = error.problems
    if isinstance(loading, RasaLoading):
        # Rasa's documents are no reason to stop the flows.
        effect = " Until then, no document is searched."
        problems = [replace(problem, severity="warning", fix=problem.fix + effect) for problem in problems]
    loading.problems += problems
    return None


def _name(target: Any) -> str:
    holder = (
        (target.metadata or {}).get(DECLARED, {}) if is_langchain(target) else getattr(target, DECLARED, {})
    )
    declared = holder.get("name")
    return str(declared or getattr(target, "name", None) or getattr(target, "__name__", repr(target)))


def revise(resources: Resources, name: str, response: Any) -> Resources:
    """A copy with one response set, or removed if `response` is None. Raises if that breaks anything."""
    definition, loading = resources.definition, Loading(lenient=True)
    responses = dict(definition.responses)
    if response is not None:
        responses[name] = validate(Response, response, ("responses", name), loading.sources, loading.problems)  # type: ignore[assignment]
    elif responses.pop(name, None) is None:
        loading.problems.append(Problem(f"There is no response '{name}'.", suggest(name, responses)))
    if not loading.problems:
        parts = {
            ("responses", name),
            *((key, n) for key in ("slots", "flows") for n in getattr(definition, key)),
        }
        # A Rasa project may have loaded with problems, which must not count against this change.
        before = check(_checker(resources, loading), parts - {("responses", name)})
        resources = resources.with_definition(
            definition.changed(responses=definition.language_file().replies | responses)
        )
        found = check(_checker(resources, loading), parts)
        loading.problems += [p for p in found if p.severity == "error" and p not in before]
    if loading.problems:
        raise DefinitionError(loading.problems)
    return resources


def _tools(code: Code, definition: Definition, loading: Loading) -> dict[str, Tool]:
    tools, sign_in = {}, definition.sign_in
    for target in code.tools:
        try:
            identity = sign_in.argument if sign_in and _name(target) not in sign_in.tools else None
            made = Tool(target, definition.tools, identity)
            _ = made.signature  # Read now, so that a wrong declaration is reported with the rest.
            tools[made.name] = made
        except (TypeError, ValidationError) as error:
            name = _name(target)
            cause = error if isinstance(error, TypeError) else _misdeclared(error)
            cause = f"The tool '{name}' is declared wrongly. {cause}"
            problem = loading.sources.problem(("tools", name, "bind"), cause)
            if problem.file is None and inspect.isfunction(target):
                problem = Problem(cause, "", target.__code__.co_filename, target.__code__.co_firstlineno)
            loading.problems.append(problem)
            loading.broken.add(name)
    if handler := code.hooks.get(HANDOFF):

        def hand_over(handoff: Any) -> Any:
            return handler(handoff)

        tools[HANDOFF] = Tool(tool(hand_over, name=HANDOFF, confirm=False), definition.tools)
    return tools


def _misdeclared(error: ValidationError) -> str:
    known = [*ToolSettings.model_fields, "observation", "transform", "name"]
    return " ".join(
        f"{e['loc'][0]}: {e['msg']}. {suggest(e['loc'][0], set(known) - {e['loc'][0]})}"
        for e in error.errors()
    ).strip()


def _hardest_language(definition: Definition) -> str:
    """An assistant with any language but English needs the multilingual model."""
    languages = (definition.language, *definition.additional_languages)
    return next((name for name in languages if not name.startswith("en")), definition.language)


def _checker(resources: Resources, loading: Loading) -> Checker:
    definition = resources.definition
    now = datetime.now(definition.zone)

    def typed(slot: Any, value: Any) -> Any:
        return coerce(slot, value, now, definition.language)

    rasa = loading.actions(definition) if isinstance(loading, RasaLoading) else None
    tools = resources.for_dialogue.tools
    return Checker(definition, loading, tools, ACTIONS, typed, resources.retrievers, rasa)
