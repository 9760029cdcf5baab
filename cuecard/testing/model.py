"""A chat model that says what it is told to. It is for tests and timing, and says nothing about accuracy."""

import json
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import PrivateAttr

from cuecard.core.bridge import pause, run_sync
from cuecard.core.codec import quoted
from cuecard.core.commands import Command


@dataclass(frozen=True)
class Call:
    """One question put to the model."""

    task: str
    """Such as `plan`, `policy`, `sign_in`, `draft`, `select`, `check` or `interview`, or else empty."""
    messages: list[BaseMessage]
    """The messages that the model was sent."""
    schema: dict[str, Any] | None = None
    """The JSON Schema that the answer should fit."""

    @property
    def prompt(self) -> str:
        """The text of all the messages."""
        return "\n\n".join(message.text for message in self.messages)


def plan(*commands: Command | str, draft: str | None = None, **keys: Any) -> dict[str, Any]:
    """A scripted answer to the `plan` call: `plan("StartFlow(transfer_money)", "SetSlot(amount, 50)")`.

    Args:
        *commands: The commands that the model reads from the message, as objects or as text.
        draft: The reply that the model drafts, if any.
        **keys: Other keys of the answer, such as `reasoning`.
    """
    return {
        "reasoning": "Scripted.",
        "commands": [str(command) for command in commands],
        "draft": draft,
        **keys,
    }


def proposal(*calls: tuple[str, Mapping[str, Any]], draft: str | None = None, **keys: Any) -> dict[str, Any]:
    """A scripted answer under a policy: `proposal(("cancel_order", {"order_id": "A7"}))`.

    Args:
        *calls: The reads or writes, each as a tool's name and its arguments.
        draft: The model's own words, if any.
        **keys: Other keys of the answer: `accepts`, `more`, `sign_in` or `commands`.
    """
    listed = [{"tool": tool, "args": quoted(args)} for tool, args in calls]
    return {"reasoning": "Scripted.", "calls": listed, "draft": draft, **keys}


class ScriptedModel(BaseChatModel):
    """A chat model for tests, which gives the answers in its script.

    An answer is text, a dict (sent as JSON), an `AIMessage`, an exception to raise or a function of the call.
    A turn survives a model's failure, so use the model in a `with` block, or call `assert_done`, to hear of a
    call that the script did not expect or an answer that was never used. A list need not answer the `check`
    call: unless its next answer has `verdicts`, every doubt stands.

    Args:
        script: The answers in order, or one function that answers every `Call`.
        **options: `delay`, and the options of any LangChain chat model.
    """

    delay: float = 0
    """Seconds that each call takes."""

    _answers: list[Any] = PrivateAttr(default_factory=list)
    _respond: Callable[[Call], Any] | None = None
    _calls: list[Call] = PrivateAttr(default_factory=list)
    _unexpected: list[Call] = PrivateAttr(default_factory=list)
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def __init__(self, script: Iterable[Any] | Callable[[Call], Any] = (), /, **options: Any) -> None:
        super().__init__(**{"profile": {"structured_output": True}} | options)
        if callable(script):
            self._respond = script
        else:
            self.add(*script)

    @property
    def calls(self) -> list[Call]:
        """Every call so far, in order."""
        return self._calls

    def add(self, *answers: Any) -> None:
        """Add to the end of the script.

        Args:
            *answers: The answers, in order.
        """
        self._answers.extend(answers)

    def assert_done(self) -> None:
        """Raise `AssertionError` if a call had no answer, or an answer was never used."""
        if self._unexpected:
            call = self._unexpected[0]
            raise AssertionError(f"The script has no answer for this call ({call.task}):\n{call.prompt}")
        if self._answers:
            raise AssertionError(f"The script's last answers were never asked for: {self._answers}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is None:
            self.assert_done()

    def bind_tools(self, tools: Any, **options: Any) -> Self:
        """Return the same model, since the script decides its tool calls.

        Args:
            tools: Ignored.
            **options: Ignored.
        """
        return self

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _has_verdicts(self) -> bool:
        return any(isinstance(answer, dict) and "verdicts" in answer for answer in self._answers[:1])

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        return run_sync(self._agenerate(messages, stop, run_manager, **kwargs))

    async def _agenerate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        task = run_manager.metadata.get("cuecard_task", "") if run_manager else ""
        shape = kwargs.get("response_format") or {}
        call = Call(task, messages, shape.get("json_schema", {}).get("schema"))
        with self._lock:
            self._calls.append(call)
            if call.task == "check" and not (self._respond or self._has_verdicts()):
                self._answers.insert(0, {"verdicts": []})
            if not (self._respond or self._answers):
                self._unexpected.append(call)
                self.assert_done()
            answer = self._respond or self._answers.pop(0)
        if self.delay:
            await pause(self.delay)
        if callable(answer):
            answer = answer(call)
        if isinstance(answer, BaseException):
            raise answer
        if not isinstance(answer, AIMessage):
            answer = AIMessage(answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False))
        return ChatResult(generations=[ChatGeneration(message=answer)])
