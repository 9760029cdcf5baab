"""Reading a message by a learned file, where that still holds for the assistant as it is now."""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cuecard.core.commands import ApprovedReply, ChitChat, Command, SetSlot, StartFlow
from cuecard.core.errors import ModelError, Problem
from cuecard.core.masking import mask
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.resources import DialogueResources
from cuecard.language.embeddings import Embedder
from cuecard.language.reader import Reader
from cuecard.learning.catalogue import Catalogue, named_by
from cuecard.learning.classifier import REQUEST, answers_of
from cuecard.learning.examples import may_give
from cuecard.learning.file import Learned, LearnedFileError
from cuecard.learning.model import Guess
from cuecard.learning.scene import Scene, is_learnable
from cuecard.learning.wording import LONGEST_MESSAGE, words_of

AGAIN = "Run `cuecard learn` again, or delete the file."
MOST_NAMED = 5
LEAST_SUPPORT = 0.7

_YES = ("yes", "ok")

log = logging.getLogger("cuecard")


@dataclass(frozen=True, eq=False)
class LearnedReader:
    learned: Learned
    catalogue: Catalogue
    embedder: Embedder
    rules: Reader

    @cached_property
    def void(self) -> frozenset[str]:
        """What has changed since. It is still told from the rest, and then left to the model."""
        return self.catalogue.changed_since(self.learned.prints)

    @cached_property
    def _rivals(self) -> frozenset[str]:
        """Only the model can tell whether a guideline applies, however rarely one has."""
        return self.void | {name for name in self.catalogue.texts if name.startswith("guideline ")}

    @cached_property
    def _fits(self) -> bool:
        if not (fits := self.learned.fits(self.embedder)):
            log.warning("%s %s", _other_embedder(self.learned), AGAIN)
        return fits

    def read(self, dialogue: Dialogue, message: str) -> Guess | None:
        """The commands, if it is sure of them and may give them."""
        scene = Scene.of(dialogue)
        guess = self._guess(dialogue, message, scene)
        if not (guess and guess.commands and guess.confidence >= self.learned.threshold):
            return None
        names = named_by(guess.commands)
        if (names | scene.names) & self.void or self.catalogue.may_be_about(self._rivals, message, names):
            return None
        starts = (command.flow for command in guess.commands if isinstance(command, StartFlow))
        if any(flow in dialogue.active_flows or not dialogue.may_start(flow) for flow in starts):
            return None
        return (
            guess if may_take(dialogue.resources, self.rules, guess.commands, message, scene.asked) else None
        )

    def doubts(self, dialogue: Dialogue, message: str, commands: list[Command]) -> bool:
        """Whether past traffic speaks against the answer that the author's examples alone have led to."""
        answers = [command for command in commands if isinstance(command, ApprovedReply)]
        if len(answers) != 1 or named_by(answers) & self.void:
            return False
        guess = self._guess(dialogue, message, Scene.of(dialogue))
        return bool(guess and guess.chances.get(answers_of([str(answers[0])])[REQUEST], 1) < LEAST_SUPPORT)

    def _guess(self, dialogue: Dialogue, message: str, scene: Scene) -> Guess | None:
        is_plain = len(message) <= LONGEST_MESSAGE and mask(message, dialogue.turn.secrets) == message
        if not (is_plain and is_learnable(dialogue) and not dialogue.context.slots and self._fits):
            return None
        words = words_of(message, scene.now, scene.locale)
        return self.learned.model.guess(message, words, scene, dialogue.definition.slots, self.embedder.query)


def may_take(
    resources: DialogueResources, rules: Reader, commands: list[Command], message: str, asked: str | None
) -> bool:
    """Whether a learned reading may stand in for the model's, however sure it is."""
    for command in commands:
        match command:
            case ChitChat() if rules.small_talk(message) is None:
                return False  # It has no set reply, and needs a draft.
            case SetSlot(slot, str(value)) if slot == asked and rules.small_talk(value) in _YES:
                return False
    return all(may_give(resources, command, asked) for command in commands)


def open_learned(
    path: Path, catalogue: Catalogue, embedder: Embedder
) -> tuple[Learned | None, list[Problem]]:
    """The file, if it can be used, and warnings. An assistant works without it, with more calls."""

    def warning(cause: str, fix: str = AGAIN) -> list[Problem]:
        return [Problem(cause, fix, str(path), severity="warning")]

    try:
        learned = Learned.read(path)
    except LearnedFileError as error:
        return None, warning(f"{error} It is not used.")
    try:
        if learned.embedder != Path(embedder.name).name and not learned.fits(embedder):
            return None, warning(_other_embedder(learned))
    except ModelError:
        pass  # It is compared again before it is used.
    if void := sorted(catalogue.changed_since(learned.prints)):
        names = ", ".join(void[:MOST_NAMED]) + (
            f" and {len(void) - MOST_NAMED} more" * (len(void) > MOST_NAMED)
        )
        cause = f"These have changed since `cuecard learn`, so the model reads messages about them: {names}."
        return learned, warning(cause, "Run it again once they have new traffic.")
    return learned, []


def _other_embedder(learned: Learned) -> str:
    return f"The learned file was made with another embedding model ({learned.embedder}), and is not used."
