"""Answers to the question at hand: typed values, corrections and free text."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise, takewhile

from cuecard.core.commands import AddItem, CancelFlow, Command, RemoveItem, SetSlot, StartFlow
from cuecard.core.errors import UnreadableError
from cuecard.language.reader.filling import same
from cuecard.language.reader.forms import Blank, is_among
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, asks, has, is_han, is_queried
from cuecard.language.reader.parsed import ParsedMessage, PartReading
from cuecard.language.values import coerce

FREE_TEXT = "free text is for a model to read"
WRITTEN = ("email", "phone", "pattern", "money")
LONGEST_FRAME = 12


def exact(parsed: ParsedMessage, asked: Blank) -> PartReading | None:
    """The message as it stands, if the slot takes any, or less its frame, if its type can check it."""
    text, is_forced = parsed.source.text.strip(), asked.step and asked.step.force_slot_filling
    leaves = not parsed.clauses and parsed.acts == {"cancel"}
    if text and ((asked.slot.verbatim and (is_forced or not leaves)) or (is_forced and asked.type == "text")):
        return PartReading([SetSlot(asked.name, text)])
    if asked.slot.sensitive and asked.type == "text" and len(text.split()) == 1 and parsed.clauses:
        # One word with a digit in it can be nothing but the secret, and no model need see it.
        is_sure = any(map(str.isdigit, text)) and not any(map(is_han, text))
        return PartReading([SetSlot(asked.name, text)]).doubt(FREE_TEXT, not is_sure)
    return _typed(parsed, asked) if asked.slot.type in WRITTEN and parsed.clauses else None


def _typed(parsed: ParsedMessage, asked: Blank) -> PartReading | None:
    """The longest end of the message that the slot's type accepts. After unknown words it is a guess."""
    for first in range(min(len(parsed.tokens), LONGEST_FRAME)):
        lead, value = parsed.tokens[:first], _between(parsed, parsed.tokens, first)
        left = [t for t in lead if not (t.has(*NEUTRAL, "opener") or is_among(t.base, asked.hints))]
        if has(lead, *TURNING) or asks(lead) or any(token.code or token.word.isdigit() for token in lead):
            break
        with suppress(UnreadableError):
            coerce(asked.slot, value, parsed.situation.now, parsed.situation.locale)
            commands: list[Command] = [SetSlot(asked.name, value)]
            doubts = ["it may correct another answer"] * has(lead, "change")
            return PartReading(commands, doubts, left, commands if left else ())
    return None


def _between(parsed: ParsedMessage, tokens: Sequence[Token], first: int) -> str:
    """What is written after the frame that ends at `first`, and before a closing "please"."""
    tail = [*takewhile(lambda t: t.has("stop", "courtesy", "thanks") and not t.name, tokens[:first:-1])]
    is_cut = has(tail, "courtesy", "thanks") or tokens[-1] is not parsed.tokens[-1]
    end = tokens[-len(tail) - 1].end if is_cut else None
    text = parsed.source.text[tokens[first - 1].end if first else 0 : end]
    return text.lstrip(" :：,，" * bool(first)).strip()


