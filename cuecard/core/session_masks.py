"""A session's JSON with its sensitive values masked, and what can still be done with one."""

import json
from collections.abc import Iterator
from typing import Any

from cuecard.core.codec import TAG, decode, plain
from cuecard.core.errors import SessionError
from cuecard.core.masking import Masker, spellings
from cuecard.core.observation import MASK

LOST = "masked"
"""The key that lists the session's fields which lost a value."""

_BOOKKEEPING = frozenset(
    {"format", "uid", "turns", "runs", "run", "asking", "misses", "seen", "at", "speaker", "source"}
    | {"spoke", "heard", "silence", "say", "start", "event_ids", "terms"}
    | {"secret_shapes", "outlasting", "loss"}
    | {"flow", "status", "phase", "place", "trail", "visits", "written", "name", "tool", "response"}
)
"""The session's own fields, which stay as they are whatever a secret happens to spell."""
_RECORDS = frozenset({"stack", "consent", "fetched", "ended", "history", "last_replies", "reminders"})
"""Fields that hold more of the session's own, as opposed to the author's values."""


def masked_state(state: dict[str, Any], masker: Masker) -> dict[str, Any]:
    if not masker.secrets:
        return state

    def hide(value: Any, own: bool) -> Any:
        if isinstance(value, list):
            return [hide(item, own) for item in value]
        if not isinstance(value, dict):
            return masker.hide(value)
        if TAG not in value:
            return {
                key: item if own and key in _BOOKKEEPING else hide(item, own and key in _RECORDS)
                for key, item in value.items()
            }
        clear = plain(decode(value))
        return value if (hidden := masker.hide(clear)) == clear else hidden

    hidden: dict[str, Any] = hide(state, True)
    return hidden | {LOST: [key for key in state if hidden[key] != state[key]]}


def lingering(state: dict[str, Any], secrets: list[str]) -> list[str]:
    """The secrets that the session still holds, such as in a finished call's arguments."""
    masker = Masker(secrets)
    masked_state(state, masker)
    return masker.found()


def hidden_values(masked: Any, clear: Any) -> Iterator[str]:
    """The texts that a session has where its masked copy has a mask."""
    if isinstance(masked, dict) and isinstance(clear, dict):
        for key in masked.keys() & clear.keys():
            yield from hidden_values(masked[key], clear[key])
    elif isinstance(masked, list) and isinstance(clear, list):
        for pair in zip(masked, clear, strict=False):
            yield from hidden_values(*pair)
    elif isinstance(masked, str) and MASK in masked and masked != clear:
        before, after = masked.partition(MASK)[0], masked.rpartition(MASK)[2]
        yield from (text.removeprefix(before).removesuffix(after) for text in spellings(decode(clear)))


def without_masks(state: dict[str, Any]) -> dict[str, Any]:
    """A masked session to go on from. A mask must never reach a tool as if it were a value."""
    if not state:
        raise SessionError("This turn was restored from an export, which has no checkpoint for it.")
    state = dict(state)
    listed = state.pop(LOST, None)
    lost = {key for key in state if _has_mask(state[key])} if listed is None else set(listed)
    lost -= {"history", "last_replies"}
    if state.get("stack") and lost - {"fetched", "ended", "reminders"}:
        raise SessionError(
            f"A flow was holding a sensitive value after turn {state.get('turns', 0)}, and those are not "
            "kept. Choose a turn before the value was given, or after the flow ended."
        )
    if "slots" in lost:
        state["slots"] = {name: value for name, value in state["slots"].items() if not _has_mask(value)}
    if "reminders" in lost:
        state["reminders"] = [each for each in state["reminders"] if not _has_mask(each)]
    if "ended" in lost:
        del state["ended"]
    if "fetched" in lost:
        state["fetched"] = [
            call | {"data": None, "expired": True} if _has_mask(call["data"]) else call
            for call in state["fetched"]
            if not _has_mask(call["args"])
        ]
    return state


def unmasked_part(values: dict[str, Any]) -> dict[str, Any]:
    """Without the values that an export has masked, since a mask must not reach a tool."""
    kept = {key: unmasked_part(value) if isinstance(value, dict) else value for key, value in values.items()}
    return {key: value for key, value in kept.items() if not _has_mask(plain(value))}


def holds_masked_values(state: dict[str, Any]) -> bool:
    """Whether a slot or an interview's field is a mask."""
    frames = [
        (frame.get("held"), frame.get("interview", {}).get("artifact")) for frame in state.get("stack", ())
    ]
    return f'"{MASK}"' in json.dumps([state.get("slots"), frames])


def _has_mask(value: Any) -> bool:
    return MASK in json.dumps(value, ensure_ascii=False)
