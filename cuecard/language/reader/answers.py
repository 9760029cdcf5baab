"""Answers to the question at hand: options, typed values, corrections and free text."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from cuecard.core.commands import AddItem, CancelFlow, Command, RemoveItem, SetSlot, StartFlow
from cuecard.core.errors import UnreadableError
from cuecard.language.reader.choices import OptionMatch
from cuecard.language.reader.filling import SlotFilling, same
from cuecard.language.reader.forms import Blank
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, asks, has, is_queried
from cuecard.language.reader.parsed import TYPED, Finding, ParsedMessage
from cuecard.language.situation import Option
from cuecard.language.values import coerce


def option(parsed: ParsedMessage, tokens: Sequence[Token]) -> list[Option] | None:
    """The offered options that the words describe. None if they are about something else."""
    if not parsed.situation.offered or parsed.wants_answer or asks(tokens):
        return None
    if parsed.answer is False and len(parsed.situation.offered) == 1:
        return None
    match = OptionMatch(parsed, tokens)
    return match.options if match.refers and all(token.has(*TURNING) for token in match.left) else None


def no_choice(parsed: ParsedMessage) -> Finding | None:
    """For "which colours are there?". The slot's rejection lists the choices."""
    asked, singular = parsed.asked, parsed.source.lexicon.singular
    if not asked or asked.slot.type != "categorical":
        return None
    words = [t for t in parsed.content if not (t.carrier or t.has("asking", "inquiry"))]
    is_about_slot = all(singular(t.word) in asked.title or t.has("option") for t in words)
    if words and is_about_slot and asks(parsed.content):
        return Finding([SetSlot(asked.name, parsed.source.text.strip())], ["it asks for the choices"])
    return None


