"""Test files, read into cases that are ready to run."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from cuecard.assistant import Assistant
from cuecard.core.errors import DefinitionError, Problem, suggest
from cuecard.definition.program import Path as Place
from cuecard.definition.validation import validate
from cuecard.definition.yaml import TEST_FOLDERS, Sources, read_yaml, yaml_files
from cuecard.language.values import coerce
from cuecard.rasa.project import is_rasa
from cuecard.testing.conversations.expectations import Expectation, expectations, known_names, unknown_name
from cuecard.testing.conversations.format import Case, RecordedCall, Step, Stub, TestFile, moment

SHARED = "conftest"
CLOCK = "mocked_datetime"


@dataclass
class Exchange:
    """One turn of a case: what the customer says, and what must follow."""

    message: str | None
    """None when the assistant speaks first."""
    line: int | None = None
    commands: list[str] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    ordered: bool = False
    now: datetime | None = None
    wait: float | None = None
    context: dict[str, Any] = field(default_factory=dict)
    """Further fields of the turn's `Context`."""
    calls: list[RecordedCall] = field(default_factory=list)
    expected: list[Expectation] = field(default_factory=list)


@dataclass
class Conversation:
    name: str
    file: Path
    line: int | None
    exchanges: list[Exchange]
    slots: dict[str, Any]
    stubs: dict[str, Stub]
    context: dict[str, Any]
    """The fields of `Context` that hold in every turn."""
    now: datetime | None
    real_writes: bool = True
    partly_read: bool = False
    """A step had an unknown key, which may have been meant as an expectation."""


@dataclass
class Suite:
    """The cases in some test files."""

    conversations: list[Conversation] = field(default_factory=list)
    """The cases that could be read."""
    problems: list[Problem] = field(default_factory=list)
    """The errors and warnings found in the files."""


def own_tests(source: Path) -> list[Path]:
    """The folders that hold an assistant's own tests.

    Args:
        source: The assistant's folder or YAML file.
    """
    folder = source if source.is_dir() else source.parent
    return [folder / name for name in TEST_FOLDERS if (folder / name).is_dir()]


def read_suite(paths: Iterable[str | Path], assistant: Assistant | None = None) -> Suite:
    """Read test files into cases, and list the mistakes in them.

    Args:
        paths: Files, folders and `FILE::CASE`.
        assistant: If given, the names that the cases use are checked against it.
    """
    reader, suite = _SuiteReader(assistant), Suite()
    for given in paths:
        name, _, case = str(given).partition("::")
        path = Path(name).expanduser()
        files = yaml_files(path, {"__pycache__"}) if path.is_dir() else [path]
        found = [conversation for file in files for conversation in reader.read(file, named=file == path)]
        chosen = [conversation for conversation in found if case in ("", conversation.name)]
        if found and not chosen:
            fix = suggest(case, [conversation.name for conversation in found])
            reader.problems.append(Problem(f"There is no case '{case}'.", fix, name))
        suite.conversations += chosen
    suite.problems = sorted(set(reader.problems), key=lambda p: (p.file or "", p.line or 0, p.cause))
    return suite


