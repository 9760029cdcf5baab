"""Checks of a flow's shape and of what its steps name."""

from cuecard.core.errors import suggest
from cuecard.definition.checks.checker import ROOTS, Checker
from cuecard.definition.flows import (
    END,
    Action,
    CallFlow,
    Collect,
    Conduct,
    Link,
    Review,
    SetSlots,
    ToolStep,
    is_pattern,
)
from cuecard.definition.program import Node, Path, Program


def check_flow(checker: Checker, program: Program) -> None:
    checker.condition(("flows", program.name, "if"), program.flow.guard)
    _shape(checker, program)
    for node in program.listed:
        match node.step:
            case Action() as step:
                _action(checker, node, step)
            case Collect() as step:
                _collect(checker, node, step)
            case SetSlots() as step:
                for slot, value in step.values.items():
                    path = (*node.path, "set_slots")
                    known = checker.exists(path, "slot", slot, checker.definition.slots)
                    if slot in step.copies:
                        checker.readable(path, [step.copies[slot]])
                    elif known and value is not None:
                        checker.value(path, slot, value)
                        _literal(checker, path, value)
            case Review() as step:
                _review(checker, node, step)
            case Conduct(interview=name):
                checker.exists((*node.path, "interview"), "interview", name, checker.definition.interviews)
            case CallFlow() as step:
                _call(checker, program, node, step)
            case Link() as step:
                checker.exists((*node.path, "link"), "flow", step.link, checker.definition.flows)
                if step.link == program.name:
                    checker.report(node.path, "A flow cannot link to itself.", "Loop with `next: STEP_ID`.")
    _persisted(checker, program)


def _literal(checker: Checker, path: Path, value: object) -> None:
    root, dot, _ = str(value).strip("{} ").partition(".")
    if isinstance(value, str) and dot and (root in checker.fields or root in ROOTS):
        cause = f"`set_slots` stores '{value}' as those very words, not as the value that they name."
        checker.report(path, cause, "To copy a value, write `{from: PATH}`.", warning=True)


def _shape(checker: Checker, program: Program) -> None:
    seen = {END}
    sound = True
    for node in program.listed:
        if node.id in seen:
            checker.report((*node.path, "id"), f"The step id '{node.id}' is taken.", "Choose another.")
            sound = False
        seen.add(node.id)
        for edge in node.edges:
            checker.condition((*edge.path[:-1], "if"), edge.condition)
            if edge.target != END and edge.target not in program.nodes:
                fix = suggest(edge.target, [*program.nodes, END], "Give a step that id, or write END.")
                checker.report(edge.path, f"There is no step '{edge.target}'.", fix)
                sound = False
        if node.edges and node.edges[-1].condition is not None:
            cause, lenient = "The branches do not end in `else`.", checker.loading.lenient
            checker.report((*node.path, "next"), cause, "Add `- else: END`.", warning=lenient)
            sound = False
        if any(edge.condition is None for edge in node.edges[:-1]):
            checker.report((*node.path, "next"), "A branch follows `else`.", "Put `else` last.")
    reached = {node.id for node in program.reachable()}
    lost = [node for node in program.listed if node.id not in reached]
    if lost and sound:
        fix = "Lead to it with `next`, or remove it."
        checker.report(
            lost[0].path, f"Nothing leads to the step '{lost[0].id}'.", fix, warning=checker.loading.lenient
        )


def _action(checker: Checker, node: Node, step: Action) -> None:
    path, name, responses = (*node.path, "action"), step.action, checker.definition.responses
    if name in checker.tools:
        _arguments(checker, node, step, name)
        _undo(checker, node, step)
    elif name in responses:
        checker.response(path, name)
    elif checker.rasa and name in checker.rasa.unsupported:
        checker.report(
            path, f"'{name}' is not supported.", "The step ends its flow with an apology.", warning=True
        )
    elif "{{" not in name and name not in checker.actions and name not in checker.loading.broken:
        home = "under `responses`" if name.startswith("utter_") else "as a function in tools.py"
        if checker.rasa and not name.startswith("utter_"):
            home = "under the domain's `actions`"
        fix = suggest(name, [*checker.tools, *responses, *checker.actions], f"Define it {home}.")
        checker.report(
            path,
            f"There is no tool or response '{name}'.",
            fix,
            warning=bool(checker.rasa) and name in checker.definition.actions,
        )


