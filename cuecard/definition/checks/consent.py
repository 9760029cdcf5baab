"""Every path to a write must pass a confirmation of its own, which shows what will be written."""

from cuecard.definition.checks.checker import Checker
from cuecard.definition.checks.reminders import outreaches
from cuecard.definition.flows import END, Action, CallFlow, Collect, Link, Review
from cuecard.definition.program import Node


def check_consent(checker: Checker) -> None:
    definition = checker.definition
    linked = {step.link for step in definition.steps if isinstance(step, Link)}
    linked |= {outreach.start for _, outreach in outreaches(checker) if outreach.start}
    walker = _Walker(checker)
    for name, flow in definition.flows.items():
        if flow.guard is not False or name in linked:
            walker.through(name, None)


class _Walker:
    """Follows every path, carrying the confirmation that is still unused on it, if there is one."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.questions: dict[int, Collect] = {}
        self.exits: dict[tuple[str, int | None], set[int | None]] = {}

    def through(self, flow: str, held: int | None) -> set[int | None]:
        """What may be held when `flow` ends."""
        program = self.checker.definition.programs.get(flow)
        if (flow, held) in self.exits or program is None:
            return self.exits.get((flow, held), set())
        exits = self.exits[flow, held] = set()
        waiting, seen = [(program.start, held)], set()
        while waiting:
            step_id, held = state = waiting.pop()
            if step_id == END:
                exits.add(held)
            elif state not in seen and (node := program.nodes.get(step_id)):
                seen.add(state)
                waiting += [(edge.target, after) for after in self.after(node, held) for edge in node.edges]
        return exits

    def after(self, node: Node, held: int | None) -> set[int | None]:
        match node.step:
            case Collect(confirms=True) as step:
                self.questions[id(step)] = step
                return {id(step)}
            case Review():
                return {None}
            case CallFlow(call=flow):
                return self.through(flow, held)
            case Action(action=name) as step if name in self.checker.tools:
                if self.checker.tools[name].settings.needs_consent:
                    self.write(node, step, None if held is None else self.questions[held])
                    return {None}
        return {held}

    def write(self, node: Node, step: Action, question: Collect | None) -> None:
        checker, path = self.checker, (*node.path, "action")
        if question is None:
            cause = f"'{step.action}' is a write, and a path reaches it with no confirmation."
            fix = (
                "Put a collect step with `confirms: true` before it. If the tool changes nothing, declare it "
                "`read_only`; if it needs no consent, declare `confirm: false`."
            )
            return checker.report(path, cause, fix)
        response = checker.definition.responses.get(question.question)
        # Which of a flow's answers a custom action really uses cannot be known.
        if response is None or (checker.rasa and step.action in checker.rasa.custom):
            return None
        arguments = checker.tools[step.action].parameters
        sources = {name: (name,) for name in arguments if name in checker.definition.slots} | step.sources
        secret = {name for name, slot in checker.definition.slots.items() if slot.sensitive}
        for variation in response.variations:
            shown = secret | {_bare(path)[0] for path in variation.parse(variation.source).paths}
            for argument, source in sources.items():
                if _bare(source)[0] not in {*shown, "std", question.collect}:
                    cause = f"{question.question} does not show '{argument}', which '{step.action}' is given."
                    checker.report(path, cause, "Show it, so that the customer agrees to it.", warning=True)
        return None


def _bare(path: tuple[str, ...]) -> tuple[str, ...]:
    return path[1:] if path[0] in ("slots", "labels") and path[1:] else path
