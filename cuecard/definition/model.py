"""The whole definition of an assistant."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, StringConstraints

from cuecard.core.errors import suggest
from cuecard.definition.base import Currency, Many, Mode, Part
from cuecard.definition.flows import (
    Action,
    CallFlow,
    Collect,
    ConsentRule,
    Flow,
    Link,
    Remind,
    Review,
    SetSlots,
    Step,
    is_pattern,
)
from cuecard.definition.guidance import Calibration, Guideline, Retrieval, Term, Variable
from cuecard.definition.interviews import Interview
from cuecard.definition.languages import LanguageFile, language_of, shipped
from cuecard.definition.policy import Policy, SignInSettings
from cuecard.definition.program import Node, Program
from cuecard.definition.reminders import Silence
from cuecard.definition.responses import Response
from cuecard.definition.slots import Expression, Slot
from cuecard.definition.tools import ToolSettings


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        fix = suggest(name, available_timezones(), "Use a name such as Europe/London.")
        raise ValueError(f"There is no time zone '{name}'. {fix}") from None
    return name


def _locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        Locale.parse(name := name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f"There is no language '{name}'. Use a code such as en, en_GB or zh.") from None
    return name


LocaleName = Annotated[str, AfterValidator(_locale)]
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$")]


class Limits(Part):
    message_characters: int = Field(default=2000, ge=1)
    """The longest message that is read."""
    steps_per_turn: int = Field(default=200, ge=1)
    """The most steps that may run in one turn before the flow is cancelled."""
    stack_depth: int = Field(default=10, ge=1)
    """Flows that may be open at once."""
    failed_asks: int = Field(default=3, ge=1)
    """How many failed answers in a row start `pattern_stuck`."""
    flows_in_prompt: int = Field(default=12, ge=1)
    """How many flows the shortlist in the prompt holds."""
    tool_rounds: int = Field(default=4, ge=1)
    """How many times in a turn the model may call tools on what earlier ones returned."""
    history_messages: int = Field(default=20, ge=2)
    """How many recent messages are kept for prompts and evidence."""
    model_calls: int = Field(default=8, ge=1)
    """The most model calls in one turn, apart from those that your tools make."""
    model_seconds: float = Field(default=60, gt=0)
    """How long one model call may take."""
    model_tokens: int = Field(default=1024, ge=1)
    """The cap on the tokens of a model's answer. A model that thinks is given more, for its thinking."""
    concurrent_model_calls: int | None = Field(default=None, ge=1)
    """How many model calls may be under way at once. By default, as many as the server takes."""
    consent_seconds: float = Field(default=86_400, gt=0)
    """How long a confirmation may wait for its yes before it must be asked again."""
    idle_seconds: float | None = Field(default=604_800, gt=0)
    """How long an open flow waits for the customer before it expires. Null is for ever."""
    field_seconds: float = Field(default=900, gt=0)
    """How long a read's fields stay true when no write comes first."""

    @property
    def most_model_calls(self) -> int:
        """`model_calls`, whose default grows with `tool_rounds` so that a reply can follow the last round."""
        is_given = "model_calls" in self.model_fields_set
        return self.model_calls if is_given else max(self.model_calls, self.tool_rounds + 4)


