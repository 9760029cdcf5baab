"""What a message means to an interview that has no chat model: its questions, corrections and answer."""

import re
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from cuecard.core import commands as c
from cuecard.dialogue.flows.record_slots import for_reader, from_reader
from cuecard.dialogue.interview.doubts import is_valid
from cuecard.dialogue.interview.form import FieldView
from cuecard.dialogue.interview.mentions import (
    about_another,
    following,
    is_prose,
    names_of,
    value_in,
    without,
)
from cuecard.dialogue.interview.run import InterviewRun
from cuecard.dialogue.situation import situation
from cuecard.language.embeddings import Embedder
from cuecard.language.facts import has_phrase, tokens
from cuecard.language.likeness import clause_spans, clauses, likenesses
from cuecard.language.negation import negations
from cuecard.language.reader import Reader
from cuecard.language.sentences import is_question, sentence_spans
from cuecard.language.times import find_times
from cuecard.language.wording import wording

WORDS_OF_A_NAME = 4
WORDS_ROUND_A_NAME = 6
"""An answer with more is prose, which is kept whole."""
WORDS_OF_A_REMARK = 3
"""A clause beside the answer that has more words may say something of its own."""
WORDS_OF_A_REFUSAL = 10
MOST_PARTS = 12


def hear(run: InterviewRun, reader: Reader, embedder: Embedder, message: str) -> list[c.Command]:
    """The commands for a message. What fits nowhere is noted in `run.unread`, to be named in the reply."""
    view, words = run.artifact.fields.get(run.state.asked or ""), wording(run.dialogue.locale, "interview")
    message = message.strip()
    if view is None:
        # The customer spoke first, and the opening is answer enough.
        commands, unclear = _read(run, reader, message)
        return [] if unclear else commands
    talk = reader.small_talk(message)
    if talk == "goodbye" and has_phrase(message, words["leaving"]):
        return [c.EndInterview("customer_left")]
    if run.state.offered and talk in ("yes", "ok", "no"):
        is_meant = talk != "no" and len(run.state.offered) == 1
        return [c.UpdateField(view.path, run.state.offered[0]) if is_meant else c.AskField(view.path)]
    rest, questions = _take_questions(run, reader, view, message)
    rest, others = _take_other_fields(run, reader, view, rest, words)
    answer = []
    if tokens(rest) or not (questions or others):
        answer = _no_answer(embedder, view, rest, words) or _answer(run, reader, view, rest, words)
    if not others and is_prose(view) and _may_correct(message, words):
        # Any words fit this field, but these may be meant for an earlier one.
        answer = [
            c.AskField(view.path, rest) if isinstance(x, c.UpdateField) and x.value else x for x in answer
        ]
    return [*answer, *others, *questions]


def _may_correct(message: str, words: dict[str, Any]) -> bool:
    """Whether it opens with a word of correction, and says more than a bare answer would."""
    said = tokens(message)
    return len(said) > WORDS_OF_A_NAME and has_phrase(said[0], words["correction"])


def _no_answer(embedder: Embedder, view: FieldView, text: str, words: dict[str, Any]) -> list[c.Command]:
    """A refusal to answer, or a request for the question again, must not become a name or a list's item."""
    if not 0 < len(tokens(text)) <= WORDS_OF_A_REFUSAL or (
        view.kind == "list" and _says_none(view, text, words)
    ):
        return []
    nearest = likenesses(embedder, words["not_answers"], [text])[0][0]
    if nearest.score < words["not_answers_alike"]:
        return []
    meant = {"withheld": c.SkipQuestion(), "puzzled": c.AskField(view.path)}.get(nearest.group)
    return [meant] if meant else []


def _read(run: InterviewRun, reader: Reader, text: str) -> tuple[list[c.Command], bool]:
    """The local reader's commands, and whether they are no more than a guess that it is a question."""
    reading = reader.read(text, for_reader(run.dialogue, situation(run.dialogue)))
    commands = from_reader(run.dialogue, reading.commands)
    return commands, not reading.sure and all(isinstance(x, c.Clarify | c.SearchAndReply) for x in commands)


