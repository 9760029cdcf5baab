"""Which flows a message starts, and which open one it goes back to."""

from dataclasses import dataclass, field
from itertools import takewhile

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.flows.ahead import writes_unasked
from cuecard.dialogue.guards.edits import Edit
from cuecard.dialogue.guards.screened import UNSUPPORTED, ScreenedCommands, Start
from cuecard.dialogue.situation import offered
from cuecard.language.facts import has_phrase
from cuecard.language.likeness import clauses

FlowCommand = c.StartFlow | c.ResumeFlow | c.StartAnother | c.UseLastChoices


def with_resumes(dialogue: Dialogue, commands: list[c.Command]) -> list[c.Command]:
    """A model's commands, with `ResumeFlow` for its first `StartFlow` of a queued or interrupted flow.

    A model has `StartAnother` for a new run. Its turn is recorded in these words, so a replay means the same.
    """
    waiting = {frame.flow for frame in dialogue.flows[1:]} - {frame.flow for frame in dialogue.flows[:1]}
    return [
        c.ResumeFlow(command.flow)
        if isinstance(command, c.StartFlow) and command.flow in waiting and not _named_before(commands, index)
        else command
        for index, command in enumerate(commands)
    ]


def with_another_run(dialogue: Dialogue, commands: list[c.Command]) -> list[c.Command]:
    """The local reader's commands, with `StartAnother` for "also send 7 to Omar" during a transfer.

    That reader gives a correction as values alone, so naming the active flow with other values is a new run.
    """
    active = dialogue.active
    if active is None or c.StartFlow(active.flow) not in commands:
        return commands
    at = commands.index(c.StartFlow(active.flow))
    if not any(_overwrites(dialogue, value, active) for value in _values_after(commands, at)):
        return commands
    return [*commands[:at], c.StartAnother(active.flow), *commands[at + 1 :]]


def _values_after(commands: list[c.Command], index: int) -> list[c.Command]:
    return [*takewhile(lambda command: isinstance(command, Edit), commands[index + 1 :])]


def _overwrites(dialogue: Dialogue, command: c.Command, run: Frame) -> bool:
    """Whether a command would replace a value that was given for a run."""
    if not isinstance(command, c.SetSlot) or command.slot not in dialogue.definition.slots:
        return False
    if (given := dialogue.slot(command.slot, run)) in (None, dialogue.resources.initial.get(command.slot)):
        return False
    try:
        return bool(dialogue.typed(command.slot, command.value) != given)
    except UnreadableError:
        return True


def _named_before(commands: list[c.Command], index: int) -> bool:
    command = commands[index]
    assert isinstance(command, FlowCommand)
    same = (command, c.ResumeFlow(command.flow), c.StartAnother(command.flow))
    return any(earlier in same for earlier in commands[:index])


