"""Which flow or answer some words ask for. Likeness finds it, and the author's own words must bear it out."""

from collections.abc import Sequence
from itertools import pairwise

from cuecard.core.commands import (
    ApprovedReply,
    ChitChat,
    Clarify,
    Command,
    SearchAndReply,
    SetSlot,
    StartFlow,
)
from cuecard.language.reader.filling import SlotFilling
from cuecard.language.reader.forms import FlowForm, is_code
from cuecard.language.reader.knowledge import Knowledge
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, asks, has, is_queried
from cuecard.language.reader.parsed import Finding, ParsedMessage
from cuecard.language.reader.talk import ORDERS
from cuecard.language.reader.topics import TopicMatch

POSSIBLE_SCORE, NEAR_SCORE = 0.1, 0.2
NEAR, VERY_NEAR = 0.35, 0.5
"""Likenesses at which a topic is worth offering: as a rule, and when something else is expected."""
CLOSE = 0.7
"""A likeness at which a text is a rewording of an example."""
MAX_OFFERED = 3


def verdict_of(parsed: ParsedMessage, tokens: Sequence[Token]) -> TopicMatch:
    def written(words: Sequence[Token]) -> str:
        gap = " " if all(token.word.isascii() for token in words) else ""
        return gap.join(token.word for token in words)

    is_as_typed = not any(token.mended for token in tokens)
    verdict = parsed.knowledge.topics.judge(parsed.source.written(tokens) if is_as_typed else written(tokens))
    # Names and figures pull a sentence away from examples that have other ones.
    bare = [token for token in tokens if not (token.name or token.word[0].isdigit() or is_code(token))]
    if not (verdict.sure or verdict.topic.kind == "answer") and 0 < len(bare) < len(tokens):
        second = parsed.knowledge.topics.judge(written(bare))
        return second if second.topic.kind == "flow" and second.margin > verdict.margin else verdict
    return verdict


