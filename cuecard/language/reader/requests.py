"""Which flow or answer some words ask for. Likeness finds it, and the author's own words must bear it out."""

from collections.abc import Sequence
from itertools import takewhile

from cuecard.core import commands as c
from cuecard.language.numerals import number_words
from cuecard.language.reader.cover import Cover
from cuecard.language.reader.forms import FlowForm, Knowledge, is_among
from cuecard.language.reader.message import NEUTRAL, SELECTING, TURNING, Token, asks, has, is_han, is_queried
from cuecard.language.reader.parsed import ParsedMessage, Reading
from cuecard.language.reader.talk import ORDERS
from cuecard.language.reader.topics import TopicMatch

POSSIBLE_SCORE, NEAR_SCORE, MAX_OFFERED = 0.1, 0.2, 3
NEAR, VERY_NEAR = 0.35, 0.5
"""Likenesses at which a topic is worth offering: as a rule, and when something else is expected."""
SYNONYM, MAX_COMPARED = 0.54, 12
"""The likeness at which a word may mean a declared value, and how many values are compared."""
UNCHANGED, MAX_IDLE = 0.9, 3
"""So many words add nothing to a text if it is this like itself without them."""


def verdict_of(parsed: ParsedMessage, tokens: Sequence[Token]) -> TopicMatch:
    text = " ".join(t.word for t in tokens) if any(t.mended for t in tokens) else parsed.written(tokens)
    return parsed.knowledge.topics.judge(text)


def _weighty(knowledge: Knowledge, text: str, tokens: Sequence[Token], left: list[Token]) -> list[Token]:
    """The words left over, unless the text means the same without them: "attractions (to visit)"."""
    is_value = any(token.value or token.word in number_words("ordinal") for token in left)
    if is_value or has(left, *SELECTING, *TURNING) or not 0 < len(left) <= MAX_IDLE:
        return left
    span = range(tokens[0].start, tokens[-1].end)
    short = "".join(text[at] for at in span if not any(token.start <= at < token.end for token in left))
    whole, query = text[span.start : span.stop], knowledge.embedder.query
    return [] if query(whole) @ query(short) >= UNCHANGED else left


def answer(knowledge: Knowledge, text: str, tokens: Sequence[Token], verdict: TopicMatch) -> Reading | None:
    """An answer whose examples have every word that counts. With no model, one word in three may be new."""
    if not (verdict.likely and verdict.topic.kind == "answer"):
        return None
    name, known = verdict.topic.name, knowledge.answer_stems(verdict.topic.name)
    words = [t for t in tokens if not (t.carrier or t.has("asking", "inquiry", *knowledge.lexicon.acts))]
    left = [t for t in words if not is_among(t.stem, known)]
    left = _weighty(knowledge, text, tokens, left) if verdict.sure else left
    spare = verdict.sure and len(left) == 1 and not is_han(left[0].word)
    if len(left) * 3 > len(words) + spare or (len(left) > 1 and not verdict.sure):
        return None
    found = Reading([c.SearchAndReply(), c.ApprovedReply(name)]).leave(left)
    return found.doubt(f"{name} is only likely", not verdict.sure)


def request(parsed: ParsedMessage, tokens: Sequence[Token]) -> Reading | None:
    """The answer that is asked for, or the flow that is accepted, ordered or resembled."""
    verdict = verdict_of(parsed, tokens)
    if verdict.likely and verdict.topic.kind == "answer":
        return answer(parsed.knowledge, parsed.text, tokens, verdict)
    best = verdict.topic.name if verdict.likely and verdict.topic.kind == "flow" else None
    if parsed.accepted and best in (None, parsed.accepted) and not asks(tokens):
        return _start(parsed, Cover(parsed, tokens, parsed.accepted), is_clear=True)
    names = [t.name for t, match in verdict.ranked if t.kind == "flow" and match.score >= POSSIBLE_SCORE]
    covers = [Cover(parsed, tokens, name) for name in names]
    for cover in covers[:1]:
        # Grammar adds nothing to a wish to see something. Beside a value, or in a write, no word is idle.
        if cover.form.shows and has(tokens, "viewing", "what"):
            idle = ("small", "asking") if cover.blanks else ("small", "asking", "all")
            cover.left = [token for token in cover.left if token.has("others") or not token.has(*idle)]
        if best and not (cover.placed or cover.form.confirms):
            cover.left = _weighty(parsed.knowledge, parsed.text, tokens, cover.left)
    match [cover for cover in covers if orders(tokens, cover.form) and not cover.left]:
        case [cover] if cover.flow == best or not verdict.sure:
            is_clear = cover is covers[0] and (verdict.close or _is_specific(cover))
            return _start(parsed, cover, is_clear=is_clear)
    if best and _is_meant(covers[0], verdict):
        return _start(parsed, covers[0], is_clear=verdict.close)
    return next((_start(parsed, cover, is_clear=False) for cover in covers[:2] if _is_evident(cover)), None)


