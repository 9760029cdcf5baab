"""Customer-facing assistants that follow the business's process and say only what is approved or true."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cuecard.assistant import Assistant as Assistant
    from cuecard.core.context import Context as Context
    from cuecard.core.errors import CuecardError as CuecardError
    from cuecard.core.errors import DefinitionError as DefinitionError
    from cuecard.core.money import Money as Money
    from cuecard.core.record import Reply as Reply
    from cuecard.core.record import Turn as Turn
    from cuecard.definition.flows import Flow as Flow
    from cuecard.definition.guidance import Guideline as Guideline
    from cuecard.definition.interviews import Budget as Budget
    from cuecard.definition.interviews import Interview as Interview
    from cuecard.definition.model import Definition as Definition
    from cuecard.definition.responses import Response as Response
    from cuecard.definition.slots import Slot as Slot
    from cuecard.desk import Desk as Desk
    from cuecard.desk import Session as Session
    from cuecard.dialogue.flows.handoff import Handoff as Handoff
    from cuecard.dialogue.interview.agenda import Agenda as Agenda
    from cuecard.dialogue.interview.artifact import Artifact as Artifact
    from cuecard.language.evidence import Evidence as Evidence
    from cuecard.tools.adapter import Adapter as Adapter
    from cuecard.tools.adapter import observed as observed
    from cuecard.tools.api import Refusal as Refusal
    from cuecard.tools.api import Result as Result
    from cuecard.tools.api import ToolContext as ToolContext
    from cuecard.tools.api import tool as tool
    from cuecard.tools.calibrator import Calibrator as Calibrator
    from cuecard.tools.checks import check_reply as check_reply
    from cuecard.tools.observed import observe as observe

# Imported on first use, so that `cuecard --help` answers at once.
_HOMES = {
    "assistant": ["Assistant"],
    "core.context": ["Context"],
    "core.errors": ["CuecardError", "DefinitionError"],
    "core.money": ["Money"],
    "core.record": ["Reply", "Turn"],
    "definition.flows": ["Flow"],
    "definition.guidance": ["Guideline"],
    "definition.model": ["Definition"],
    "definition.responses": ["Response"],
    "definition.slots": ["Slot"],
    "definition.interviews": ["Budget", "Interview"],
    "dialogue.interview.agenda": ["Agenda"],
    "dialogue.interview.artifact": ["Artifact"],
    "desk": ["Desk", "Session"],
    "dialogue.flows.handoff": ["Handoff"],
    "language.evidence": ["Evidence"],
    "tools.adapter": ["Adapter", "observed"],
    "tools.api": ["Refusal", "Result", "ToolContext", "tool"],
    "tools.calibrator": ["Calibrator"],
    "tools.checks": ["check_reply"],
    "tools.observed": ["observe"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"cuecard.{home}"), name)
    raise AttributeError(f"module 'cuecard' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
