"""The definition's part in forgetting secrets: which must stay, and how a run gets a forgotten one again."""

from cuecard.core.codec import plain
from cuecard.core.masking import Masker
from cuecard.core.session import Fetched, Frame, Loss, Place
from cuecard.core.templates import lookup
from cuecard.definition.flows import Action, Collect, Conduct, is_pattern
from cuecard.definition.form_readers import fields_read_later
from cuecard.dialogue.cards import ledger
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.events.idle import abandon
from cuecard.dialogue.flows.frames import collected, passed_steps, rewind, step_at
from cuecard.dialogue.guards.screened import UNCLEAR
from cuecard.dialogue.interview.form import form_of
from cuecard.dialogue.interview.frame import REOPENED
from cuecard.dialogue.resources import HANDOFF_PATTERN

_NOTICE = {"pattern": "pattern_secret_forgotten"}


def note_outlasting(dialogue: Dialogue) -> None:
    """As a turn closes, name the secrets that later flows may read and could not get again."""
    session = dialogue.session
    session.outlasting = []
    if not dialogue.turn.secrets:
        return
    masker = Masker(dialogue.turn.secrets)
    passing = {slot for frame in dialogue.flows for slot in _slots_of(dialogue, frame)} - set(session.shared)
    passing |= {slot for call in session.fetched if not masker.holds(plain(call.args)) for slot in call.slots}
    values = {name: value for name, value in session.slots.items() if name not in passing}
    for call in session.fetched:
        if call.lasting and call.name in dialogue.definition.interviews and masker.holds(plain(call.data)):
            values |= _read_later(dialogue, call)
    session.outlasting = [name for name, value in values.items() if masker.holds(plain(value))]


def _read_later(dialogue: Dialogue, form: Fetched) -> dict[str, object]:
    tools = [tool.settings for tool in dialogue.resources.tools.values()]
    read = [f"{path}." for path in fields_read_later(dialogue.definition, tools, form.name)]
    fields = form_of(dialogue.definition.interviews[form.name].artifact).fields
    values = {f"{form.name}.{field}": lookup(form.data, field.split(".")) for field in fields}
    return {
        path: value
        for path, value in values.items()
        if any(each.startswith(f"{path}.") or f"{path}.".startswith(each) for each in read)
    }


def _slots_of(dialogue: Dialogue, frame: Frame) -> list[str]:
    return [*dialogue.owned(frame), *dialogue.asked_for(frame)]


def ask_again(dialogue: Dialogue) -> bool:
    """Send each run back to where it got what it has lost, or else end it. True if there is news of that."""
    stack = dialogue.session.stack
    losses = [(frame, frame.loss) for frame in stack if frame.loss]
    if not losses:
        return False
    # A proposal is several patterns that rest on each other.
    patterns_end = any(is_pattern(frame.flow) and _lost_more_than_slots(loss) for frame, loss in losses)
    stays = ("pattern_handed_back", HANDOFF_PATTERN)
    over = [frame for frame in stack if patterns_end and is_pattern(frame.flow) and frame.flow not in stays]
    went_back = False
    for frame, loss in losses:
        frame.loss, was = None, (frame.place, frame.phase)
        if not (is_pattern(frame.flow) or _go_back(dialogue, frame, loss)):
            over.append(frame)
            dialogue.turn.flags += [
                f"{frame.flow} was left unfinished, and {u} has not run." for u in loss.undos
            ]
        went_back |= frame not in over and (loss.answers or (frame.place, frame.phase) != was)
    if went_back:
        dialogue.notices.append(_NOTICE)
    return abandon(dialogue, over) or went_back


def action_excuse_answer(dialogue: Dialogue, frame: Frame) -> None:
    """The message may answer a question that no longer stands, which is no misunderstanding."""
    session, excused = dialogue.session, ("pattern_cannot_handle", {"reason": UNCLEAR})
    session.stack = [other for other in session.stack if (other.flow, other.context) != excused]


def _lost_more_than_slots(loss: Loss) -> bool:
    return bool(loss.restarts or loss.undos or loss.calls)


def _go_back(dialogue: Dialogue, frame: Frame, loss: Loss) -> bool:
    """False if the run cannot get the values again, or has acted on them."""
    slots = [slot for slot in dict.fromkeys(loss.slots) if slot in _slots_of(dialogue, frame)]
    asked, collects = collected(dialogue, frame), dialogue.definition.collects(frame.flow)
    unasked = [slot for slot in slots if slot not in collects]
    if loss.undos or loss.applied or set(slots) & set(frame.frozen) or set(unasked) & set(frame.inherited):
        return False
    places = [asked[slot] for slot in slots if slot in asked] + _sources(dialogue, frame, loss)
    if loss.consent and frame.consent:
        places.append(frame.consent.place)
    trail = [place for place, _ in frame.trail]
    places += trail[:1] if loss.restarts or unasked else []
    first = min((trail.index(place) for place in places if place in trail), default=len(trail))
    if any(step_at(place) in frame.written for place in trail[first:]):
        return False
    for slot in slots:
        dialogue.set_slot(slot, None, frame)
    if trail[first:]:
        _reopen_interviews(dialogue, frame, loss.interviews)
        rewind(dialogue, frame, trail[first])
    elif loss.consent or loss.restarts:
        frame.consent, frame.phase = None, "enter"
    return not (frame.review is None and ledger.REVISIT in frame.context)


def _sources(dialogue: Dialogue, frame: Frame, loss: Loss) -> list[Place]:
    """The passed steps that made the calls and held the interviews."""

    def is_lost(step: object) -> bool:
        match step:
            case Action():
                return step.action in loss.calls
            case Collect():
                return f"validate_{step.collect}" in loss.calls
        return isinstance(step, Conduct) and step.interview in loss.interviews

    return [place for place, step in passed_steps(dialogue, frame) if is_lost(step)]


def _reopen_interviews(dialogue: Dialogue, frame: Frame, names: list[str]) -> None:
    for place, step in passed_steps(dialogue, frame):
        if isinstance(step, Conduct) and step.interview in names:
            frame.settled.pop(step_at(place), None)
            frame.context[REOPENED] = [*frame.context.get(REOPENED, ()), step.interview]
