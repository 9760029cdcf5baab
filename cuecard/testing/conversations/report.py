"""How a run of tests went, as data and as text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from cuecard.core.errors import Problem
from cuecard.core.record import Turn
from cuecard.definition.flows import is_pattern
from cuecard.definition.model import Definition
from cuecard.testing.conversations.examiner import TestResult, describe
from cuecard.testing.conversations.suite import Conversation


@dataclass
class CaseResult:
    """How one test case went."""

    conversation: Conversation
    """The case that was run."""
    turns: list[Turn] = field(default_factory=list)
    """The record of each turn that was played."""
    unmet: list[TestResult] = field(default_factory=list)
    """What failed or could not be judged."""

    @property
    def status(self) -> Literal["passed", "failed", "skipped"]:
        """A case passes only if all of it was judged."""
        return self.unmet[-1].status if self.unmet else "passed"

    def explain(self) -> Iterator[str]:
        """For a failure, the transcript and the difference. For a skipped case, why."""
        if self.status == "failed":
            for turn in self.turns:
                yield from _transcript(turn)
        for outcome in self.unmet:
            yield f"{self.conversation.file}:{outcome.line or self.conversation.line}:"
            yield f"  expected  {outcome.expected}"
            yield f"  {'found   ' if outcome.status == 'failed' else 'skipped '}  {outcome.found}"


def _transcript(turn: Turn) -> Iterator[str]:
    if turn.message is not None:
        yield f"user  {turn.message}"
        yield f"        read as {', '.join(turn.proposed) or 'nothing'} ({turn.reader or 'not read'})"
    yield from (f"        refused {refused.command}: {refused.why}" for refused in turn.refused)
    yield from (f"        called {describe(call)}" for call in turn.tool_calls)
    yield from (f"        error: {error}" for error in turn.errors)
    yield from (f"bot   {reply.text}  ({reply.response or reply.source})" for reply in turn.replies)


@dataclass(frozen=True)
class Coverage:
    """How many of one flow's steps the tests reached."""

    flow: str
    """The flow's key."""
    steps: int
    """How many steps it has."""
    missed: list[str]
    """The ids of the steps that no case reached."""

    @property
    def reached(self) -> int:
        return self.steps - len(self.missed)


@dataclass(repr=False)
class Report:
    """The results of `run_tests`. It prints as the failed and skipped cases, and a summary."""

    definition: Definition
    """The definition that was tested."""
    warnings: list[Problem] = field(default_factory=list)
    """Warnings about the test files."""
    results: list[CaseResult] = field(default_factory=list)
    """Each case's result, in the order run."""

    @property
    def failed(self) -> list[CaseResult]:
        """The cases that failed."""
        return [result for result in self.results if result.status == "failed"]

    @property
    def coverage(self) -> list[Coverage]:
        """The coverage of each flow except the patterns, by the cases that did not fail."""
        turns = [turn for result in self.results if result.status != "failed" for turn in result.turns]
        reached = {(e.name, e.value) for turn in turns for e in turn.events if e.kind == "step"}
        return [
            Coverage(flow, len(program.nodes), [s for s in program.nodes if (flow, s) not in reached])
            for flow, program in self.definition.programs.items()
            if not is_pattern(flow)
        ]

    @property
    def summary(self) -> str:
        """The counts, such as "3 passed, 0 failed, 1 skipped"."""
        counts = Counter(result.status for result in self.results)
        return f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped"

    def __repr__(self) -> str:
        lines = [line for result in self.results if result.unmet for line in result.explain()]
        return "\n".join([*lines, self.summary])