def orders(tokens: Sequence[Token], form: FlowForm) -> bool:
    """Whether it opens with the flow's verb: "set an alarm" does, and "is my alarm set" does not."""
    if form.shows and has(tokens[:6], "viewing", "what"):
        return True
    lead = ("preposition", "determiner")
    words = [t for t in tokens if (t.stem in form.verbs and t.opens) or not t.has(*NEUTRAL) or t.has(*lead)]
    words = [token for token in words if not (is_han(token.word) and (token.name or token.has(*lead)))]
    # In "make a transfer" the noun is the verb.
    first = words[: 2 if has(tokens, "light") and has(words[:1], "determiner") else 1]
    return not asks(tokens) and any(not form.verbs.isdisjoint((t.stem, t.word[0])) for t in first)


def _is_specific(cover: Cover) -> bool:
    """Whether it has more than a verb. "Let me see" and "which account" ask for no flow."""
    titles = {word for blank in cover.blanks if asks(cover.tokens) for word in blank.title}
    words = [token for token in cover.tokens if token.base not in titles]
    return sum(not token.carrier or token.has("light", "viewing") for token in words) > 1


def _is_meant(cover: Cover, verdict: TopicMatch) -> bool:
    """Likeness alone cannot tell "block" from "unblock", nor an order from a question about one."""
    first = next((token for token in cover.tokens if not token.carrier), None)
    is_own = first is not None and first not in cover.left and not first.has("all")
    if not cover.form.confirms:
        return verdict.sure or is_own or asks(cover.tokens)
    return verdict.close and not cover.left if asks(cover.tokens) else is_own and len(cover.tokens) > 1


def _is_evident(cover: Cover) -> bool:
    """Whether its values leave little doubt, though no example is close: "50 to Mia"."""
    is_full = len(cover.given) > 1 and len(cover.left) < 2 and not asks(cover.tokens)
    return is_full or (bool(cover.given) and orders(cover.tokens, cover.form))


def _start(parsed: ParsedMessage, cover: Cover, *, is_clear: bool) -> Reading | None:
    """A flow with the values that the words give it, unless they refuse it or want a write on another day."""
    situation, form, given = parsed.situation, cover.form, cover.given
    is_later = any(m.kind in ("date", "unclear") and m.value != situation.now.date() for m in cover.stray)
    is_put_off = is_later and form.confirms and not any("date" in blank.type for blank in cover.blanks)
    if cover.flow in situation.blocked or has(cover.left, *TURNING) or is_put_off:
        return None
    found = cover.reading(given).doubt(f"{cover.flow} is only likely", not is_clear)
    if cover.flow == situation.recent_flow and given and not (cover.every or form.confirms):
        del found.commands[0]  # A search that is named again keeps its other values.
    is_at_hand = cover.flow == parsed.flow or (asks(cover.tokens) and any(situation.recent.values()))
    found.doubt("it may be about the flow at hand", is_at_hand and not given)
    return found.doubt("a word may be a value", _may_hide_value(parsed, cover))


