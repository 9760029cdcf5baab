"""Mistakes that show only when the parts of a definition are read together."""

from cuecard.core.errors import Problem
from cuecard.definition.checks.checker import Checker, RasaActions, Signature
from cuecard.definition.checks.consent import check_consent
from cuecard.definition.checks.flows import check_flow
from cuecard.definition.checks.languages import check_languages
from cuecard.definition.checks.parts import check_guideline, check_response, check_slot, check_tool
from cuecard.definition.checks.policy import check_policy
from cuecard.definition.checks.reminders import check_reminders
from cuecard.definition.flows import Conduct

__all__ = ["Checker", "RasaActions", "Signature", "check"]


def check(checker: Checker, own: set[tuple[str, str]]) -> list[Problem]:
    """Every problem in the author's `own` parts, each named by its section and name."""
    definition = checker.definition
    for name, slot in definition.slots.items():
        if ("slots", name) in own:
            check_slot(checker, name, slot)
    for name, program in definition.programs.items():
        if ("flows", name) in own:
            check_flow(checker, program)
    for name, response in definition.responses.items():
        if ("responses", name) in own:
            check_response(checker, name, response)
    for name, guideline in definition.guidelines.items():
        check_guideline(checker, name, guideline)
    for name in definition.tools:
        checker.exists(("tools", name), "tool", name, checker.tools)
    for name, signature in checker.tools.items():
        check_tool(checker, name, signature)
    for name, interview in definition.interviews.items():
        checker.condition(("interviews", name, "if"), interview.guard)
        checker.condition(("interviews", name, "until"), interview.until)
        _check_urgent(checker, name)
        if ("flows", name) in own and not isinstance(definition.flows[name].steps[0], Conduct):
            checker.report(("interviews", name), f"A flow is also called '{name}'.", "Rename one.")
    if definition.start:
        checker.exists(("start",), "flow", definition.start, definition.flows)
    check_policy(checker)
    check_reminders(checker)
    check_languages(checker, own)
    check_consent(checker)
    return list(dict.fromkeys(checker.problems))


def _check_urgent(checker: Checker, interview: str) -> None:
    definition = checker.definition
    for name, condition in definition.interviews[interview].urgent.items():
        path = ("interviews", interview, "urgent", name)
        checker.exists((*path, "utter"), "response", condition.utter, definition.responses)
        if condition.flow:
            checker.exists((*path, "flow"), "flow", condition.flow, definition.flows)
        if any(name in other.urgent for key, other in definition.interviews.items() if key != interview):
            checker.report(path, f"Another interview also has a condition called '{name}'.", "Rename one.")
