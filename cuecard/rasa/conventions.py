"""What a Rasa project leaves unsaid: which actions write, which questions are consent, and its defaults."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from cuecard.core.session import Place
from cuecard.core.templates import Style
from cuecard.definition.flows import Collect, Flow
from cuecard.definition.model import Definition
from cuecard.definition.program import Node
from cuecard.definition.slots import Slot
from cuecard.definition.yaml import read_yaml
from cuecard.dialogue.flows.actions import ACTIONS
from cuecard.rasa.dialect import SESSION_START
from cuecard.rasa.paths import Paths, entries
from cuecard.rasa.spare_responses import TRIGGER
from cuecard.rasa.words import has_word, names_a_write
from cuecard.rasa.yes_or_no import with_yes_or_no

HERE = Path(__file__).parent
SECONDS = 60


@dataclass
class Usage:
    """How a project uses one custom action."""

    settings: dict[str, Any]
    slots: list[str] = field(default_factory=list)
    """For a write, the answers that it acts on: they are its arguments in the journal and the record."""
    assumed: bool = False
    """Nothing shows whether it writes, and a flow runs it after a question that can be corrected."""


def custom_actions(definition: Definition) -> list[str]:
    names = (next(iter(entry), "") if isinstance(entry, dict) else str(entry) for entry in definition.actions)
    return [name for name in dict.fromkeys(names) if name and not name.startswith("utter_")]


def with_defaults(definition: Definition, *, searches: bool, chats: bool) -> Definition:
    """Add Rasa's built-in flows, slots and responses, where ours are missing or differ.

    With `searches` questions are answered, and with `chats` small talk is. Otherwise each is declined.
    """
    language = definition.language.partition("_")[0]
    defaults = _defaults(language if (HERE / f"{language}.yml").exists() else "en")
    flows = dict(defaults.flows)
    if definition.documents or searches:
        del flows["pattern_search"]
    if chats:
        flows["pattern_chitchat"] = Flow.model_validate(
            {"description": "Answer small talk.", "steps": [{"action": TRIGGER}]}
        )
    asked = {slot for flow in definition.flows for slot in definition.collects(flow)}

    def loose(name: str, slot: Slot) -> Slot:
        """Rasa converts only what a customer says: flows and actions store what they like."""
        if slot.type == "text" and name not in asked:
            return slot.model_copy(update={"type": "any"})
        if slot.type == "list" and name not in asked and not slot.items:
            return slot.model_copy(update={"items": Slot(type="any")})
        return slot

    return definition.changed(
        flows=definition.flows | {name: flow for name, flow in flows.items() if name not in definition.flows},
        slots=defaults.slots | {name: loose(name, slot) for name, slot in definition.slots.items()},
        responses=defaults.responses | definition.responses,
    )


def default_responses() -> Collection[str]:
    return _defaults("en").responses.keys()


@cache
def _defaults(language: str) -> Definition:
    words = read_yaml(HERE / f"{language}.yml")[0]
    return Definition.model_validate(read_yaml(HERE / "defaults.yml")[0] | {"responses": words})


def with_consent(definition: Definition, style: Style) -> tuple[Definition, dict[str, Usage]]:
    """Mark the yes-or-no slots and the confirmations, and say how each custom action may be used."""
    actions = custom_actions(definition)
    definition = with_yes_or_no(definition, style)
    declared = {n: t.read_only for n, t in definition.tools.items() if "read_only" in t.model_fields_set}
    flows = dict(definition.flows)
    sites: dict[str, list[_CallSite]] = {name: [] for name in actions}
    for paths in entries(definition, style):
        for place, name in paths.actions(actions):
            known = declared.get(name)
            questions = [] if known else paths.confirmations(place, known_write=known is False)
            for *_, (flow, step) in questions:
                flows[flow] = _confirming(flows[flow], definition.programs[flow].nodes[step])
            sites[name].append(_CallSite(paths, place, questions))
    confirming = {question[-1] for found in sites.values() for site in found for question in site.questions}
    usages = {name: _usage(name, sites[name], declared.get(name), confirming) for name in actions}
    return definition.changed(flows=flows), usages


@dataclass
class _CallSite:
    """A step that runs a custom action."""

    paths: Paths
    place: Place
    questions: list[Place]
    """The confirmations whose yes leads straight here."""

    @property
    def guarded(self) -> bool:
        return bool(self.questions) and self.paths.guarded(self.place, self.questions)

    def shows_a_read(self, name: str, confirming: Collection[tuple[str, str]]) -> bool:
        """Whether the flow uses the action to prepare what follows. Its name can only settle a doubt."""
        paths, later = self.paths, self.paths.after(self.place)
        if self.questions or names_a_write(name):
            return False
        if paths.flow == "pattern_session_start" or has_word(name, "waiting"):
            return True
        if has_word(name, "reading"):
            asks = any(isinstance(paths.step(place), Collect) for place in later)
            return asks or paths.branches(self.place) or not any(paths.collected_before(self.place))
        # A reply straight after it may be its receipt, and the confirmation may be for something else.
        replies = paths.next_replies(self.place)
        prepares = paths.branches(self.place) or all(has_word(reply, "preparing") for reply in replies)
        return prepares and any(place[-1] in confirming for place in later)


def _usage(
    name: str, sites: list[_CallSite], read_only: bool | None, confirming: Collection[tuple[str, str]]
) -> Usage:
    """`read_only` is what the author has declared, if anything."""
    declared = read_only is not None
    if read_only is None and sites:
        read_only = name == SESSION_START or all(site.shows_a_read(name, confirming) for site in sites)
    elif read_only is None:
        read_only = name in ACTIONS or name.startswith(("validate_", "action_ask_"))
    settings: dict[str, Any] = {"read_only": read_only, "expires": declared, "timeout": SECONDS}
    if read_only:
        return Usage(settings)
    # Where the author lets a no reach the action, or asks nothing, it still runs at most once.
    settings["confirm"] = declared or (bool(sites) and all(site.guarded for site in sites))
    confirmed = any(site.questions for site in sites)
    looks_up = has_word(name, "reading") and not (declared or confirmed or names_a_write(name))
    answers = list(dict.fromkeys(s for site in sites for s in site.paths.collected_before(site.place)))
    return Usage(settings | {"follow_ups": looks_up}, answers, bool(answers) and not (declared or confirmed))


def _confirming(flow: Flow, question: Node) -> Flow:
    data = step = flow.model_dump(by_alias=True, exclude_unset=True)
    for key in question.path[2:]:
        step = step[key]  # type: ignore[index]
    step["confirms"] = True
    return Flow.model_validate(data)
