"""The model's second look: which options fit what the customer said before they were known."""

from cuecard.core.commands import Command, MatchOptions
from cuecard.core.errors import ModelError
from cuecard.graph.live_turn import LiveTurn
from cuecard.planning.prompts import many, prompt, record


async def match_options(turn: LiveTurn) -> list[Command]:
    """No command if the model cannot say. The step then asks the customer."""
    assert turn.chat and turn.dialogue.matching
    slot, words, options = (turn.dialogue.matching[key] for key in ("slot", "words", "options"))
    messages = prompt(
        "match", label=turn.definition.label(slot), words=words, options=options, message=turn.message
    )
    try:
        answer = await turn.chat.ask(
            "match", messages, record(fitting=many({"type": "integer"})), turn.record
        )
    except ModelError as error:
        turn.record.errors.append(f"plan: {error}")
        return []
    if not isinstance(numbers := answer.get("fitting"), list):
        return []
    fitting = [option["value"] for at, option in enumerate(options, 1) if str(at) in map(str, numbers)]
    return [MatchOptions(slot, fitting)]
