"""Passing a session to a person."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from cuecard.core.calls import Request
from cuecard.core.codec import plain
from cuecard.core.masking import Masker
from cuecard.core.observation import MASK
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.resources import HANDOFF, HANDOFF_PATTERN
from cuecard.language.wording import language_of

SUMMARY_MESSAGES = 3


@dataclass(frozen=True)
class Handoff:
    """What the person who takes over is told. Sensitive values are masked."""

    summary: str
    """A few lines on the open flows, the filled slots and the customer's last messages."""
    slots: dict[str, Any]
    """The filled slots, by name."""
    transcript: list[tuple[str, str]]
    """The recent messages, as (speaker, text)."""
    flow: str | None
    """The flow that was active, if any."""
    customer: str | None
    """The customer's id, if known."""
    session: str | None
    """The session's id, which is its LangGraph thread."""


def queue_handoff(dialogue: Dialogue, behind: Collection[int]) -> None:
    """A person is fetched last, once these runs have done all that they can without asking."""
    stack = dialogue.session.stack
    at = next((at for at, frame in enumerate(stack) if frame.run in behind), len(stack))
    dialogue.push(HANDOFF_PATTERN, at=at)


def raise_handoff(dialogue: Dialogue) -> None:
    """A request for a person is never left for a later turn, whatever has been asked meanwhile."""
    session = dialogue.session
    if (
        dialogue.listening
        and dialogue.has_queued(HANDOFF_PATTERN)
        and not (dialogue.unread or session.paused)
    ):
        session.stack.sort(key=lambda frame: frame.flow == HANDOFF_PATTERN)
        dialogue.listening = False


def hand_over(dialogue: Dialogue, frame: Frame) -> Request | None:
    if HANDOFF not in dialogue.resources.tools:
        frame.context["handed_over"] = False
        dialogue.turn.flags.append("The customer asked for a person, and nobody took over.")
        return None
    masker = Masker(dialogue.turn.secrets)
    slots = {
        name: MASK if name in dialogue.resources.sensitive else _without_secrets(value, masker)
        for name, value in dialogue.filled.items()
    }
    transcript: list[tuple[str, str]] = [(said.speaker, said.text) for said in dialogue.session.history]
    if message := dialogue.turn.message:
        transcript.append(("customer", masker.hide(message)))
    flow = dialogue.active.flow if dialogue.active else None
    summary = _summary(dialogue, slots, transcript)
    handoff = Handoff(summary, slots, transcript, flow, dialogue.profile["id"], dialogue.thread)
    return Request(
        HANDOFF, {"handoff": handoff}, HANDOFF, frame.run, "handoff", f"{dialogue.session.uid}/{frame.run}"
    )


def _without_secrets(value: Any, masker: Masker) -> Any:
    """A value that has none keeps its type."""
    return masker.hide(plain(value)) if masker.holds(plain(value)) else value


def _summary(dialogue: Dialogue, slots: dict[str, Any], transcript: list[tuple[str, str]]) -> str:
    words = dialogue.resources.speech.words(language_of(dialogue.definition.language), "engine")
    lines = [words["open"].format(dialogue.title(frame.flow)) for frame in dialogue.flows]
    if ended := dialogue.session.ended:
        lines.append(words["done" if ended.wrote else "ended"].format(dialogue.title(ended.flow)))
    if slots:
        given = "; ".join(
            f"{dialogue.definition.label(name)}: {dialogue.show(value)}" for name, value in slots.items()
        )
        lines.append(words["slots"].format(given))
    said = [text for speaker, text in transcript if speaker == "customer"][-SUMMARY_MESSAGES:]
    return "\n".join([*lines, words["said"].format(" / ".join(said))])
