"""The narrow model check. It can only clear a doubt of the local check, and must show its grounds."""

import zlib
from calendar import monthrange
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage

from cuecard.core.bridge import run_io
from cuecard.core.errors import ModelError
from cuecard.core.record import Check
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact, find_facts, numbers_in, tokens
from cuecard.language.wording import wording
from cuecard.planning.prompts import TEXT, many, one_of, or_null, prompt, record
from cuecard.replies.checking import background, grounds
from cuecard.replies.knowledge import knowledge
from cuecard.tools.checks.arithmetic import rounds_roughly_to, worked_out
from cuecard.tools.checks.finding import reason

# A draft with more doubts than these is better written again.
MOST_DOUBTS = 6
_SCHEMA = record(
    verdicts=many(
        record(
            doubt={"type": "integer"},
            verdict=one_of("supported", "no_claim", "unsupported"),
            basis=or_null(TEXT),
        )
    )
)


async def cleared(turn: LiveTurn, text: str, findings: Sequence[Check]) -> list[Check]:
    """The findings that the model overrules. It is asked only if that could save the draft."""
    doubts = [finding for finding in findings if finding.kind != "omission"]
    worth_asking = 0 < len(doubts) <= MOST_DOUBTS and all(finding.doubt for finding in doubts)
    if not (worth_asking and turn.chat and turn.chat.may_ask(turn.record)):
        return []
    # A model that would clear anything is known by its clearing a claim that was made up for it.
    decoy, sentence = _decoy(turn)
    asked = list(doubts)
    asked.insert(place := zlib.crc32(text.encode()) % (len(doubts) + 1), decoy)
    messages, sources = await run_io(partial(_brief, turn, f"{text} {sentence}", asked))
    try:
        answer = await turn.chat.ask("check", messages, _SCHEMA, turn.record)
    except ModelError as error:
        turn.record.errors.append(f"check: {error}")
        return []
    verdicts = _by_number(answer)
    if verdicts.get(place + 1, {}).get("verdict") != "unsupported":
        return []
    numbered = enumerate(asked, 1)
    return [doubt for number, doubt in numbered if _clears(verdicts.get(number, {}), doubt, text, sources)]


def _decoy(turn: LiveTurn) -> tuple[Check, str]:
    blank = Evidence(turn.dialogue.now, turn.dialogue.locale)
    words = wording(blank.locale, "checks")["decoy"]
    why = reason("unsupported", blank, text=words["text"])
    return Check(kind="hallucination", text=words["text"], reason=why), words["sentence"]


def _brief(turn: LiveTurn, reply: str, doubts: list[Check]) -> tuple[list[BaseMessage], Evidence]:
    """The prompt, and all in it that a verdict may rest on."""
    known, evidence, done = knowledge(turn), grounds(turn), background(turn).done
    shown = {passage.text for passage in turn.passages}
    authored = (text for source in evidence.only("author").sources for text in source.texts)
    statements = [text for text in dict.fromkeys(authored) if text and text not in shown]
    messages = prompt("check", **known, statements=statements, done=done, reply=reply, doubts=doubts)
    sent = [text for speaker, text in known["conversation"] if speaker != "customer"]
    return messages, evidence.including(known["observations"], known["now"], done, sent)


def _by_number(answer: dict[str, Any]) -> dict[int, dict[str, Any]]:
    listed = answer.get("verdicts")
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    return {int(number): entry for entry in entries if (number := str(entry.get("doubt"))[:3]).isdecimal()}


def _clears(entry: dict[str, Any], doubt: Check, text: str, sources: Evidence) -> bool:
    basis = str(entry.get("basis") or "")
    if entry.get("verdict") != "supported":
        return entry.get("verdict") == "no_claim"
    if not basis.startswith("="):
        return bool(tokens(basis)) and sources.only("business", "author").says(basis)
    days = _calendar_numbers(doubt, sources)
    result = worked_out(basis, lambda n: n in days or sources.supports(n), assumed=lambda _: True)
    # Words with no figure, as in "£1,704 a year", are borne out by the sum for the figure that they go with.
    stated = numbers_in(doubt.text, sources.locale) or _figure_beside(doubt, text, sources.locale)
    return result is not None and any(rounds_roughly_to(result, number.readings[0]) for number in stated)


def _calendar_numbers(doubt: Check, sources: Evidence) -> set[Decimal]:
    """A length of time may be counted from a known day's number and its month's length, as in "=31-23"."""
    if not any(
        fact.kind in ("duration", "range") for fact in find_facts(doubt.text, sources.now, sources.locale)
    ):
        return set()
    days = {sources.now.date(), *(day for meanings in sources.meanings() for day in meanings.days)}
    return {Decimal(number) for day in days for number in (day.day, monthrange(day.year, day.month)[1])}


def _figure_beside(doubt: Check, text: str, locale: str) -> list[Fact]:
    """The figure that the doubted words stand next to, with no word between."""
    if doubt.start is None:
        return []
    start, end = doubt.start, doubt.start + len(doubt.text)
    return [
        number
        for number in numbers_in(text, locale)
        if not tokens(text[number.end : start] if number.end <= start else text[end : number.start])
    ]