def every_value(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    """For "both" or "all": each offered value of the asked slot, in a run of its own or in one list."""
    asked, flow = parsed.asked, parsed.situation.flow
    if not (asked and flow and has(tokens, "all")) or parsed.wants_answer:
        return None
    found = _on_offer(parsed, asked)
    is_miscounted = len(found) != 2 and has(tokens, "both")
    if not found or is_miscounted or not all(token.has("all") for token in parsed.fill(tokens).left):
        return None
    if asked.slot.type == "list":
        items = [item for value in found for item in (value if isinstance(value, list) else [value])]
        return Finding([SetSlot(asked.name, items)])
    runs: list[Command] = [c for value in found for c in (StartFlow(flow), SetSlot(asked.name, value))]
    return Finding(runs[1:])


def _on_offer(parsed: ParsedMessage, asked: Blank) -> list[object]:
    offered = [c for each in parsed.situation.offered for c in each.commands if isinstance(c, SetSlot)]
    return [c.value for c in offered if c.slot == asked.name] or [*dict.fromkeys(asked.choices.values())]


def values(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    """Values for the open flow or the one just ended. Beside other words, only if they will be read back."""
    situation, filling = parsed.situation, parsed.fill(tokens)
    is_read_back = _will_confirm(parsed) and not filling.stray
    if asks(tokens) or parsed.takes_back or not filling.commands or (filling.left and not is_read_back):
        return None
    is_second = has(tokens, "another") or (has(tokens[:1], "joiner") and not situation.flow)
    if situation.confirming or (parsed.form.confirms and not situation.flow):
        if is_second and not has(tokens, "change"):
            start = StartFlow(situation.flow or situation.recent_flow or "")
            return Finding([start, *filling.commands], ["it may be a second request"])
        if parsed.may_agree or not parsed.corrects:
            return None
    return _changes(parsed, tokens, filling)


def _will_confirm(parsed: ParsedMessage) -> bool:
    return parsed.form.confirms and parsed.asked is not None and not parsed.situation.confirming


def _changes(parsed: ParsedMessage, tokens: Sequence[Token], filling: SlotFilling) -> Finding:
    """The values that are news, and each reason why they may not be meant."""
    situation, given = parsed.situation, [c for c in filling.commands if isinstance(c, SetSlot)]
    news = [c for c in given if c.slot == situation.asked or not same(c.value, parsed.values.get(c.slot))]
    found = Finding([*(news or given)], [*filling.doubts], not filling.left)
    found.doubt("nothing changes", not news).doubt(
        "it may be a question", is_queried(tokens) and not _is_offer(tokens)
    )
    found.doubt("a clause gives no value", len(parsed.clauses) > len(filling.placed))
    if not situation.flow:
        return found.doubt(
            "it may go on to another flow", parsed.acts & {"yes", "ok"} or parsed.form.confirms
        )
    is_answer = parsed.corrects or any(command.slot == situation.asked for command in given)
    found.doubt("the no may be to this value", "no" in parsed.acts and not situation.confirming)
    return found.doubt("the question is not answered", not is_answer)


def _is_offer(tokens: Sequence[Token]) -> bool:
    return has(tokens, "request", "change", "joiner")


def repair(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    """Words about the open flow that give no value: "don't send it", or "change the amount"."""
    filling = parsed.fill(tokens)
    if not parsed.situation.flow or filling.placed or asks(tokens):
        return None
    against = [token for token in filling.left if token.has("cancel", "refusal", "negator")]
    names_flow = has(against, "cancel") or any(token.stem in parsed.form.verbs for token in tokens)
    if against and names_flow and all(token in against or token.carrier for token in filling.left):
        return Finding([CancelFlow()] if parsed.answer is None else [], ["the flow may be refused"])
    return _cleared(parsed, tokens, filling)


def _cleared(parsed: ParsedMessage, tokens: Sequence[Token], filling: SlotFilling) -> Finding | None:
    words = {parsed.source.lexicon.singular(token.word) for token in tokens}
    named = [
        b for b in parsed.form.blanks.values() if b.title & words and parsed.values.get(b.name) is not None
    ]
    if len(named) == 1 and has(tokens, "change", "no") and all(token.has("no") for token in filling.left):
        return Finding([SetSlot(named[0].name, None)], [f"no new value is given for {named[0].name}"])
    return None


def list_edit(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    """ "Add a tent" or "remove the skis", when the open flow has one list of texts with items in it."""
    lists = [b for b in parsed.form.blanks.values() if b.slot.type == "list" and parsed.values.get(b.name)]
    lead = [*takewhile(lambda token: token.has(*NEUTRAL, "add", "remove") and not token.name, tokens)]
    if len(lists) != 1 or not parsed.situation.flow or not has(lead, "add", "remove") or lead == tokens:
        return None
    return _edit(parsed, lists[0], tokens[len(lead) :], adds=has(lead, "add"))


def _edit(parsed: ParsedMessage, blank: Blank, rest: Sequence[Token], *, adds: bool) -> Finding:
    given = [c.value for c in parsed.fill(rest).commands if isinstance(c, SetSlot) and c.slot == blank.name]
    items = _items(parsed, rest) if blank.type == "text" else [item for own in given for item in own]
    if adds:
        return Finding([AddItem(blank.name, item) for item in items], ["free text is for a model to read"])
    held = [[old for old in parsed.values[blank.name] if _names(item, old)] for item in items]
    return Finding([RemoveItem(blank.name, own[0]) for own in held if len(own) == 1], ["an item is named"])


def _names(part: object, item: object) -> bool:
    return set(str(part).casefold().split()) <= set(str(item).casefold().split())


def _items(parsed: ParsedMessage, tokens: Sequence[Token]) -> list[str]:
    groups: list[list[Token]] = [[]]
    for token in tokens:
        if token.has("stop", "joiner"):
            groups.append([])
        elif token.name or not (
            token.has("courtesy", "thanks") or (token.has("determiner", "frame") and not groups[-1])
        ):
            groups[-1].append(token)
    return [parsed.source.written(group) for group in groups if group]


def whole_value(parsed: ParsedMessage) -> Finding | None:
    """The whole message, if the asked slot's own type can read it: an email address, or a date in German."""
    asked, text, situation = parsed.asked, parsed.source.text.strip(), parsed.situation
    if not asked or asked.type in ("text", "name", *TYPED) or asked.slot.type == "list":
        return None
    try:
        coerce(asked.slot, text, situation.now, situation.locale)
    except UnreadableError:
        return None
    return Finding([SetSlot(asked.name, text)])


def free_text(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> Finding:
    """A text exactly as typed, less only a frame that announces it and a courtesy after it."""
    text = parsed.source.text.strip()
    is_secret = asked.slot.sensitive and len(text.split()) == 1
    if asked.slot.type == "list":
        value: object = _items(parsed, [token for token in tokens if token in parsed.content])
    else:
        value = text if is_secret else _unframed(parsed, asked, tokens)
    # A secret that is one word with a digit in it can be nothing else, and no model need see it.
    is_sure = is_secret and asked.type == "text" and text.isascii() and any(map(str.isdigit, text))
    found = Finding([SetSlot(asked.name, value)] if value else [])
    return found.doubt("free text is for a model to read", not is_sure)


def _unframed(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> str:
    text, first = parsed.source.text, _after_frame(parsed, asked, tokens)
    words = list(tokens[first:])
    end = len(text) if tokens[-1:] == parsed.tokens[-1:] else words[-1].start
    if not asked.slot.sensitive:
        end = min(end, _before_manners(parsed, words, is_framed=first > 0))
    if not first:
        return text[:end].strip()
    # In "to Mia at her office" it is not known where the name ends.
    is_name = words[0].name and not tokens[first - 1].has("copula", "quoting")
    if is_name and any(t.start < end and not (t.name or t.has("link", "stop")) for t in words):
        return ""
    return text[tokens[first - 1].end : end].lstrip(" :：,，").strip()


def _after_frame(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> int:
    """Where the text begins, after "my name is", "it's" or the word that the author puts before it."""
    first, is_named, verbs = 0, False, parsed.form.verbs
    for at, (token, after) in enumerate(pairwise(() if parsed.source.text.istitle() else tokens)):
        is_verb = token.stem in verbs or token.word[0] in verbs
        is_hint = parsed.source.lexicon.singular(token.word) in asked.hints and not is_verb
        if token.name or not (
            is_verb or is_hint or token.carrier or token.has("quoting", "copula", "opener")
        ):
            break
        is_named |= is_hint
        is_cue = not (asked.learned | asked.ends).isdisjoint((token.word, token.word[-1]))
        is_announced = token.has("copula") if is_named else token.has("preposition", "frame") and after.name
        is_quoted = token.has("quoting") and (
            parsed.source.is_name(after) or not re.fullmatch("[a-z]+", after.word)
        )
        first = at + 1 if after.opens and (is_cue or is_announced or is_quoted) else first
    return first


def _before_manners(parsed: ParsedMessage, words: list[Token], *, is_framed: bool) -> int:
    """Where the text ends: before a "please", and in a frame, before the clause that follows a name."""
    text = parsed.source.text
    names = len([*takewhile(lambda token: token.name, words)])
    if is_framed and names and all(token.has("stop", "joiner") for token in words[names : names + 1]):
        return words[names - 1].end if not any(token.name for token in words[names + 1 :][:1]) else len(text)
    tail = [*takewhile(lambda t: t.has("stop", "courtesy", "thanks") and not t.name, reversed(words[1:]))]
    is_polite = any(
        not token.has("stop")
        and (token.has("thanks") or (token.has("courtesy") and token.opens and len(tail) < len(words)))
        for token in tail
    )
    return words[-len(tail) - 1].end if is_polite else len(text)