def _spans(run: InterviewRun, text: str) -> list[tuple[int, int]]:
    times = [(moment.start, moment.end) for moment in find_times(text, run.dialogue.now, run.dialogue.locale)]
    return clause_spans(text, times)[:MOST_PARTS]


def _cut(text: str, spans: list[tuple[int, int]]) -> str:
    if not spans:
        return text
    gone = {at for start, end in spans for at in range(start, end)}
    return "".join(letter for at, letter in enumerate(text) if at not in gone).strip(" \n.,;。，；")


def _take_questions(
    run: InterviewRun, reader: Reader, view: FieldView, message: str
) -> tuple[str, list[c.Command]]:
    """The message without the questions that stand beside an answer, and the commands for those."""
    spans, taken, commands = _spans(run, message), [], list[c.Command]()
    sentences = {start for start, _ in sentence_spans(message)}
    for start, end in spans if len(spans) > 1 else ():
        part = message[start:end].strip()
        if value_in(run, view, part) or len(tokens(part)) < 2:
            continue
        # In a text such as a poem, a question may be part of the answer.
        stands_apart = not is_prose(view) or (start in sentences and end == spans[-1][1])
        if (start or is_question(part)) and (response := reader.answer(part)):
            commands.append(c.ApprovedReply(response))
        elif is_question(part) and stands_apart:
            idle = replace(situation(run.dialogue), offered=())
            starts = [
                x for x in reader.read(part, idle).commands if isinstance(x, c.StartFlow | c.HumanHandoff)
            ]
            commands += starts or [c.SearchAndReply(), c.Quote(part)]
        else:
            continue
        taken.append((start, end))
    rest = _cut(message, taken)
    is_preface = taken and view.kind != "bool" and reader.small_talk(rest) not in (None, "no")
    return "" if is_preface else rest, commands


def _take_other_fields(
    run: InterviewRun, reader: Reader, view: FieldView, text: str, words: dict[str, Any]
) -> tuple[str, list[c.Command]]:
    """The text without what it says of other fields, and the commands for those."""
    spans, corrects = _spans(run, text), has_phrase(text, words["correction"])
    taken, commands = list[tuple[int, int]](), list[c.Command]()
    for index, span in enumerate(spans):
        command, last = about_another(run, view, text[slice(*span)], corrects), commands[-1:]
        is_open = last and isinstance(last[0], c.AskField) and last[0].value is None
        if is_open and not isinstance(command, c.UpdateField):
            command = following(run, run.artifact.fields[vars(commands.pop())["field"]], text[slice(*span)])
        if isinstance(command, c.UpdateField) and run.artifact.fields[command.field].item_kind:
            command = replace(command, value=_items(command.value, words))
        if command:
            commands.append(command)
            # The "no, wait," that leads into a correction answers nothing.
            is_lead = partial(_is_lead, reader, text, words)
            taken += [
                span,
                *(takewhile(is_lead, reversed(spans[:index])) if corrects or view.kind != "bool" else ()),
            ]
    if commands:
        taken += [span for span in spans if not without(text[slice(*span)], _asides(words))]
    return _cut(text, taken), commands


def _is_lead(reader: Reader, text: str, words: dict[str, Any], span: tuple[int, int]) -> bool:
    clause = text[slice(*span)]
    is_talk = not without(clause, _asides(words)) or reader.small_talk(clause)
    return clause.endswith((",", "，")) and bool(is_talk)


def _asides(words: dict[str, Any]) -> list[str]:
    return [*words["correction"], *words["framing"], *words["copula"]]


