"""The model calls that an author's tool makes: counted as the turn's, and queued with the assistant's own."""

from typing import Any, Self
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult

from cuecard.core.record import Turn
from cuecard.language.chat.answers import count_usage
from cuecard.language.chat.asking import Chat
from cuecard.language.chat.failures import CallFailure


class ToolMeter(BaseCallbackHandler):
    """A callback for one tool call. Leaving its `with` block frees the seats of calls that were cancelled."""

    run_inline = raise_error = True

    def __init__(self, turn: Turn, chat: Chat | None) -> None:
        self._turn, self._seconds = turn, chat.seconds if chat else 0
        self._seats = chat.endpoints[0].seats if chat else None
        self._seated: dict[UUID, bool] = {}
        self._is_open = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._is_open = False
        for run in list(self._seated):
            self._leave(run)

    # The only coroutine: for a blocking caller, LangChain starts an event loop to run each one.
    async def on_chat_model_start(
        self, *args: Any, run_id: UUID, metadata: dict[str, Any] | None = None, **kwargs: Any
    ) -> None:
        self._turn.model_calls += 1
        self._turn.tool_model_calls += 1
        # An assistant that the tool calls has a seat already. A batch starts every run before it sends one.
        has_seat = "cuecard_task" in (metadata or {}) or kwargs.get("batch_size", 1) > 1
        if self._seats and self._is_open and not has_seat:
            await self._seats.take(self._seconds)
            self._seated[run_id] = True
            if not self._is_open:
                self._leave(run_id)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        self._leave(run_id)
        for generations in response.generations:
            count_usage(self._turn, getattr(generations[0], "message", None))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        self._leave(run_id, refused=CallFailure.of(error).cause == "busy")

    def _leave(self, run: UUID, *, refused: bool = False) -> None:
        if self._seats and self._seated.pop(run, False):
            self._seats.leave(refused=refused)
