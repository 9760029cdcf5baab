"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

from cuecard.core.observation import Field
from cuecard.language.display import display
from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact
from cuecard.language.wording import wording


@dataclass(frozen=True)
class Finding:
    """One fault of a reply."""

    kind: Literal["hallucination", "omission", "drift"]
    """Which check found it."""
    text: str
    """The words at fault or, for an omission, the value left out."""
    reason: str
    """One sentence that a model can act on in a redraft. It may quote a sensitive field's value."""
    field: str | None = None
    """The path of the field concerned."""
    start: int | None = None
    """Where the words are in the reply; None for an omission."""
    end: int | None = None
    """Where the words end in the reply; None for an omission."""
    doubt: bool = False
    """It rests on what the words mean, so a model may overrule it. Until one does, it stands."""


def reason(key: str, evidence: Evidence, field: Field | None = None, **parts: str) -> str:
    """The sentence for a kind of fault, in the assistant's language."""
    if field:
        parts |= {"label": label_of(field), "shown": shown_of(field, evidence)}
    return str(wording(evidence.locale, "checks")["reasons"][key]).format(**parts)


def doubt_about(fact: Fact, key: str, field: Field, evidence: Evidence, **parts: str) -> Finding:
    """The doubt that a value has drifted from this field, with the reason of this `key`."""
    why = reason(key, evidence, field, text=fact.text, **parts)
    return Finding("drift", fact.text, why, field.path, fact.start, fact.end, doubt=True)


def key_of(field: Field) -> str:
    """The last name in a field's path: `price` for `items[0].price`."""
    return field.path.rpartition(".")[2].partition("[")[0]


def label_of(field: Field) -> str:
    """What to call a field in a sentence."""
    return field.label or field.description or field.path


def shown_of(field: Field, evidence: Evidence) -> str:
    """A field's value as a customer should read it."""
    return field.shown or field.codes.get(str(field.value)) or display(field.value, evidence.locale)
