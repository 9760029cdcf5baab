"""Call the tool that the dialogue asked for."""

from typing import Any

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.outputs import LLMResult
from langgraph.config import get_config

from cuecard.core.record import Turn
from cuecard.graph.work import Work
from cuecard.language.chat import count_usage
from cuecard.tools.preconditions import guarded_call


async def tool_call(work: Work) -> None:
    request = work.request
    assert request
    work.preamble()
    work.dialogue.emit({"type": "progress", "tool": request.tool})
    if isinstance(callbacks := get_config().get("callbacks"), BaseCallbackManager):
        callbacks.add_handler(_Meter(work.turn))
    work.outcome = await guarded_call(work, work.resources.tools[request.tool], request)


class _Meter(BaseCallbackHandler):
    """Counts the model calls that a tool makes as the turn's."""

    run_inline = True

    def __init__(self, turn: Turn) -> None:
        self.turn = turn

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        self.turn.model_calls += 1

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        for generations in response.generations:
            count_usage(self.turn, getattr(generations[0], "message", None))
