"""Which flow or answer some words ask for. Likeness finds it, and the author's own words must bear it out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from cuecard.core import commands as c
from cuecard.language.names import word_set
from cuecard.language.numerals import number_words
from cuecard.language.reader.filling import SlotFilling
from cuecard.language.reader.forms import Blank, FlowForm, Knowledge, is_among
from cuecard.language.reader.message import (
    NEUTRAL,
    SELECTING,
    TURNING,
    Token,
    asks,
    has,
    is_han,
    is_queried,
    may_be_verb,
)
from cuecard.language.reader.parsed import ParsedMessage, PartReading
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
    is_mended = any(token.mended for token in tokens)
    text = " ".join(token.word for token in tokens) if is_mended else parsed.source.written(tokens)
    verdict, bare = parsed.knowledge.topics.judge(text), [t.word for t in tokens if not t.value]
    if verdict.likely or len(bare) in (0, len(tokens)):
        return verdict
    # Names and figures pull a sentence away from examples that have other ones.
    second = parsed.knowledge.topics.judge(" ".join(bare))
    return second if second.likely and second.topic.kind == "flow" else verdict


def _weighty(knowledge: Knowledge, text: str, tokens: Sequence[Token], left: list[Token]) -> list[Token]:
    """The words left over, unless the text means the same without them: "attractions (to visit)"."""
    is_telling = any(
        t.value or t.has(*SELECTING, *TURNING) or t.word in number_words("ordinal") for t in left
    )
    if is_telling or not 0 < len(left) <= MAX_IDLE:
        return left
    whole = short = text[tokens[0].start : tokens[-1].end]
    for token in reversed(left):
        short = short[: token.start - tokens[0].start] + short[token.end - tokens[0].start :]
    return [] if knowledge.embedder.query(whole) @ knowledge.embedder.query(short) >= UNCHANGED else left


def answer(
    knowledge: Knowledge, text: str, tokens: Sequence[Token], verdict: TopicMatch
) -> PartReading | None:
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
    return PartReading(
        [c.SearchAndReply(), c.ApprovedReply(name)], [f"{name} is only likely"] * (not verdict.sure), left
    )


def request(parsed: ParsedMessage, tokens: Sequence[Token]) -> PartReading | None:
    """The answer that is asked for, or the flow that is accepted, ordered or resembled."""
    verdict = verdict_of(parsed, tokens)
    if verdict.likely and verdict.topic.kind == "answer":
        return answer(parsed.knowledge, parsed.source.text, tokens, verdict)
    names = [t.name for t, match in verdict.ranked if t.kind == "flow" and match.score >= POSSIBLE_SCORE]
    best = verdict.topic.name if verdict.likely and verdict.topic.name in names else None
    if (offer := parsed.accepted) and best in (None, offer) and not asks(tokens):
        form = parsed.knowledge.form(offer, said=parsed.situation.said)
        return _start(parsed, offer, SlotFilling(parsed.source, tokens, form), is_clear=True)
    fillings = {name: SlotFilling(parsed.source, tokens, parsed.knowledge.form(name)) for name in names}
    for name in names[:1]:
        fillings[name].left = _without_idle(parsed, fillings[name], is_likely=name == best)
    ordered = [name for name, own in fillings.items() if orders(tokens, own.form) and not own.left]
    if len(ordered) == 1 and not (verdict.sure and best != ordered[0]):
        is_clear = ordered == names[:1] and (verdict.close or _is_specific(fillings[ordered[0]]))
        return _start(parsed, ordered[0], fillings[ordered[0]], is_clear=is_clear)
    if best and _is_meant(fillings[best], verdict):
        return _start(parsed, best, fillings[best], is_clear=verdict.close)
    evident = (name for name in names[:2] if _is_evident(fillings[name]))
    return next((_start(parsed, name, fillings[name], is_clear=False) for name in evident), None)


def _without_idle(parsed: ParsedMessage, filling: SlotFilling, *, is_likely: bool) -> list[Token]:
    """Grammar adds nothing to a wish to see something. Beside a value, or in a write, no word is idle."""
    tokens, left = filling.tokens, filling.left
    if filling.form.shows and has(tokens, "viewing", "what"):
        idle = ("small", "asking") if filling.form.blanks else ("small", "asking", "all")
        left = [token for token in left if token.has("others") or not token.has(*idle)]
    may_idle = is_likely and not (filling.placed or filling.form.confirms)
    return _weighty(parsed.knowledge, parsed.source.text, tokens, left) if may_idle else left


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


def _is_specific(filling: SlotFilling) -> bool:
    """Whether it has more than a verb. "Let me see" and "which account" ask for no flow."""
    titles = [blank.title for blank in filling.form.blanks.values() if asks(filling.tokens)]
    words = [token for token in filling.tokens if not any(token.base in title for title in titles)]
    return sum(not token.carrier or token.has("light", "viewing") for token in words) > 1


def _is_meant(filling: SlotFilling, verdict: TopicMatch) -> bool:
    """Likeness alone cannot tell "block" from "unblock", nor an order from a question about one."""
    tokens, words = filling.tokens, [token for token in filling.tokens if not token.carrier]
    is_own = bool(words) and words[0] not in filling.left
    if not filling.form.confirms:
        return verdict.sure or is_own or asks(tokens)
    return verdict.close and not filling.left if asks(tokens) else is_own and len(tokens) > 1


def _is_evident(filling: SlotFilling) -> bool:
    """Whether its values leave little doubt, though no example is close: "50 to Mia"."""
    is_full = len(filling.commands) > 1 and len(filling.left) < 2 and not asks(filling.tokens)
    return is_full or (bool(filling.commands) and orders(filling.tokens, filling.form))


def _start(parsed: ParsedMessage, name: str, filling: SlotFilling, *, is_clear: bool) -> PartReading | None:
    """A flow with the values that the words give it, unless they refuse it or want a write on another day."""
    situation, form, given = parsed.situation, filling.form, filling.commands
    is_later = any(m.kind in ("date", "unclear") and m.value != situation.now.date() for m in filling.stray)
    has_day = any(blank.type in ("date", "datetime") for blank in form.blanks.values())
    is_put_off = is_later and form.confirms and not has_day
    if name in situation.blocked or has(filling.left, *TURNING) or is_put_off:
        return None
    taken = [token for m in filling.placed for token in filling.tokens[m.first : m.end]]
    words = [token for token in filling.tokens if not (token.carrier or token in taken)]
    empty = [blank for blank in form.blanks.values() if blank not in filling.placed.values()]
    # "Block both cards" is a run for each declared value.
    each = [b for word, noun in pairwise(words) for b in empty if word.has("all") and noun.base in b.title]
    runs = [[*given, c.SetSlot(b.name, value)] for b in each[:1] for value in b.slot.values] or [given]
    commands = [command for run in runs for command in (c.StartFlow(name), *run)]
    if name == situation.recent_flow and runs == [given] != [[]] and not form.confirms:
        del commands[0]  # A search that is named again keeps its other values.
    points = any(t.has("pointer") and t not in taken for t in filling.tokens) and not situation.offered
    is_aside = asks(filling.tokens) and any(situation.recent.values())
    is_at_hand = is_aside or name in (situation.flow, situation.recent_flow)
    found = PartReading(commands, [*filling.doubts], filling.left)
    found.doubt(f"{name} is only likely", not is_clear)
    found.doubt("it points at something said before", points and situation.said and empty)
    is_plural = any(t.word != t.base and t.base in b.title for t in words for b in empty if b.slot.values)
    found.doubt("it may be about several", is_plural)
    found.doubt("it may be about the flow at hand", is_at_hand and not given)
    return found.doubt("a word may be a value", _may_be_value(parsed, filling, words, empty))


def _may_be_value(
    parsed: ParsedMessage, filling: SlotFilling, words: list[Token], empty: list[Blank]
) -> bool:
    """Whether one of the flow's own words may be a value: "play jazz", or "concert" for `music`."""
    form, query = filling.form, parsed.knowledge.embedder.query
    known = form.words.difference(*(blank.hints for blank in form.blanks.values()))
    own = [token for token in words if token.base in known and token.stem not in form.verbs]
    declared = [value for blank in empty for value in blank.slot.values[:MAX_COMPARED]]
    texts = [blank for blank in empty if blank.type == "text"]
    doubtful = [*own, *_bare_nouns(filling, words, texts)]
    is_text = bool(texts) and any(token.base not in form.purpose for token in doubtful)
    return is_text or any(query(t.word) @ query(value) >= SYNONYM for t in own for value in declared)


