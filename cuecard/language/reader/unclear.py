"""What to do with a message of which nothing was understood."""

from cuecard.core.commands import ChitChat, Clarify, Command, SearchAndReply
from cuecard.language.reader.message import tokens_of
from cuecard.language.reader.scene import Scene
from cuecard.language.reader.talk import ORDERS

NEAR_SCORE = 0.2
NEAR, VERY_NEAR = 0.35, 0.5
"""Likenesses at which a topic is worth offering: as a rule, and when something else is expected."""
MAX_OFFERED = 3


def nearest(scene: Scene) -> list[Command]:
    """The kind of talk that it resembles, a choice of topics, a search, or nothing."""
    scene.doubt("no example is close")
    clauses, situation = scene.content or scene.clauses, scene.situation
    if not clauses:
        return []
    words = [word for clause in clauses for word in clause.words]
    if words and all(word.has("doubt", "please") for word in words):
        return [ChitChat()]
    if len(words) == 1 and words[0].has("asking") and situation.said:
        return [ORDERS["repeat"]]
    verdict = scene.subjects.verdict(clauses)
    best, asks = verdict.topic, any(clause.asks for clause in clauses)
    refuses = any(clause.has("refusal", "cancel") for clause in clauses)
    if best.kind == "talk" and best.name != "other" and verdict.likely:
        if best.name not in ORDERS:
            return [] if scene.asked else [ChitChat()]
        if verdict.sure and not (refuses and best.name != "cancel"):
            return [ORDERS[best.name]]
    least = VERY_NEAR if scene.asked or best.kind == "talk" else NEAR
    near = [
        topic.name
        for topic, match in verdict.ranked[:MAX_OFFERED]
        if topic.kind != "talk" and match.score >= NEAR_SCORE and match.likeness >= least
        if topic.kind == "answer" or not (refuses or topic.name in (*situation.blocked, situation.flow))
    ]
    if near and (asks or not scene.asked or len(tokens_of(clauses)) > 2):
        return [Clarify(tuple(near))]
    if asks or (clauses[-1].queried and not scene.asked):
        return [SearchAndReply()]
    return [ChitChat()] if scene.acts & {"thanks", "goodbye"} and not (scene.asked or near) else []
