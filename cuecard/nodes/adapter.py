"""Turn the raw result into a typed observation."""

from functools import partial

from cuecard.core.bridge import run_io
from cuecard.graph.secrets import guard_fields
from cuecard.graph.work import Work


async def adapter(work: Work) -> None:
    request, outcome, dialogue = work.request, work.outcome, work.dialogue
    if (
        not (request and outcome and outcome.status == "done")
        or outcome.data is None
        or request.purpose == "handoff"
    ):
        return
    if request.purpose == "generate" and isinstance(outcome.data, str):
        return  # Prose for a card is shown as written, even if it looks like a table or a date.
    entry, reader = work.turn.tool_calls[-1], work.resources.tools[request.tool].adapter
    # Until a result has been read, nobody knows which of its values are sensitive.
    raw, outcome.data, entry.raw = outcome.data, None, None
    try:
        observation = await run_io(
            partial(reader.adapt, raw, now=dialogue.now, locale=dialogue.locale, tool=request.tool)
        )
    except Exception as error:
        entry.error = outcome.error = f"Its result cannot be read: {error}"
        # A write that returned is done, even if nothing can be made of what it said.
        entry.outcome = outcome.status = "done" if request.key else "failed"
        return
    entry.raw = await run_io(partial(reader.storable, observation))
    if observation.error:
        entry.error = outcome.error = observation.error
        entry.outcome = outcome.status = "unknown" if request.key else "failed"
        return
    outcome.data = observation.data
    work.observations[id(observation.data)] = observation
    guard_fields(work, observation)
