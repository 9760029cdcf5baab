"""Choosing among the candidates: the rules that no model's choice can override."""

from typing import Any

from cuecard.core.errors import ModelError
from cuecard.core.record import Candidate, Composition, Reply
from cuecard.core.templates import RenderError
from cuecard.dialogue.guards.guidelines import shows_a_result
from cuecard.dialogue.guards.slot_evidence import evidence
from cuecard.graph.live_turn import LiveTurn
from cuecard.language.evidence import Evidence
from cuecard.language.facts import AMOUNTS, Fact, find_facts, numbers_in, tokens
from cuecard.language.sentences import SENTENCE_END
from cuecard.replies.candidates import FilledReply

GENERATIVE_CHARACTERS = 40
GENERATIVE_WORDS = 6
NEAR_DUPLICATE = 0.8
CLOSE = 0.65
"""The similarity from which a candidate may say all that a draft says, so that it is worth a call to ask."""
NEAREST = 5
MOST_FOLLOW_UPS = 4
REPEATS = "it nearly repeats an earlier reply"
NOT_OFFERED = "it was not among the replies offered"
NO_FIRST = "the reply that it follows was not sent"


def word_for_word(draft: str, candidates: list[FilledReply], log: Composition) -> list[Reply]:
    """The candidate that the draft repeats, but for case, spacing and its closing stop, if there is one."""

    def bare(text: str) -> str:
        return " ".join(text.casefold().replace("’", "'").split()).rstrip(".!。！")

    same = next((c for c in candidates if not c.generative and bare(c.reply.text) == bare(draft)), None)
    if same:
        log.chosen, log.quality = [same.id], "high"
    return [same.reply] if same else []


def is_any_close(turn: LiveTurn, candidates: list[FilledReply]) -> bool:
    """Whether a candidate is near the draft, or was written for this moment but was not shown to `plan`."""
    nearest = candidates[0]
    if not (candidates := [c for c in candidates if c.generative or _has_its_figures(turn, c.reply.text)]):
        return False
    own, responses = turn.definition.responses_of(turn.record.guidelines), turn.definition.responses
    unseen = [c for c in candidates if c.generative or c.about or c.reply.source == "tool"]
    if any(c is nearest or c.reply.source == "tool" or c.reply.response in own for c in unseen):
        return True
    embedder = turn.resources.embedder
    signals = [
        signal
        for c in candidates[:NEAREST]
        if c.reply.response
        for signal in responses[c.reply.response].signals
    ]
    try:
        vectors = embedder.embed([*(c.reply.text for c in candidates[:NEAREST]), *signals])
    except ModelError:
        return True  # Only the chat model can tell.
    return bool((vectors @ embedder.embed([turn.state["draft"]])[0]).max() >= CLOSE)


def _has_its_figures(turn: LiveTurn, reply: str) -> bool:
    """Whether a reply has every amount and day of the draft. If not, it cannot say all of it."""
    return not any(fact.kind in (*AMOUNTS, "date") for fact in unsaid(turn, turn.state["draft"], reply))


def completed(turn: LiveTurn, choice: FilledReply, fields: Any) -> Reply | str:
    """The reply with its generative fields filled, or why it must be dropped."""
    if not choice.generative:
        return choice.reply
    values, known = {}, evidence(turn.dialogue)
    if isinstance(fields, list):
        fields = {
            str(each.get("name")).strip("«»"): each.get("value") for each in fields if isinstance(each, dict)
        }
    for name in choice.generative:
        value = fields.get(name) if isinstance(fields, dict) else None
        text = " ".join(str(value).split()) if isinstance(value, str | int | float) else ""
        if not tokens(text):
            return f"generative.{name} was not filled"
        if not _is_short_phrase(text):
            return f"generative.{name} is more than a short phrase"
        facts = find_facts(text, turn.dialogue.now, turn.dialogue.locale)
        one_fact = len(facts) == 1 and facts[0].text == text and known.holds(facts[0])
        if not (one_fact or known.says(text)):
            return f"generative.{name} cannot be traced to the conversation or an observation"
        values[name] = text
    try:
        return turn.dialogue.render(choice.reply.response or "", None, **choice.values, generative=values)
    except RenderError as error:
        return str(error)


def _is_short_phrase(text: str) -> bool:
    goes_on = SENTENCE_END.search(text.rstrip(".!?")) or "; " in text or "；" in text
    return len(text) <= GENERATIVE_CHARACTERS and len(text.split()) <= GENERATIVE_WORDS and not goes_on


def unsaid(turn: LiveTurn, text: str, others: str) -> list[Fact]:
    """The numbers, times and ids of `text` that `others` does not state."""
    stated = Evidence(turn.dialogue.now, turn.dialogue.locale).including(others)
    return [
        fact for fact in find_facts(text, turn.dialogue.now, turn.dialogue.locale) if not stated.holds(fact)
    ]


