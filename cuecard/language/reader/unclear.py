"""What to do with a message of which nothing was understood."""

from cuecard.core.commands import ChitChat, Clarify, Command, SearchAndReply
from cuecard.language.reader.message import tokens_of
from cuecard.language.reader.parsed import ParsedMessage
from cuecard.language.reader.talk import ORDERS

NEAR_SCORE = 0.2
NEAR, VERY_NEAR = 0.35, 0.5
"""Likenesses at which a topic is worth offering: as a rule, and when something else is expected."""
MAX_OFFERED = 3


def nearest(parsed: ParsedMessage) -> list[Command]:
    """The kind of talk that it resembles, a choice of topics, a search, or nothing."""
    parsed.doubt("no example is close")
    clauses, situation = parsed.content or parsed.clauses, parsed.situation
    if not clauses:
        return []
    words = [word for clause in clauses for word in clause.words]
    if words and all(word.has("doubt", "please") for word in words):
        return [ChitChat()]
    if len(words) == 1 and words[0].has("asking") and situation.said:
        return [ORDERS["repeat"]]
    verdict = parsed.subjects.verdict(clauses)
    best, asks = verdict.topic, any(clause.asks for clause in clauses)
    refuses = any(clause.has("refusal", "cancel") for clause in clauses)
    if best.kind == "talk" and best.name != "other" and verdict.likely:
        if best.name not in ORDERS:
            return [] if parsed.asked else [ChitChat()]
        if verdict.sure and not (refuses and best.name != "cancel"):
            return [ORDERS[best.name]]
    least = VERY_NEAR if parsed.asked or best.kind == "talk" else NEAR
    near = [
        topic.name
        for topic, match in verdict.ranked[:MAX_OFFERED]
        if topic.kind != "talk" and match.score >= NEAR_SCORE and match.likeness >= least
        if topic.kind == "answer" or not (refuses or topic.name in (*situation.blocked, situation.flow))
    ]
    if near and (asks or not parsed.asked or len(tokens_of(clauses)) > 2):
        return [Clarify(tuple(near))]
    if asks or (clauses[-1].queried and not parsed.asked):
        return [SearchAndReply()]
    return [ChitChat()] if parsed.acts & {"thanks", "goodbye"} and not (parsed.asked or near) else []
