"""The models inside `bind`, `with_config`, `with_retry` and `with_fallbacks`.

Each gets a request of its own, since a fallback may be another provider's, and one count of attempts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.runnables import RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.config import merge_configs
from langchain_core.runnables.retry import RunnableRetry

from cuecard.language.chat.clients import client_for
from cuecard.language.chat.dialect import Lessons
from cuecard.language.chat.failures import CallFailure
from cuecard.language.chat.seats import Seats

ATTEMPTS = 3
LONGEST_WAIT = 10
"""Seconds. A server that asks for more is not waited for: the customer is."""

Kinds = tuple[type[BaseException], ...]


@dataclass(frozen=True)
class Wrapping:
    """What the wrappers around a model ask for."""

    keywords: dict[str, Any] = field(default_factory=dict)
    config: RunnableConfig = field(default_factory=lambda: RunnableConfig())
    listeners: tuple[Callable[[RunnableConfig], RunnableConfig], ...] = ()
    attempts: int | None = None
    retried: Kinds | Callable[[BaseException], bool] = ()
    handled: Kinds = ()
    """The errors after which the next model is asked."""


class ChatEndpoint:
    def __init__(self, model: Any, wrapping: Wrapping, at_once: int | None) -> None:
        self.wrapping, self.client = wrapping, client_for(model, wrapping.keywords)
        self.lessons, self.seats = Lessons(self.client.first_dialect()), Seats(at_once)
        asked = "max_retries" in getattr(model, "model_fields_set", ()) and model.max_retries
        attempts = wrapping.attempts or max(ATTEMPTS, (asked or 0) + 1)
        self.attempts = 1 if self.client.own_retries and not wrapping.attempts else attempts

    def config(self, task: str) -> RunnableConfig:
        config = RunnableConfig(run_name=task, tags=["nostream"], metadata={"cuecard_task": task})
        if not (self.wrapping.config or self.wrapping.listeners):
            return config
        config = merge_configs(self.wrapping.config, config)
        return merge_configs(config, *(listener(config) for listener in self.wrapping.listeners))

    def wait(self, error: Exception, failure: CallFailure, failures: int) -> float | None:
        """Seconds to wait after the `failures`-th failure, or None if trying again is no use."""
        retried = self.wrapping.retried
        is_listed = retried(error) if callable(retried) else isinstance(error, retried)
        is_asked_for = failure.cause in ("unknown", "timeout") and is_listed
        if failures >= self.attempts or not (failure.cause in ("busy", "down") or is_asked_for):
            return None
        seconds = min(0.25 * 2.0**failures, LONGEST_WAIT) if failure.wait is None else failure.wait
        return seconds if seconds <= LONGEST_WAIT else None


def endpoints(model: Any, at_once: int | None) -> list[ChatEndpoint]:
    """The models to ask, in order. Each may have `at_once` calls under way."""
    return [ChatEndpoint(inner, wrapping, at_once) for inner, wrapping in _unwrap(model, Wrapping())]


def _unwrap(model: Any, outer: Wrapping) -> Iterator[tuple[Any, Wrapping]]:
    if isinstance(model, RunnableWithFallbacks):
        for inner in model.runnables:
            yield from _unwrap(inner, replace(outer, handled=(*outer.handled, *model.exceptions_to_handle)))
    elif isinstance(model, RunnableBindingBase):
        wrapping = replace(
            outer,
            keywords={**model.kwargs, **outer.keywords},
            config=merge_configs(model.config, outer.config) if model.config else outer.config,
            listeners=(*model.config_factories, *outer.listeners),
        )
        if isinstance(model, RunnableRetry):
            wrapping = replace(
                wrapping, attempts=model.max_attempt_number, retried=model.retry_exception_types
            )
        yield from _unwrap(model.bound, wrapping)
    else:
        yield model, outer