def _answer(
    run: InterviewRun, reader: Reader, view: FieldView, text: str, words: dict[str, Any]
) -> list[c.Command]:
    if view.kind != "bool" and _says_none(view, text, words) and (none := _none(view, text)):
        return [none]
    commands, unclear = _read(run, reader, text)
    match commands:
        case [c.SkipQuestion()] if is_question(text) and not has_phrase(text, words["skip"]):
            return [c.SearchAndReply()]
        case [c.UpdateField(value=value), *rest]:
            pass
        case _ if value := _opening_answer(run, reader, view, text) if unclear else None:
            rest = []
        case _ if (
            unclear and view.slot and view.slot.type == "name" and _is_prose_for_a_name(run, view, text)
        ):
            return [c.AskField(view.path, text)]
        case _ if unclear and not is_question(text):
            return [c.UpdateField(view.path, _widened(view, text, text, words))]
        case _:
            return commands
    if not (is_prose(view) or view.item_kind or rest):
        run.unread = _left_over(run, reader, view, text, value)
    if view.kind in ("int", "float") or (view.slot and view.slot.type == "money"):
        value = value_in(run, view, text) or value
    value = {"yes": True, "no": False}.get(str(value), value) if view.kind == "bool" else value
    return [c.UpdateField(view.path, _widened(view, text, value, words)), *rest]


def _is_prose_for_a_name(run: InterviewRun, view: FieldView, text: str) -> bool:
    """Almost any words have the shape of a name, so those that the reader took for none are read back."""
    return is_valid(run, view.path, text) and not is_question(text)


def _opening_answer(run: InterviewRun, reader: Reader, view: FieldView, text: str) -> str | None:
    """The answer in a message that says more: the "no" of "no, just an earache", or its one number."""
    if view.kind != "bool":
        return value_in(run, view, text)
    talk = reader.small_talk(next(iter(clauses(text)), text))
    return talk if talk in ("yes", "no") else None


def _left_over(run: InterviewRun, reader: Reader, view: FieldView, text: str, value: Any) -> str:
    """The clauses beside a yes, a number or a date that say something else."""
    parts = [text[start:end].strip(" \n.,;!。，；！") for start, end in _spans(run, text)]
    holds = [part for part in parts if value_in(run, view, part) or str(value) in part] or parts[:1]
    left = [
        p for p in parts if p not in holds and len(tokens(p)) > WORDS_OF_A_REMARK and not reader.small_talk(p)
    ]
    return "" if view.sensitive else " … ".join(left)


def _says_none(view: FieldView, message: str, words: dict[str, Any]) -> bool:
    """Whether it is "none", "no allergies" or "I don't take any", and no more."""
    rest = without(message, [*words["none"], *words["empty"], *names_of(view)])
    return not rest and has_phrase(message, words["none"])


def _none(view: FieldView, message: str) -> c.Command | None:
    if view.kind == "list":
        return c.UpdateField(view.path, [])
    if view.kind in ("int", "float") and has_phrase(message, names_of(view)):
        return c.UpdateField(view.path, 0)
    # A bare "no" to a question for a date or a number may have been meant for something else.
    if view.required and not (is_prose(view) or view.choices):
        return c.UpdateField(view.path, None)
    return None if view.choices else c.SkipQuestion()


def _widened(view: FieldView, message: str, value: Any, words: dict[str, Any]) -> Any:
    """The reader's value, or more of the message where that would lose some of the answer."""
    if view.item_kind == "text":
        first = str(value[0] if isinstance(value, list) and value else value)
        return [message] if _denies(message, words) else _items(message[max(message.find(first), 0) :], words)
    size = len(tokens(str(value)))
    is_name = size <= WORDS_OF_A_NAME and len(tokens(message)) - size <= WORDS_ROUND_A_NAME
    return message if is_prose(view) and not is_name else value


def _denies(text: str, words: dict[str, Any]) -> bool:
    """ "Nuts but not almonds" is not a list of two."""
    return has_phrase(text, [*words["negation"], *negations("en"), *negations("zh")])


def _items(text: str, words: dict[str, Any]) -> list[str]:
    items = [text] if _denies(text, words) else re.split("|".join(map(re.escape, words["separators"])), text)
    return [kept for item in items if (kept := item.strip(" .!。！"))]
