"""Listening for urgent conditions with embeddings. A close match raises the alarm; a looser one asks."""

import re
from typing import Literal

from cuecard.core.commands import (
    AskField,
    CheckUrgent,
    ChitChat,
    Clarify,
    Command,
    SearchAndReply,
    UpdateField,
    Urgent,
)
from cuecard.definition.interviews import UrgentCondition
from cuecard.definition.model import Definition
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.embeddings import Embedder
from cuecard.language.facts import has_phrase, has_question, tokens
from cuecard.language.likeness import Likeness, clauses, likenesses
from cuecard.language.negation import negations
from cuecard.language.wording import wording

Sign = Literal["clear", "possible", "denied"]

CLEAR = (0.74, 0.5)
POSSIBLE = (0.45, 0.05)
"""The least cosine to an example, and the least lead over the nearest thing that is not urgent.

The lead is a share of what that one leaves below 1, since some models find all texts rather alike.
"""


def signs(definition: Definition, embedder: Embedder, message: str, locale: str) -> dict[str, Sign]:
    """The strongest sign that the message gives of each condition.

    Args:
        definition: The assistant, whose interviews declare the conditions.
        embedder: Compares the message's pieces with the examples.
        message: What the customer wrote.
        locale: The customer's language.
    """
    words, found = wording(locale, "interview"), dict[str, Sign]()
    pieces = _pieces(message, words["joiners"])
    for name, condition in _conditions(definition).items():
        examples = [piece for example in condition.examples for piece in _pieces(example, words["joiners"])]
        examples = [each for each in examples if each in condition.examples or tokens(each)[2:]]
        groups = {"urgent": examples, "ordinary": [*condition.unlike, *words["ordinary"]]}
        rows = likenesses(embedder, groups, pieces)
        own = {_sign(piece, row, locale) for piece, row in zip(pieces, rows, strict=True)}
        order: tuple[Sign, ...] = ("clear", "possible", "denied")
        if strongest := next((sign for sign in order if sign in own), None):
            found[name] = strongest
    return found


def _pieces(text: str, joiners: list[str]) -> list[str]:
    """The text, its clauses, and their parts on each side of a word such as "and"."""
    joint = "|".join(map(re.escape, joiners))
    pieces = (text, *(part for clause in clauses(text) for part in (clause, *re.split(joint, clause))))
    return list(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))


def _conditions(definition: Definition) -> dict[str, UrgentCondition]:
    return {name: c for interview in definition.interviews.values() for name, c in interview.urgent.items()}


def _sign(piece: str, row: list[Likeness], locale: str) -> Sign | None:
    nearest, other = row
    lead = (nearest.score - other.score) / max(1 - other.score, 1e-6)
    if nearest.group != "urgent" or nearest.score < POSSIBLE[0] or lead < POSSIBLE[1]:
        return None
    # Embeddings hardly tell "no chest pain" from "chest pain".
    own, examples = _denials(piece, locale), _denials(nearest.example, locale)
    if own and not examples:
        return "denied"
    is_close = nearest.score >= CLEAR[0] and lead >= CLEAR[1]
    return "clear" if is_close and own == examples and not has_question(piece) else "possible"


def _denials(text: str, locale: str) -> set[str]:
    words = [*negations(locale), *wording(locale, "interview")["denials"]]
    return {word for word in words if has_phrase(text, [word])}


def unaided(dialogue: Dialogue, found: dict[str, Sign], commands: list[Command]) -> list[Command]:
    """The local reader's commands, with those for these signs. A sign replaces its guess at a question."""
    conditions, urgent = _conditions(dialogue.definition), list[Command]()
    for name, sign in found.items():
        if sign == "clear":
            urgent.append(Urgent(name))
        # "No chest pain" answers the question about chest pain. Anywhere else the denial may be of less.
        elif sign == "possible" or UpdateField(conditions[name].field or "", False) not in commands:
            urgent.append(CheckUrgent(name))
    rest = [x for x in commands if not (urgent and isinstance(x, SearchAndReply | Clarify | ChitChat))]
    if any(isinstance(x, CheckUrgent) for x in urgent):
        rest = [_read_back(dialogue, x) if isinstance(x, UpdateField) else x for x in rest]
    return [*urgent, *rest]


def _read_back(dialogue: Dialogue, answer: UpdateField) -> Command:
    """A cry for help is nobody's name. So a message that would be stored whole is read back."""
    return AskField(answer.field, answer.value) if answer.value == dialogue.turn.message else answer


def second_look(found: dict[str, Sign], commands: list[Command]) -> list[Command]:
    """A model's reading stands. But if it passed over a clear sign, the customer is asked."""
    return [
        CheckUrgent(name) for name, sign in found.items() if sign == "clear" and Urgent(name) not in commands
    ]