@dataclass
class StartGuard:
    dialogue: Dialogue
    screened: ScreenedCommands
    commands: list[c.Command]
    frames: list[Frame]
    """The frames that stay open, topmost first."""
    starts: dict[int, Start | Frame] = field(default_factory=dict)
    """The runs that the message starts or goes back to, by the position of their command."""

    def start(self, index: int, command: FlowCommand) -> None:
        dialogue, name, refuse = self.dialogue, command.flow, self.screened.refuse
        runs = [frame for frame in self.frames if frame.flow == name]
        is_active = bool(runs) and runs[0] is dialogue.active
        reuses_choices = isinstance(command, c.UseLastChoices)
        if isinstance(command, c.ResumeFlow):
            self.resume(index, runs)
        elif reuses_choices and not dialogue.preferences.choices(dialogue.definition, name):
            refuse(command, "nothing is remembered for that flow")
        elif reuses_choices and is_active:
            self.screened.accepted.append(command)
        elif name not in dialogue.definition.user_flows and not self.triggered(name):
            refuse(command, "no such flow may be started", UNSUPPORTED)
        elif isinstance(command, c.StartAnother) or self.implies_another(index, runs):
            self.new_run(index, name)
        elif _named_before(self.commands, index):
            refuse(command, "it is already started", None)
        elif runs:
            self.resume(index, runs[:1])
        else:
            self.new_run(index, name)

    def resume(self, index: int, runs: list[Frame]) -> None:
        """Go back to the first of these runs that does not have the floor."""
        waiting = [run for run in runs if run in self.dialogue.flows[1:] and run not in self.starts.values()]
        if waiting:
            self.starts[index] = waiting[0]
            self.screened.resumed = self.screened.resumed or waiting[0]
        elif runs:
            self.screened.refuse(self.commands[index], "it is already active", None)
        else:
            self.screened.refuse(self.commands[index], "that flow is not open")

    def new_run(self, index: int, flow: str) -> None:
        started = sum(isinstance(start, Start) for start in self.starts.values())
        if len(self.dialogue.flows) + started >= self.dialogue.definition.limits.stack_depth:
            self.screened.refuse(self.commands[index], "too many flows are open", UNSUPPORTED)
            self.screened.not_started.append(flow)
        else:
            self.starts[index] = Start(flow)

    def implies_another(self, index: int, runs: list[Frame]) -> bool:
        """Whether a `StartFlow` brings values that no earlier run can be meant to take.

        This is how recorded commands and the local reader ask for another run.
        """
        values = _values_after(self.commands, index)
        if not values or _named_before(self.commands, index):
            return bool(values)
        if not (runs and any(isinstance(command, Edit) for command in self.commands[:index])):
            return False
        dialogue = self.dialogue
        return runs[0] is dialogue.active or any(_overwrites(dialogue, value, runs[0]) for value in values)

    def triggered(self, flow: str) -> bool:
        """Whether a button just offered starts this closed flow. A typed payload is not enough."""
        dialogue = self.dialogue
        closed = flow not in dialogue.definition.user_flows and flow in dialogue.resources.triggers.values()
        return dialogue.turn.reader == "button" and closed and c.StartFlow(flow) in offered(dialogue)

    def finish(self) -> None:
        screened = self.screened
        changed = {slot: value for values in screened.changes.values() for slot, value in values.items()}
        screened.answers_first = self.answers_first()
        for index, start in self.starts.items():
            if isinstance(start, Frame):
                continue
            # What runs before it may sign the customer in, so its guard decides when its turn comes.
            waits = screened.answers_first or screened.consent or bool(screened.starts)
            twin = any(vars(s) == vars(start) for s in screened.starts)
            if not twin and (
                waits or self.triggered(start.flow) or self.dialogue.may_start(start.flow, changed)
            ):
                screened.starts.append(start)
                continue
            own = self.commands[index] if index >= 0 else c.StartFlow(start.flow)
            for command in (own, *(c.SetSlot(*item) for item in start.values.items())):
                if command in screened.accepted:
                    screened.accepted.remove(command)
            screened.refuse(own, "it is already started" if twin else "its guard does not hold", UNSUPPORTED)
            screened.not_started += [] if twin else [start.flow]

    def answers_first(self) -> bool:
        step, top = self.dialogue.waiting, self.dialogue.top
        if not (step and top and self.starts and step.collect in self.screened.changes.get(top.run, ())):
            return False
        at, answer = next(
            (
                (at, x)
                for at, x in enumerate(self.commands)
                if isinstance(x, Edit) and x.slot.partition(".")[0] == step.collect
            ),
            (0, None),
        )
        if answer is None or at < min(self.starts):
            return answer is not None
        # A model may list a new flow first from habit. The customer's own order stands, if it can do no harm.
        opening, *rest = clauses(self.dialogue.turn.message or "") or [""]
        is_first = bool(rest) and has_phrase(opening, [str(answer.value)])
        return is_first and not writes_unasked(self.dialogue, top)
