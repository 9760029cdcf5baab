"""One question to a model: queued, put in the server's dialect, tried again if that may help, and read."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessage, BaseMessage

from cuecard.core.bridge import pause
from cuecard.core.errors import ModelError
from cuecard.core.lanes import ask_model
from cuecard.core.record import Turn
from cuecard.definition.model import Limits
from cuecard.language.chat.answers import (
    BadAnswerError,
    FieldsWantedError,
    count_usage,
    ending,
    is_padded,
    read_object,
    spoken,
)
from cuecard.language.chat.dialect import ServerDialect
from cuecard.language.chat.endpoints import LONGEST_WAIT, ChatEndpoint, endpoints
from cuecard.language.chat.failures import CallFailure, NoAnswerError
from cuecard.language.chat.named import chat_model
from cuecard.language.citations import wanted_fields, without_marks
from cuecard.language.secrets import Placeholders
from cuecard.language.secrets.held import HeldSecret

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

MOST_REQUEUES = 5
"""How often a call that was crowded out by our own goes back in the queue before that counts as a failure."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelQuestion:
    task: str
    prompt: list[BaseMessage]
    schema: dict[str, Any]


def chat_for(
    model: "BaseChatModel | str | None",
    base_url: str | None,
    limits: Limits,
    settings: dict[str, Any] | None = None,
) -> "Chat | None":
    # A server of one model, such as llama.cpp's, takes any name.
    model = model or ("default" if base_url else None)
    return None if model is None else Chat(chat_model(model, base_url, settings), limits)


