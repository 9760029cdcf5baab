"""Which flows a message starts, and which open one it goes back to."""

from dataclasses import dataclass, field

from cuecard.core import commands as c
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.guards.edits import Edit
from cuecard.dialogue.guards.screened import ScreenedCommands, Start
from cuecard.dialogue.situation import offered

UNSUPPORTED = "cannot_handle_not_supported"

FlowCommand = c.StartFlow | c.UseLastChoices


@dataclass
class StartGuard:
    dialogue: Dialogue
    screened: ScreenedCommands
    commands: list[c.Command]
    frames: list[Frame]
    """The open frames, likeliest first. One that the message goes back to is moved to the front."""
    starts: dict[int, Start] = field(default_factory=dict)
    """The flows that the message starts, by the position of their command."""

    def start(self, index: int, command: FlowCommand) -> None:
        dialogue, name = self.dialogue, command.flow
        same = [frame for frame in self.frames if frame.flow == name]
        another = self.asks_another_run(index, is_open=bool(same))
        brings_values = isinstance(next(iter(self.commands[index + 1 :]), None), Edit)
        reuses_choices = isinstance(command, c.UseLastChoices)
        is_active = bool(same) and same[0] is dialogue.active
        if reuses_choices and not dialogue.preferences.choices(dialogue.definition, name):
            self.screened.refuse(command, "nothing is remembered for that flow")
        elif reuses_choices and is_active:
            self.screened.accepted.append(command)
        elif name not in dialogue.definition.user_flows and not self.triggered(name):
            self.screened.refuse(command, "no such flow may be started", UNSUPPORTED)
        elif another and not brings_values:
            self.screened.refuse(command, "it is already started", None)
        elif is_active and not another:
            self.screened.refuse(command, "it is already active", None)
        elif same and not another:
            self.screened.resumed = same[0]
            self.frames.sort(key=lambda frame: frame is not same[0])
            self.screened.accepted.append(command)
        elif len(dialogue.flows) + len(self.starts) >= dialogue.definition.limits.stack_depth:
            self.screened.refuse(command, "too many flows are open", UNSUPPORTED)
        else:
            self.starts[index] = Start(name)

    def asks_another_run(self, index: int, *, is_open: bool) -> bool:
        """Naming a flow twice, or naming an open flow after answering it, asks for one more run of it."""
        before = self.commands[:index]
        return self.commands[index] in before or (is_open and any(isinstance(x, Edit) for x in before))

    def triggered(self, flow: str) -> bool:
        """Whether a button just offered starts this closed flow. A typed payload is not enough."""
        dialogue = self.dialogue
        closed = flow not in dialogue.definition.user_flows and flow in dialogue.resources.triggers.values()
        return dialogue.turn.reader == "button" and closed and c.StartFlow(flow) in offered(dialogue)

    def finish(self) -> None:
        screened = self.screened
        changed = {slot: value for values in screened.changes.values() for slot, value in values.items()}
        for index, start in self.starts.items():
            twin = any((s.flow, s.values) == (start.flow, start.values) for s in screened.starts)
            if not twin and (self.triggered(start.flow) or self.dialogue.may_start(start.flow, changed)):
                screened.starts.append(start)
                continue
            own = self.commands[index] if index >= 0 else c.StartFlow(start.flow)
            for command in (own, *(c.SetSlot(*item) for item in start.values.items())):
                if command in screened.accepted:
                    screened.accepted.remove(command)
            self.screened.refuse(
                own, "it is already started" if twin else "its guard does not hold", UNSUPPORTED
            )
