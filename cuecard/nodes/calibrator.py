"""Focus the observation on the question, and record why each field was kept or left out."""

from dataclasses import asdict
from functools import partial

from cuecard.core.bridge import run_io
from cuecard.core.codec import plain
from cuecard.core.errors import ModelError
from cuecard.graph.work import Work

MOST_RECORDED_FIELDS = 200


async def calibrator(work: Work) -> None:
    outcome, resources, chat = work.outcome, work.resources, work.rig.chat
    observation = work.observations.get(id(outcome.data)) if outcome and outcome.data is not None else None
    if observation is None:
        return
    entry = work.turn.tool_calls[-1]
    if len(observation.fields) <= MOST_RECORDED_FIELDS:
        entry.observation = plain(resources.tools[entry.name].adapter.masked(observation.data))
    try:
        if chat and resources.definition.calibration.learn_labels:
            work.turn.model_calls += await resources.calibrator.learn_labels(observation, chat.model)
        focus = await run_io(partial(resources.calibrator.focus, observation, work.message))
    except ModelError as error:
        # Templates read the whole observation, so a flow can go on without this.
        work.turn.errors.append(f"The result of {entry.name} was not calibrated: {error}")
        return
    entry.calibrated, entry.decisions = focus.masked_text, [asdict(decision) for decision in focus.report]