def _may_hide_value(parsed: ParsedMessage, cover: Cover) -> bool:
    """Whether a word of the frame may stand for a missing value: "book that", "my cards", "play jazz"."""
    empty = [blank for blank in cover.blanks if blank not in cover.placed.values()]
    words, situation = [token for token in cover.tokens if token not in cover.taken], parsed.situation
    points = has(words, "pointer") and situation.said and not situation.offered
    is_plural = any(t.word != t.base and t.base in b.title for t in words for b in empty if b.slot.values)
    nouns, query = [token for token in words if _is_bare_noun(cover, token)], parsed.knowledge.embedder.query
    general = cover.form.purpose - cover.form.kinds
    is_text = any(b.type == "text" for b in empty) and any(t.base not in general for t in nouns)
    declared = [value for blank in empty for value in blank.slot.values[:MAX_COMPARED]]
    is_synonym = (query(t.word) @ query(value) >= SYNONYM for t in nouns for value in declared)
    return bool(empty and points) or is_plural or is_text or any(is_synonym)


def _is_bare_noun(cover: Cover, token: Token) -> bool:
    """Whether one of the author's words neither takes an object, as a verb does, nor names a slot."""
    after, form = token.after, cover.form
    is_noun_next = after in cover.taken or (after.base in form.purpose and not after.marks)
    may_order = token.stem in form.verbs and (is_noun_next or after.has("pointer") or token.cue == "to")
    is_verb = may_order or (after.has("determiner", "object") and not is_han(token.word))
    # The "tulips" of "a flower, such as tulips" is a hint of the slot, and a value too.
    is_slot = any(token.base in (b.title if b.type == "text" else b.hints) for b in cover.blanks)
    return token.base in cover.known and not (token.carrier or is_verb or is_slot)


def nearest(parsed: ParsedMessage) -> Reading:
    """For words that were not understood: the talk that they resemble, topics to choose from, or a search."""
    tokens, situation, commands = parsed.content, parsed.situation, list[c.Command]()
    verdict, is_question = verdict_of(parsed, tokens), any(map(asks, parsed.clauses))
    best, refuses = verdict.topic, has(tokens, "refusal", "cancel")
    least = VERY_NEAR if parsed.asked or best.kind == "talk" else NEAR
    near = tuple(
        topic.name
        for topic, match in verdict.ranked[:MAX_OFFERED]
        if topic.kind != "talk" and match.score >= NEAR_SCORE and match.likeness >= least
        if topic.kind == "answer" or not (refuses or topic.name in (*situation.blocked, situation.flow))
    )
    if best.kind == "talk" and best.name in ORDERS and verdict.likely:
        commands = [ORDERS[best.name]] * (verdict.sure and (best.name == "cancel" or not refuses))
    elif best.kind == "talk" and best.name != "other" and verdict.likely:
        commands = [] if parsed.asked else [c.ChitChat()]
    elif near and (is_question or not parsed.asked or len(tokens) > 2):
        commands = [c.Clarify(near)]
    elif is_question or (is_queried(tokens) and not parsed.asked):
        commands = [c.SearchAndReply()]
    elif parsed.acts & {"thanks", "goodbye"} and not parsed.asked:
        commands = [c.ChitChat()]
    return Reading(commands, False, "no example is close")


def is_pleasantry(parsed: ParsedMessage) -> bool:
    """Whether nothing is open, and each clause clearly matches the examples of thanks, praise or parting."""
    tokens, situation = parsed.content, parsed.situation
    is_open = situation.flow or (situation.offered and parsed.answer is not False)
    wants = has(tokens, "request", "contrast", "change") or is_queried(tokens) or any(t.value for t in tokens)
    is_turned = has(tokens, *TURNING) and not parsed.acts & {"no", "thanks", "goodbye"}
    is_polite = parsed.acts or has(tokens, "ok", "thanks", "linking")
    if is_open or wants or is_turned or not is_polite or len(parsed.clauses) > 2:
        return False
    # What follows the praise must be more of it: "sounds good buy it" is not.
    ends = ([*takewhile(lambda t: not t.has("ok", "thanks"), own[::-1])][::-1] for own in parsed.clauses)
    parts = [*parsed.clauses, *(end for end in ends if len(end) > 2 and not end[0].carrier)]
    return all(not asks(own) and verdict_of(parsed, own).is_pleasantry for own in parts)
