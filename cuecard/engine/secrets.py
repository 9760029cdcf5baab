"""Sensitive fields join the values that a turn's record masks."""

from cuecard.core.masking import spellings
from cuecard.core.observation import Observation
from cuecard.engine.knowledge import observation_of
from cuecard.engine.work import Work


def guard_fields(work: Work, observation: Observation) -> bool:
    """Whether the observation has any. Only a declared model can mark a field as sensitive."""
    declared = work.kit.tools[observation.tool].adapter.model is not None
    fields = [field for field in observation.fields if field.sensitive] if declared else []
    work.turn.secrets += [text for field in fields for text in spellings([field.value, field.shown])]
    return bool(fields)


def guard_session_fields(work: Work) -> None:
    """A reply may show a field that an earlier turn fetched."""
    for call in work.d.session.fetched:
        tool = work.kit.tools.get(call.tool)
        if tool and tool.adapter.model and call.data is not None:
            guard_fields(work, observation_of(work, call))
