"""The front door: load an assistant, then compile it to a graph or open a desk for its sessions."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuecard.core.errors import CuecardError, DefinitionError, Problem, suggest
from cuecard.core.record import Turn
from cuecard.definition.loader import Loading
from cuecard.definition.model import Definition
from cuecard.definition.responses import Response
from cuecard.graph.assembly import Code, assemble, read_source, revise
from cuecard.learning.file import beside, check_writable
from cuecard.learning.reader import open_learned
from cuecard.stores.journal import MemoryJournal

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import Runnable
    from langchain_core.tools import BaseTool

    from cuecard.desk import Desk
    from cuecard.desk.graph import Builder
    from cuecard.graph.compiled import TurnGraph
    from cuecard.hosting.middleware import Middleware
    from cuecard.learning.gaps import Gaps
    from cuecard.learning.training import Learning
    from cuecard.pictures.picture import Picture

EXAMPLES = Path(__file__).parent / "examples"


def examples() -> list[str]:
    """The names of the assistants that ship in the package."""
    return sorted(path.parent.name for path in EXAMPLES.glob("*/assistant.yml"))


def locate(source: str | Path) -> Path:
    """The folder or file that `source` names. A path that exists wins over a packaged example."""
    path = Path(source).expanduser()
    if path.exists():
        return path
    if str(source) in examples():
        return EXAMPLES / source
    fix = suggest(source, examples(), f"The packaged examples are {', '.join(examples())}.")
    raise DefinitionError([Problem(f"There is no folder or packaged example '{source}'.", fix)])


class Assistant:
    """A checked definition with its tools. It holds no session, so one serves any number of them.

    Build one from a `Definition`, or from the same keys as the YAML: `Assistant(flows={...}, tools=[...])`.

    Args:
        definition: A `Definition`, or a mapping with the keys of the YAML.
        tools: Functions and LangChain tools.
        retrievers: LangChain retrievers, by the name under which templates see their documents.
        embeddings: LangChain embeddings, or the name or folder of a model, in place of the default.
        on_handoff: Given a `Handoff` when the customer asks for a person.
        on_no_match: Given the `ToolContext` and the draft when no reply fits. It may return text to say.
        on_variables: Given the `ToolContext` as a turn opens. It returns values for `std.variables`.
        learned: A file that `learn` wrote. True takes any that is beside the YAML, and False none.
        **keys: Keys of the YAML, which add to `definition` or override it.
    """

    def __init__(
        self,
        definition: Definition | Mapping[str, Any] | Loading | None = None,
        /,
        *,
        tools: Iterable[Any] = (),
        retrievers: Mapping[str, "BaseRetriever"] | None = None,
        embeddings: "Embeddings | str | None" = None,
        on_handoff: Callable[..., Any] | None = None,
        on_no_match: Callable[..., Any] | None = None,
        on_variables: Callable[..., Any] | None = None,
        learned: str | Path | bool = True,
        **keys: Any,
    ) -> None:
        loading = definition if isinstance(definition, Loading) else Loading()
        if isinstance(definition, Definition):
            definition = {name: getattr(definition, name) for name in definition.model_fields_set}
        loading.override({**(definition if isinstance(definition, Mapping) else {}), **keys})
        hooks = {"on_handoff": on_handoff, "on_no_match": on_no_match, "on_variables": on_variables}
        code = Code(list(tools), dict(retrievers or {}), {name: hook for name, hook in hooks.items() if hook})
        self.path = loading.path
        """Where it was loaded from, if anywhere."""
        self.resources, self.warnings = assemble(loading, code, embeddings)
        self.journal = MemoryJournal()
        """Remembers the writes of every graph that has no more lasting place for them."""
        self._changing = threading.Lock()
        if not isinstance(learned, bool):
            self._use_learned(Path(learned).expanduser())
        elif learned and self.path and beside(self.path).exists():
            self._use_learned(beside(self.path))

    def _use_learned(self, path: Path) -> None:
        learned, warnings = open_learned(path, self.resources.catalogue, self.resources.embedder)
        self.resources = replace(self.resources, learned=learned)
        self.warnings += warnings

    @classmethod
    def load(cls, source: str | Path, **keys: Any) -> "Assistant":
        """Load a folder, one YAML file or a packaged example.

        Raises a `DefinitionError` that lists every mistake.

        Args:
            source: The path, or the example's name.
            **keys: Arguments of `Assistant`, which add to what is loaded or override it.
        """
        return cls(read_source(locate(source)), **keys)

    @property
    def definition(self) -> Definition:
        """With the built-in patterns and responses merged in."""
        return self.resources.definition

    def set_response(self, name: str, response: Response | Mapping[str, Any] | str) -> None:
        """Add or change a response. Compiled graphs and open desks use it from their next turn.

        Args:
            name: The response's name.
            response: Its text, a mapping as in the YAML, or a `Response`.
        """
        with self._changing:
            self.resources = revise(self.resources, name, response)

    def remove_response(self, name: str) -> None:
        """Remove the response called `name`, unless something still needs it."""
        with self._changing:
            self.resources = revise(self.resources, name, None)

    def learn(self, db: str | Path, file: str | Path | None = None, *, agreement: float = 0.98) -> "Learning":
        """Learn from stored turns, and write the file. Open desks use it from their next turn.

        With too little to learn from, nothing is written or changed, and the result's `file` is None.

        Args:
            db: The path of a SQLite file, or a `postgresql://` URL.
            file: Where to write it. By default `assistant.learned`, beside the YAML.
            agreement: The least share of the turns it takes that it must read as the model did.
        """
        from cuecard.desk.archive import Archive
        from cuecard.learning.training import learn

        is_own = self.path and not self.path.resolve().is_relative_to(EXAMPLES.resolve())
        path = Path(file).expanduser() if file else beside(self.path) if self.path and is_own else None
        if path is None:
            raise CuecardError("The assistant has no folder of its own. Name a file with --out or `file`.")
        check_writable(path)
        resources = self.resources
        with Archive(db, create=False) as archive:
            found, learned = learn(
                archive.db,
                resources.for_dialogue,
                resources.catalogue,
                resources.embedder,
                resources.reader,
                agreement,
            )
        if learned is None:
            return found
        learned.write(path)
        with self._changing:
            self.resources = replace(self.resources.with_definition(self.definition), learned=learned)
        return replace(found, file=path)

    def gaps(self, db: str | Path) -> "Gaps":
        """What customers have asked for in vain, grouped by meaning, with counts and masked examples.

        Args:
            db: The path of a SQLite file, or a `postgresql://` URL.
        """
        from cuecard.desk.archive import Archive
        from cuecard.learning.gaps import find_gaps

        with Archive(db, create=False) as archive:
            return find_gaps(archive.db, self.resources.embedder, self.definition.language)

    def builder(
        self,
        model: "BaseChatModel | str | None" = None,
        *,
        base_url: str | None = None,
        on_turn: Callable[[Turn], Any] | None = None,
        local_reader: bool = True,
    ) -> "Builder":
        """The turn graph as a `StateGraph`, to add or replace nodes before it is compiled or opened.

        Args:
            model: A LangChain chat model, or a name such as `openai:gpt-4.1-mini`. None runs without one.
            base_url: The address of an OpenAI-compatible server.
            on_turn: Given each turn's whole record.
            local_reader: False sends every message but a button to the model.
        """
        from cuecard.desk.graph import Builder
        from cuecard.graph.runtime import GraphSettings
        from cuecard.language.chat import chat_for

        chat = chat_for(model, base_url, self.definition.limits, self.definition.model_settings)
        return Builder(GraphSettings(self, chat, on_turn, local_reader))

    def compile(
        self,
        model: "BaseChatModel | str | None" = None,
        checkpointer: Any = None,
        *,
        base_url: str | None = None,
        on_turn: Callable[[Turn], Any] | None = None,
        local_reader: bool = True,
        **options: Any,
    ) -> "TurnGraph":
        """The turn graph, compiled.

        Args:
            model: A LangChain chat model, or a name such as `openai:gpt-4.1-mini`. None runs without one.
            checkpointer: Any of LangGraph's, or a SQLite file's path or a `postgresql://` URL as for `open`.
            base_url: The address of an OpenAI-compatible server.
            on_turn: Given each turn's whole record.
            local_reader: False sends every message but a button to the model.
            **options: Those of `StateGraph.compile`, such as `store` and `interrupt_before`.
        """
        builder = self.builder(model, base_url=base_url, on_turn=on_turn, local_reader=local_reader)
        return builder.compile(checkpointer, **options)

    def open(
        self, model: "BaseChatModel | str | None" = None, db: str | Path | None = None, **options: Any
    ) -> "Desk":
        """A desk for its sessions: the graph with a lock for each, a journal of writes and a log of turns.

        Args:
            model: A LangChain chat model, or a name such as `openai:gpt-4.1-mini`. None runs without one.
            db: The path of a SQLite file, a `postgresql://` URL or, for memory, None.
            **options: Those of `Desk`, such as `base_url`, `on_turn` and `builder`.
        """
        from cuecard.desk import Desk

        return Desk(self, model, db, **options)

    def as_runnable(self, desk: "Desk | None" = None) -> "Runnable[Any, AIMessage]":
        """Text or messages in, one `AIMessage` out. The config's `thread_id` names the session.

        Args:
            desk: From `open`. It brings the model and the database. Without one, sessions are in memory.
        """
        from cuecard.hosting.runnables import as_runnable

        return as_runnable(desk or self.open())

    def as_tool(
        self, desk: "Desk | None" = None, *, name: str = "assistant", description: str | None = None
    ) -> "BaseTool":
        """A tool for `create_agent` that hears the customer's own last message and answers them directly.

        Args:
            desk: From `open`. It brings the model and the database. Without one, sessions are in memory.
            name: The tool's name.
            description: Tells the agent when to use it. By default it is made from the flows.
        """
        from cuecard.hosting.runnables import as_tool

        return as_tool(desk or self.open(), name, description)

    def as_middleware(self, on_turn: Callable[[Turn], Any] | None = None) -> "Middleware":
        """Gives a `create_agent` agent guarded writes, the feedback check and approved replies.

        Args:
            on_turn: Given the record of each answer.
        """
        from cuecard.hosting.middleware import Middleware

        return Middleware(self, on_turn)

    def picture(self, of: str | Turn | None = None) -> "Picture":
        """The turn graph, the path that one turn took through it, or a flow. It is drawn offline.

        Args:
            of: A flow's name, a turn's record or, for the graph, None.
        """
        from cuecard.graph.edges import EDGES
        from cuecard.pictures.flows import flow_picture
        from cuecard.pictures.turns import graph_picture

        if isinstance(of, str):
            return flow_picture(
                self.definition, of, {name: t.settings for name, t in self.resources.tools.items()}
            )
        return graph_picture(EDGES, of)

    def _repr_html_(self) -> str:
        from cuecard.pictures.html import assistant_html

        return assistant_html(self.definition)

    def __repr__(self) -> str:
        definition = self.definition
        return f"<Assistant {definition.name}: {len(definition.user_flows)} flows, {definition.mode} mode>"