class Chat:
    def __init__(self, model: "BaseChatModel", limits: Limits) -> None:
        self.model = model
        self.endpoints = endpoints(model, limits.concurrent_model_calls)
        self.seconds = limits.model_seconds
        self.tokens = limits.model_tokens
        self.most_calls = limits.most_model_calls
        self.seat: Callable[[Turn], AbstractAsyncContextManager[None]] = lambda turn: nullcontext()
        """Held during each call. A host sets it to turn customers away when too many wait."""
        self.answered: bool | None = None
        """Whether the server answered the latest question. None before the first."""

    def may_ask(self, turn: Turn) -> bool:
        """Whether the turn has a call left. Those that the author's tools make are not counted."""
        return turn.model_calls - turn.tool_model_calls < self.most_calls

    async def ask(
        self,
        task: str,
        prompt: list[BaseMessage],
        schema: dict[str, Any],
        turn: Turn,
        held: Sequence[HeldSecret] = (),
    ) -> dict[str, Any]:
        """One answer, counted in `turn`. Raises `BadAnswerError`, or `ModelError` if there was none.

        A `held` secret that the answer uses becomes one of the turn's.
        """
        placeholders = Placeholders(turn.secrets, held)
        question = ModelQuestion(task, placeholders.hide(prompt), schema)
        try:
            marked = placeholders.resolve(await self._first_answer(question, turn))
        except NoAnswerError as error:
            # These two are a working server's answer to one customer's message.
            self.answered = error.cause in ("filtered", "overflow")
            raise
        turn.secrets += [secret for secret in dict.fromkeys(placeholders.used) if secret not in turn.secrets]
        asked_before = wanted_fields(turn.citations)
        answer: dict[str, Any] = without_marks(marked, turn.citations)
        if wanted_fields(turn.citations) and not asked_before:
            raise FieldsWantedError("You asked to see more of the results. They are shown now, so answer.")
        return answer

    async def _first_answer(self, question: ModelQuestion, turn: Turn) -> dict[str, Any]:
        for endpoint in self.endpoints[:-1]:
            try:
                return await self._answer(endpoint, question, turn)
            except NoAnswerError as error:
                if not isinstance(error.__cause__, endpoint.wrapping.handled):
                    raise
                log.warning("A fallback is asked. %s", error)
        return await self._answer(self.endpoints[-1], question, turn)

    async def _answer(self, endpoint: ChatEndpoint, question: ModelQuestion, turn: Turn) -> dict[str, Any]:
        dialect = endpoint.lessons.dialect(question.task)
        while True:
            if not self.may_ask(turn):
                raise ModelError(
                    f"The turn has made its {self.most_calls} model calls (`limits.model_calls`)."
                )
            async with self.seat(turn):
                turn.model_calls += 1
                turn.prompt_chars += sum(len(message.text) for message in question.prompt)
                answer, dialect = await self._reach(endpoint, question, dialect)
            self.answered = True
            count_usage(turn, answer)
            try:
                found = _whole(answer, question.schema)
            except ModelError:
                # The server took the request, whatever the model made of it.
                endpoint.lessons.worked(question.task, dialect)
                raise
            if found is not None:
                endpoint.lessons.worked(question.task, dialect)
                return found
            dialect = self._past_the_cap(endpoint, dialect, spoken(answer))

    def _past_the_cap(self, endpoint: ChatEndpoint, dialect: ServerDialect, said: str) -> ServerDialect:
        """How to ask again for an answer that ran into the cap."""
        if is_padded(said) and (plainer := dialect.plainer(guessed=True)):
            return plainer
        cap = endpoint.client.cap(dialect, self.tokens)
        # Not every server reports thinking. A token is a character or more, so it shows as missing text.
        if cap is None or len(said) > cap / 2:
            raise BadAnswerError("The answer was cut off. Be brief.")
        roomier = dialect.roomier()
        if roomier is None or endpoint.client.cap(roomier, self.tokens) == cap:
            fix = "its own cap" if endpoint.client.own_cap else "`limits.model_tokens`"
            raise ModelError(f"The model used up {cap} tokens before it had answered. Raise {fix}.")
        return roomier

    async def _reach(
        self, endpoint: ChatEndpoint, question: ModelQuestion, dialect: ServerDialect
    ) -> tuple[AIMessage, ServerDialect]:
        failures = requeues = 0
        while True:
            await self._queue(endpoint, again=bool(failures or requeues))
            result = failure = None
            try:
                result = await self._invoke(endpoint, question, dialect)
            except Exception as error:
                result, failure = error, CallFailure.of(error)
            finally:
                is_crowded = endpoint.seats.leave(refused=bool(failure and failure.cause == "busy"))
            if not failure:
                return result if isinstance(result, AIMessage) else AIMessage(str(result)), dialect
            if other := dialect.after(failure):
                dialect = other
            elif is_crowded and requeues < MOST_REQUEUES and (failure.wait or 0) <= LONGEST_WAIT:
                requeues += 1
                await pause(failure.wait or 0)
            elif (wait := endpoint.wait(result, failure, failures := failures + 1)) is not None:
                await pause(wait)
            else:
                raise self._given_up(result, failure) from result

    async def _queue(self, endpoint: ChatEndpoint, *, again: bool) -> None:
        try:
            await endpoint.seats.take(self.seconds, again=again)
        except TimeoutError as error:
            raise NoAnswerError(f"The model was busy with others for {self.seconds:g} s.", "busy") from error

    async def _invoke(self, endpoint: ChatEndpoint, question: ModelQuestion, dialect: ServerDialect) -> Any:
        client, task = endpoint.client, question.task
        cap = client.cap(dialect, self.tokens)
        model, options = client.request(dialect, task, question.schema, cap, self.seconds)
        prompt = client.messages(dialect, question.prompt)
        return await ask_model(id(endpoint), self.seconds, model, prompt, endpoint.config(task), **options)

    def _given_up(self, error: Exception, failure: CallFailure) -> NoAnswerError:
        if failure.cause == "timeout":
            return NoAnswerError(f"The model gave no answer in {self.seconds:g} s.", "timeout")
        return NoAnswerError(
            f"The model failed: {type(error).__name__}: {failure.complaint[:300]}", failure.cause
        )


def _whole(answer: AIMessage, schema: dict[str, Any]) -> dict[str, Any] | None:
    """The answer's object, or None if it ran into the cap. Any other odd ending is an error."""
    (end, word), said = ending(answer), spoken(answer)
    last_key = next(reversed(schema.get("properties", {})), None)
    if end == "declined":
        raise NoAnswerError(f"The model's provider withheld the answer ({word}).", "filtered")
    if end == "broken":
        raise BadAnswerError(f"The answer broke off ({word}).")
    if end == "normal":
        return dict(answer.tool_calls[0]["args"]) if answer.tool_calls else read_object(said, last_key)
    # White space after the last value cuts nothing off.
    with suppress(BadAnswerError):
        return read_object(said, last_key) if is_padded(said) else None
    return None
