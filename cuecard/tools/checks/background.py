"""What a reply may rest on besides the evidence and the observations."""

from collections.abc import Sequence
from dataclasses import dataclass

from cuecard.core.record import Citation
from cuecard.language.embeddings import Embedder


@dataclass(frozen=True)
class Background:
    """What has been done and said so far, and what the draft gives as its sources."""

    done: Sequence[str] = ()
    """Each write that has succeeded, with its values, such as `cancel_order(A17) Cancel an order.`"""
    possible: Sequence[str] = ()
    """The name of each write that the assistant has."""
    conversation: Sequence[tuple[str, str]] = ()
    """Each earlier message after its speaker, `customer` or `assistant`. It tells which record "it" is."""
    citations: Sequence[Citation] = ()
    """The marks that were taken out of the draft."""
    unreported: int = 0
    """How many of the writes the customer has yet to hear of."""
    embedder: Embedder | None = None
    """The sentence model that finds deeds and promises in roundabout words."""
    has_people: bool = True
    """Whether there is a person to hand over to. If not, a reply may not offer one."""
    is_interview: bool = False
    """An interviewer coaches and chats, so a sentence must be more like a commitment to raise a doubt."""


NO_BACKGROUND = Background()
