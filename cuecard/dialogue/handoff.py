"""Passing a session to a person."""

from dataclasses import dataclass
from typing import Any

from cuecard.core.calls import Request
from cuecard.core.masking import mask
from cuecard.core.observation import MASK
from cuecard.core.session import Frame
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.playbook import HANDOFF
from cuecard.language.wording import wording

SUMMARY_MESSAGES = 3


@dataclass(frozen=True)
class Handoff:
    """What the person who takes over is told. Sensitive values are masked."""

    summary: str
    slots: dict[str, Any]
    transcript: list[tuple[str, str]]
    """The recent messages, as (speaker, text)."""
    flow: str | None
    customer: str | None
    session: str | None


def hand_over(d: Dialogue, frame: Frame) -> Request | None:
    if HANDOFF not in d.playbook.tools:
        frame.context["handed_over"] = False
        d.turn.flags.append("The customer asked for a person, and nobody took over.")
        return None
    slots = {name: MASK if name in d.playbook.sensitive else value for name, value in d.filled.items()}
    transcript: list[tuple[str, str]] = [(said.speaker, said.text) for said in d.session.history]
    transcript += [("customer", mask(d.turn.message, d.turn.secrets))] if d.turn.message else []
    flow = d.active.flow if d.active else None
    handoff = Handoff(
        _summary(d, slots, transcript), slots, transcript, flow, d.context.profile["id"], d.thread
    )
    return Request(
        HANDOFF, {"handoff": handoff}, HANDOFF, frame.run, "handoff", f"{d.session.uid}/{frame.run}"
    )


def _summary(d: Dialogue, slots: dict[str, Any], transcript: list[tuple[str, str]]) -> str:
    words = wording(d.definition.language, "engine")["handoff"]
    lines = [words["open"].format(d.title(frame.flow)) for frame in d.flows]
    if d.session.ended:
        lines.append(
            words["done" if d.session.ended.wrote else "ended"].format(d.title(d.session.ended.flow))
        )
    if slots:
        given = "; ".join(f"{d.definition.label(name)}: {d.show(value)}" for name, value in slots.items())
        lines.append(words["slots"].format(given))
    said = [text for speaker, text in transcript if speaker == "customer"][-SUMMARY_MESSAGES:]
    return "\n".join([*lines, words["said"].format(" / ".join(said))])