class Definition(Part):
    """Everything about an assistant except its code. The fields are the top-level keys of its YAML."""

    name: str = "Assistant"
    """The assistant's name."""
    description: str = ""
    """Who the assistant is. Prompts and the calibrator read it."""
    language: LocaleName = "en"
    """Its main locale, such as `en`, `en_GB` or `zh`."""
    additional_languages: Many[LocaleName] = Field(default_factory=list)
    """Other locales that it speaks. It answers in whichever the customer writes."""
    languages: dict[str, LanguageFile] = Field(default_factory=dict)
    """The built-in replies and plain words of a language that does not ship, or changes to one that does."""
    timezone: Annotated[str, AfterValidator(_zone)] = "UTC"
    """The business's time zone, such as `Europe/London`."""
    currency: Currency | None = None
    """The default currency of money slots and of the `money` filter, as an ISO code."""
    mode: Mode = "fluid"
    """How closely replies keep to approved responses: `fluid` least, `strict` most."""
    consent: ConsentRule = "understood"
    """`plain` takes only a button or a plain yes for consent. `understood` also takes a model's reading."""
    model_settings: dict[str, Any] = Field(default_factory=dict)
    """For a chat model that is given by name: `temperature`, `enable_thinking`, `headers` and the like."""
    embeddings: str | None = None
    """The embedding model's name on the hub, or its folder."""
    spacy_pipeline: str | None = None
    """A trained spaCy pipeline that finds names."""
    limits: Limits = Field(default_factory=lambda: Limits())
    """Bounds on messages, turns, prompts and model calls."""
    secrets: dict[Name, Expression | Literal[False]] = Field(default_factory=dict)
    """More kinds of secret to hide, each with its regular expression. `false` turns a built-in kind off."""
    policy: Policy | None = None
    """The business's rules, as text or a file. The model follows them with the tools, and proposes writes."""
    sign_in: SignInSettings | None = None
    """How a customer is identified, and what is read for them then."""
    slots: dict[Name, Slot] = Field(default_factory=dict)
    """The values that flows collect, by name."""
    flows: dict[Name, Flow] = Field(default_factory=dict)
    """The business processes, by name."""
    interviews: dict[Name, Interview] = Field(default_factory=dict)
    """The conversations that the model leads towards a goal, by name."""
    start: str | None = None
    """The flow or interview that every session opens with. A sole interview is the default."""
    on_silence: Many[Silence] = Field(default_factory=list)
    """What to do when a question goes unanswered, unless its flow says otherwise."""
    after_idle: Literal["go_on", "new_session", "forget"] = "go_on"
    """After `limits.idle_seconds`, `new_session` starts the session again. `forget` clears slots too."""
    review_seconds: float = Field(default=5, ge=0)
    """In auto mode, how long a card waits before it is accepted."""
    responses: dict[str, Response] = Field(default_factory=dict)
    """The approved replies, by name."""
    guidelines: dict[str, Guideline] = Field(default_factory=dict)
    """What to do under conditions stated in plain words, by name."""
    glossary: dict[str, Term] = Field(default_factory=dict)
    """The business's own terms, with their meanings."""
    variables: dict[str, Variable] = Field(default_factory=dict)
    """What the business knows of each customer, by name."""
    documents: str | None = None
    """A folder of .txt and .md files to answer from."""
    retrieval: Retrieval = Field(default_factory=lambda: Retrieval())
    """How responses, guidelines and terms are shortlisted."""
    calibration: Calibration = Field(default_factory=lambda: Calibration())
    """How much of a tool's result a model is shown."""
    feedback_check: bool = True
    """Check generated text against the evidence before it is sent."""
    tools: dict[str, ToolSettings] = Field(default_factory=dict)
    """Settings for tools, by the tool's name."""
    actions: Many[Any] = Field(default_factory=list)
    """Rasa's list of custom actions. Tools need not be listed."""
    version: str | None = None
    """The version of Rasa's file format. It has no effect."""

    def changed(self, **keys: Any) -> "Definition":
        """A copy with other values. Unlike `model_copy`, it has no stale caches.

        Args:
            **keys: The fields to replace. They are not validated.
        """
        values = {name: getattr(self, name) for name in type(self).model_fields}
        return Definition.model_construct(**values | keys)

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @cached_property
    def spoken(self) -> dict[str, str]:
        """Each language that it speaks, the main one first, with its locale."""
        spoken: dict[str, str] = {}
        for locale in (self.language, *self.additional_languages):
            spoken.setdefault(language_of(locale), locale)
        return spoken

    def language_file(self, locale: str = "") -> LanguageFile:
        """The author's file for a language, over the one that ships. A reply that both lack is in English.

        Args:
            locale: A language or a locale. By default the main one.
        """
        language = language_of(locale or self.language)
        if language not in self._files:
            file = shipped(language).over(LanguageFile(replies=shipped("en").replies))
            for name, own in self.languages.items():
                file = own.over(file) if language_of(name) == language else file
            self._files[language] = file
        return self._files[language]

    @cached_property
    def _files(self) -> dict[str, LanguageFile]:
        return {}

    @cached_property
    def region(self) -> str | None:
        """The business's country: that of its locale, or else of its time zone."""
        from babel import Locale
        from babel.core import get_global

        zone = get_global("zone_aliases").get(self.timezone, self.timezone)
        zones = get_global("zone_territories")
        place = Locale.parse(self.language).territory or zones.get(self.timezone) or zones.get(zone)
        # CLDR gives UTC the territory ZZ, and a continent a number.
        return place if place and place.isalpha() and place != "ZZ" else None

    @cached_property
    def programs(self) -> dict[str, Program]:
        return {name: Program(name, flow) for name, flow in self.flows.items()}

    @cached_property
    def steps(self) -> list[Step]:
        """Every step of every flow, those inside branches too."""
        return [node.step for program in self.programs.values() for node in program.listed]

    @cached_property
    def has_cards(self) -> bool:
        return any(isinstance(step, Review) for step in self.steps)

    @cached_property
    def user_flows(self) -> dict[str, Flow]:
        """The flows that a customer may ask for, guards allowing."""
        return {name: f for name, f in self.flows.items() if not is_pattern(name) and f.guard is not False}

    @cached_property
    def opening(self) -> str | None:
        only = len(self.interviews) == 1 and self.user_flows.keys() == self.interviews.keys()
        return self.start or (next(iter(self.interviews)) if only else None)

    @cached_property
    def remembers(self) -> bool:
        """Whether anything depends on a customer's earlier sessions."""
        read = any(
            path[:2] in (("std", "familiarity"), ("std", "completed_runs"))
            for response in self.responses.values()
            for path in response.paths
        )
        return read or any(slot.remember for slot in self.slots.values())

    @cached_property
    def guarded_flows(self) -> dict[str, Flow]:
        return {name: flow for name, flow in self.user_flows.items() if flow.guard is not True}

    @cached_property
    def open_responses(self) -> dict[str, Response]:
        """The responses that may be chosen for a reply. The others are said only where they are named."""
        named = {step.action for step in self.steps if isinstance(step, Action)}
        silences = [*self.on_silence, *(s for flow in self.flows.values() for s in flow.on_silence or ())]
        named.update(s.say for s in (*silences, *self.steps) if isinstance(s, Silence | Remind) and s.say)
        for step in self.steps:
            if isinstance(step, Collect):
                named.update([step.question, *(rejection.utter for rejection in step.rejections)])

        def is_open(name: str, response: Response) -> bool:
            offered = response.examples or response.signals or response.flows or name in self.guided
            return bool(offered) or not (name in named or name.startswith("utter_"))

        return {n: r for n, r in self.responses.items() if is_open(n, r) and not r.is_preamble}

    @cached_property
    def guided(self) -> dict[str, set[str]]:
        """Each response that belongs to guidelines, with their names."""
        owners: dict[str, set[str]] = {}
        for name, guideline in self.guidelines.items():
            for response in guideline.responses:
                owners.setdefault(response, set()).add(name)
        return owners

    @cached_property
    def preambles(self) -> list[str]:
        return [name for name, response in self.responses.items() if response.is_preamble]

    def responses_of(self, guidelines: Iterable[str]) -> list[str]:
        """The names of the responses that belong to these guidelines.

        Args:
            guidelines: The guidelines' names.
        """
        return [response for name in guidelines for response in self.guidelines[name].responses]

    def walk(self, flow: str, *, links: bool = False) -> Iterator[tuple[Program, Node]]:
        """The steps of a flow and of the flows that it calls.

        Args:
            flow: The flow's key.
            links: Also follow `link` steps.
        """
        waiting, seen = [flow], {flow}
        for name in waiting:
            program = self.programs.get(name)
            for node in program.listed if program else ():
                assert program
                yield program, node
                step = node.step
                other = (
                    step.call
                    if isinstance(step, CallFlow)
                    else links and isinstance(step, Link) and step.link
                )
                if other and other not in seen:
                    seen.add(other)
                    waiting.append(other)

    def tasks(self, flow: str) -> list[tuple[str, Node]]:
        """The steps that a flow's checklist shows, each with its flow.

        Args:
            flow: The flow's key.
        """
        if flow not in self._tasks:
            self._tasks[flow] = [
                (name, node)
                for name, node in self._in_order(flow, {flow})
                if node.step.title or isinstance(node.step, Review)
            ]
        return self._tasks[flow]

    def _in_order(self, flow: str, seen: set[str]) -> Iterator[tuple[str, Node]]:
        for node in self.programs[flow].listed if flow in self.programs else ():
            yield flow, node
            if isinstance(node.step, CallFlow) and node.step.call not in seen:
                seen.add(node.step.call)
                yield from self._in_order(node.step.call, seen)

    def collects(self, flow: str) -> dict[str, Collect]:
        """The slots that a customer may fill for a flow, each with its first collect step.

        Args:
            flow: The flow's key.
        """
        if flow not in self._collects:
            steps: dict[str, Collect] = {}
            for _, node in self.walk(flow, links=True):
                if isinstance(node.step, Collect):
                    steps.setdefault(node.step.collect, node.step)
            self._collects[flow] = steps
        return self._collects[flow]

    def owns(self, flow: str) -> list[str]:
        """The slots that go back to their initial values when a flow ends.

        Args:
            flow: The flow's key.
        """
        if flow not in self._owns:
            self._owns[flow] = self._owned_by(flow)
        return list(self._owns[flow])

    def _owned_by(self, flow: str) -> list[str]:
        owned: dict[str, None] = {}
        kept: set[str] = set()
        for program, node in self.walk(flow):
            kept.update(program.flow.persisted_slots)
            if isinstance(node.step, SetSlots):
                owned.update(dict.fromkeys(node.step.values))
            elif isinstance(node.step, Review) and node.step.into:
                owned[node.step.into] = None
            elif isinstance(node.step, Collect):
                owned[node.step.collect] = None
                if not node.step.reset_after_flow_ends:
                    kept.add(node.step.collect)
        return [slot for slot in owned if slot not in kept]

    def title(self, flow: str, language: str = "") -> str:
        """What customers call a flow.

        Args:
            flow: The flow's key.
            language: The language of the translation to use, if the flow has one.
        """
        found = self.flows.get(flow)
        words = found and (found.translation.get(language) or found)
        return (words and words.name) or flow.replace("_", " ")

    def label(self, slot: str) -> str:
        """What customers call a slot.

        Args:
            slot: The slot's key.
        """
        return (slot in self.slots and self.slots[slot].label) or slot.replace("_", " ")

    @cached_property
    def _tasks(self) -> dict[str, list[tuple[str, Node]]]:
        return {}

    @cached_property
    def _owns(self) -> dict[str, list[str]]:
        return {}

    @cached_property
    def _collects(self) -> dict[str, dict[str, Collect]]:
        return {}