def request(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    verdict = verdict_of(parsed, tokens)
    if verdict.likely and verdict.topic.kind == "answer":
        return answer(parsed.knowledge, tokens, verdict)
    names = [t.name for t, match in verdict.ranked if t.kind == "flow" and match.score >= POSSIBLE_SCORE]
    forms = {name: parsed.knowledge.forms.of(name) for name in names}
    fillings = {name: SlotFilling(parsed.source, tokens, form, {}) for name, form in forms.items()}
    name, is_clear = _flow_meant(tokens, verdict, forms, fillings) if names else ("", False)
    found = start(parsed, name, tokens, fillings[name]) if name else None
    return found and found.doubt(f"{name} is only likely", not is_clear)


def _flow_meant(
    tokens: Sequence[Token], verdict: TopicMatch, forms: dict[str, FlowForm], fillings: dict[str, SlotFilling]
) -> tuple[str, bool]:
    """The flow that is ordered, or else resembled, or else filled; and whether that is clear."""
    names, stems = [*forms], {token.stem for token in tokens}
    ordered = [name for name in names if not fillings[name].left and orders(tokens, forms[name])]
    best = verdict.topic.name if verdict.likely and verdict.topic.name in names else None
    if len(ordered) == 1 and not (verdict.sure and best != ordered[0]):
        name = ordered[0]
        return name, _is_specific(tokens, forms[name], fillings[name]) and (best or names[0]) == name
    if best and _is_meant(tokens, forms[best], fillings[best], verdict):
        return best, best in ordered or any(map(stems.issuperset, filter(None, forms[best].examples)))
    return next((name for name in names[:2] if _is_evident(tokens, forms[name], fillings[name])), ""), False


def _is_specific(tokens: Sequence[Token], form: FlowForm, filling: SlotFilling) -> bool:
    """Whether it says more than a verb that many things could follow."""
    return (
        bool(filling.placed)
        or sum(not t.carrier or t.stem in form.verbs or t.has("light") for t in tokens) > 1
    )


def _is_evident(tokens: Sequence[Token], form: FlowForm, filling: SlotFilling) -> bool:
    """Whether its values leave little doubt, though no example is close."""
    is_harmless = not (form.confirms or filling.left) and len(tokens) > 2
    is_full = len(filling.commands) > 1 and len(filling.left) < 2 and not asks(tokens)
    return is_full or (bool(filling.commands) and (orders(tokens, form) or is_harmless))


def orders(tokens: Sequence[Token], form: FlowForm) -> bool:
    """Whether it opens with the flow's verb: "set an alarm" does, and "is my alarm set" does not."""
    if not form.confirms and has(tokens[:6], "viewing"):
        return True
    lead = ("preposition", "determiner")
    words = [t for t in tokens if (t.stem in form.verbs and t.opens) or not t.has(*NEUTRAL) or t.has(*lead)]
    words = [token for token in words if token.word.isascii() or not (token.name or token.has(*lead))]
    # In "make a transfer" the noun is the verb.
    first = words[1:2] if has(tokens, "light") and has(words[:1], "determiner") else words[:1]
    first = [*words[:1], *first]
    return not asks(tokens) and any(not form.verbs.isdisjoint((t.stem, t.word[0])) for t in first)


def _is_meant(tokens: Sequence[Token], form: FlowForm, filling: SlotFilling, verdict: TopicMatch) -> bool:
    """Likeness alone cannot tell "block" from "unblock", nor an order from a question about one."""
    words = [token for token in tokens if not token.carrier]
    if not form.confirms:
        return verdict.sure or not (words and words[0] in filling.left and not asks(tokens))
    if asks(tokens):
        return not filling.left and verdict.ranked[0][1].likeness >= CLOSE
    is_bare = len(words) == len(tokens) == 1 and not orders(tokens, form)
    return bool(words) and words[0] not in filling.left and not is_bare


def start(parsed: ParsedMessage, name: str, tokens: Sequence[Token], filling: SlotFilling) -> Finding | None:
    """A flow with the values that the words give it. A value that has no slot may change the request."""
    situation, form = parsed.situation, parsed.knowledge.forms.of(name)
    if (
        name in situation.blocked
        or has(filling.left, *TURNING)
        or (filling.stray and form.confirms and _is_timed(parsed, form))
    ):
        return None
    runs = _for_each(parsed, tokens, form, filling) or [filling.commands]
    commands = [command for run in runs for command in (StartFlow(name), *run)]
    found = Finding(commands, [*filling.doubts], not (filling.left or filling.stray))
    is_about_last = asks(tokens) and not filling.commands and name != situation.recent_flow
    found.doubt("it may be about the last answer", is_about_last and any(situation.recent.values()))
    found.doubt("a value has no slot", filling.stray)
    found.doubt("a word may be a value", _may_hide_text(parsed, tokens, form, filling))
    if name == situation.recent_flow and filling.commands and not form.confirms and len(runs) == 1:
        found.commands = filling.commands  # A search that is named again keeps its other values.
    return found.doubt(
        f"{name} is at hand already", name in (situation.flow, situation.recent_flow) and not filling.commands
    )


def _may_hide_text(
    parsed: ParsedMessage, tokens: Sequence[Token], form: FlowForm, filling: SlotFilling
) -> bool:
    """Whether a word of an example may be a value, as the "jazz" of "play some jazz" is."""
    lacks_text = any(b.type == "text" and b not in filling.placed.values() for b in form.blanks.values())
    words = {
        parsed.source.lexicon.singular(t.word) for t in tokens if not (t.carrier or t.stem in form.verbs)
    }
    return lacks_text and bool(words & form.words - form.purpose)


def _is_timed(parsed: ParsedMessage, form: FlowForm) -> bool:
    """Whether it is wanted for another day, from a flow that would do it now."""
    today = parsed.situation.now.date()
    has_day = any(blank.type in ("date", "datetime") for blank in form.blanks.values())
    return not has_day and any(m.kind == "date" and m.readings != (today,) for m in parsed.source.moments())


def _for_each(
    parsed: ParsedMessage, tokens: Sequence[Token], form: FlowForm, filling: SlotFilling
) -> list[list[Command]]:
    """For "block both cards": a run for each declared value of the slot that is named."""
    words = [token for token in tokens if not token.carrier]
    nouns = {parsed.source.lexicon.singular(noun.word) for word, noun in pairwise(words) if word.has("all")}
    named = [b for b in form.blanks.values() if nouns & b.title and b not in filling.placed.values()]
    return [[*filling.commands, SetSlot(b.name, value)] for b in named[:1] for value in b.slot.values]


def answer(knowledge: Knowledge, tokens: Sequence[Token], verdict: TopicMatch) -> Finding | None:
    """An answer is sure if its examples have every word. With no model, one word in three may be new."""
    name = verdict.topic.name
    known = knowledge.forms.of_answer(name)
    words = [
        token
        for token in tokens
        if not (token.carrier or token.has("asking", "inquiry", *knowledge.lexicon.acts))
    ]
    left = [
        t.word for t in words if t.stem not in known and (t.word.isascii() or not known.issuperset(t.word))
    ]
    spare = verdict.sure and len(left) == 1 and left[0].isascii()
    if len(left) * 3 > len(words) + spare or (len(left) > 1 and not verdict.sure):
        return None
    found = Finding([SearchAndReply(), ApprovedReply(name)], whole=not left)
    return found.doubt(f"nothing explains '{' '.join(left[:5])}'", left).doubt(
        f"{name} is only likely", not verdict.sure
    )


def nearest(parsed: ParsedMessage) -> Finding:
    """For words that were not understood: the talk that they resemble, topics to choose from, or a search."""
    tokens = parsed.content or parsed.tokens
    if not tokens:
        return Finding([])
    verdict, commands = verdict_of(parsed, tokens), list[Command]()
    best, is_question = verdict.topic, any(map(asks, parsed.clauses))
    near = _near(parsed, tokens, verdict)
    if _is_parting(parsed, verdict):
        return Finding([ChitChat()])
    if best.kind == "talk" and best.name != "other" and verdict.likely:
        commands = _resembled(parsed, verdict)
    elif near and (is_question or not parsed.asked or len(tokens) > 2):
        commands = [Clarify(tuple(near))]
    elif is_question or (is_queried(tokens) and not parsed.asked):
        commands = [SearchAndReply()]
    elif parsed.acts & {"thanks", "goodbye"} and not parsed.asked:
        commands = [ChitChat()]
    return Finding(commands, ["no example is close"], whole=False)


def _near(parsed: ParsedMessage, tokens: Sequence[Token], verdict: TopicMatch) -> list[str]:
    situation, refuses = parsed.situation, has(tokens, "refusal", "cancel")
    least = VERY_NEAR if parsed.asked or verdict.topic.kind == "talk" else NEAR
    return [
        topic.name
        for topic, match in verdict.ranked[:MAX_OFFERED]
        if topic.kind != "talk" and match.score >= NEAR_SCORE and match.likeness >= least
        if topic.kind == "answer" or not (refuses or topic.name in (*situation.blocked, situation.flow))
    ]


def _is_parting(parsed: ParsedMessage, verdict: TopicMatch) -> bool:
    """Whether a clause beside thanks, praise or a goodbye is a clear match to the examples of those."""
    tokens, situation = parsed.content, parsed.situation
    is_open = situation.flow or len(parsed.clauses) != 1 or asks(tokens) or has(tokens, "request", "contrast")
    has_value = any(token.name or token.word[0].isdigit() for token in tokens)
    is_talk = (
        verdict.sure and verdict.topic.kind == "talk" and verdict.topic.name in ("thanks", "goodbye", "ok")
    )
    if verdict.topic.name == "ok" and (situation.offered or has(tokens, *TURNING)):
        return False
    return is_talk and has(parsed.tokens, "thanks", "goodbye", "no", "ok") and not (is_open or has_value)


def _resembled(parsed: ParsedMessage, verdict: TopicMatch) -> list[Command]:
    name = verdict.topic.name
    if name not in ORDERS:
        return [] if parsed.asked else [ChitChat()]
    is_denied = name != "cancel" and has(parsed.tokens, "refusal", "cancel")
    return [ORDERS[name]] if verdict.sure and not is_denied else []
