"""Where a conversation stands, as the names that a learned model is given, and what it may never answer."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from cuecard.core.commands import SetSlot
from cuecard.definition.flows import Action, Collect
from cuecard.definition.program import Node, Program
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.proposals.sign_in import signing_in
from cuecard.dialogue.resources import DialogueResources
from cuecard.dialogue.situation import situation
from cuecard.learning.catalogue import named_by
from cuecard.learning.wording import fingerprint, plain_words

WORDS_SAID = 400
"""The characters at the end of the last reply that count."""


@dataclass(frozen=True)
class Scene:
    now: datetime
    locale: str = "en"
    cues: tuple[str, ...] = ()
    """Made of the author's names alone, such as `asked amount`."""
    said: str = ""
    asked: str | None = None
    flow: str | None = None
    """The active flow, or else the one that has just ended."""

    @classmethod
    def of(cls, dialogue: Dialogue) -> "Scene":
        now = situation(dialogue)
        offered = [command for option in now.offered for command in option.commands]
        slots = {**now.recent, **now.slots}
        cues = [
            *(f"{cue} {name}" for cue, name in (("in", now.flow), ("after", now.recent_flow)) if name),
            *([f"asked {now.asked}"] if now.asked else []),
            *(f"said {reply.response or reply.source}" for reply in dialogue.session.last_replies),
            *(f"offered {name}" for name in sorted(named_by(offered))),
            *(f"has {slot}" for slot, value in slots.items() if value is not None),
        ]
        return cls(
            now.now, now.locale, tuple(cues), now.said[-WORDS_SAID:], now.asked, now.flow or now.recent_flow
        )

    @cached_property
    def words(self) -> list[str]:
        """Those of the last reply."""
        return plain_words(self.said)

    def heard(self, known: Collection[int]) -> list[str]:
        """A cue for each word of the last reply that is no rare one."""
        return [f"heard {word}" for word in self.words if fingerprint(word) in known]

    @property
    def names(self) -> set[str]:
        """The catalogue's names for the flow and the slot that a message is read against."""
        return {f"{kind} {name}" for kind, name in (("flow", self.flow), ("slot", self.asked)) if name}


def is_learnable(dialogue: Dialogue) -> bool:
    """Whether a list of commands can be all that the model makes of a message here."""
    is_model_led = dialogue.definition.policy or dialogue.interviewing or signing_in(dialogue)
    has_card = dialogue.top is not None and dialogue.top.review is not None
    return not (is_model_led or has_card or len(dialogue.flows) > 1)


def may_consent(resources: DialogueResources, command: SetSlot, asked: str | None) -> bool:
    """Whether the value could stand for a yes, whatever the slot's type and however it is marked."""
    slot = resources.definition.slots[command.slot]
    asks = [
        (program, node, node.step)
        for program in resources.definition.programs.values()
        for node in program.listed
        if isinstance(node.step, Collect) and node.step.collect == command.slot
    ]
    if not asks or any(step.confirms for *_, step in asks):
        return True
    if slot.type == "bool" and (command.slot == asked or not all(step.optional for *_, step in asks)):
        return True
    # The last question before a write is its confirmation, unless the answer is a number or the like.
    is_free = slot.type in ("bool", "categorical", "text", "any")
    return is_free and any(_writes_next(resources, program, node) for program, node, _ in asks)


def _writes_next(resources: DialogueResources, program: Program, node: Node) -> bool:
    steps = (each.step for each in _before_next_question(resources, program, node))
    tools = (resources.tools.get(step.action) for step in steps if isinstance(step, Action))
    return any(tool and not tool.settings.read_only for tool in tools)


def _before_next_question(resources: DialogueResources, program: Program, node: Node) -> Iterator[Node]:
    """The steps that may run after this one with nothing asked, and all those of flows that they call."""
    waiting, seen = [node], {node.id}
    for current in waiting:
        for later in (program.nodes[edge.target] for edge in current.edges if edge.target in program.nodes):
            if later.id not in seen and not _asks(later):
                seen.add(later.id)
                waiting.append(later)
                other = getattr(later.step, "call", None) or getattr(later.step, "link", None)
                yield later
                yield from (each for _, each in resources.definition.walk(other or "", links=True))


def _asks(node: Node) -> bool:
    return isinstance(node.step, Collect) and (node.step.always_asks or not node.step.optional)