def text(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> PartReading | None:
    """A text as typed, less a frame that announces it. None for a sentence that does not announce one."""
    if asked.slot.type == "list":
        items = _items(parsed, [token for token in tokens if token in parsed.content])
        return None if asks(tokens) or not items else PartReading([SetSlot(asked.name, items)], [FREE_TEXT])
    is_title = parsed.source.text.istitle() and not is_queried(tokens)
    first = 0 if is_title else _announced(parsed, asked, tokens)
    if not (first or is_title) and _is_sentence(parsed, tokens):
        return None
    if asked.type == "name" and tokens[-1].has("relation"):
        return None  # "My mum" says who, and gives no name.
    names = [*takewhile(lambda token: token.name, tokens[first:])]
    rest = tokens[first + len(names) :]
    # A name ends with its clause: "my name is Ann Lee and I live in Leeds".
    is_ended = first and names and has(rest[:1], "stop", "joiner") and not any(t.name for t in rest[1:2])
    value = parsed.source.written(names) if is_ended else _between(parsed, tokens, first)
    return PartReading([SetSlot(asked.name, value)], [FREE_TEXT])


def _announced(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> int:
    """Where the text begins, after "my name is", or after "it's" if a name or a code follows."""
    first, is_named = 0, False
    for at, (token, after) in enumerate(pairwise(tokens), 1):
        is_hint = is_among(token.base, asked.hints) and token.stem not in parsed.form.verbs
        if token.name or not (is_hint or token.carrier or token.has("quoting", "copula", "opener")):
            break
        is_named |= is_hint
        is_value = parsed.source.is_name(after) or after.value or is_han(after.word)
        if after.opens and ((is_named and token.has("copula")) or (token.has("quoting") and is_value)):
            first = at
    return 0 if asks(tokens) else first


def _is_sentence(parsed: ParsedMessage, tokens: Sequence[Token]) -> bool:
    """Whether the words state, ask or order something. A bare answer only names something."""
    words = [token for token in tokens if not token.has("courtesy", "opener", "stop")]
    leads = len(words) > 1 and (words[0].stem in parsed.form.verbs or words[0].has("change", "viewing"))
    is_led = has(words[:1], "preposition") and any(map(parsed.source.is_name, words[1:2]))
    has_verb = len(words) > 1 and any(
        t.has("clause", "request", "wish", "refusal") and not t.name for t in words
    )
    return leads or is_led or has_verb or asks(tokens) or (is_queried(tokens) and len(words) > 1)


def sentence(parsed: ParsedMessage, asked: Blank) -> PartReading:
    """A sentence that nothing else explains. It answers a question for prose, and may answer another."""
    commands: list[Command] = [SetSlot(asked.name, parsed.source.text.strip())] * (asked.takes != "name")
    return PartReading(commands, [FREE_TEXT], guesses=[] if asked.takes == "prose" else commands)


def asks_for_choices(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> PartReading | None:
    """For "which cards are there?". The question is given as the value, whose rejection lists the choices."""
    words = [token for token in tokens if not (token.carrier or token.has("asking", "inquiry"))]
    names_slot = words and all(token.base in asked.title or token.has("option") for token in words)
    if not (asked.slot.values and names_slot and asks(tokens)):
        return None
    return PartReading([SetSlot(asked.name, parsed.source.text.strip())], ["it asks for the choices"])


def every_value(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> PartReading | None:
    """For "both": each value, in its own run or in one list."""
    says_all = has(tokens, "all") and all(token.has("all") for token in parsed.fill(tokens).left)
    if parsed.wants_answer or not says_all:
        return None
    offered = [c for each in parsed.situation.offered for c in each.commands if isinstance(c, SetSlot)]
    found = [c.value for c in offered if c.slot == asked.name] or [*dict.fromkeys(asked.choices.values())]
    if not found or asks(tokens) or (len(found) != 2 and has(tokens, "both")):
        return None
    if asked.slot.type == "list":
        return PartReading(
            [SetSlot(asked.name, [x for v in found for x in (v if isinstance(v, list) else [v])])]
        )
    start = StartFlow(parsed.situation.flow or "")
    runs: list[Command] = [command for value in found for command in (start, SetSlot(asked.name, value))]
    return PartReading(runs[1:])


def values(parsed: ParsedMessage, tokens: Sequence[Token]) -> PartReading | None:
    """Values for the open flow or the one just ended. Beside other words, they are only guesses."""
    situation, filling = parsed.situation, parsed.fill(tokens)
    given, may_guess = filling.commands, parsed.asked and not filling.stray
    if asks(tokens) or parsed.takes_back or not given or (filling.left and not may_guess):
        return None
    # Once a write is shown or done, a value must be a correction. "Also 20 to Bob" is a new request.
    if situation.confirming or (parsed.form.confirms and not situation.flow):
        is_second = has(tokens, "another") and not has(tokens, "change")
        is_unclear = filling.left and not has(parsed.tokens, "change", "no")
        if parsed.may_agree or not parsed.corrects or is_second or is_unclear:
            return None
    news = [c for c in given if c.slot == situation.asked or not same(c.value, parsed.values.get(c.slot))]
    found = PartReading([*(news or given)], [*filling.doubts], filling.left, given if filling.left else ())
    found.doubt("nothing changes", not news).doubt(
        "a clause gives no value", sum(not all(t.carrier for t in own) for own in parsed.clauses) > len(given)
    )
    found.doubt("it may add to a value", has(tokens, "another"))
    found.doubt("it may be a question", is_queried(tokens) and not has(tokens, "request", "change", "joiner"))
    if not situation.flow:
        return found.doubt(
            "it may go on to another flow", parsed.acts & {"yes", "ok"} or parsed.form.confirms
        )
    found.doubt("the no may be to this value", "no" in parsed.acts and not situation.confirming)
    return found.doubt(
        "the question is open", not (parsed.corrects or any(c.slot == situation.asked for c in given))
    )


def repair(parsed: ParsedMessage, tokens: Sequence[Token]) -> PartReading | None:
    """Words about the open flow that give no value: "don't send it", or "change the amount"."""
    filling = parsed.fill(tokens)
    left = [token for token in filling.left if not token.carrier]
    if not parsed.situation.flow or filling.placed or asks(tokens):
        return None
    names_flow = has(left, "cancel") or any(token.stem in parsed.form.verbs for token in tokens)
    if left and names_flow and all(token.has("cancel", "refusal", "negator") for token in left):
        return PartReading([CancelFlow()] if parsed.answer is None else [], ["the flow may be refused"])
    words = {token.base for token in tokens}
    named = [
        b for b in parsed.form.blanks.values() if b.title & words and parsed.values.get(b.name) is not None
    ]
    is_change = len(named) == 1 and has(tokens, "change", "no") and all(token.has("no") for token in left)
    return PartReading([SetSlot(named[0].name, None)], ["no new value is given"]) if is_change else None


def list_edit(parsed: ParsedMessage, tokens: Sequence[Token]) -> PartReading | None:
    """For "add a tent" or "remove the skis", when the open flow has one list with items in it."""
    lists = [b for b in parsed.form.blanks.values() if b.slot.type == "list" and parsed.values.get(b.name)]
    lead = [*takewhile(lambda token: token.has(*NEUTRAL, "add", "remove") and not token.name, tokens[:-1])]
    if len(lists) != 1 or not parsed.situation.flow or not has(lead, "add", "remove"):
        return None
    name, rest = lists[0].name, tokens[len(lead) :]
    typed = [item for c in parsed.fill(rest).commands if c.slot == name for item in c.value]
    items = _items(parsed, rest) if lists[0].type == "text" else typed
    if has(lead, "add"):
        return PartReading([AddItem(name, item) for item in items], [FREE_TEXT])
    named = [{*str(item).casefold().split()} for item in items]
    held = [[old for old in parsed.values[name] if own <= {*str(old).casefold().split()}] for own in named]
    return PartReading([RemoveItem(name, own[0]) for own in held if len(own) == 1], [FREE_TEXT])


def _items(parsed: ParsedMessage, tokens: Sequence[Token]) -> list[str]:
    groups = (own for is_gap, own in groupby(tokens, lambda token: token.has("stop", "joiner")) if not is_gap)
    kept = [
        [t for t in own if t.name or not t.has("courtesy", "thanks", "determiner", "frame")] for own in groups
    ]
    return [parsed.source.written(own) for own in kept if own]
