"""Finding the sensitive values that a session's results and interviews hold, and that the host has given."""

from collections.abc import Callable
from typing import Any

from cuecard.core.context import Context
from cuecard.core.masking import secrets_of
from cuecard.core.observation import Observation
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.interview.form import secrets_in
from cuecard.graph.resources import Resources
from cuecard.tools.adapter import secrets as undeclared


def given_secrets(context: Context) -> list[str]:
    """Those in an event's values, the variables, the slots and the customer's profile."""
    given = [(context.notify or {}).get("values"), context.variables, context.slots, context.profile]
    return undeclared.secrets_in(given)


def session_secrets(
    dialogue: Dialogue, resources: Resources, observe: Callable[[str, Any], Observation]
) -> list[str]:
    """`observe` gives the observation of a tool's typed data."""
    secrets = given_secrets(dialogue.context)
    for call in dialogue.session.fetched:
        if call.lasting and (interview := dialogue.definition.interviews.get(call.name)):
            secrets += secrets_in(interview.artifact, call.data)
        tool = resources.tools.get(call.tool)
        # Listing the fields localises each value, which most results can be spared.
        if tool and tool.adapter.masked(call.data) != call.data:
            secrets += secrets_of(observe(call.tool, call.data))
    return secrets
