"""Keeping sensitive values out of the state: each reads `***`, and the key `sealed` says what it was."""

from collections.abc import Iterator, Mapping
from typing import Any

from cuecard.core.errors import SessionError
from cuecard.core.masking import Masker
from cuecard.core.session_masks import LOST, masked_state, without_masks
from cuecard.graph.state import opaque, revealed
from cuecard.stores.checkpoints import ERASED

SESSIONS = ("session", "session_before")
SEALED_KEYS = (
    *SESSIONS,
    *("record_so_far", "notes", "commands", "passages", "planned", "call", "outcome"),
    *("draft", "candidates", "chosen", "rejected", "fault", "caller"),
)

Change = tuple[list[Any], Any, Any]
"""A path into a key's value, with what is shown there and what that stands for."""


class Seal:
    """The secrets in play, and where in the state they have been replaced."""

    def __init__(self, secrets: list[str] | None = None, changes: dict[str, list[Change]] | None = None):
        self.secrets, self.changes = secrets or [], changes or {}

    @classmethod
    def between(cls, masked: dict[str, Any], clear: dict[str, Any], secrets: list[str]) -> "Seal":
        """The seal that makes this masked session the clear one."""
        return cls(secrets, {"session": list(_differences(masked, clear, []))})

    def packed(self) -> memoryview | None:
        changes = {key: found for key, found in self.changes.items() if found}
        return opaque([self.secrets, changes]) if self.secrets or changes else None

    def close(self, clear: Mapping[str, Any], update: dict[str, Any], secrets: list[str]) -> dict[str, Any]:
        """`update` with every secret masked. A new secret is also masked in `clear`, the whole state."""
        secrets = list(dict.fromkeys(secrets))
        if not (secrets or self.secrets or self.changes):
            return update
        masker, sealed = Masker(secrets), dict(update)
        seal = Seal(secrets, dict(self.changes))
        for key in SEALED_KEYS:
            if key in update or (key in clear and secrets != self.secrets):
                value = update[key] if key in update else clear[key]
                is_opaque = isinstance(value, memoryview)
                value = revealed(value) if is_opaque else value
                masked = _masked(key, value, masker)
                seal.changes[key] = list(_differences(masked, value, []))
                if key in update or seal.changes[key] != self.changes.get(key, []):
                    sealed[key] = opaque(masked) if is_opaque else masked
        return sealed | {"sealed": seal.packed()}


def unsealed(state: Mapping[str, Any]) -> tuple[Any, Seal]:
    """The state with its secrets in place. Where somebody has changed a masked value, theirs stands."""
    if (sealed := state.get("sealed")) is None:
        return state, Seal()
    if sealed == ERASED:
        return _without_secrets(state), Seal(changes={"session": []})
    seal, clear = Seal(*revealed(sealed)), dict(state)
    for key in seal.changes.keys() & clear.keys():
        clear[key] = _restored(clear[key], seal.changes[key])
    return clear, seal


def _without_secrets(state: Mapping[str, Any]) -> dict[str, Any]:
    if "record_so_far" in state:
        raise SessionError(
            "This checkpoint lies inside a turn that held a sensitive value, and those are not kept. "
            "Choose a checkpoint before the value was given, or after the flow ended."
        )
    return {**state, "session": without_masks(state["session"])}


def _masked(key: str, value: Any, masker: Masker) -> Any:
    if value is None or not masker.secrets:
        return value
    if key not in SESSIONS:
        return masker.hide(value)
    return {name: part for name, part in masked_state(value, masker).items() if name != LOST}


def _differences(masked: Any, clear: Any, path: list[Any]) -> Iterator[Change]:
    if masked == clear:
        return
    if isinstance(masked, dict) and isinstance(clear, dict) and masked.keys() == clear.keys():
        for key in clear:
            if masked[key] != clear[key]:
                yield from _differences(masked[key], clear[key], [*path, key])
    elif isinstance(masked, list) and isinstance(clear, list) and len(masked) == len(clear):
        for index, item in enumerate(clear):
            yield from _differences(masked[index], item, [*path, index])
    else:
        yield path, masked, clear


def _restored(value: Any, changes: list[Change]) -> Any:
    """A copy, made only along the paths that change."""
    if isinstance(value, bytes | memoryview):
        return opaque(_restored(revealed(value), changes))
    root = [value]
    copies = {id(root): root}
    for path, masked, clear in changes:
        holder: Any = root
        key = 0
        for step in path:
            inner = holder[key]
            if not _has(inner, step):
                break
            if id(inner) not in copies:
                inner = holder[key] = inner.copy()
                copies[id(inner)] = inner
            holder, key = inner, step
        else:
            if holder[key] == masked:
                holder[key] = clear
    return root[0]


def _has(value: Any, step: Any) -> bool:
    if isinstance(value, dict):
        return step in value
    return isinstance(value, list) and isinstance(step, int) and step < len(value)
