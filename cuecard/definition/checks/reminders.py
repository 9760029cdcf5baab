"""Checks of what reminders and silences name."""

from cuecard.core.errors import suggest
from cuecard.definition.checks.checker import Checker
from cuecard.definition.flows import CancelReminder, Remind, is_pattern
from cuecard.definition.program import Path
from cuecard.definition.reminders import Outreach


def outreaches(checker: Checker) -> list[tuple[Path, Outreach]]:
    """Every reminder and reaction to silence, with its place."""
    definition = checker.definition
    found: list[tuple[Path, Outreach]] = [(("on_silence", i), s) for i, s in enumerate(definition.on_silence)]
    for name, program in definition.programs.items():
        found += [(("flows", name, "on_silence", i), s) for i, s in enumerate(program.flow.on_silence or ())]
        found += [(node.path, node.step) for node in program.listed if isinstance(node.step, Remind)]
    return found


def check_reminders(checker: Checker) -> None:
    definition, found = checker.definition, outreaches(checker)
    for path, outreach in found:
        if outreach.say:
            checker.exists((*path, "say"), "response", outreach.say, definition.responses)
        if outreach.start:
            flows = [name for name in definition.flows if not is_pattern(name)]
            checker.exists((*path, "start"), "flow", outreach.start, [*flows, "pattern_human_handoff"])
        if isinstance(outreach, Remind):
            _values(checker, path, outreach)
    names = [outreach.remind for _, outreach in found if isinstance(outreach, Remind)]
    for node in (node for program in definition.programs.values() for node in program.listed):
        # A tool or the host may set a reminder too, so only a near miss is a mistake.
        name = node.step.cancel_reminder if isinstance(node.step, CancelReminder) else ""
        if name and name not in names and "{{" not in name and (fix := suggest(name, names)):
            checker.report(node.path, f"No step sets the reminder '{name}'.", fix, warning=True)


def _values(checker: Checker, path: Path, step: Remind) -> None:
    paths = [source for source in (step.at, *step.values.values()) if isinstance(source, str)]
    checker.readable(path, [tuple(source.split(".")) for source in paths])
    for name in step.values if step.start else ():
        checker.exists((*path, "values", name), "slot", name, checker.definition.slots)
    if response := checker.definition.responses.get(step.say or ""):
        checker.readable((*path, "say"), [p for p in response.paths if p[0] not in step.values])
