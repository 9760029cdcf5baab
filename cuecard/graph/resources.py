"""An assistant's parts, loaded once and shared by every session. Each is made on first use."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cuecard.core.lanes import Lanes
from cuecard.core.validators import has_validators
from cuecard.definition.base import MODES
from cuecard.definition.builtin import with_builtins
from cuecard.definition.model import Definition
from cuecard.dialogue.flows.record_slots import with_field_slots
from cuecard.dialogue.resources import DialogueResources
from cuecard.language.embeddings import Embedder
from cuecard.language.plain.reader import PlainReader
from cuecard.language.reader import Reader
from cuecard.language.shortlist import Shortlist
from cuecard.language.wording import has_grammar
from cuecard.learning.catalogue import Catalogue
from cuecard.learning.file import Learned
from cuecard.learning.reader import LearnedReader
from cuecard.stores.documents import Documents
from cuecard.stores.index import Index, plain_words
from cuecard.tools.adapter import Adapter
from cuecard.tools.calibrator import Calibrator
from cuecard.tools.tool import Tool

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

_DEFAULT_ADAPTER = Adapter()


@dataclass(frozen=True, eq=False)
class Resources:
    definition: Definition
    """With the built-in patterns and responses merged in."""
    tools: Mapping[str, Tool]
    embedder: Embedder
    retrievers: Mapping[str, "BaseRetriever"] = field(default_factory=dict)
    documents: Documents | None = None
    hooks: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    earlier_index: Index | None = None
    lanes: Lanes = field(default_factory=Lanes)
    """Runs the author's functions, apart from those of other assistants."""
    learned: Learned | None = None

    def __post_init__(self) -> None:
        for tool in self._all_tools:
            tool.lanes = self.lanes

    def with_definition(self, definition: Definition) -> "Resources":
        """A kit for changed responses. Turns under way keep this one; the index embeds only what is new."""
        return replace(self, definition=definition, earlier_index=vars(self).get("index", self.earlier_index))

    def adapter(self, tool: str) -> Adapter:
        """The tool's own, or the default for one that is a host's or has since been removed."""
        return self.tools[tool].adapter if tool in self.tools else _DEFAULT_ADAPTER

    @cached_property
    def for_dialogue(self) -> DialogueResources:
        return DialogueResources(self.definition, {name: tool.signature for name, tool in self.tools.items()})

    @cached_property
    def reader(self) -> Reader:
        kind = Reader if all(map(has_grammar, self.definition.spoken)) else PlainReader
        return kind(with_field_slots(self.definition), self.embedder)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.definition, self.embedder)

    @cached_property
    def learned_reader(self) -> LearnedReader | None:
        learned = self.learned
        return LearnedReader(learned, self.catalogue, self.embedder, self.reader) if learned else None

    @cached_property
    def calibrator(self) -> Calibrator:
        definition = self.definition
        settings = definition.calibration.model_dump(exclude={"learn_labels"})
        return Calibrator(self.embedder, role=definition.description, locale=definition.language, **settings)

    @cached_property
    def index(self) -> Index:
        """The open responses, each by its texts and its signals."""
        definition = self.definition
        index = self.earlier_index or Index(self.embedder, definition.name, definition.retrieval.chroma_url)
        responses = definition.open_responses.items()
        index.sync({name: [*(v.source for v in r.variations), *r.signals] for name, r in responses})
        return index

    @cached_property
    def answers(self) -> Shortlist:
        """The open responses, by what a customer would say to get them."""
        responses = self.definition.open_responses.items()
        return Shortlist(
            self.embedder, {n: [*r.examples, plain_words(r.variations[0].source)] for n, r in responses}
        )

    @cached_property
    def guidelines(self) -> Shortlist:
        guidelines = self.definition.guidelines.items()
        return Shortlist(self.embedder, {n: [g.condition, g.action, *g.examples] for n, g in guidelines})

    @cached_property
    def terms(self) -> Shortlist:
        terms = self.definition.glossary.items()
        return Shortlist(self.embedder, {n: [n, *t.synonyms, t.description] for n, t in terms})

    @cached_property
    def scoped(self) -> frozenset[str]:
        """The open responses that belong to a flow or a guideline."""
        definition = self.definition
        return frozenset(n for n, r in definition.open_responses.items() if r.flows or n in definition.guided)

    @cached_property
    def tightening(self) -> list[str]:
        """The guidelines that can make the mode stricter."""

        own = MODES.index(self.definition.mode)
        return [n for n, g in self.definition.guidelines.items() if g.mode and MODES.index(g.mode) > own]

    @cached_property
    def pinned_flows(self) -> list[str]:
        return [name for name, flow in self.definition.user_flows.items() if flow.always_include_in_prompt]

    @cached_property
    def starts_with_work(self) -> bool:
        """Whether the author does anything at the start of a session, beyond greeting."""
        if self.definition.opening:
            return True
        built_in = with_builtins(Definition()).flows["pattern_session_start"]
        return (
            "action_session_start" in self.tools
            or self.definition.flows["pattern_session_start"] is not built_in
        )

    @cached_property
    def has_validators(self) -> bool:
        """Whether any node may run the author's validators, for a form's answers or a tool's arguments."""
        definition = self.definition
        forms = [interview.artifact for interview in definition.interviews.values()]
        records = [slot.record for slot in definition.slots.values()]
        is_in_tools = any(tool.has_validators for tool in self._all_tools)
        return is_in_tools or any(map(has_validators, [*forms, *records]))

    @property
    def _all_tools(self) -> Iterator[Tool]:
        for tool in self.tools.values():
            yield from filter(None, (tool, tool.happened, tool.preview, *tool.checks.values()))

    @cached_property
    def slot_types(self) -> set[str]:
        return {kind for slot in self.definition.slots.values() for kind in (slot.type, slot.item.type)}
