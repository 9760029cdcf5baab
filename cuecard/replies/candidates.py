"""Approved replies as candidates: filling them, and the rules that no model's choice can override."""

import re
from typing import Any

from cuecard.core.record import Candidate, Reply
from cuecard.core.templates import RenderError
from cuecard.dialogue.guards.guidelines import may_choose, variants
from cuecard.dialogue.guards.slot_evidence import evidence
from cuecard.graph.work import Composing, FilledReply, Work
from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact, find_facts, numbers_in, tokens
from cuecard.stores.documents import Passage

GENERATIVE_CHARACTERS = 40
GENERATIVE_WORDS = 6
NEAR_DUPLICATE = 0.8

_STOP = re.compile(r"[.!?;]\s|[。！？；]")


def fill(work: Work, name: str, score: float | None = None) -> tuple[list[FilledReply], list[Candidate]]:
    """A response's fillings, one for each call of a tool that it reads, and the record of each attempt."""
    dialogue = work.dialogue
    if not may_choose(dialogue, name):
        return [], [Candidate(id=name, score=score, dropped="its flow or guideline is not in force")]
    response = dialogue.definition.responses[name]
    generative = tuple(sorted({path[1] for path in response.paths if path[0] == "generative" and path[1:]}))
    ways, choices, log = variants(dialogue, response), [], []
    for number, (about, values) in enumerate(ways, 1):
        entry = Candidate(id=name if len(ways) == 1 else f"{name}#{number}", score=score)
        try:
            reply = dialogue.render(
                name, None, **values, generative={field: f"«{field}»" for field in generative}
            )
        except RenderError as error:
            entry.dropped = str(error)
        else:
            entry.text = reply.text
            choices.append(FilledReply(entry.id, reply, about if len(ways) > 1 else "", values, generative))
        log.append(entry)
    return choices, log


def cited(work: Work, reply: Reply, source: str) -> Reply:
    reply.text += "\n" + work.dialogue.render("utter_source", None, source=source).text
    reply.metadata["source"] = source
    return reply


def quote(work: Work, passage: Passage) -> Reply:
    return cited(work, Reply(text=passage.text, source="quote"), passage.source)


def take_word_for_word(job: Composing, draft: str) -> bool:
    """Choose the candidate that the draft repeats, but for case, spacing and its closing stop, if any."""

    def bare(text: str) -> str:
        return " ".join(text.casefold().replace("’", "'").split()).rstrip(".!。！")

    same = next((c for c in job.choices if not c.generative and bare(c.reply.text) == bare(draft)), None)
    if same:
        job.replies, job.log.chosen, job.log.quality = [same.reply], [same.id], "high"
    return same is not None


def completed(work: Work, choice: FilledReply, fields: Any, known: Evidence) -> Reply | str:
    """The reply with its generative fields filled, or why it must be dropped."""
    if not choice.generative:
        return choice.reply
    values = {}
    for name in choice.generative:
        value = fields.get(name) if isinstance(fields, dict) else None
        text = " ".join(str(value).split()) if isinstance(value, str | int | float) else ""
        if not tokens(text):
            return f"generative.{name} was not filled"
        if len(text) > GENERATIVE_CHARACTERS or len(text.split()) > GENERATIVE_WORDS or _STOP.search(text):
            return f"generative.{name} is more than a short phrase"
        facts = find_facts(text, work.dialogue.now, work.dialogue.locale)
        one_fact = len(facts) == 1 and facts[0].text == text and known.holds(facts[0])
        if not (one_fact or known.says(text)):
            return f"generative.{name} cannot be traced to the conversation or an observation"
        values[name] = text
    try:
        return work.dialogue.render(choice.reply.response or "", None, **choice.values, generative=values)
    except RenderError as error:
        return str(error)


def unsaid(work: Work, text: str, others: str) -> list[Fact]:
    """The numbers, times and ids of `text` that `others` does not state."""
    stated = Evidence(work.dialogue.now, work.dialogue.locale).including(others)
    return [
        fact for fact in find_facts(text, work.dialogue.now, work.dialogue.locale) if not stated.holds(fact)
    ]


def contradicts(work: Work, reply: str, draft: str, together: str) -> bool:
    """Whether `reply` has a value of its own where the draft has another that nothing in `together` says."""

    def differing(text: str, others: str) -> set[str]:
        """The sorts of value that only `text` has. "At 8" is in "8 to 6", though that is no time."""
        figures = {n.readings[0] for n in numbers_in(others, work.dialogue.locale)}
        return {
            "date" if fact.kind in ("date", "datetime") else "number"
            for fact in unsaid(work, text, others)
            if fact.kind not in ("time", "range") or not _has_hours(work, fact, others, figures)
        }

    return bool(differing(reply, draft) & differing(draft, together))


def _has_hours(work: Work, fact: Fact, text: str, figures: set[Any]) -> bool:
    """Whether `text` gives a time's numbers as bare figures, with no time of its own to differ from it."""
    own = {n.readings[0] for n in numbers_in(fact.text, work.dialogue.locale)}
    exact = any(
        f.kind in ("time", "range") and len(f.readings) == 1
        for f in find_facts(text, work.dialogue.now, work.dialogue.locale)
    )
    return bool(own) and own <= figures and not exact


def repeats(work: Work, follow_up: str, first: str) -> bool:
    """Whether a follow-up says again what the first reply said. Another value in the same words is news."""
    if unsaid(work, follow_up, first):
        return False
    vectors = work.resources.embedder.embed([follow_up, first])
    contained = " ".join(tokens(follow_up)) in " ".join(tokens(first))
    return contained or bool(vectors[0] @ vectors[1] >= NEAR_DUPLICATE)


def take_selection(work: Work, job: Composing, answer: dict[str, Any]) -> None:
    """Keep as much of the model's selection as the rules allow."""
    strict, quality = job.log.mode == "strict", str(answer.get("quality")).lower()
    job.log.quality = "high" if quality == "high" else "partial" if quality == "partial" else "low"
    if job.log.quality == "low" or (job.log.quality == "partial" and not strict):
        return
    names = [answer.get("choice"), *([answer.get("follow_up")] if strict else [])]
    kept: dict[str, Reply] = {}
    for position, name in enumerate(names):
        choice = next((choice for choice in job.choices if choice.id == name), None)
        if choice is None or choice.id in kept or len(kept) < position:
            continue
        reply = completed(work, choice, answer.get("fields"), evidence(work.dialogue))
        if isinstance(reply, str):
            _drop(job, choice.id, reply)
        elif any(repeats(work, reply.text, first.text) for first in kept.values()):
            _drop(job, choice.id, "it nearly repeats the first reply")
        else:
            kept[choice.id] = reply
    together = " ".join(reply.text for reply in kept.values())
    for position, (name, reply) in enumerate(kept.items()):
        if contradicts(work, reply.text, job.draft or "", together):
            _drop(job, name, "it contradicts the draft's numbers")
        elif len(job.replies) == position:
            job.replies.append(reply)
            job.log.chosen.append(name)


def _drop(job: Composing, name: str, why: str) -> None:
    next(candidate for candidate in job.log.candidates if candidate.id == name).dropped = why
