"""What the dialogue keeps count of within one turn."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from cuecard.definition.base import Mode


@dataclass(eq=False)
class TurnNotes:
    learned: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """Each flow completed in this turn, with its choices to remember."""
    wished: list[tuple[str, str]] = field(default_factory=list)
    """The instructions that led to those flows' accepted cards, each after its card's title."""
    listening: bool = False
    """Nothing more happens until the customer speaks."""
    unread: bool = False
    """The session is starting and its first message has yet to be read, so nothing is asked."""
    starts_session: bool = False
    """The session begins again in this turn, after it had been idle."""
    passed_over: bool = False
    """Another message came with this one or while its turn was unfinished, and will not be read."""
    asking: int | None = None
    """The run whose question is the last thing said so far."""
    replied_to: tuple[int, int] | None = None
    """The run whose confirmation the message replies to, and how many writes it had then attempted."""
    agreed: bool = False
    """The message was taken as a yes to a confirmation or a card."""
    declined: bool = False
    """The message was taken as a no to one."""
    drafted: bool = False
    """The model wrote a draft beside its commands."""
    counted_on_more: bool = False
    """The draft answers one part, and the approved reply that was chosen for another has been refused."""
    open_part: str | None = None
    """If the open question is one part of the message, the customer's words for it, or else empty."""
    quoted_question: str = ""
    """The customer's words for the open question, kept for the rounds after a guideline's tools."""
    requested: list[int] = field(default_factory=list)
    """The runs that the message asked for beside something else."""
    changes_told: list[dict[str, Any]] = field(default_factory=list)
    """The corrections that have been acknowledged, each with its run."""
    remark_at: int | None = None
    """Where among the replies a remark goes that takes the message's values for granted."""
    presumed: list[str] = field(default_factory=list)
    """The slots of those values."""
    for_validator: dict[str, Any] = field(default_factory=dict)
    """The answer that the model called invalid, by its slot, until the slot's validator is given it."""
    validating: tuple[int, int] | None = None
    """While that validator runs: its run, and how many replies came before it."""
    given_early: dict[str, int] = field(default_factory=dict)
    """The slots that the message filled while another one was asked for, each with its run."""
    missed: bool = False
    steps: int = 0
    calls: int = 0
    failures: int = 0
    rounds: int = 0
    """How often a guideline's tools have answered, or the model has under a policy."""
    readings: int = 0
    """How many rounds of commands the message has had."""
    script: list[str] = field(default_factory=list)
    """Commands that were given for later rounds, in place of the model's."""
    refusals: list[str] = field(default_factory=list)
    """The model's calls that were turned away, each with its reason."""
    grounds: list[str] = field(default_factory=list)
    """What tools and rules said against those calls, which a draft may repeat."""
    tried: list[str] = field(default_factory=list)
    """The look-ups and sign-in guesses made since the last write."""
    made: list[str] = field(default_factory=list)
    """The proposed writes that have been attempted."""
    guesses: list[dict[str, Any]] = field(default_factory=list)
    """The sign-in calls still to try."""
    answered: bool = False
    """The message's answer to the waiting calls has been judged, which happens once."""
    withdrawn: bool = False
    """It took calls back, and the customer has yet to hear that nothing was done."""
    complaints: list[str] = field(default_factory=list)
    """Why the model's last answers to `plan` could not be used."""
    fresh: set[tuple[str, int]] = field(default_factory=set)
    """The calls made in this turn since its last write, by name and run."""
    outdated: int = 0
    """How many of this turn's replies came before its last write."""
    rejected: set[str] = field(default_factory=set)
    gained: list[str] = field(default_factory=list)
    """The slots that the message answered, or filled for the first time."""
    matching: dict[str, Any] | None = None
    """The `slot`, the customer's `words` and the `options` that the model is being asked to match."""
    matches: dict[str, list[Any] | None] = field(default_factory=dict)
    """For each slot, the options that the model says fit. None if it could not say."""
    fitting: dict[str, list[Any]] = field(default_factory=dict)
    """For each slot, the only options that its question shows in this turn."""
    notices: list[dict[str, Any]] = field(default_factory=list)
    """Flows that changed or expired since the last turn, of which the customer has yet to be told."""
    supplied: list[str] = field(default_factory=list)
    """Whole replies that tools offered in this turn."""
    least_mode: Mode = "fluid"
    extra: dict[str, Any] = field(default_factory=dict)
    """Further values for this turn's templates."""
    interview_notes: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The notes of each interview that has been in play."""
    ended_artifact: dict[str, Any] | None = None
    """The form of the interview that this turn ended, from which `send` makes its result."""


def changed_fields(notes: Any, kind: type) -> dict[str, Any]:
    """Those fields of the dataclass `kind` that differ from their defaults. Sets come sorted."""
    own = vars(notes)
    values = {name: own[name] for name, default in _defaults(kind).items() if own[name] != default}
    return {name: sorted(value) if isinstance(value, set) else value for name, value in values.items()}


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return dict(vars(kind()))
