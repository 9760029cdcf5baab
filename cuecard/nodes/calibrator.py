"""Focus the observation on the question, and record why each field was kept or left out."""

from dataclasses import asdict
from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.calls import Outcome, Request
from cuecard.core.codec import plain
from cuecard.core.errors import ModelError
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.runtime import TurnRuntime
from cuecard.graph.state import TurnState, Update
from cuecard.tools.preconditions import is_observed

MOST_RECORDED_FIELDS = 200


async def calibrator(state: TurnState, runtime: TurnRuntime) -> Update:
    request, outcome = Request.restore(state["call"]), Outcome.restore(state["outcome"])
    if request.purpose == "look_up" and (call := request.args["calls"][0]).get("guided"):
        request, outcome = Request(call["tool"], call["args"], call["tool"], request.run), outcome.parts[0]
    if not is_observed(request, outcome):
        return {}
    turn = LiveTurn(state, runtime)
    observation, entry = turn.observation(request.tool, outcome.data), turn.record.tool_calls[-1]
    if len(observation.fields) <= MOST_RECORDED_FIELDS:
        entry.observation = plain(turn.resources.adapter(request.tool).masked(observation.data))
    try:
        if turn.chat and turn.definition.calibration.learn_labels and turn.chat.may_ask(turn.record):
            turn.record.model_calls += await turn.resources.calibrator.learn_labels(
                observation, turn.chat.model
            )
        focus = await run_io(partial(turn.resources.calibrator.focus, observation, turn.message))
    except ModelError as error:
        # Templates read the whole observation, so a flow can go on without this.
        turn.record.errors.append(f"The result of {entry.name} was not calibrated: {error}")
    else:
        entry.calibrated, entry.decisions = focus.masked_text, [asdict(each) for each in focus.report]
    return turn.changes(session=False)
