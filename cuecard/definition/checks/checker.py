"""What the checks share: the names that exist, and the list of problems."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from cuecard.core.errors import Problem, UnreadableError, suggest
from cuecard.core.predicates import predicate
from cuecard.definition.base import Rejection
from cuecard.definition.flows import Action
from cuecard.definition.loader import Loading
from cuecard.definition.model import Definition
from cuecard.definition.program import Path
from cuecard.definition.slots import Slot
from cuecard.definition.tools import ToolSettings

LEARNED = ("preferences", "familiarity", "completed_runs")
ROOTS = ("slots", "context", "std", "labels")


@dataclass(frozen=True)
class Signature:
    """What the definition needs to know of a tool."""

    settings: ToolSettings
    parameters: Mapping[str, bool]
    """Each argument's name, and whether it is required."""
    description: str
    schema: Callable[[], dict[str, Any]]
    """Each argument's JSON Schema."""
    check: Callable[[Mapping[str, Any], datetime], tuple[dict[str, Any], list[str]]]
    """Splits arguments into the valid ones, typed, and the names of the rest."""
    details: str = ""
    """The whole description, of which `description` is the first paragraph."""
    target: Any = None
    """The function or LangChain tool."""

    @property
    def choices(self) -> set[str]:
        """The arguments whose values the author lists."""
        return {name for name, schema in self.schema().items() if "enum" in schema}


@dataclass(frozen=True)
class RasaActions:
    """What the checks need to know of a Rasa project."""

    custom: Collection[str]
    """The custom actions that its domain lists."""
    unsupported: Collection[str]
    """The actions and forms that a step may name in Rasa, but that cannot run here."""


@dataclass
class Checker:
    definition: Definition
    loading: Loading
    tools: Mapping[str, Signature]
    actions: Collection[str]
    """The built-in actions."""
    coerce: Callable[[Slot, Any], Any]
    retrievers: Collection[str] = ()
    rasa: RasaActions | None = None
    """Set for a Rasa project, where mistakes that Rasa tolerates are only warnings."""
    problems: list[Problem] = field(default_factory=list)
    named: set[str] = field(default_factory=set)
    """The responses that a step says, which must therefore be fillable."""

    def report(self, path: Path, cause: str, fix: str = "", *, warning: bool = False) -> None:
        where = "" if path[:2] in self.loading.sources.places else ".".join(map(str, path[:2])) + ": "
        self.problems.append(self.loading.sources.problem(path, where + cause, fix, warning=warning))

    def exists(
        self, path: Path, kind: str, name: str, known: Collection[str], *, warning: bool = False
    ) -> bool:
        if name not in known and name not in self.loading.broken:
            home = "in tools.py" if kind in ("tool", "argument") else f"under `{kind}s`"
            self.report(
                path,
                f"There is no {kind} '{name}'.",
                suggest(name, known, f"Define it {home}."),
                warning=warning,
            )
        return name in known

    @cached_property
    def fields(self) -> set[str]:
        """The names under which tools' results can be read."""
        return {
            *self.tools,
            *self.retrievers,
            *self.definition.interviews,
            *(step.alias for step in self.definition.steps if isinstance(step, Action) and step.alias),
        }

    def response(self, path: Path, name: str) -> None:
        self.named.add(name)
        # Rasa misses a response only when it comes to send it.
        self.exists(path, "response", name, self.definition.responses, warning=bool(self.rasa))

    def value(self, path: Path, slot: str, value: Any) -> None:
        try:
            self.coerce(self.definition.slots[slot], value)
        except UnreadableError as error:
            cause = f"{value!r} does not fit the slot '{slot}'."
            self.report(path, cause, str(error), warning=self.loading.lenient)

    def condition(self, path: Path, source: object, also: Collection[str] = ()) -> None:
        if not isinstance(source, str):
            return
        parsed, lenient = predicate(source), self.loading.lenient
        if parsed.readings:
            usual, rasa = parsed.readings
            cause = f"`{source}` mixes `and` with `or`: most read it as `{usual}`, Rasa as `{rasa}`."
            self.report(path, cause, "Add the brackets that you mean.", warning=lenient)
        for root, *rest in parsed.paths:
            if root == "slots" and rest:
                wording = bool(self.rasa) and path[0] == "responses"
                self.exists(path, "slot", rest[0], self.definition.slots, warning=wording)
                self.money_comparison(path, source, rest)
            elif root == "std" and rest and rest[0] in LEARNED and path[0] != "responses":
                cause = f"`{source}` reads std.{rest[0]}, but what is learned never changes how a flow runs."
                self.report(path, cause, "Use it in a response, or in a tool through `context.preferences`.")
            elif not any(root in names for names in (ROOTS, also, self.fields, self.loading.broken)):
                known = [*ROOTS, *self.fields]
                fix = f"Write slots.{root}." if root in self.definition.slots else suggest(root, known)
                if root in ("today", "now"):
                    fix = f"Write std.{root}."
                cause = f"'{root}' in `{source}` is not a slot's path or a tool's result."
                self.report(path, cause, fix or "Put text in quotes.", warning=lenient)

    def money_comparison(self, path: Path, source: str, keys: list[str]) -> None:
        """A money slot is neither above nor below a number, so such a limit would never hold."""
        slot, name = self.definition.slots.get(keys[0]), rf"slots\.{re.escape(keys[0])}(?![\w.-])"
        compared = rf"{name}\s*(?:[<>]|[!=]=?\s*\d)|(?:[<>]=?|\d\s*[!=]=?)\s*{name}"
        if slot and slot.type == "money" and not keys[1:] and re.search(compared, source):
            fix = f"Compare slots.{keys[0]}.amount, and test slots.{keys[0]}.currency."
            self.report(path, f"`{source}` compares an amount of money with a bare number.", fix)

    def rejections(self, path: Path, rejections: Iterable[Rejection]) -> None:
        for index, rejection in enumerate(rejections):
            self.condition((*path, "rejections", index, "if"), rejection.condition)
            self.response((*path, "rejections", index, "utter"), rejection.utter)

    def readable(self, path: Path, values: Iterable[tuple[str, ...]], *, warning: bool = False) -> None:
        """Each value that a template or an argument reads must be one that can exist."""
        slots = self.definition.slots
        for root, *rest in sorted(values):
            if root == "slots" and rest:
                self.exists(path, "slot", rest[0], slots)
            elif not any(root in names for names in (slots, self.fields, ROOTS, self.loading.broken)):
                fix = suggest(root, [*slots, *self.fields], "Define the slot, or write tool_name.field.")
                self.report(path, f"'{root}' is neither a slot nor a tool's result.", fix, warning=warning)