def contradicts(turn: LiveTurn, reply: str, draft: str, together: str) -> bool:
    """Whether `reply` has a value of its own where the draft has another that nothing in `together` says."""

    def differing(text: str, others: str) -> set[str]:
        """The sorts of value that only `text` has. "At 8" is in "8 to 6", though that is no time."""
        figures = {n.readings[0] for n in numbers_in(others, turn.dialogue.locale)}
        return {
            "date" if fact.kind in ("date", "datetime") else "number"
            for fact in unsaid(turn, text, others)
            if fact.kind not in ("time", "range") or not _has_hours(turn, fact, others, figures)
        }

    return bool(differing(reply, draft) & differing(draft, together))


def _shares_a_value(turn: LiveTurn, reply: str, draft: str) -> bool:
    return len(unsaid(turn, draft, reply)) < len(find_facts(draft, turn.dialogue.now, turn.dialogue.locale))


def _has_hours(turn: LiveTurn, fact: Fact, text: str, figures: set[Any]) -> bool:
    """Whether `text` gives a time's numbers as bare figures, with no time of its own to differ from it."""
    own = {n.readings[0] for n in numbers_in(fact.text, turn.dialogue.locale)}
    exact = any(
        f.kind in ("time", "range") and len(f.readings) == 1
        for f in find_facts(text, turn.dialogue.now, turn.dialogue.locale)
    )
    return bool(own) and own <= figures and not exact


def repeats(turn: LiveTurn, follow_up: str, first: str) -> bool:
    """Whether a follow-up says again what the first reply said. Another value in the same words is news."""
    if unsaid(turn, follow_up, first):
        return False
    if " ".join(tokens(follow_up)) in " ".join(tokens(first)):
        return True
    try:
        vectors = turn.resources.embedder.embed([follow_up, first])
    except ModelError:
        return False
    return bool(vectors[0] @ vectors[1] >= NEAR_DUPLICATE)


def take_selection(
    turn: LiveTurn, candidates: list[FilledReply], answer: dict[str, Any], follow_ups: list[str]
) -> list[Reply]:
    """As much of the model's selection as the rules allow."""
    log, quality = turn.record.compositions[-1], str(answer.get("quality")).lower()
    strict = log.mode == "strict"
    log.quality = "high" if quality == "high" else "partial" if quality == "partial" else "low"
    if log.quality == "low" or (log.quality == "partial" and not strict):
        _drop(log, answer.get("choice"), f"the model rated the match as {log.quality}")
        return []
    names = [answer.get("choice"), *(follow_ups[:MOST_FOLLOW_UPS] if strict else [])]
    for name in follow_ups:
        if strict and name not in names:
            _drop(log, name, f"only {MOST_FOLLOW_UPS} follow-ups are sent")
    kept, replies = _sayable(turn, candidates, names, answer.get("fields")), list[Reply]()
    together = " ".join(reply.text for reply in kept.values())
    for position, (name, reply) in enumerate(kept.items()):
        # A reply that says only a part, such as the prices of a sum, has other figures as a matter of course.
        # So has a tool's whole list.
        is_result = reply.response in turn.definition.responses and shows_a_result(
            turn.dialogue, reply.response
        )
        is_part = (
            (log.quality == "partial" or is_result)
            and not any(choice.about for choice in candidates if choice.id == name)
            and _shares_a_value(turn, reply.text, turn.state["draft"])
        )
        # A passage of the author's documents is true whatever the draft says.
        is_exempt = is_part or reply.source == "quote"
        if not is_exempt and contradicts(turn, reply.text, turn.state["draft"], together):
            _drop(log, name, "it contradicts the draft's numbers")
        elif replies or not position:
            replies.append(reply)
            log.chosen.append(name)
        else:
            _drop(log, name, NO_FIRST)
    return replies


def _sayable(
    turn: LiveTurn, candidates: list[FilledReply], names: list[Any], fields: Any
) -> dict[str, Reply]:
    """The named candidates that can be completed. A follow-up stands only after its first reply."""
    log, kept = turn.record.compositions[-1], dict[str, Reply]()
    for position, name in enumerate(names):
        choice = next((choice for choice in candidates if choice.id == name), None)
        if choice is None:
            _drop(log, name, NOT_OFFERED)
            continue
        if choice.id in kept:
            continue
        reply = NO_FIRST if position and not kept else completed(turn, choice, fields)
        if isinstance(reply, str):
            _drop(log, choice.id, reply)
        elif any(repeats(turn, reply.text, first.text) for first in kept.values()):
            _drop(log, choice.id, REPEATS)
        else:
            kept[choice.id] = reply
    return kept


def _drop(log: Composition, name: Any, why: str) -> None:
    """Record why a reply that the model named is not sent. The first reason stands."""
    if not name:
        return
    if not any(candidate.id == str(name) for candidate in log.candidates):
        log.candidates.append(Candidate(id=str(name)))
    for candidate in log.candidates:
        if candidate.id == str(name):
            candidate.dropped = candidate.dropped or why
