"""The two assertions that only a chat model can judge."""

from pathlib import Path

import jinja2
from langchain_core.messages import HumanMessage

from cuecard.core.bridge import run_sync
from cuecard.core.errors import ModelError
from cuecard.core.record import Turn
from cuecard.language.chat import Chat
from cuecard.planning.prompts import TEXT, many, record
from cuecard.testing.conversations.expectations import written
from cuecard.testing.conversations.format import Grounded, Relevant

SCHEMA = record(statements=many(record(statement=TEXT, holds={"type": "boolean"})))


def score(judge: Chat, assertion: Relevant, turn: Turn) -> tuple[float, str]:
    """The share of the reply's statements that hold, and those that do not."""
    replies = [reply for reply in turn.replies if assertion.utter_name in (None, reply.response)]
    replies = [reply for reply in replies if reply.source in ("generated", "quote")] or replies
    if not replies:
        return 0, "there was no such reply"
    truth = assertion.ground_truth if isinstance(assertion, Grounded) else None
    if isinstance(assertion, Grounded) and not truth:
        raise ModelError("Give it a `ground_truth`.")
    source = Path(__file__).with_suffix(".jinja").read_text("utf-8")
    prompt = jinja2.Template(source, trim_blocks=True, undefined=jinja2.StrictUndefined).render(
        truth=truth and written(truth),
        message=written(turn.message),
        reply=written("\n".join(reply.text for reply in replies)),
    )
    statements = run_sync(judge.ask("judge", [HumanMessage(prompt)], SCHEMA, Turn())).get("statements")
    if not (
        isinstance(statements, list)
        and statements
        and all(isinstance(s, dict) and isinstance(s.get("holds"), bool) for s in statements)
    ):
        raise ModelError("The model gave no verdict on any statement.")
    failed = [str(statement.get("statement")) for statement in statements if not statement["holds"]]
    return 1 - len(failed) / len(statements), f"the judge rejected {written(failed)}"
