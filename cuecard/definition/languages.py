"""A language file: all that an assistant with a chat model needs in order to speak one more language."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from string import Formatter
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from cuecard.definition.base import Part, Text
from cuecard.definition.responses import Response
from cuecard.definition.yaml import read_yaml

SHIPPED = Path(__file__).parent / "builtin"
WITH_GRAMMAR = ("en", "zh")
"""The languages that have word lists and grammars of their own, under `language/data`."""
MOST_PHRASES = 5000
"""In one list, with its brackets written out."""


def language_of(locale: str) -> str:
    """`zh` for `zh_CN`, `zh-Hans` or `zh`."""
    return locale.replace("-", "_").partition("_")[0].lower()


def has_grammar(locale: str) -> bool:
    """Whether cuecard reads whole sentences in this language. In any other, that is left to the model."""
    return language_of(locale) in WITH_GRAMMAR


def _written_out(pattern: str) -> Iterator[str]:
    if not re.fullmatch(r"[^()|]*(\([^()]*\)[^()|]*)*", pattern):
        raise ValueError(f"'{pattern.strip()}' has a stray bracket or bar. Write choices as (a|b).")
    choices = [part.split("|") for part in re.split("[()]", pattern)]
    if prod(map(len, choices)) > MOST_PHRASES:
        raise ValueError(f"The list has over {MOST_PHRASES:,} phrases with its brackets written out.")
    return (" ".join("".join(parts).split()) for parts in product(*choices))


def _phrases(value: Any) -> Any:
    items = [] if value is None else value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(
            "Write phrases as text with commas between them. Put true, false or a number in quotes."
        )
    phrases: list[str] = []
    for pattern in re.split("[,，、،;\n]", "\n".join(items).translate(str.maketrans("（）｜", "()|"))):
        phrases += filter(None, _written_out(pattern))
        if len(phrases) > MOST_PHRASES:
            raise ValueError(f"The list has over {MOST_PHRASES:,} phrases with its brackets written out.")
    return phrases


def _with_blanks(count: int) -> AfterValidator:
    def check(text: str) -> str:
        blanks = [(name, spec, how) for _, name, spec, how in Formatter().parse(text) if name is not None]
        if blanks != [("", "", None)] * count:
            raise ValueError(f"It needs {{}} {'twice' if count > 1 else 'once'}, and no other braces.")
        return text

    return AfterValidator(check)


Phrases = Annotated[
    tuple[str, ...],
    BeforeValidator(_phrases),
    WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}),
]
"""Phrases with commas or line breaks between them. `(a|b|)` is a choice, and a last `*` any ending."""
Line = Annotated[str, _with_blanks(1)]
Pair = Annotated[str, _with_blanks(2)]


class Words(Part):
    """The words that reach a customer, or a colleague, outside the replies."""

    yes: Text | None = None
    """How true is shown."""
    no: Text | None = None
    """How false is shown."""
    guest: Text | None = None
    """`std.customer.name` for a customer who has none."""
    assistant: Text | None = None
    """`std.agent.name` for an assistant that has none."""
    unnamed: Text | None = None
    """Stands for a slot or a field that has no label in this language."""
    task: Text | None = None
    """Stands for a flow or a tool that has no name in this language."""
    nothing: Text | None = None
    """An empty value in a confirmation."""
    comma: str | None = None
    """Between the details of one thing."""
    between: str | None = None
    """Between values."""
    pair: Pair | None = None
    """A name and its value."""
    about: Pair | None = None
    """An id and its details."""
    open: Line | None = None
    """In the summary for a colleague: a flow that is in progress."""
    done: Line | None = None
    """In that summary: a flow that has just made its write."""
    ended: Line | None = None
    """In that summary: a flow that has just ended with no write."""
    slots: Line | None = None
    """In that summary: the values collected."""
    said: Line | None = None
    """In that summary: the customer's last messages."""


class Acts(Part):
    """Messages that are read with no model, when they consist of these phrases and nothing else."""

    yes: Phrases = ()
    """A plain yes. It runs a write, so list nothing that may also be a polite no."""
    agreeable: Phrases = ()
    """Assent that may also be a polite no, as "that's fine" may. It is plain only beside a yes."""
    no: Phrases = ()
    """A plain no."""
    cancel: Phrases = ()
    """Stops the flow."""
    skip: Phrases = ()
    """Passes over a question."""
    repeat: Phrases = ()
    """Asks for the last reply again."""
    person: Phrases = ()
    """Asks for a person."""
    thanks: Phrases = ()
    """Thanks."""
    greeting: Phrases = ()
    """A greeting."""
    goodbye: Phrases = ()
    """A farewell."""
    courtesy: Phrases = ()
    """Words such as "please", which add nothing to the others."""
    auto: Phrases = ()
    """Has review cards accepted automatically."""
    manual: Phrases = ()
    """Has each review card wait."""


class Vetoes(Part):
    """The words by which a longer reply to a confirmation is kept from counting as a yes."""

    assent: Phrases = ()
    """Whatever may be part of a yes. A reply with none of these is vetoed, so be generous."""
    negator: Phrases = ()
    """These deny the words beside them."""
    wait: Phrases = ()
    """These put the answer off."""
    condition: Phrases = ()
    """These begin a condition, as "if" does."""
    condition_end: Phrases = ()
    """These end one, in a language that marks it there."""
    undo: Phrases = ()
    """A question with one of these is about undoing something, so "cancel it" may be a yes."""
    contrast: Phrases = ()
    """Such as "but"."""
    change: Phrases = ()
    """These bring in another value, as "instead" does."""
    also: Phrases = ()
    """These begin a second request, which no veto reads."""
    question: Phrases = ()
    """These make a question of a clause that has no question mark."""
    small: Phrases = ()
    """Articles, pronouns and particles."""
    neutral: Phrases = ()
    """Phrases that only look like one of the others, as "good morning" looks like assent."""


class LanguageFile(Part):
    """One language. For one that ships, each key given here takes the place of the shipped one."""

    words: Words = Field(default_factory=lambda: Words())
    """The words that are shown outside the replies."""
    names: dict[str, Text] = Field(default_factory=dict)
    """What customers call the ids of slots, arguments, flows and tools, and the codes in a confirmation."""
    acts: Acts = Field(default_factory=lambda: Acts())
    """Yes, no, cancel and their like."""
    consent: Vetoes = Field(default_factory=lambda: Vetoes())
    """What the vetoes of a confirmation look for."""
    replies: dict[str, Response] = Field(default_factory=dict)
    """The built-in replies, by name."""

    def over(self, other: "LanguageFile") -> "LanguageFile":
        """This file, with what it leaves out taken from another.

        Args:
            other: The shipped file of the same language.
        """
        parts = {
            name: getattr(other, name).model_copy(update={k: v for k, v in getattr(self, name) if v})
            for name in ("words", "acts", "consent")
        }
        return LanguageFile(**parts, names=other.names | self.names, replies=other.replies | self.replies)


def shipped_languages() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("??.yml"))


@cache
def shipped(language: str) -> LanguageFile:
    """What ships for a language, which may be nothing. One with a grammar has only its replies here."""
    if language not in shipped_languages():
        return LanguageFile()
    data = read_yaml(SHIPPED / f"{language}.yml")[0]
    return LanguageFile.model_validate(
        {"replies": data} if has_grammar(language) else data["languages"][language]
    )
