"""Sensitive fields join the values that a turn's record masks."""

from cuecard.core.masking import spellings
from cuecard.core.observation import Observation
from cuecard.dialogue.interview.form import secrets_in
from cuecard.graph.work import Work
from cuecard.replies.knowledge import observation_of


def secrets_of(observation: Observation) -> list[str]:
    """The texts of the fields that are declared sensitive, or whose key names a secret."""
    return list(spellings([[field.value, field.shown] for field in observation.fields if field.sensitive]))


def guard_fields(work: Work, observation: Observation) -> None:
    work.turn.secrets += secrets_of(observation)


def guard_session_fields(work: Work) -> None:
    """A reply may show a field that an earlier turn fetched."""
    for call in work.dialogue.session.fetched:
        if call.lasting and (interview := work.dialogue.definition.interviews.get(call.name)):
            work.turn.secrets += secrets_in(interview.artifact, call.data)
        tool = work.resources.tools.get(call.tool)
        # Listing the fields localises each value, which most results can be spared.
        if tool and tool.adapter.masked(call.data) != call.data:
            guard_fields(work, observation_of(work, call))