class _SuiteReader:
    def __init__(self, assistant: Assistant | None) -> None:
        self.assistant = assistant
        self.known = known_names(assistant) if assistant else None
        self.lenient = bool(assistant and assistant.path and is_rasa(assistant.path))
        self.problems: list[Problem] = []
        self._files: dict[Path, tuple[TestFile | None, Sources]] = {}

    def read(self, file: Path, *, named: bool) -> Iterator[Conversation]:
        own, sources = self._parse(file, named=named or file.stem == SHARED)
        if own is None:
            return
        shared = [self._parse(path, named=True)[0] for path in _shared_files(file)]
        fixtures, metadata, stubs = _merged([*filter(None, shared), own])
        for index, raw in enumerate(own.test_cases):
            place: Place = ("test_cases", index)
            written = deepcopy(raw)
            if not (case := validate(Case, raw, place, sources, self.problems, lenient=self.lenient)):
                continue
            slots: dict[str, Any] = {}
            for name in case.fixtures:
                slots |= self._named(fixtures, name, "fixture", sources, (*place, "fixtures"))
            now = case.now or self._clock(slots.get(CLOCK), sources, place)
            yield Conversation(
                case.test_case,
                file,
                sources.problem(place, "").line,
                self._exchanges(case, metadata, sources, place),
                self._slots(slots, sources, (*place, "fixtures")),
                _stubs_for(case.test_case, stubs),
                case.model_dump(include={"customer", "locale", "variables", "channel"}),
                now,
                case.real_writes,
                partly_read=written["steps"] != raw["steps"],
            )

    def _parse(self, file: Path, *, named: bool) -> tuple[TestFile | None, Sources]:
        if file.resolve() not in self._files:
            parsed, sources = None, Sources()
            try:
                data, sources = read_yaml(file)
            except DefinitionError as error:
                self.problems += error.problems
            else:
                keys = [k for k in data if not k.startswith(("x-", "_"))] if isinstance(data, dict) else []
                # A folder of tests may hold other YAML too, such as data for fixtures.
                if data is not None and (named or any(suggest(key, TestFile.model_fields) for key in keys)):
                    if keys:
                        data = {key: data[key] for key in keys}
                    found: list[Problem] = []
                    parsed = validate(TestFile, data, (), sources, found, lenient=self.lenient)
                    self.problems += [p if p.file else Problem(p.cause, p.fix, str(file)) for p in found]
            self._files[file.resolve()] = parsed, sources
            if parsed:
                self._check_stubs(parsed, sources, shared=file.stem == SHARED)
        return self._files[file.resolve()]

    def _check_stubs(self, parsed: TestFile, sources: Sources, *, shared: bool) -> None:
        cases = [str(raw.get("test_case")).strip() for raw in parsed.test_cases if isinstance(raw, dict)]
        for key in parsed.stub_custom_actions:
            case, _, tool = key.rpartition("::")
            # An error, since the real tool would run in the place of a misspelt stub.
            if case and not shared and case not in cases:
                cause = f"There is no case '{case}'. {suggest(case, cases)}".strip()
            else:
                cause = unknown_name(self.known, [("tool", tool)]) if self.known else ""
            if cause:
                self.problems.append(sources.problem(("stub_custom_actions", key), cause))

    def _exchanges(
        self, case: Case, metadata: Mapping[str, dict[str, Any]], sources: Sources, place: Place
    ) -> list[Exchange]:
        shared = self._named(metadata, case.metadata, "metadata", sources, (*place, "metadata"))
        asserts = any(step.assertions for step in case.steps)
        exchanges: list[Exchange] = []
        for index, step in enumerate(case.steps):
            here = (*place, "steps", index)
            if step.is_turn:
                own = self._named(metadata, step.metadata, "metadata", sources, (*here, "metadata"))
                line = sources.problem(here, "").line
                exchanges.append(
                    Exchange(
                        step.user, line, step.commands, shared | own, step.assertion_order_enabled, step.now
                    )
                )
                exchanges[-1].wait, exchanges[-1].calls = step.wait, step.calls
                exchanges[-1].context = _context(step)
            elif asserts and not (step.tool_called or step.tool_not_called):
                cause = "This step is ignored, because the case uses `assertions`."
                self.problems.append(sources.problem(here, cause, "Make it an assertion.", warning=True))
                continue
            exchanges = exchanges or [Exchange(None, metadata=shared)]
            for where, expectation in expectations(step, here, sources):
                exchanges[-1].expected.append(expectation)
                if self.known and (cause := unknown_name(self.known, expectation.names)):
                    self.problems.append(sources.problem(where, cause, warning=True))
        return exchanges

    def _named(
        self, known: Mapping[str, dict[str, Any]], name: str | None, kind: str, sources: Sources, place: Place
    ) -> dict[str, Any]:
        if name is not None and name not in known:
            fix = suggest(name, known, f"Define it in this file or in a {SHARED}.yml.")
            self.problems.append(sources.problem(place, f"There is no {kind} '{name}'.", fix))
        return known.get(name or "", {})

    def _clock(self, written: Any, sources: Sources, place: Place) -> datetime | None:
        try:
            return None if written is None else moment(written)
        except ValueError as error:
            self.problems.append(sources.problem((*place, "fixtures"), f"{CLOCK}: {error}"))
            return None

    def _slots(self, slots: dict[str, Any], sources: Sources, place: Place) -> dict[str, Any]:
        if not self.assistant:
            return slots
        definition, kept = self.assistant.definition, {}
        for name, value in slots.items():
            if name in definition.slots:
                kept[name] = value
                try:
                    if value is not None:
                        now = datetime.now(definition.zone)
                        coerce(definition.slots[name], value, now, definition.language)
                except ValueError as error:
                    self.problems.append(sources.problem(place, f"A fixture cannot set '{name}': {error}"))
            elif name != CLOCK:
                cause = f"A fixture sets '{name}', which is not a slot."
                fix = suggest(name, definition.slots)
                self.problems.append(sources.problem(place, cause, fix, warning=True))
        return kept


def _context(step: Step) -> dict[str, Any]:
    given = {"draft": step.draft, "notify": step.notify and step.notify.model_dump()}
    return given | (step.host.model_dump(exclude_none=True) if step.host else {})


def _merged(files: list[TestFile]) -> tuple[dict[str, Any], dict[str, Any], dict[str, Stub]]:
    """The files' fixtures, metadata and stubs. Of two with the same name, the later file's wins."""
    fixtures = {name: slots for file in files for name, slots in file.fixtures.items()}
    metadata = {name: data for file in files for name, data in file.metadata.items()}
    stubs = {name: stub or Stub() for file in files for name, stub in file.stub_custom_actions.items()}
    return fixtures, metadata, stubs


def _stubs_for(case: str, stubs: dict[str, Stub]) -> dict[str, Stub]:
    """The stubs of one case, by tool. One named `CASE::TOOL` wins over one named `TOOL`."""
    prefix = f"{case}::"
    general = {name: stub for name, stub in stubs.items() if "::" not in name}
    own = {name.removeprefix(prefix): stub for name, stub in stubs.items() if name.startswith(prefix)}
    return general | own


def _shared_files(file: Path) -> list[Path]:
    """The conftest files above `file`, the nearest last."""
    folders = reversed(file.resolve().parents)
    candidates = (folder / f"{SHARED}{suffix}" for folder in folders for suffix in (".yml", ".yaml"))
    return [path for path in candidates if path.is_file()]
