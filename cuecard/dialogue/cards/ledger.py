"""The cards of one run: their versions, which decisions stand, and which a correction has put in question."""

from collections.abc import Iterator
from typing import Any

from cuecard.core.record import Card
from cuecard.core.session import Detour, Frame, Place, Reviewing, Undo
from cuecard.definition.flows import END, CallFlow, Link, Review
from cuecard.definition.program import Node
from cuecard.dialogue.dialogue import Dialogue

MOST_VERSIONS = 20
REVISIT = "revisit"
"""In a frame's context: the run had ended, and is open again only for one of its cards."""


def stamp(dialogue: Dialogue) -> int:
    """A number that is higher than any before it in the session."""
    dialogue.session.runs += 1
    return dialogue.session.runs


def show(dialogue: Dialogue, state: Reviewing, version: int) -> None:
    """Put a version up for review. It gets a new id, so no earlier button can accept it."""
    card, versions = state.card, versions_of(state)
    state.card = Card(
        id=f"card-{stamp(dialogue)}",
        title=card.title,
        content=versions[version - 1] if versions else None,
        version=version,
        versions=versions,
    )
    state.decision = None


def versions_of(state: Reviewing) -> list[Any]:
    """A card that was stored before versions were kept has only its content."""
    return list(state.card.versions or ([] if state.card.content is None else [state.card.content]))


def add_version(dialogue: Dialogue, state: Reviewing, content: Any, wish: str | None = None) -> None:
    """Show a new wording. `wish` is what the customer asked of it."""
    versions, before = versions_of(state), state.card.version
    wishes = [*state.wishes, *([[]] * (len(versions) - len(state.wishes)))]
    wishes.append([*(wishes[before - 1] if versions else ()), *filter(None, [wish])])
    state.history += [(stamp(dialogue), before)] if versions else []
    versions.append(content)
    if len(versions) > MOST_VERSIONS:
        # The first stays, since "the original" is asked for by name.
        del versions[1], wishes[1]
        state.history = [(at, number - (number > 2)) for at, number in state.history if number != 2]
    state.card, state.wishes = state.card.model_copy(update={"versions": versions}), wishes
    show(dialogue, state, len(versions))


def kept_version(state: Reviewing) -> int:
    """The number of the accepted wording, or else of the one last shown."""
    versions = versions_of(state)
    return versions.index(state.kept) + 1 if state.kept in versions else state.card.version


def node_at(dialogue: Dialogue, place: Place) -> Node | None:
    flow, step = place[-1] if place else ("", "")
    program = dialogue.definition.programs.get(flow)
    return program.nodes.get(step) if program else None


def step_at(dialogue: Dialogue, state: Reviewing) -> Review | None:
    node = node_at(dialogue, state.place)
    return node.step if node and isinstance(node.step, Review) else None


def upgrade(dialogue: Dialogue, frame: Frame) -> None:
    """Take over the cards of a session that was stored before versions were kept. Their text is not known."""
    if frame.review and not frame.review.place:
        frame.review.place = frame.place
    passed = [place for place, _ in frame.trail]
    for name, old in [(name, old) for name, old in frame.settled.items() if isinstance(old, dict)]:
        place = tuple((flow, step) for flow, _, step in (part.partition(".") for part in name.split(">")))
        state = Reviewing(card=Card(id="", title="", content=None), args=old["inputs"], place=place)
        step = step_at(dialogue, state)
        state.card.title = step.title if step and step.title and "{{" not in step.title else ""
        state.outcome, state.stale = "accepted" if old["applied"] else "skipped", place not in passed
        state.undo = Undo.model_validate(old["undo"]) if old["undo"] else None
        state.fixed = old["applied"] and not old["undo"]
        frame.cards.append(state)
        del frame.settled[name]


def open_cards(frame: Frame) -> list[Reviewing]:
    """The card that waits, then those that wait behind it."""
    return [state for state in (frame.review, *(d.review for d in reversed(frame.detours))) if state]


def may_reopen(dialogue: Dialogue, frame: Frame, state: Reviewing, *, to_drop: bool = False) -> bool:
    """Whether a decision on a card can still be changed. One from an earlier release can only be dropped."""
    step = step_at(dialogue, state)
    if (
        step is None
        or state.fixed
        or (state.lands_with is None and not to_drop)
        or state.place[0][0] != frame.flow
    ):
        return False
    return step.into not in frame.frozen and bool(step.apply or is_latest(frame, state))


def is_latest(frame: Frame, state: Reviewing) -> bool:
    """Whether no later round of a loop has made a card at the same step."""
    rivals = [other for other in (*frame.cards, *open_cards(frame)) if other.place == state.place]
    return all(other.made <= state.made for other in rivals)


def fix_cards(frame: Frame) -> None:
    """A write that cannot be undone may rest on any card before it."""
    for state in frame.cards:
        state.fixed |= not state.stale and state.outcome is not None


def begin_detour(dialogue: Dialogue, frame: Frame, state: Reviewing) -> None:
    """Go back to a settled card. The flow keeps its place, and whatever waits there."""
    if frame.review:
        frame.review.card.deadline = None
    frame.detours.append(Detour(place=frame.place, phase=frame.phase, review=frame.review))
    frame.cards = [other for other in frame.cards if other is not state]
    frame.place, frame.phase, frame.review, frame.consent = state.place, "fill", state, None
    show(dialogue, state, kept_version(state) if state.outcome == "accepted" else state.card.version)


