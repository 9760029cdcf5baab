"""Answers that are kept as typed: free text, and values that only their slot's type can check."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, takewhile

from cuecard.core.commands import Command, SetSlot
from cuecard.core.errors import UnreadableError
from cuecard.language.reader.forms import Blank, is_among
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, asks, has, is_han, is_queried
from cuecard.language.reader.parsed import ParsedMessage, Reading
from cuecard.language.times import find_times
from cuecard.language.values import coerce

FREE_TEXT = "free text is for a model to read"
WRITTEN = ("email", "phone", "pattern", "money")
LONGEST_FRAME = 12


def exact(parsed: ParsedMessage, asked: Blank) -> Reading | None:
    """The message as it stands, if the slot takes any, or less its frame, if its type can check it."""
    text, is_forced = parsed.text.strip(), asked.step and asked.step.force_slot_filling
    leaves = not parsed.clauses and parsed.acts == {"cancel"}
    if text and ((asked.slot.verbatim and (is_forced or not leaves)) or (is_forced and asked.type == "text")):
        return Reading([SetSlot(asked.name, text)])
    if asked.slot.sensitive and asked.type == "text" and len(text.split()) == 1 and parsed.clauses:
        # One word with a digit in it can be nothing but the secret, and no model need see it.
        is_sure = any(map(str.isdigit, text)) and not any(map(is_han, text))
        return Reading([SetSlot(asked.name, text)]).doubt(FREE_TEXT, not is_sure)
    is_checked = asked.slot.type in WRITTEN or _may_be_past_date(parsed, asked)
    return _checked(parsed, asked) if is_checked and parsed.clauses else None


def _may_be_past_date(parsed: ParsedMessage, asked: Blank) -> bool:
    """The 85 of "3 March 85" is a year only where a past date is asked for, and the flow takes no hour."""
    has_hour = any(blank.type in ("time", "datetime") for blank in parsed.form.blanks.values())
    if asked.slot.type != "date" or asked.slot.prefer != "past" or has_hour or parsed.moments("past"):
        return False
    return bool(find_times(parsed.text, parsed.situation.now, parsed.situation.locale, fragments=True))


def _checked(parsed: ParsedMessage, asked: Blank) -> Reading | None:
    """The longest end of the message that the slot's type accepts. After unknown words it is a guess."""
    for first in range(min(len(parsed.tokens), LONGEST_FRAME if asked.slot.type in WRITTEN else 1)):
        lead, value = parsed.tokens[:first], _unframed(parsed, parsed.tokens, first)
        if has(lead, *TURNING) or asks(lead) or any(token.code or token.word.isdigit() for token in lead):
            break
        with suppress(UnreadableError):
            coerce(asked.slot, value, parsed.situation.now, parsed.situation.locale)
            left = [t for t in lead if not (t.has(*NEUTRAL, "opener") or is_among(t.base, asked.hints))]
            found = Reading([SetSlot(asked.name, value)]).leave(left)
            found.guesses = found.commands if left else ()
            return found.doubt("it may correct another answer", has(lead, "change"))
    return None


def _unframed(parsed: ParsedMessage, tokens: Sequence[Token], first: int) -> str:
    """What is written after the frame that ends at `first`, and before a closing "please"."""
    tail = [*takewhile(lambda t: t.has("stop", "courtesy", "thanks") and not t.name, tokens[:first:-1])]
    is_cut = has(tail, "courtesy", "thanks") or tokens[-1] is not parsed.tokens[-1]
    text = parsed.text[tokens[first].before.end : tokens[-len(tail) - 1].end if is_cut else None]
    return text.lstrip(" :：,，" * bool(first)).strip()


def bare(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> Reading | None:
    """A text as typed, less a frame that announces it. None for a sentence that announces none."""
    if asked.slot.type == "list":
        listed = [] if asks(tokens) else items(parsed, [token for token in tokens if token in parsed.content])
        return Reading([SetSlot(asked.name, listed)], False, FREE_TEXT) if listed else None
    is_title = parsed.text.istitle() and not is_queried(tokens)
    first = 0 if is_title or asks(tokens) else _announced(parsed, asked, tokens)
    is_relation = asked.type == "name" and tokens[-1].has("relation")  # "My mum" gives no name.
    if is_relation or (not (first or is_title) and _is_sentence(parsed, tokens)):
        return None
    # A name ends with its clause: "my name is Ann Lee and I live in Leeds".
    names = [*takewhile(lambda token: token.name, tokens[first:])]
    rest = tokens[first + len(names) :]
    is_ended = first and names and has(rest[:1], "stop", "joiner") and not rest[0].after.name
    value = parsed.written(names) if is_ended else _unframed(parsed, tokens, first)
    return Reading([SetSlot(asked.name, value)], False, FREE_TEXT)


def _announced(parsed: ParsedMessage, asked: Blank, tokens: Sequence[Token]) -> int:
    """Where the text begins, after "my name is", or after "it's" if a name or a code follows."""
    first, is_named = 0, False
    for at, token in enumerate(tokens[:-1], 1):
        is_hint = is_among(token.base, asked.hints) and token.stem not in parsed.form.verbs
        if token.name or not (is_hint or token.carrier or token.has("quoting", "copula", "opener")):
            break
        is_named, after = is_named or is_hint, token.after
        is_value = parsed.is_name(after) or after.value or is_han(after.word)
        if after.opens and ((is_named and token.has("copula")) or (token.has("quoting") and is_value)):
            first = at
    return first


def _is_sentence(parsed: ParsedMessage, tokens: Sequence[Token]) -> bool:
    """Whether the words state, ask or order something. A bare answer only names something."""
    words = [token for token in tokens if not token.has("courtesy", "opener", "stop")]
    if len(words) < 2 or asks(tokens):
        return asks(tokens)
    is_order = words[0].stem in parsed.form.verbs or words[0].has("change", "viewing")
    has_verb = any(token.has("clause", "request", "wish", "refusal") and not token.name for token in words)
    is_led = words[0].has("preposition") and parsed.is_name(words[1])
    return is_order or has_verb or is_led or is_queried(tokens)


def sentence(parsed: ParsedMessage, asked: Blank) -> Reading:
    """A sentence that nothing else explains. It answers a question for prose, and may answer another."""
    commands: list[Command] = [SetSlot(asked.name, parsed.text.strip())] * (asked.takes != "name")
    return Reading(commands, False, FREE_TEXT, guesses=[] if asked.takes == "prose" else commands)


def items(parsed: ParsedMessage, tokens: Sequence[Token]) -> list[str]:
    """The things in a list such as "skis, a tent and golf clubs"."""
    words = [t for t in tokens if t.name or not t.has("courtesy", "thanks", "determiner", "frame")]
    runs = groupby(words, lambda token: token.has("stop", "joiner"))
    return [parsed.written([*run]) for is_gap, run in runs if not is_gap]
