"""Puts a session in a given state and passes one message to the real `listen` node and the real guards."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from langchain_core.messages import HumanMessage

from cuecard import Assistant, Context
from cuecard.core.bridge import run_sync
from cuecard.core.commands import Command, SetSlot
from cuecard.core.record import Reply
from cuecard.core.session import Consent, Ended, Frame, Said, SessionState
from cuecard.definition.flows import Collect
from cuecard.dialogue.dialogue import button
from cuecard.dialogue.guards.screening import screen
from cuecard.dialogue.situation import situation
from cuecard.graph.work import Work
from cuecard.language.situation import Situation
from cuecard.nodes.listen import listen
from cuecard.stores.journal import MemoryJournal
from cuecard.testing import ScriptedModel


@dataclass
class Case:
    """One customer turn, the true state before it, and the commands that its annotation maps to."""

    message: str
    state: Situation
    expected: list[Command]
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """Other spellings of an expected text."""
    history: Sequence[tuple[bool, str]] = ()
    """Earlier messages, each with whether it is the customer's."""

    def matches(self, commands: Sequence[Command]) -> bool:
        """Whether these are the expected commands and no others. Texts may differ in case."""

        def fits(got: Command, wanted: Command) -> bool:
            if isinstance(got, SetSlot) and isinstance(wanted, SetSlot) and isinstance(wanted.value, str):
                spellings = [wanted.value, *self.aliases.get(wanted.slot, ())]
                return got.slot == wanted.slot and str(got.value).casefold() in map(str.casefold, spellings)
            return got == wanted

        return len(commands) == len(self.expected) and all(
            any(fits(got, wanted) for got in commands) for wanted in self.expected
        )


class Listener:
    def __init__(self, assistant: Assistant, *, with_model: bool = True) -> None:
        """The model is never called. That there is one makes `listen` pass on what it is unsure of."""
        self._assistant = assistant
        self._rig = assistant.rig(ScriptedModel() if with_model else None, MemoryJournal())

    def hear(self, case: Case) -> list[Command] | None:
        """The commands that `listen` gives, or None if it leaves the message to the model."""
        work = self._work(case)
        return work.commands if run_sync(listen(work)) == "sure" else None

    def let_through(self, case: Case, commands: Sequence[Command]) -> list[str]:
        """The slots that would get their values, had a model given `commands`."""
        work = self._work(case)
        run_sync(work.open())
        dialogue, work.turn.reader = work.dialogue, "model"
        shown = dialogue.top.consent.shown if dialogue.top and dialogue.top.consent else {}
        verdict = screen(
            dialogue,
            commands,
            lambda: work.resources.reader.consents(case.message, situation(dialogue), shown),
        )
        # A value that a slot already holds is dropped, which is no refusal.
        held = [c for c in commands if isinstance(c, SetSlot) and case.state.slots.get(c.slot) == c.value]
        return [command.slot for command in (*verdict.accepted, *held) if isinstance(command, SetSlot)]

    def _work(self, case: Case) -> Work:
        state = {"messages": [HumanMessage(case.message, id="new")], "session": self._session(case).dump()}
        return Work(self._rig, state, Context(clock=lambda: case.state.now), None)

    def _session(self, case: Case) -> SessionState:
        state, definition = case.state, self._assistant.definition
        history = [
            Said(speaker="customer" if own else "assistant", text=text, at=state.now)
            for own, text in case.history
        ]
        buttons = [button(option.label, option.commands[0]) for option in state.offered]
        session = SessionState(turns=1, runs=1, history=history[-definition.limits.history_messages :])
        if state.recent_flow:
            session.ended = Ended(flow=state.recent_flow, slots=dict(state.recent), wrote=False)
        if state.flow and state.asked:
            program = definition.programs[state.flow]
            asking = next(
                n for n in program.listed if isinstance(n.step, Collect) and n.step.collect == state.asked
            )
            session.slots = {name: value for name, value in state.slots.items() if value is not None}
            session.slots.pop(state.asked, None)
            frame = Frame(
                run=1, flow=state.flow, status="running", phase="asked", place=((state.flow, asking.id),)
            )
            frame.trail = [
                (((state.flow, n.id),), n.digest) for n in program.listed[: program.listed.index(asking)]
            ]
            if state.confirming:
                frame.consent = Consent(place=frame.place, shown=session.slots, slots=session.slots)
            session.stack, session.asking = [frame], 1
            buttons += [
                button(value, SetSlot(state.asked, value)) for value in definition.slots[state.asked].values
            ]
        session.last_replies = [Reply(text=state.said, buttons=buttons)] if state.said else []
        return session