def _arguments(checker: Checker, node: Node, step: ToolStep, name: str, given: tuple[str, ...] = ()) -> None:
    signature = checker.tools[name]
    parameters = signature.parameters
    for argument in step.args.keys() - parameters.keys() if isinstance(step, Action) else ():
        cause = f"'{name}' has no argument '{argument}'."
        if argument in signature.settings.bind:
            cause = f"The argument '{argument}' of '{name}' is bound to the trusted context."
        fix = suggest(argument, parameters, f"It takes {', '.join(parameters) or 'none'}.")
        checker.report((*node.path, "args", argument), cause, fix)
    checker.readable((*node.path, "args"), step.sources.values())
    known = {*checker.definition.slots, *step.args, *given, *checker.loading.broken}
    for argument, required in parameters.items():
        if required and argument not in known:
            fix = f"Define a slot of that name, or add `args: {{{argument}: slots.NAME}}`."
            checker.report(node.path, f"Nothing supplies the argument '{argument}' of '{name}'.", fix)


def _undo(checker: Checker, node: Node, step: ToolStep) -> None:
    path = (*node.path, "undo")
    if step.undo and checker.exists(path, "tool", step.undo, checker.tools):
        write = step.apply if isinstance(step, Review) else getattr(step, "action", None)
        if write is None or (write in checker.tools and checker.tools[write].settings.read_only):
            checker.report(path, "The step writes nothing, so there is nothing to undo.", "Remove `undo`.")


def _review(checker: Checker, node: Node, step: Review) -> None:
    path = (*node.path, "review")
    if checker.exists(path, "tool", step.review, checker.tools):
        _arguments(checker, node, step, step.review, ("instruction", "previous", "changes"))
        if not checker.tools[step.review].settings.read_only:
            cause = f"'{step.review}' runs before anything is accepted, so it must change nothing."
            checker.report(path, cause, "Declare it `read_only`, and name the write under `apply`.")
    if step.apply and checker.exists((*node.path, "apply"), "tool", step.apply, checker.tools):
        _arguments(checker, node, step, step.apply, ("content",))
    if step.into:
        checker.exists((*node.path, "into"), "slot", step.into, checker.definition.slots)
    _undo(checker, node, step)


def _collect(checker: Checker, node: Node, step: Collect) -> None:
    path, name, definition = (*node.path, "collect"), step.collect, checker.definition
    checker.rejections(node.path, step.rejections)
    if not checker.exists(path, "slot", name, definition.slots):
        return
    slot = definition.slots[name]
    if step.confirms and (slot.type != "bool" or step.optional):
        checker.report(
            path, f"The confirmation '{name}' must be a required yes or no.", "Give it `type: bool`."
        )
    if step.confirms and slot.remember:
        checker.report(path, f"The confirmation '{name}' cannot be remembered.", "Remove `remember`.")
    if step.options:
        checker.readable((*node.path, "options", "from"), [tuple(step.options.source.split("."))])
        checker.exists((*node.path, "options", "empty"), "response", step.options.empty, definition.responses)
    asks_by_tool = f"action_ask_{name}" in checker.tools
    if step.utter:
        checker.response((*node.path, "utter"), step.utter)
    elif step.question in definition.responses:
        checker.named.add(step.question)
        if asks_by_tool:
            checker.report(path, f"Both {step.question} and action_ask_{name} ask this.", "Remove one.")
    elif not (asks_by_tool or step.question in checker.loading.broken) and (
        slot.initial_value is None or step.always_asks
    ):
        checker.report(path, f"Nothing asks for '{name}'.", f"Add a response named {step.question}.")


def _call(checker: Checker, program: Program, node: Node, step: CallFlow) -> None:
    path, definition = (*node.path, "call"), checker.definition
    if not checker.exists(path, "flow", step.call, definition.flows):
        return
    inside = list(definition.walk(step.call))
    if is_pattern(step.call):
        checker.report(path, "A pattern cannot be called.", f"Write `link: {step.call}`.")
    elif any(other is program for other, _ in inside):
        checker.report(path, f"'{program.name}' ends up calling itself.", "Loop with `next: STEP_ID`.")
    elif any(isinstance(other.step, Link) for _, other in inside):
        checker.report(path, f"'{step.call}' links away and never comes back.", "Link to it instead.")


def _persisted(checker: Checker, program: Program) -> None:
    path, steps = ("flows", program.name, "persisted_slots"), [node.step for node in program.listed]
    lenient = checker.loading.lenient
    written = {step.collect for step in steps if isinstance(step, Collect)}
    written.update(slot for step in steps if isinstance(step, SetSlots) for slot in step.values)
    written.update(step.into for step in steps if isinstance(step, Review) and step.into)
    for slot in program.flow.persisted_slots:
        if slot not in written:
            fix = suggest(slot, written, "Remove it: a slot that only tools write is kept anyway.")
            checker.report(path, f"No step of this flow collects or sets '{slot}'.", fix, warning=lenient)
    if program.flow.persisted_slots and any(
        isinstance(s, Collect) and not s.reset_after_flow_ends for s in steps
    ):
        cause = "The flow has both `persisted_slots` and `reset_after_flow_ends`."
        checker.report(path, cause, "List every kept slot under `persisted_slots`.", warning=lenient)
