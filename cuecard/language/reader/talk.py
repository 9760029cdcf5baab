"""What a message means when it is nothing but talk: yes, no, thanks, stop, and their like."""

from collections.abc import Set
from typing import Literal

from cuecard.core.commands import (
    CancelFlow,
    Command,
    HumanHandoff,
    RepeatLastBotMessages,
    SkipQuestion,
)

SmallTalk = Literal["greeting", "thanks", "goodbye", "yes", "no", "ok"]

ORDERS: dict[str, Command] = {
    "handoff": HumanHandoff(),
    "cancel": CancelFlow(),
    "skip": SkipQuestion(),
    "repeat": RepeatLastBotMessages(),
}
"""Acts that ask for something, the weightiest first."""


def small_talk(acts: Set[str]) -> SmallTalk | None:
    """The one kind of small talk that some acts add up to."""
    if acts & ORDERS.keys():
        return None
    if acts & {"goodbye", "enough"}:
        return "goodbye"
    if acts & {"no", "refusal"}:
        return "no"
    kinds: tuple[SmallTalk, ...] = ("thanks", "greeting", "yes", "ok")
    return next((kind for kind in kinds if kind in acts), None)
