"""Which parts of an instruction for a card are about style, and so hold for later cards too."""

from cuecard.language.embeddings import Embedder
from cuecard.language.likeness import clauses, likenesses
from cuecard.language.wording import wording

LONGEST = 80
"""A longer clause is about the card at hand."""
CONTENT = "content"


def style_in(embedder: Embedder, instruction: str, locale: str) -> dict[str, str]:
    """The customer's own words for each aspect of style that an instruction names.

    Embeddings tell "shorter" from "mention the beach", but hardly from "longer". So the words are kept, and a
    later wish replaces an earlier one about the same aspect.

    Args:
        embedder: Compares the instruction's clauses with examples.
        instruction: What the customer asked of a card.
        locale: Their language.
    """
    words = wording(locale, "cards")
    parts = [
        part.strip(" .,;!。，；！、")
        for clause in clauses(instruction)
        for part in _split(clause, words["joiners"])
    ]
    parts = [part for part in parts if 0 < len(part) <= LONGEST]
    nearest = [row[0] for row in likenesses(embedder, words["style"], parts)] if parts else []
    pairs = zip(parts, nearest, strict=True)
    return {
        like.group: part
        for part, like in pairs
        if like.group != CONTENT and like.score >= words["style_alike"]
    }


def _split(clause: str, joiners: list[str]) -> list[str]:
    parts = [clause]
    for joiner in joiners:
        parts = [piece for part in parts for piece in part.split(joiner)]
    return parts
