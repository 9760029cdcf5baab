"""Run each case as a fresh conversation, through the same graph that serves customers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from langgraph.checkpoint.memory import InMemorySaver

from cuecard.assistant import Assistant, locate
from cuecard.core.commands import MatchOptions
from cuecard.core.context import Context
from cuecard.core.errors import CuecardError, DefinitionError, Problem
from cuecard.core.observation import MASK
from cuecard.core.record import Turn
from cuecard.language.chat import Chat, chat_for
from cuecard.testing.conversations import recordings
from cuecard.testing.conversations.examiner import Examiner, TestResult
from cuecard.testing.conversations.expectations import known_names
from cuecard.testing.conversations.report import CaseResult, Report
from cuecard.testing.conversations.stubs import RecordedTools, stub_tool
from cuecard.testing.conversations.suite import Conversation, Exchange, own_tests, read_suite

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

MOST_FIRINGS = 200
_ADDED_UP = ("replies", "events", "tool_calls", "cards", "delivered", "flags", "errors")


def run_tests(
    source: str | Path,
    tests: Iterable[str | Path] = (),
    *,
    model: "BaseChatModel | str | None" = None,
    base_url: str | None = None,
    commands: bool = True,
    record: bool = False,
    on_result: Callable[[CaseResult], Any] | None = None,
    **keys: Any,
) -> Report:
    """Run an assistant's conversation tests.

    Raises a `DefinitionError` that lists every mistake in the assistant or, failing that, in the tests.

    Args:
        source: The assistant's folder or file, or the name of a packaged example.
        tests: Test files and folders, by default the assistant's own.
        model: A LangChain chat model or its name, for the messages that have no commands.
        base_url: The address of an OpenAI-compatible server.
        commands: False ignores written and recorded commands.
        record: Save the model's commands, for later runs without it.
        on_result: Given each case's result as soon as it is known.
        **keys: Passed to `Assistant.load`.
    """
    assistant = Assistant.load(source, **keys)
    paths = list(tests) or list(own_tests(locate(source)))
    suite = read_suite(paths, assistant)
    if any(problem.severity == "error" for problem in suite.problems):
        raise DefinitionError(suite.problems)
    if not suite.conversations:
        fix = "Write `test_cases` in a YAML file under tests/, or name the files to run."
        raise DefinitionError([Problem("There are no test cases.", fix, str(paths[0] if paths else source))])
    chat = chat_for(model, base_url, assistant.definition.limits, assistant.definition.model_settings)
    if record and not chat:
        raise CuecardError("Recording saves a chat model's commands. Give one with --model or --base-url.")
    runner = _Runner(source, keys, assistant, chat, commands, record)
    report = Report(assistant.definition, suite.problems)
    for conversation in suite.conversations:
        report.results.append(result := runner.run(conversation))
        if on_result:
            on_result(result)
    return report


@dataclass
class _Runner:
    source: str | Path
    keys: dict[str, Any]
    assistant: Assistant
    chat: Chat | None
    commands: bool
    record: bool

    def run(self, conversation: Conversation) -> CaseResult:
        result = CaseResult(conversation)
        exchanges = conversation.exchanges
        examiner = Examiner(self.assistant.definition, known_names(self.assistant), self.chat)
        replayed = recordings.recorded(conversation) if self.commands or self.record else []
        talk = _Talk(self._fresh(conversation), conversation, self.chat)
        for index, exchange in enumerate(exchanges):
            given = exchange.commands if self.commands else None
            if given is None and self.commands and not self.record:
                given = replayed[index]
            talk.now = exchange.now or talk.now
            result.turns.append(talk.play(exchange, given))
            for outcome in examiner.unmet(exchange, result.turns):
                result.unmet.append(outcome)
                if outcome.status == "failed":
                    return result
        if not any(exchange.expected for exchange in exchanges):
            result.unmet.append(TestResult("skipped", "something", "The case expects nothing."))
        if conversation.partly_read:
            result.unmet.append(TestResult("skipped", "every step read", "A step has an unknown key."))
        if self.record:
            recordings.save(conversation, [_worth_keeping(turn) for turn in result.turns])
        return result

    def _fresh(self, conversation: Conversation) -> Assistant:
        """Loading runs tools.py again, so no case sees what another left in its memory."""
        stubs = [stub_tool(self.assistant, name, stub) for name, stub in conversation.stubs.items()]
        return Assistant.load(self.source, **self.keys | {"tools": [*self.keys.get("tools", ()), *stubs]})


def _worth_keeping(turn: Turn) -> list[str] | None:
    """A command whose sensitive value the record hides could not be replayed."""
    hidden = turn.secrets and any(MASK in command for command in turn.proposed)
    has_match = any(command.startswith(MatchOptions.__name__) for command in turn.proposed)
    return turn.proposed if (turn.reader == "model" or has_match) and not hidden else None


@dataclass
class _Talk:
    assistant: Assistant
    conversation: Conversation
    chat: Chat | None
    turns: list[Turn] = field(default_factory=list)
    thread: str = field(default_factory=lambda: f"test-{uuid4().hex}")

    def __post_init__(self) -> None:
        model = self.chat.model if self.chat else None
        self.tools = RecordedTools(self.assistant, self.conversation)
        self.graph = self.assistant.compile(model, InMemorySaver(), on_turn=self.turns.append)
        self.fixtures = dict(self.conversation.slots)
        self.now = self.conversation.now
        if any(exchange.wait for exchange in self.conversation.exchanges):
            self.now = self.now or datetime.now(UTC)

    def play(self, exchange: Exchange, commands: list[str] | None) -> Turn:
        self.tools.expect(exchange.calls)
        if exchange.wait:
            return self._wait(exchange.wait, exchange.metadata)
        return self._say(exchange.message, commands, exchange.metadata, exchange.context)

    def _wait(self, seconds: float, metadata: dict[str, Any]) -> Turn:
        """Each reminder fires at its own time. All that they did is given as one turn."""
        assert self.now
        start = self.now.replace(tzinfo=self.now.tzinfo or self.assistant.definition.zone).astimezone(UTC)
        end, whole = start + timedelta(seconds=seconds), Turn()
        for _ in range(MOST_FIRINGS):
            last = self.turns[-1] if self.turns else Turn()
            if last.paused or not last.next_reminder or datetime.fromisoformat(last.next_reminder) > end:
                break
            self.now = max(start, datetime.fromisoformat(last.next_reminder))
            turn = self._turn(None, event="reminders", metadata=metadata)
            whole = turn.model_copy(update={k: [*getattr(whole, k), *getattr(turn, k)] for k in _ADDED_UP})
        else:
            whole.errors.append(f"Reminders fired over {MOST_FIRINGS} times in one wait.")
        self.now = end
        return whole

    def _say(
        self,
        message: str | None,
        commands: list[str] | None,
        metadata: dict[str, Any],
        context: dict[str, Any],
    ) -> Turn:
        slots, self.fixtures = self.fixtures, {}
        # Fixtures come after the session's start, so that they win over what that action sets.
        if slots and message is not None and "action_session_start" in self.assistant.resources.tools:
            self._turn(None, slots=slots, metadata=metadata)
        given = context | {"slots": slots | context.get("slots", {})}
        turn = self._turn(message, commands=commands, metadata=metadata, **given)
        # The fixtures' own events are nothing that the assistant did.
        for name in slots:
            own = next((e for e in turn.events if (e.kind, e.name) == ("slot_set", name)), None)
            turn.events = [event for event in turn.events if event is not own]
        return turn

    def _turn(self, message: str | None, **context: Any) -> Turn:
        now = self.now and self.now.replace(tzinfo=self.now.tzinfo or self.assistant.definition.zone)
        clock = (lambda: now) if now else None
        output = self.graph.invoke(
            {"messages": [] if message is None else [("user", message)]},
            {"configurable": {"thread_id": self.thread}},
            context=Context(clock=clock, **self.conversation.context, **context),
        )
        if "__interrupt__" in output:
            cause = "A tool called interrupt(), which a conversation test cannot answer. Stub that tool."
            return Turn(message=message, errors=[cause])
        return self.turns[-1]