def end_detour(dialogue: Dialogue, frame: Frame) -> None:
    """Return to where the flow was. A question that waited there is put again."""
    back = frame.detours.pop()
    frame.place, frame.phase, frame.review = back.place, back.phase, back.review
    node = dialogue.node(frame)
    if back.phase == "asked":
        frame.phase = "enter" if node and getattr(node.step, "confirms", False) else "fill"
    if back.review:
        show(dialogue, back.review, back.review.card.version)


def leave_as_it_was(dialogue: Dialogue, frame: Frame) -> None:
    """Close a reopened card with no new decision. One whose acceptance was undone stays out."""
    state = frame.review
    assert state
    state.outcome, state.decision = state.outcome or "skipped", None
    number = kept_version(state)
    update = {"status": state.outcome, "deadline": None, "version": number}
    state.card = state.card.model_copy(update=update | {"content": [*versions_of(state), None][number - 1]})
    dialogue.turn.cards.append(state.card)
    frame.cards.append(state)
    end_detour(dialogue, frame)


def going_back(dialogue: Dialogue, frame: Frame, place: Place | None) -> Place | None:
    """Before a rewind to `place`, or to the start: put in question the cards that will be passed again.

    Returns the place to go back to, which is an earlier one if a card there is still to be decided.
    """
    upgrade(dialogue, frame)
    passed = [earlier for earlier, _ in frame.trail]
    while frame.detours and (state := frame.review):
        is_undecided = state.outcome is None and state.place in passed and is_latest(frame, state)
        leave_as_it_was(dialogue, frame)
        if is_undecided:
            state.outcome = None
            place = place and min(place, state.place, key=passed.index)
    cut = passed[passed.index(place) :] if place else passed
    for state in frame.cards:
        is_in_loop = place is not None and place[-1] in _ahead(dialogue, state.place, set())
        if is_in_loop:
            state.stale |= state.place in cut and is_latest(frame, state)
        else:
            state.stale |= state.place in cut or state.place not in passed
    if frame.review:
        frame.review.stale = True
        frame.cards.append(frame.review)
    return place


def earlier_card(dialogue: Dialogue, frame: Frame, title: str) -> Reviewing | None:
    """The card that this step made before a correction. In a loop it is the one with the same title."""
    here = [state for state in frame.cards if state.stale and state.place == frame.place]
    alike = [state for state in here if state.card.title in (title, "")]
    node = dialogue.node(frame)
    if not alike and here and node:
        onward = (
            _ahead(dialogue, (*frame.place[:-1], (frame.place[-1][0], e.target)), set()) for e in node.edges
        )
        alike = [] if any(frame.place[-1] in steps for steps in onward) else here
    return next(iter(alike), None)


def abandoned(dialogue: Dialogue, frame: Frame) -> Reviewing | None:
    """A card from before a correction, on a branch that the run no longer takes."""
    stale = [state for state in frame.cards if state.stale]
    if not stale or frame.detours:
        return None
    passed = {place[-1] for place, _ in frame.trail}
    onward, anywhere = _ahead(dialogue, frame.place, passed), _ahead(dialogue, frame.place, set())
    # Looping back over steps that are done is a new round, which counts only for a card of that loop.
    gone = (s for s in reversed(stale) if s.place[-1] not in (anywhere if s.place[-1] in passed else onward))
    return next(gone, None)


def _ahead(dialogue: Dialogue, place: Place, barred: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """The steps that can be reached from a place, without going through a barred one."""
    waiting, reached = list(place), set(place)
    for here in waiting:
        for step in _following(dialogue, here, entered=here in place[:-1]):
            if step not in reached and step not in barred:
                reached.add(step)
                waiting.append(step)
    return reached


def _following(dialogue: Dialogue, here: tuple[str, str], *, entered: bool) -> Iterator[tuple[str, str]]:
    node, programs = node_at(dialogue, (here,)), dialogue.definition.programs
    if node is None:
        return
    yield from ((here[0], edge.target) for edge in node.edges)
    match node.step:
        case CallFlow(call=flow) | Link(link=flow) if flow in programs and not entered:
            yield flow, programs[flow].start


def to_keep(dialogue: Dialogue, frame: Frame) -> Frame | None:
    """What is needed of a completed run to undo or reopen its cards. A run with a secret keeps nothing."""
    if not frame.cards or dialogue.resources.sensitive.intersection(dialogue.asked_for(frame)):
        return None
    for state in frame.cards:
        step = step_at(dialogue, state)
        # What later steps made of a slot cannot be made again.
        state.fixed |= not (step and step.undo) or bool(step.into and state is not frame.cards[-1])
    if not any(may_reopen(dialogue, frame, state) for state in frame.cards):
        return None
    kept = frame.model_dump(include={"run", "flow", "trail", "visits", "written", "cards", "notes"})
    return Frame.model_validate(kept | {"place": ((frame.flow, END),), "context": {REVISIT: True}})


def run_with_cards(dialogue: Dialogue) -> Frame | None:
    """The run whose cards a message may be about: the active one, or else the one that has just ended."""
    ended = dialogue.session.ended
    if dialogue.active or not (ended and ended.frame):
        return dialogue.active if dialogue.definition.has_cards else None
    nodes = ((node_at(dialogue, place), digest) for place, digest in ended.frame.trail)
    return ended.frame if all(node and node.digest == digest for node, digest in nodes) else None


def revive(dialogue: Dialogue, frame: Frame) -> None:
    """Open the run that has just ended again. Its answers stay as they were."""
    ended, dialogue.session.ended = dialogue.session.ended, None
    assert ended
    frame.status, frame.frozen = "running", list(ended.slots)
    dialogue.session.stack.append(frame)
    dialogue.session.slots |= {slot: value for slot, value in ended.slots.items() if value is not None}
