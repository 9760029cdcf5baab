"""Turn a read's raw result into a typed observation."""

from cuecard.core.calls import Outcome, Request
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update


async def adapter(state: TurnState, runtime: TurnRuntime) -> Update:
    if state["outcome"].get("typed"):
        return {}
    turn, request = LiveTurn(state, runtime), Request.restore(state["call"])
    caller, tool, outcome = (
        turn.caller(),
        turn.resources.tools[request.tool],
        Outcome.restore(state["outcome"]),
    )
    if state.get("result") is not None:
        outcome.data = state["result"].value
    elif not request.key:
        # No checkpoint holds a raw result, so a turn that was resumed here reads again.
        del turn.record.tool_calls[-1]
        outcome = await caller.call(tool, request)
    outcome = await caller.typed(tool, request, turn.record.tool_calls[-1], outcome)
    return turn.changes(session=False) | {"outcome": outcome.dump(), "result": None}
