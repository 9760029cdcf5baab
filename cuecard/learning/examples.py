"""A turn that the model read, as something to learn: its words, where its values stand, and its commands."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from cuecard.core import commands as c
from cuecard.core.errors import UnreadableError
from cuecard.dialogue.resources import DialogueResources
from cuecard.language.embeddings.cache import Vectors
from cuecard.language.values import coerce
from cuecard.learning.scene import Scene, may_consent
from cuecard.learning.wording import NO_VALUE, Word, place_of, plain_words, words_of

Embed = Callable[[str], Vectors]

FROM_MESSAGE = "?"
"""In a pattern, stands for the value: `SetSlot(amount, ?)`."""

_PLAIN = (
    c.StartFlow,
    c.ApprovedReply,
    c.ChitChat,
    c.CannotHandle,
    c.CancelFlow,
    c.SkipQuestion,
    c.HumanHandoff,
    c.RepeatLastBotMessages,
)


@dataclass(frozen=True)
class Example:
    customer: str | None
    """None for the author's own."""
    message: str
    scene: Scene
    words: list[Word]
    tags: list[str] | None
    """For each word, the slots whose value it is part of. None if some value was not found."""
    private: frozenset[str]
    """The words of its values, and of the customer's profile."""
    commands: list[c.Command] | None
    """With typed values. None if such a message is for the model."""
    patterns: list[str]
    """The commands as text, without the values that come from the message. Empty unless all were found."""

    def for_the_model(self) -> "Example":
        return replace(self, commands=None, patterns=[])


def kind_of(patterns: Iterable[str]) -> str:
    """One name for all the turns that have these commands, in any order and with any values."""
    return " + ".join(sorted(patterns))


def is_same(commands: Iterable[c.Command], others: Iterable[c.Command]) -> bool:
    """Whether two readings with typed values have the same commands, whatever their order and case."""
    return {str(command).casefold() for command in commands} == {str(other).casefold() for other in others}


def value_pattern(slot: str) -> str:
    return str(c.SetSlot(slot, FROM_MESSAGE))


@lru_cache(maxsize=4096)
def slot_of(pattern: str) -> str | None:
    """The slot that the pattern sets, if it does."""
    return command.slot if isinstance(command := c.parse_command(pattern), c.SetSlot) else None


def part_of(pattern: str) -> str:
    """The command without its value, even if that is a choice."""
    return value_pattern(slot) if (slot := slot_of(pattern)) else pattern


def may_give(resources: DialogueResources, command: c.Command, asked: str | None) -> bool:
    """Whether a learned reading may hold the command. No form of consent is among those that it may."""
    if isinstance(command, c.ChitChat) and asked:
        # "Sounds lovely" may be the answer.
        return may_give(resources, c.SetSlot(asked, None), asked)
    if not isinstance(command, c.SetSlot):
        return isinstance(command, _PLAIN)
    slot = resources.definition.slots.get(command.slot)
    if slot is None or slot.type in ("list", "record") or slot.controlled or slot.sensitive:
        return False
    return not may_consent(resources, command, asked)


def example_of(
    resources: DialogueResources,
    customer: str | None,
    message: str,
    scene: Scene,
    commands: Sequence[c.Command],
    profile: Iterable[object] = (),
) -> Example:
    """`commands` are the model's, with their values as it wrote them."""
    words = words_of(message, scene.now, scene.locale)
    tags, private = [list[str]() for _ in words], [*map(str, profile)]
    typed, patterns, is_placed = list[c.Command](), list[str](), True
    distinct = {str(each): each for each in commands if not isinstance(each, c.Quote | c.Courtesy)}
    for given in distinct.values():
        command, place = _placed(resources, given, message, words, scene)
        typed.append(command)
        if isinstance(command, c.SetSlot) and place:
            for at in place:
                tags[at].append(command.slot)
        if place is None or place:
            private.append(str(getattr(command, "value", "")))
        patterns.append(
            value_pattern(command.slot) if isinstance(command, c.SetSlot) and place else str(command)
        )
        is_placed &= place is not None
    example = Example(
        customer,
        message,
        scene,
        words,
        [" ".join(sorted(own)) or NO_VALUE for own in tags] if is_placed else None,
        frozenset(plain_words(" ".join(private))),
        typed,
        patterns,
    )
    if not (typed and all(may_give(resources, command, scene.asked) for command in typed)):
        return example.for_the_model()
    return example if is_placed else replace(example, patterns=[])


def _placed(
    resources: DialogueResources, command: c.Command, message: str, words: list[Word], scene: Scene
) -> tuple[c.Command, range | None]:
    """The command with its value typed, and that value's words, or None if not found. A choice needs none."""
    if not hasattr(command, "value"):
        return command, range(0)
    if not (isinstance(command, c.SetSlot) and (slot := resources.definition.slots.get(command.slot))):
        return command, None
    try:
        value = coerce(slot, command.value, scene.now, scene.locale)
    except UnreadableError:
        return command, None
    if value is None or slot.type in ("bool", "categorical"):
        return replace(command, value=value), range(0)
    return replace(command, value=value), place_of(slot, value, message, words, scene.now, scene.locale)
