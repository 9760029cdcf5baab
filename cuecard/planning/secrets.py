"""Whichever model reads a message also says what in it is a secret that code did not recognise."""

from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.dialogue.held_secrets import held_secrets
from cuecard.dialogue.secrets import note_named_secrets
from cuecard.graph.live_turn import LiveTurn
from cuecard.planning.answers import texts_of
from cuecard.planning.prompts import TEXT, fragment, many, or_null, record


async def ask_about_message(
    turn: LiveTurn, task: str, messages: list[BaseMessage], schema: dict[str, Any]
) -> dict[str, Any]:
    """The model's answer. What it names as a secret is masked from here on."""
    dialogue, (static, *rest) = turn.dialogue, messages
    assert turn.chat
    if kinds := dialogue.resources.secret_finder.kinds:
        static = static.model_copy(update={"content": f"{static.text}\n\n{fragment('secrets', kinds=kinds)}"})
        # Not last: an answer that has its last key may lack the closing brace.
        first, *others = schema["properties"].items()
        schema = record(**dict([first, ("secrets", or_null(many(TEXT))), *others]))
    answer = await turn.chat.ask(task, [static, *rest], schema, turn.record, held_secrets(dialogue))
    note_named_secrets(dialogue, texts_of(answer, "secrets") if kinds else [])
    return answer
