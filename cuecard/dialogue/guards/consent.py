"""A write runs only after a yes to the values that the customer was shown."""

from collections.abc import Iterable
from typing import Any

from cuecard.core.session import Consent, Frame
from cuecard.core.templates import ExpiredError, lookup
from cuecard.definition.flows import Collect
from cuecard.dialogue.dialogue import Dialogue


def put(dialogue: Dialogue, frame: Frame, step: Collect) -> None:
    """If the question that is being asked is a confirmation, remember what it shows."""
    if not step.confirms:
        return
    response = dialogue.definition.responses.get(step.question)
    paths = [path for path in response.paths if path[0] != "std"] if response else []
    slots = {slot: value for slot, value in dialogue.filled.items() if slot != step.collect}
    frame.consent = Consent(
        place=frame.place, shown=_values(dialogue, frame, map(".".join, paths)), slots=slots
    )


def require_fresh(dialogue: Dialogue, frame: Frame, paths: Iterable[tuple[str, ...]]) -> None:
    """Raise `ExpiredError` for the first of these values that comes from a read of an earlier turn."""
    scope = dialogue.scope(frame)
    for root, *rest in paths:
        slot = rest[0] if root == "slots" and rest else root
        call = scope.fetched(root) or next((c for c in dialogue.session.fetched if slot in c.slots), None)
        if call and not (call.write or call.lasting) and not dialogue.is_fresh(call):
            raise ExpiredError(call.name)


def covers(dialogue: Dialogue, frame: Frame, used: Iterable[str]) -> bool:
    """Whether the customer agreed to a write with these slots, and nothing they saw has changed since."""
    consent = frame.consent
    if not (consent and consent.given):
        return False
    require_fresh(dialogue, frame, [tuple(path.split(".")) for path in consent.shown])
    steps = dialogue.definition.collects(frame.flow)
    from_tools = {slot for call in dialogue.session.fetched for slot in call.slots}
    answered = [slot for slot in steps if slot in consent.slots]
    watched = [
        s for s in (*used, *answered) if s not in from_tools and not (s in steps and steps[s].confirms)
    ]
    unchanged = all(dialogue.slot(slot) == consent.slots.get(slot) for slot in watched)
    return unchanged and _values(dialogue, frame, consent.shown) == consent.shown


def _values(dialogue: Dialogue, frame: Frame, paths: Iterable[str]) -> dict[str, Any]:
    """Each path's value, or that of as much of it as is data: `name.title` reads `name`."""
    scope = dialogue.scope(frame, stale=True)
    values = {}
    for path in paths:
        keys = path.split(".")
        least = 2 if keys[0] in ("slots", "context") else 1
        found = (lookup(scope, keys[:length], ...) for length in range(len(keys), least - 1, -1))
        values[path] = next((value for value in found if value is not ...), None)
    return values
