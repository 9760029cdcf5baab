"""What a message means to an interview that has no chat model. The local reader has had its say first."""

import re
from typing import Any

from cuecard.core import commands as c
from cuecard.dialogue.interview.form import FieldView
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.language.facts import has_phrase, numbers_in, padded, tokens
from cuecard.language.negation import negations
from cuecard.language.reader import Reading
from cuecard.language.wording import wording

WORDS_OF_A_NAME = 4
WORDS_ROUND_A_NAME = 6
"""An answer with more is prose, which is kept whole."""


def hear(run: InterviewRun, reading: Reading, small_talk: str | None) -> list[c.Command]:
    message, commands = (run.dialogue.turn.message or "").strip(), reading.commands
    words, view = (
        wording(run.dialogue.locale, "interview"),
        run.artifact.fields.get(run.state.asked or ""),
    )
    unclear = not reading.sure and all(isinstance(x, c.Clarify | c.SearchAndReply) for x in commands)
    asks = message.endswith(("?", "？"))
    if view is None:
        # The customer spoke first, and the opening is answer enough.
        return [] if unclear else commands
    if small_talk == "goodbye" and has_phrase(message, words["leaving"]):
        return [c.EndInterview("customer_left")]
    if correction := _correction(run, view, message, words):
        return [correction]
    if view.kind != "bool" and _says_none(view, message, words) and (none := _none(view, message)):
        return [none]
    match commands:
        case [c.SkipQuestion()] if asks and not has_phrase(message, words["skip"]):
            return [c.SearchAndReply()]
        case [c.UpdateField(value=value), *rest]:
            return [c.UpdateField(view.path, _widened(view, message, value, words)), *rest]
    if unclear and not asks:
        return [c.UpdateField(view.path, _widened(view, message, message, words))]
    return commands


def _names(view: FieldView) -> list[str]:
    return [view.label, view.path.rpartition(".")[2].replace("_", " ")]


def _says_none(view: FieldView, message: str, words: dict[str, Any]) -> bool:
    """Whether it is "none", "no allergies" or "I don't take any", and no more."""
    rest = padded(message)
    for phrase in sorted(
        map(padded, [*words["none"], *words["empty"], *_names(view)]), key=len, reverse=True
    ):
        while phrase.strip() and phrase in rest:
            rest = rest.replace(phrase, " ")
    return not rest.strip() and has_phrase(message, words["none"])


def _none(view: FieldView, message: str) -> c.Command | None:
    if view.kind == "list":
        return c.UpdateField(view.path, [])
    if view.kind in ("int", "float") and has_phrase(message, _names(view)):
        return c.UpdateField(view.path, 0)
    return None if view.choices else c.SkipQuestion()


def _correction(run: InterviewRun, asked: FieldView, message: str, words: dict[str, Any]) -> c.Command | None:
    """ "Actually the pain is 8": a word of correction, an earlier field's name, "is" and the new value."""
    if not has_phrase(message, words["correction"]):
        return None
    copula = "|".join(map(re.escape, words["copula"]))
    for view in run.artifact.fields.values():
        if view is asked:
            break
        named = "|".join(map(re.escape, _names(view)))
        found = re.search(rf"(?<![a-z])(?:{named}) ?(?:{copula})(?![a-z])(.+)", message, re.I | re.S)
        if found and not view.composed:
            value = found[1].strip(" .!。！")
            return c.UpdateField(view.path, _widened(view, value, value, words))
    return None


def _widened(view: FieldView, message: str, value: Any, words: dict[str, Any]) -> Any:
    """The reader's value, or more of the message where that would lose some of the answer."""
    if view.kind in ("text", "any"):
        size = len(tokens(str(value)))
        return (
            value
            if size <= WORDS_OF_A_NAME and len(tokens(message)) - size <= WORDS_ROUND_A_NAME
            else message
        )
    if view.item_kind == "text":
        if has_phrase(message, [*words["negation"], *negations("en"), *negations("zh")]):
            # "Nuts but not almonds" is not a list of two.
            return [message]
        first = str(value[0] if isinstance(value, list) and value else value)
        listed = message[max(message.find(first), 0) :]
        items = re.split("|".join(map(re.escape, words["separators"])), listed)
        return [kept for item in items if (kept := item.strip(" .!。！"))]
    if view.kind in ("int", "float"):
        # "3/10", or "3 out of 10", on a scale that ends at 10.
        numbers = [fact.text for fact in numbers_in(message.replace("/", " / "), "en")]
        if len(numbers) == 2 and view.type.endswith(f"..{numbers[1]}"):
            return numbers[0]
    return value
