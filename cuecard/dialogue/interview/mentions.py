"""With no chat model: the parts of a message that are about another field than the one asked for."""

import re
from typing import Any

from cuecard.core.commands import AskField, Command, UpdateField
from cuecard.dialogue.interview.artifact import UNANSWERED
from cuecard.dialogue.interview.form import FieldView
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.language.facts import has_phrase, numbers_in, padded, tokens
from cuecard.language.grams import UNSPACED
from cuecard.language.negation import negations
from cuecard.language.times import find_times
from cuecard.language.wording import wording

_DISTINCTIVE = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W{UNSPACED}]{{4,}})")
"""The pieces of a label that may stand for it: a longer word, or two Chinese characters."""


def names_of(view: FieldView) -> list[str]:
    return [view.label, view.path.rpartition(".")[2].replace("_", " ")]


def without(text: str, phrases: list[str]) -> str:
    """The words of `text` that are in none of the phrases."""
    rest = padded(text)
    for phrase in sorted(map(padded, phrases), key=len, reverse=True):
        while phrase.strip() and phrase in rest:
            rest = rest.replace(phrase, " ")
    return rest.strip()


def is_prose(view: FieldView) -> bool:
    """Whether any words at all may be an answer to it."""
    return view.slot is None and (view.kind in ("text", "any") or view.item_kind == "text")


def value_in(run: InterviewRun, view: FieldView, text: str) -> str | None:
    """The words of `text` that give a number, a time or a choice for the field, if there is just one."""
    dialogue, found = run.dialogue, []
    if view.kind in ("int", "float"):
        found = [number.text for number in numbers_in(text.replace("/", " / "), dialogue.locale)]
        # "3/10", or "3 out of 10", on a scale that ends at 10.
        is_scored = len(found) == 2 and without(found[1], [dialogue.show(view.limits.get("le", ""))]) == ""
        found = found[:1] if is_scored else found
    elif view.kind in ("date", "time", "datetime"):
        found = [m.text for m in find_times(text, dialogue.now, dialogue.locale) if m.kind == view.kind]
    elif view.slot and view.slot.type == "money":
        # Any other word may name a currency.
        framing = wording(dialogue.locale, "interview")["framing"]
        amounts = [number.text for number in numbers_in(text, dialogue.locale)]
        found = [amount for amount in amounts if not without(text.replace(amount, " "), framing)]
    elif view.kind == "categorical":
        found = [choice for choice in view.choices if has_phrase(text, [choice])]
    return found[0] if len(found) == 1 and not has_phrase(text, negations(dialogue.locale)) else None


def about_another(run: InterviewRun, asked: FieldView, clause: str, corrects: bool) -> Command | None:
    """What a clause gives for another field. `corrects` says that the message has a word of correction.

    A value is stored only if its field is named and no other word is left. Less than that is read back.
    """
    words = wording(run.dialogue.locale, "interview")
    others = [view for view in run.artifact.fields.values() if view is not asked and run.is_asked(view)]
    named = [view for view in others if has_phrase(clause, _handles(run, view, loosely=corrects))]
    if len(named) != 1 or has_phrase(clause, names_of(asked)):
        return _unnamed(run, asked, clause, words) if corrects and not named else None
    view = named[0]
    was_asked = run.artifact.get(view.path) is not UNANSWERED or view.path in run.artifact.set_aside
    frame = [*_handles(run, view, loosely=True), *words["correction"], *words["copula"], *words["framing"]]
    if value := value_in(run, view, clause):
        if not without(clause.replace(value, " "), [*frame, run.dialogue.show(view.limits.get("le", ""))]):
            return UpdateField(view.path, value)
        return AskField(view.path, value) if was_asked and (corrects or not is_prose(asked)) else None
    if (text := _stated(run, view, clause, words)) and (corrects or not is_prose(asked) or view.slot):
        return UpdateField(view.path, text)
    return AskField(view.path) if corrects and was_asked and not without(clause, frame) else None


def following(run: InterviewRun, view: FieldView, clause: str) -> Command:
    """What the clause after "I got my name wrong," gives for that field. A text is read back."""
    if value := value_in(run, view, clause):
        return UpdateField(view.path, value)
    words = wording(run.dialogue.locale, "interview")
    lead = "|".join(map(re.escape, sorted([*words["copula"], *words["framing"]], key=len, reverse=True)))
    return AskField(view.path, re.sub(rf"^(?:\s*(?:{lead})(?![a-z']))*", "", clause).strip(" .,;!。，；！"))


def _handles(run: InterviewRun, view: FieldView, *, loosely: bool) -> list[str]:
    """What a customer may call a field. Loosely, that is any piece of its label which no other label has."""
    pieces = [a or b for a, b in _DISTINCTIVE.findall(view.label.casefold())] if loosely else []
    labels = [other.label.casefold() for other in run.artifact.fields.values() if other is not view]
    return [*names_of(view), *(piece for piece in pieces if not any(piece in label for label in labels))]


def _stated(run: InterviewRun, view: FieldView, clause: str, words: dict[str, Any]) -> str | None:
    """The text after the field's name and "is": "my name is actually Omar"."""
    if view.kind not in ("text", "any", "list"):
        return None
    named, copula, aside = (
        "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
        for phrases in (_handles(run, view, loosely=True), words["copula"], words["correction"])
    )
    skip = rf"(?: ?(?:{aside})(?![a-z]))?"
    found = re.search(rf"(?<![a-z])(?:{named}){skip} ?(?:{copula})(?![a-z]){skip}(.+)", clause, re.I | re.S)
    return found[1].strip(" .,;!。，；！") if found and tokens(found[1]) else None


def _unnamed(run: InterviewRun, asked: FieldView, clause: str, words: dict[str, Any]) -> Command | None:
    """Read "sorry, I meant 9" as a doubt about the latest answer of that kind."""
    if value_in(run, asked, clause):
        return None
    frame = [*words["correction"], *words["copula"], *words["framing"]]
    for view in reversed(run.artifact.fields.values()):
        value = run.artifact.get(view.path) is not UNANSWERED and value_in(run, view, clause)
        if value and not without(clause.replace(value, " "), frame):
            return AskField(view.path, value)
    return None
