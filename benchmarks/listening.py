"""Puts a session in a given state and passes one message to the real `listen` node and the real guards."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from langchain_core.messages import HumanMessage

from cuecard import Assistant, Context
from cuecard.core.bridge import run_sync
from cuecard.core.commands import Command, SetSlot, restore_command
from cuecard.core.record import Reply
from cuecard.core.session import Consent, Ended, Frame, Said, SessionState
from cuecard.definition.flows import Collect
from cuecard.dialogue.dialogue import button
from cuecard.dialogue.guards.screening import screen
from cuecard.dialogue.hearing import hears_yes
from cuecard.graph.live_turn import LiveTurn
from cuecard.graph.opening import begin_turn
from cuecard.graph.runtime import TurnCache, TurnRuntime
from cuecard.language.situation import Situation
from cuecard.nodes.listen import listen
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
        self._settings = assistant.builder(ScriptedModel() if with_model else None).settings

    def hear(self, case: Case) -> list[Command] | None:
        """The commands that `listen` gives, or None if it leaves the message to the model."""
        turn = self._turn(case)
        state = {**turn.state, **run_sync(begin_turn(turn))}
        commands = run_sync(listen(state, turn.runtime)).get("commands") if "needs" in state else None
        return None if commands is None else list(map(restore_command, commands))

    def screened(self, case: Case, commands: Sequence[Command]) -> tuple[set[str], set[str]]:
        """The slots that would get their values, and those read back first, had a model given `commands`."""
        turn = self._turn(case)
        run_sync(begin_turn(turn))
        dialogue, turn.record.reader = turn.dialogue, "model"
        screened = screen(
            dialogue, commands, lambda: hears_yes(dialogue, turn.resources.reader, case.message)
        )
        # A value that a slot already holds is dropped, which is no refusal.
        held = [c for c in commands if isinstance(c, SetSlot) and case.state.slots.get(c.slot) == c.value]
        taken = [command.slot for command in (*screened.accepted, *held) if isinstance(command, SetSlot)]
        return {*taken}, {*screened.read_back}

    def _turn(self, case: Case) -> LiveTurn:
        state = {"messages": [HumanMessage(case.message, id="new")], "session": self.session(case).dump()}
        cache = TurnCache(self._assistant.resources, Context(clock=lambda: case.state.now))
        return LiveTurn(state, TurnRuntime(self._settings, cache))

    def session(self, case: Case) -> SessionState:
        """A session that stands where the case says."""
        state, definition = case.state, self._assistant.definition
        history = [
            Said(speaker="customer" if own else "assistant", text=text, at=state.now)
            for own, text in case.history
        ]
        buttons = [button(option.label, option.commands[0]) for option in state.offered]
        session = SessionState(turns=1, runs=1, history=history[-definition.limits.history_messages :])
        if state.recent_flow:
            wrote = any(step.confirms for step in definition.collects(state.recent_flow).values())
            session.ended = Ended(flow=state.recent_flow, slots=dict(state.recent), wrote=wrote)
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
