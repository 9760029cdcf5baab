"""Call the tool that the dialogue asked for."""

from dataclasses import replace

from langchain_core.callbacks import BaseCallbackManager
from langgraph.config import get_config

from cuecard.core.calls import Request
from cuecard.dialogue.flows.handoff import Handoff
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import RawResult, TurnState, Update
from cuecard.language.chat import ToolMeter
from cuecard.tools.proposals.checking import CallChecker
from cuecard.tools.proposals.identity import identify


async def tool_call(state: TurnState, runtime: TurnRuntime) -> Update:
    """A write cannot be made again, so its result is typed at once. A read's goes to `adapter` raw."""
    turn, request = LiveTurn(state, runtime), _request(state)
    turn.preamble()
    is_batch = request.purpose in ("look_up", "check")
    reads = [call["tool"] for call in request.args["calls"]] if request.purpose == "look_up" else []
    for name in dict.fromkeys(reads) if is_batch else [request.tool]:
        runtime.emit({"type": "progress", "tool": name})
    with ToolMeter(turn.record, turn.chat) as meter:
        if isinstance(callbacks := get_config().get("callbacks"), BaseCallbackManager):
            callbacks.add_handler(meter)
        if is_batch:
            outcome = await CallChecker(turn.caller()).answer(request)
        elif request.purpose == "sign_in":
            outcome = await identify(turn.caller(), request)
        else:
            outcome = await turn.caller().call(turn.resources.tools[request.tool], request)
            if request.purpose == "proposal" and outcome.status == "done":
                outcome = CallChecker(turn.caller()).with_news(request, outcome)
    update = turn.changes(session=False)
    if outcome.typed or outcome.data is None:
        return update | {"outcome": replace(outcome, typed=True).dump()}
    return update | {"outcome": replace(outcome, data=None).dump(), "result": RawResult(outcome.data)}


def _request(state: TurnState) -> Request:
    request = Request.restore(state["call"])
    if request.purpose != "handoff":
        return request
    values = request.args["handoff"]
    handoff = Handoff(**values | {"transcript": list(map(tuple, values["transcript"]))})
    return replace(request, args={"handoff": handoff})
