"""Taking the real values of secrets out of a session. It needs no definition, so any worker can do it.

A value is removed, never masked, so no mask can reach a tool. Each run that has lost one is marked, and
`dialogue.flows.forgotten` sends it back for the value before it does anything else.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from cuecard.core.codec import plain
from cuecard.core.masking import Masker
from cuecard.core.record import Reply
from cuecard.core.session import Fetched, Frame, Interviewing, Loss, Said, SessionState


class Forgetter:
    """Changes `session` in place. What `session.outlasting` names stays, as do reminders and the sign-in."""

    def __init__(self, session: SessionState, secrets: list[str]) -> None:
        self._session, self._masker = session, Masker(secrets)

    def forget_finished(self, before: datetime) -> None:
        """What ended flows have left: the last one's cards and answers, and results up to this time."""
        for call in self._left_over():
            if call.at <= before:
                self._forget_call(call)
        if ended := self._session.ended:
            ended.slots = self._emptied(ended.slots)
            if ended.frame and self._holds([ended.frame.cards, ended.frame.notes]):
                ended.frame = None

    def result_times(self) -> list[datetime]:
        """Of the results that `forget_finished` has yet to take a value from."""
        return [call.at for call in self._left_over()]

    def forget_all(self) -> None:
        session = self._session
        slots = [name for name in self._holding(session.slots) if name not in session.outlasting]
        read = {slot for call in session.fetched for slot in call.slots}
        for frame in session.stack:
            self._forget_frame(frame, [name for name in slots if name not in (*frame.held, *read)])
        for call in list(session.fetched):
            self._forget_call(call)
        session.slots = {name: value for name, value in session.slots.items() if name not in slots}
        session.history = self._masked_lines(session.history)
        session.last_replies = list(map(self.masked_reply, session.last_replies))
        if any(frame.loss for frame in session.stack):
            session.asking = None

    def masked_reply(self, reply: Reply) -> Reply:
        """Without the buttons that would send a mask."""
        buttons = [button for button in reply.buttons if not self._holds(button.payload)]
        return self._masker.record(reply.model_copy(update={"buttons": buttons}))

    def _left_over(self) -> list[Fetched]:
        session = self._session
        runs = {frame.run for frame in session.stack}
        return [
            call
            for call in session.fetched
            if call.run not in runs
            and (self._holds(call.args) or self._set_by(call) or self._data_left(call) != call.data)
        ]

    def _set_by(self, call: Fetched) -> list[str]:
        """The slots with a secret that this read sets again when it is renewed."""
        session = self._session
        return [s for s in call.slots if s not in session.outlasting and self._holds(session.slots.get(s))]

    def _data_left(self, call: Fetched) -> Any:
        return self._blank(call.data, call.name, self._session.outlasting if call.lasting else ())

    def _forget_call(self, call: Fetched) -> None:
        session, data, slots = self._session, self._data_left(call), self._set_by(call)
        frame = next((frame for frame in session.stack if frame.run == call.run), None)
        was_given = self._holds(call.args)
        if data == call.data and not (slots or was_given):
            return
        if frame and call.lasting:
            _loss(frame).interviews.append(call.name)
        elif frame and (call.write or was_given):
            _loss(frame).calls.append(call.tool)
        if was_given:
            session.fetched = [other for other in session.fetched if other is not call]
        call.data, call.expired = data, call.expired or not call.lasting
        for slot in slots:
            del session.slots[slot]

    def _forget_frame(self, frame: Frame, slots: list[str]) -> None:
        read = {slot for slots in frame.derived.values() for slot in slots}
        held = [name for name in self._holding(frame.held) if name not in self._session.outlasting]
        doubted = self._holding(frame.doubts)
        if lost := [*slots, *(name for name in held if name not in read), *doubted]:
            _loss(frame).slots += lost
        for call in self._session.fetched:
            if call.run == frame.run and set(held) & set(frame.derived.get(call.name, ())):
                call.expired, call.slots = True, list(dict.fromkeys([*call.slots, *frame.derived[call.name]]))
        frame.held = {name: value for name, value in frame.held.items() if name not in held}
        for values in (frame.doubts, frame.unseen, frame.options, frame.notes):
            for name in self._holding(values):
                del values[name]
        if (consent := frame.consent) and self._holds([consent.shown, consent.slots]):
            consent.shown, consent.slots = self._emptied(consent.shown), self._emptied(consent.slots)
            if consent.given is not False:
                consent.given, _loss(frame).consent = None, True
        if (context := self._blank(frame.context)) != frame.context:
            frame.context, _loss(frame).restarts = context, True
        if undos := [undo for undo in frame.undos if self._holds(undo.args)]:
            frame.undos = [undo for undo in frame.undos if undo not in undos]
            _loss(frame).undos += [undo.tool for undo in undos]
            frame.irreversible = True
        self._forget_cards(frame)
        if frame.interview and self._forget_answers(frame.interview):
            _loss(frame).answers = True

    def _forget_cards(self, frame: Frame) -> None:
        waiting = [frame.review, *(detour.review for detour in frame.detours)]
        cards = [state for state in (*frame.cards, *waiting) if state]
        if not (gone := [state for state in cards if self._holds(state)]):
            return
        _loss(frame).restarts = True
        _loss(frame).applied |= any(state.undo or state.fixed for state in gone)
        frame.cards = [state for state in cards if state not in gone]
        frame.review, frame.detours = None, []

    def _forget_answers(self, interview: Interviewing) -> bool:
        """True if it loses one. A field without its answer is open, so the interview asks for it."""
        artifact = interview.artifact
        answers = artifact.pop("answers", {})
        kept = {path: answer for path, answer in answers.items() if not self._holds(answer)}
        interview.artifact = self._masker.hide(artifact) | {"answers": kept}
        interview.doubts = {path: v for path, v in interview.doubts.items() if not self._holds(v)}
        interview.transcript = self._masked_lines(interview.transcript)
        interview.agenda = self._masker.hide(interview.agenda)
        if self._holds([interview.question, interview.offered]):
            interview.question, interview.offered = [], []
        return len(kept) < len(answers)

    def _masked_lines(self, lines: list[Said]) -> list[Said]:
        return [Said(speaker=said.speaker, text=self._masker.hide(said.text), at=said.at) for said in lines]

    def _holds(self, value: Any) -> bool:
        return self._masker.holds(plain(value))

    def _holding(self, values: dict[str, Any]) -> list[str]:
        return [name for name, value in values.items() if self._holds(value)]

    def _emptied(self, values: dict[str, Any]) -> dict[str, Any]:
        return values | dict.fromkeys(self._holding(values))

    def _blank(self, value: Any, path: str = "", kept: Collection[str] = ()) -> Any:
        """With None for each value that holds a secret, apart from those at the `kept` paths."""
        if path in kept or not self._holds(value):
            return value
        if isinstance(value, dict):
            return {
                key: item if key == "tool" else self._blank(item, f"{path}.{key}", kept)
                for key, item in value.items()
                if not self._holds({key: None})
            }
        if isinstance(value, list):
            return [self._blank(item, f"{path}.{at}", kept) for at, item in enumerate(value)]
        return None


def _loss(frame: Frame) -> Loss:
    frame.loss = frame.loss or Loss()
    return frame.loss
