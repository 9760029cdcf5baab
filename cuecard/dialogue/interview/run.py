"""An interview during one turn: its stored state as working objects."""

from dataclasses import dataclass, field
from typing import Any, Literal

from cuecard.core.codec import plain
from cuecard.core.record import Progress
from cuecard.core.session import Fetched, Frame, Interviewing
from cuecard.core.templates import lookup
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.interview.agenda import Agenda
from cuecard.dialogue.interview.artifact import Artifact
from cuecard.dialogue.interview.budget import Pace
from cuecard.dialogue.interview.coercion import bare
from cuecard.dialogue.interview.form import FieldView, form_of, secrets_in
from cuecard.dialogue.notes import changed_fields


@dataclass(eq=False)
class InterviewNotes:
    """What an interview keeps count of within one turn."""

    plans: int = 0
    """How often the model has planned for it in this turn."""
    complaints: list[str] = field(default_factory=list)
    """Why updates of the last plan were turned away."""
    turned_away: list[str] = field(default_factory=list)
    """The fields of those updates."""
    uncaught: list[str] = field(default_factory=list)
    """The fields whose new value can be neither used nor read back."""
    unread: str = ""
    """The customer's words that no field took, when there is no model to place them."""
    owes_answer: list[str] | None = None
    """The message has a question that only the model's draft answers. It holds their words, if known."""
    corrected: list[str] = field(default_factory=list)
    next_field: str | None = None
    draft: Literal["asks", "tells", "closes"] | None = None
    """What the model's latest words do. None if it has none that may be sent."""
    aside: bool = False
    """The message left the interview where it was."""
    spoken_from: int | None = None
    """Where in the outbox its reply begins."""
    changes: list[dict[str, object]] = field(default_factory=list)


def _key(state: Interviewing) -> str:
    return f"{state.run}/{state.name}"


class InterviewRun(InterviewNotes):
    def __init__(self, dialogue: Dialogue, state: Interviewing) -> None:
        super().__init__(**dialogue.interview_notes.get(_key(state), {}))
        self.dialogue, self.state = dialogue, state
        self.definition = dialogue.definition.interviews[state.name]
        model, own = self.definition.artifact, dialogue.definition
        has_phones = any(view.slot and view.slot.type == "phone" for view in form_of(model).fields.values())
        region = own.region if has_phones else None
        self.artifact = Artifact(model, state.artifact or None, currency=own.currency, region=region)
        budget = self.definition.budget
        self.pace = Pace(budget, state.pace) if budget else None
        if self.pace and state.pace is None:
            self.pace.start(dialogue.now)
        self.agenda = Agenda(state.agenda)

    @classmethod
    def of(cls, dialogue: Dialogue, state: Interviewing) -> "InterviewRun":
        key = _key(state)
        known = dialogue.interviews.get(key)
        if not (isinstance(known, cls) and known.state is state):
            known = dialogue.interviews[key] = cls(dialogue, state)
        return known

    def close(self) -> None:
        """The interview is over. If its step is reached again, that is a new one."""
        self.dialogue.interviews.pop(_key(self.state))
        self.dialogue.interview_notes.pop(_key(self.state), None)

    @property
    def exact(self) -> bool:
        return self.definition.budget is not None and self.definition.budget.mode == "exact"

    @property
    def out_of_budget(self) -> bool:
        return self.pace is not None and self.pace.over(self.dialogue.now)

    @property
    def askable(self) -> list[str]:
        """The open fields that the customer, and not the model, supplies."""
        return [path for path in self.artifact.open if self.is_asked(self.artifact.fields[path])]

    def is_asked(self, view: FieldView) -> bool:
        """Whether the customer supplies a field. It takes a model to read a list of records."""
        return not view.composed and (self.dialogue.has_model or view.item_kind != "record")

    def rules_out_urgency(self, field: str) -> bool:
        return any(condition.field == field for condition in self.definition.urgent.values())

    def paths(self, field: str) -> list[str]:
        """The fields that an update of `field` touches: itself, those inside it, or its list."""
        return [
            p for p in self.artifact.fields if f"{field}.".startswith(f"{p}.") or p.startswith(f"{field}.")
        ]

    def order(self, field: str) -> int:
        """Where a field stands in the form. A validator may look at the fields before its own."""
        paths = self.paths(field)
        return list(self.artifact.fields).index(paths[0]) if paths else self.artifact.total

    def sensitive(self, field: str) -> bool:
        return any(self.artifact.fields[path].sensitive for path in self.paths(field))

    def guard_secrets(self) -> None:
        self.dialogue.turn.secrets += secrets_in(self.definition.artifact, self.data())

    def data(self, *, composed: bool = True) -> dict[str, Any]:
        """The form as flows and templates see it: an unanswered field is null, like an empty slot."""
        artifact, data = self.artifact, dict[str, Any]()
        missing = artifact.missing
        for path, view in artifact.fields.items():
            *parents, leaf = path.split(".")
            holder = data
            for key in parents:
                holder = holder.setdefault(key, {})
            hidden = path in missing or (view.composed and not composed)
            holder[leaf] = None if hidden else bare(artifact.get(path), defaults=True)
        return data

    def publish(self) -> None:
        """Give flows and templates the form, under the interview's name."""
        session, state = self.dialogue.session, self.state
        composed = [path for path, view in self.artifact.fields.items() if view.composed]
        about = {"name": state.name, "tool": "", "run": state.run, "args": {}, "at": self.dialogue.now}
        form = Fetched.model_validate(about | {"data": self.data(), "lasting": True, "composed": composed})
        session.fetched = [*(c for c in session.fetched if (c.name, c.run) != (state.name, state.run)), form]

    def take_published(self, frame: Frame) -> None:
        """Begin with what is left of the form that this run published."""
        dialogue = self.dialogue
        form = dialogue.scope(frame).fetched(self.state.name)
        for path in self.artifact.fields:
            if form and (value := lookup(form.data, path.split("."))) is not None:
                self.artifact.update(path, value, now=dialogue.now, locale=dialogue.locale)

    def spend(self) -> None:
        """The customer has taken a turn."""
        if self.pace and self.definition.budget:
            self.pace.spend(self.dialogue.now)
            self.agenda.spend()
            self.agenda.fit(self.pace.turns_left(self.dialogue.now), self.definition.budget.mode)

    def save(self) -> None:
        state = self.state
        state.artifact, state.agenda = self.artifact.dump(), self.agenda.dump()
        state.pace = self.pace.dump() if self.pace else None
        self.dialogue.interview_notes[_key(state)] = changed_fields(self, InterviewNotes)

    def progress(self, reason: str | None = None) -> Progress:
        artifact = self.artifact
        self.guard_secrets()
        if reason:
            self.dialogue.ended_artifact = artifact.dump()
        missing, asked = (
            artifact.missing,
            [path for path, view in artifact.fields.items() if self.is_asked(view)],
        )
        return Progress(
            name=self.state.name,
            over=reason is not None,
            reason=reason,
            filled=sum(path not in missing for path in asked),
            total=len(asked),
            turns_left=self.pace.turns_left(self.dialogue.now) if self.pace else None,
            values=plain(artifact.values),
            missing=missing,
            agenda=self.agenda.dump(),
            changes=plain(self.changes),
            result=artifact.result() if reason else None,
        )