def _bare_nouns(filling: SlotFilling, words: list[Token], texts: list[Blank]) -> Iterator[Token]:
    """Nouns that pass for the flow's verb ("are peonies in stock") or a slot's hint ("such as tulips")."""
    form, tokens, lexicon = filling.form, filling.tokens, filling.source.lexicon
    hints = {word for blank in texts for word in blank.hints - blank.title} & form.words
    stems = set(map(lexicon.stem, form.purpose))
    for token in words:
        before = tokens[: tokens.index(token)][-1:]
        if token.marks or token.stem in stems or token.word in word_set("en", "generic"):
            continue
        if token.stem in form.verbs:
            # After "I need" a verb would have its "to".
            is_wanted = any(lexicon.has(f"{t.phrase}to", "frame") for t in before)
            if is_wanted or has(before, "copula") or not may_be_verb(token.word):
                yield token
        elif token.base in hints and not has(before, "determiner"):
            yield token


def nearest(parsed: ParsedMessage) -> PartReading:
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
    return PartReading(commands, ["no example is close"])


def is_pleasantry(parsed: ParsedMessage) -> bool:
    """Whether nothing is open, and each clause clearly matches the examples of thanks, praise or parting."""
    tokens, situation = parsed.content, parsed.situation
    if situation.flow or (situation.offered and parsed.answer is not False) or len(parsed.clauses) > 2:
        return False
    is_plain = not (
        has(tokens, "request", "contrast", "change") or is_queried(tokens) or any(t.value for t in tokens)
    )
    is_turned = has(tokens, *TURNING) and not parsed.acts & {"no", "thanks", "goodbye"}
    is_polite = is_plain and not is_turned and (bool(parsed.acts) or has(tokens, "ok", "thanks", "linking"))
    # What follows the praise must be more of it: "sounds good buy it" is not.
    ends = [
        [*takewhile(lambda token: not token.has("ok", "thanks"), own[::-1])][::-1] for own in parsed.clauses
    ]
    parts = [*parsed.clauses, *(end for end in ends if len(end) > 2 and not end[0].carrier)]
    return is_polite and all(not asks(own) and verdict_of(parsed, own).is_pleasantry for own in parts)
