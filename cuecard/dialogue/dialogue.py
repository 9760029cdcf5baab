"""One session during one turn, and the small moves that all dialogue logic is made of."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, Protocol

from cuecard.core.codec import decode, encode, plain
from cuecard.core.commands import Command
from cuecard.core.context import Context
from cuecard.core.masking import spellings
from cuecard.core.predicates import predicate
from cuecard.core.record import Button, Event, EventKind, Reply, Turn
from cuecard.core.session import Fetched, Frame, Interviewing, SessionState
from cuecard.core.templates import ExpiredError, RenderError, template
from cuecard.definition.base import Mode, strictest
from cuecard.definition.flows import Collect, Conduct, Review, is_pattern
from cuecard.definition.model import Definition
from cuecard.definition.program import Node
from cuecard.definition.responses import Response
from cuecard.dialogue.cards.preferences import Preferences
from cuecard.dialogue.naming import field_label, flow_title, without_unnamed
from cuecard.dialogue.notes import TurnNotes, changed_fields
from cuecard.dialogue.options import OptionLabels
from cuecard.dialogue.resources import DialogueResources
from cuecard.dialogue.responses import Voice, render
from cuecard.dialogue.scope import Scope, Slots
from cuecard.language.slot_types import written_forms
from cuecard.language.style import LocalStyle
from cuecard.language.values import coerce
from cuecard.language.wording import has_grammar


@dataclass(frozen=True)
class Open:
    """The dialogue waits for a model, or for a reply that no step names."""

    kind: Literal[
        "search",
        "chitchat",
        "remark",
        "guideline",
        "interview",
        "interview plan",
        "final update",
        "match",
        "round",
        "sign in",
        "answer",
        "preface",
    ]


_PARAMS = ("missing_params", "invalid_params")

CARD = Collect(collect="card_accepted", confirms=True, optional=True)
"""To readers and guards, a card that waits is a confirmation."""


def button(title: str, command: Command) -> Button:
    return Button(title=title, payload=f"/{command}")


class OpenInterview(Protocol):
    def save(self) -> None:
        """Put its working objects back into the session and the notes."""


class Dialogue(TurnNotes):
    def __init__(
        self,
        resources: DialogueResources,
        session: SessionState,
        context: Context,
        turn: Turn,
        now: datetime | None = None,
    ) -> None:
        super().__init__()
        self.resources, self.session, self.context, self.turn = resources, session, context, turn
        self.definition = resources.definition
        self.now = (now or context.now()).astimezone(self.definition.zone)
        self.thread: str | None = None
        """The caller's name for the session."""
        self.has_model = False
        self.recovers = False
        """The turn is running again, after a crash that came once its write had begun."""
        self.emit: Callable[[Any], None] = lambda event: None
        """Writes to the `custom` stream, which a customer may see."""
        self.preferences = Preferences()
        self.interviews: dict[str, OpenInterview] = {}
        """The interviews that have been made into working objects, by run and name."""

    def dump_notes(self) -> dict[str, Any]:
        """All that the turn knows beside its session and its record, as JSON values."""
        for interview in self.interviews.values():
            interview.save()
        notes = changed_fields(self, TurnNotes)
        if params := {name: self.std[name] for name in _PARAMS if "std" in vars(self) and self.std[name]}:
            notes["params"] = params
        if any(vars(self.preferences).values()):
            notes["preferences"] = self.preferences.model_dump()
        dumped: dict[str, Any] = encode(notes)
        return dumped

    def restore_notes(self, dumped: dict[str, Any]) -> None:
        notes = decode(dumped)
        if "preferences" in notes:
            self.preferences = Preferences.model_validate(notes.pop("preferences"))
        if "params" in notes:
            self.std.update(notes.pop("params"))
        vars(self).update(notes)
        self.fresh, self.rejected = {(name, run) for name, run in self.fresh}, set(self.rejected)

    # The stack

    @property
    def top(self) -> Frame | None:
        return self.session.stack[-1] if self.session.stack else None

    @property
    def flows(self) -> list[Frame]:
        """The frames that the customer knows of, topmost first: all but repair patterns."""
        return [frame for frame in reversed(self.session.stack) if not is_pattern(frame.flow)]

    @property
    def active(self) -> Frame | None:
        return next(iter(self.flows), None)

    @property
    def active_flows(self) -> set[str]:
        """The active flow and those that it is calling."""
        frame = self.active
        return {frame.flow, *(flow for flow, _ in frame.place)} if frame else set()

    @property
    def waiting(self) -> Collect | None:
        """The collect step whose question has been put."""
        node = self.node(self.top) if self.top and self.top.phase == "asked" else None
        running = self.top is not None and self.top.status == "running"
        step = node.step if running and node else None
        return step if isinstance(step, Collect) else CARD if isinstance(step, Review) else None

    @property
    def interviewing(self) -> Interviewing | None:
        """The interview that has the floor."""
        node = self.node(self.top) if self.top and self.top.status == "running" else None
        return self.top.interview if self.top and node and isinstance(node.step, Conduct) else None

    def wait(self, frame: Frame) -> None:
        """The frame's question has been put, and the turn is over."""
        frame.phase, self.asking, self.listening = "asked", frame.run, True

    def frame(self, run: int | None) -> Frame | None:
        return next((frame for frame in self.session.stack if frame.run == run), None)

    def has_queued(self, flow: str) -> bool:
        return any(frame.flow == flow and frame.status == "queued" for frame in self.session.stack)

    def node(self, frame: Frame) -> Node | None:
        """The step that a frame stands at, or None at the end of a flow."""
        flow, step = frame.place[-1] if frame.place else ("", "")
        program = self.definition.programs.get(flow)
        return program.nodes.get(step) if program else None

    def push(self, flow: str, /, *, at: int | None = None, **context: Any) -> Frame:
        self.session.runs += 1
        frame = Frame(run=self.session.runs, flow=flow, context=context)
        self.session.stack.insert(len(self.session.stack) if at is None else at, frame)
        return frame

    def miss(self) -> None:
        """This message got the customer nowhere."""
        self.session.misses += not self.missed
        self.missed = True

    @property
    def got_nowhere(self) -> bool:
        """Something in the message failed, and none of its values has stood or finished a flow."""
        return self.missed and not any(self.slot(name) is not None or not self.flows for name in self.gained)

    @property
    def stuck(self) -> bool:
        return self.got_nowhere and self.session.misses >= self.definition.limits.failed_asks

    @property
    def mode(self) -> Mode:
        """The strictest of the assistant's, the active flow's and its callees', and the guidelines'."""
        flows = self.definition.flows
        modes = [flows[name].mode for name in self.active_flows if name in flows]
        modes += [self.definition.guidelines[name].mode for name in self.turn.guidelines]
        return strictest(self.least_mode, self.definition.mode, *modes)

    # Slots

    def slot(self, name: str, frame: Frame | None = None) -> Any:
        """A slot's last known value, as `frame` sees it."""
        if frame and name in frame.held:
            return frame.held[name]
        if frame and frame.status != "running" and self._is_anothers(name, frame):
            return self.resources.initial.get(name)
        return self.session.slots.get(name, self.resources.initial.get(name))

    def owned(self, frame: Frame) -> list[str]:
        """The slots that end with a run."""
        return list(dict.fromkeys([*frame.inherited, *self.definition.owns(frame.flow)]))

    def asked_for(self, frame: Frame) -> list[str]:
        """The slots that a run may ask the customer for."""
        return list(dict.fromkeys([*frame.inherited, *self.definition.collects(frame.flow)]))

    def is_answer(self, name: str) -> bool:
        """Whether a slot's value was given for one run, and ends with it."""
        return name not in self.session.shared and any(name in self.owned(frame) for frame in self.flows)

    def _is_anothers(self, name: str, frame: Frame) -> bool:
        return not is_pattern(frame.flow) and name in self.asked_for(frame) and self.is_answer(name)

    def share(self, name: str) -> None:
        """Let any flow take the slot's present value without asking."""
        if name in self.resources.collected and name not in self.session.shared:
            self.session.shared.append(name)

    @property
    def filled(self) -> dict[str, Any]:
        """The slots that have a value which has not expired."""
        expired = {slot for call in self.session.fetched if call.expired for slot in call.slots}
        values = self.resources.initial | self.session.slots
        return {name: value for name, value in values.items() if value is not None and name not in expired}

    def set_slot(self, name: str, value: Any, frame: Frame | None = None) -> None:
        """Store a value, with `frame` if that is not running."""
        if slot := self.definition.slots.get(name):
            value = slot.stored(value)
        self.guard_secret(name, self.slot(name, frame), value)
        if frame and frame.status != "running":
            frame.held[name] = value
            return
        self.session.slots[name] = value
        self.session.shared = [slot for slot in self.session.shared if slot != name]
        for call in self.session.fetched:
            call.slots = [slot for slot in call.slots if slot != name]
            call.kept = [slot for slot in call.kept if slot != name]
        self.event("slot_set", name, value)
        if name == "language":
            self.speak(None)

    def reset_slot(self, name: str) -> None:
        if name in self.session.slots:
            self.set_slot(name, self.resources.initial.get(name))
            del self.session.slots[name]

    def is_fresh(self, call: Fetched) -> bool:
        """Another run's call of the same name, which may have had other arguments, does not count."""
        return (call.name, call.run) in self.fresh

    def typed(self, name: str, value: Any) -> Any:
        return coerce(self.definition.slots[name], value, self.now, self.locale)

    def guard_secret(self, name: str, *values: Any) -> None:
        if name in self.resources.sensitive:
            self.turn.secrets += [*spellings(values), *(self.show(v) for v in values if v is not None)]
            slot, message = self.definition.slots[name], self.turn.message or ""
            self.turn.secrets += [
                form for v in values for form in written_forms(slot, v, message, self.locale)
            ]

    # Reading values and saying things

    def scope(
        self,
        frame: Frame | None = None,
        values: Mapping[str, Any] | None = None,
        *,
        slots: Mapping[str, Any] | None = None,
        stale: bool = False,
    ) -> Scope:
        view = Slots(self.resources, self.session, slots or {}, stale)
        labels = OptionLabels(self, frame, "last label" if stale else "raise") if frame else {}
        return Scope(view, frame, {"std": self.std, "labels": labels, **self.extra, **(values or {})})

    def holds(self, condition: str | bool, scope: Scope) -> bool:
        return predicate(condition).holds(scope, self.voice.style)

    def guard_holds(
        self, flow: str, frame: Frame | None = None, slots: Mapping[str, Any] | None = None
    ) -> bool:
        """Whether a flow's guard holds. Raises `ExpiredError` if that takes a read to know."""
        guard = self.definition.flows[flow].guard
        if guard is True:
            return True
        scope = self.scope(frame, slots=slots)
        return self.holds(guard, replace(scope, slots=replace(scope.slots, kept_expire=True)))

    def may_start(self, flow: str, slots: Mapping[str, Any] | None = None) -> bool:
        """Whether a flow may be offered and queued. If its guard needs a read, that decides as it begins."""
        try:
            return self.guard_holds(flow, slots=slots)
        except ExpiredError as expired:
            call = self.scope().fetched(expired.name)
            tool = self.resources.tools.get(call.tool) if call and not call.write else None
            return tool is not None and tool.settings.read_only

    def response(self, name: str) -> Response:
        """The author's response of this name, or the built-in one in the customer's language."""
        if not (response := self.definition.responses.get(name)):
            raise RenderError(f"there is no response '{name}'")
        is_built_in = response is self.definition.language_file().replies.get(name)
        return self.definition.language_file(self.voice.language).replies[name] if is_built_in else response

    def render(self, name: str, frame: Frame | None = None, /, **values: Any) -> Reply:
        response, scope = self.response(name), self.scope(frame, values)
        reply = render(
            name, response, replace(scope, approved=True) if self.mode == "strict" else scope, self.voice
        )
        is_built_in = response is self.definition.language_file(self.voice.language).replies.get(name)
        if is_built_in and not has_grammar(self.voice.language):
            reply.text = without_unnamed(self, reply.text)
        return reply

    @property
    def last_write(self) -> str:
        """How this turn's last write ended, if there was one."""
        return next((call.outcome for call in reversed(self.turn.tool_calls) if call.write), "")

    def last_resort(self) -> Reply:
        after = {"done": "utter_error_after_write", "unknown": "utter_outcome_unknown"}
        name = after.get(self.last_write, "utter_internal_error_rasa")
        return render(name, self.definition.language_file(self.voice.language).replies[name], {}, self.voice)

    def say(self, reply: Reply) -> None:
        reply.mode = self.mode
        self.turn.replies.append(reply)
        self.asking = None

    def has_said(self, reply: Reply) -> bool:
        """Whether this turn already has the very same reply, or a draft with all of its sentences."""
        return any(
            (each.response, each.text) == (reply.response, reply.text)
            or (each.source == "generated" and not reply.buttons and f" {reply.text} " in f" {each.text} ")
            for each in self.turn.replies
        )

    def show(self, value: Any) -> str:
        return self.voice.style.show(value)

    def shown(self, slot: str, value: Any, frame: Frame | None = None) -> str:
        """A slot's value as the customer knows it: an option's label, or in the slot's own `display`."""
        declared, options = self.definition.slots[slot], frame.options.get(slot, ()) if frame else ()

        def one(item: Any, display: str | None) -> str:
            if label := next((option.label for option in options if option.value == item), None):
                return label
            # A record may still lack a field that its display shows.
            with suppress(RenderError):
                if display:
                    return template(display).render({"value": item}, self.voice.style)
            is_choice = item in (*declared.values, *declared.item.values)
            return (is_choice and self.resources.speech.given_name(item, self.voice.language)) or self.show(
                item
            )

        if isinstance(value, list) and not declared.display:
            return self.show([one(item, declared.item.display) for item in value])
        return one(value, declared.display)

    def label(self, slot: str) -> str:
        return field_label(self, slot)

    def title(self, flow: str) -> str:
        return flow_title(self, flow)

    def words(self, topic: str) -> dict[str, Any]:
        """The words of a topic that reach the customer outside the replies, in their language."""
        return self.resources.speech.words(self.voice.language, topic)

    def event(self, kind: EventKind, name: str, value: Any = None) -> None:
        self.turn.events.append(Event(kind=kind, name=name, value=plain(value)))

    @property
    def _language(self) -> str:
        wanted = self.session.language or self.context.locale or self.slot("language")
        return self.resources.speech.language(wanted and str(wanted))

    @cached_property
    def locale(self) -> str:
        """How values are read and shown."""
        return self.resources.speech.locale(self._language, self.context.locale)

    @cached_property
    def voice(self) -> Voice:
        definition, language = self.definition, self._language
        words = self.resources.speech.words(language, "display")
        style = LocalStyle(self.locale, definition.zone, definition.currency, (words["yes"], words["no"]))
        return Voice(style, language, self.context.channel, f"{self.session.uid}{self.session.turns}")

    def speak(self, language: str | None) -> None:
        """Read and answer in this language from now on. With None, the context and the slots decide."""
        self.session.language = language
        for name in ("locale", "voice"):
            vars(self).pop(name, None)
        if "std" in vars(self):
            self.std["agent"]["name"] = self._own_name
            self.std["customer"]["name"] = self.profile.get("name") or self.words("engine")["guest"]

    @property
    def _own_name(self) -> str:
        name = self.definition.name
        return (
            str(self.words("engine").get("assistant", name))
            if name == Definition.model_fields["name"].default
            else name
        )

    @property
    def profile(self) -> dict[str, Any]:
        """The customer that the context names, or else the one who has signed in. `id` may be None."""
        given = self.context.profile
        return given if given["id"] is not None else given | (self.session.sign_in.customer or {})

    @property
    def can_ask_model(self) -> bool:
        return self.has_model or bool(self.script)

    @cached_property
    def std(self) -> dict[str, Any]:
        profile = self.profile
        guest = self.words("engine")["guest"]
        defaults = {name: variable.default for name, variable in self.definition.variables.items()}
        return {
            "agent": {"name": self._own_name, "description": self.definition.description},
            "customer": profile | {"name": profile.get("name") or guest},
            "variables": defaults | dict(self.context.variables),
            "glossary": {name: term.description for name, term in self.definition.glossary.items()},
            "preferences": self.preferences.slots,
            "familiarity": self.preferences.familiarity,
            "completed_runs": self.preferences.runs,
            **dict.fromkeys(_PARAMS),
            "now": self.now,
            "today": self.now.date(),
        }
