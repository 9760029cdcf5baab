"""Answers to the question at hand: values, corrections, choices and free text."""

from collections.abc import Sequence
from itertools import takewhile

from cuecard.core.commands import CancelFlow, Command, SetSlot, StartFlow
from cuecard.language.reader.filling import SlotFilling, fill
from cuecard.language.reader.message import Clause, Token, tokens_of
from cuecard.language.reader.parsed import ParsedMessage, runs
from cuecard.language.reader.parts import MessagePart
from cuecard.language.reader.placing import Setting
from cuecard.language.reader.talk import ORDERS


def values(parsed: ParsedMessage, clauses: Sequence[Clause]) -> list[Command]:
    """Values for the open flow, the one just ended, or the one on offer."""
    situation, tokens = parsed.situation, tokens_of(clauses)
    if parsed.answer and len(situation.offered) == 1 and not parsed.wants_answer:
        match situation.offered[0].commands:
            case (StartFlow(flow),):
                return parsed.start(flow, tokens)
    filling = parsed.fill(clauses)
    parsed.note(filling, set())
    _widen(parsed, tokens, filling)
    if parsed.may_agree and (filling.left or filling.loose or clauses[0].has("joiner")):
        return []  # Beside what may be a yes, this is a remark or a second request, and no correction.
    if not filling.commands:
        return _without_values(parsed, tokens, filling) if situation.flow and not filling.stray else []
    corrects = bool(parsed.marks & {"change", "no"})
    flow = situation.flow or situation.recent_flow or ""
    if not situation.flow:
        if filling.left or filling.loose:
            return []
        parsed.doubt("it may go on to another flow", parsed.answer and not corrects)
        if parsed.form.confirms:
            parsed.doubt(f"it may be another run of {flow}", not corrects or "another" in parsed.marks)
            if not corrects:
                return parsed.start(flow, tokens) if parsed.marks & {"joiner", "another"} else []
    elif parsed.asked and not (parsed.wants_answer or corrects):
        parsed.doubt("the question is not answered", not _answered(parsed, filling))
    news = [command for command in filling.commands if not parsed.holds(command)]
    return [*(news or filling.commands), *runs(flow, filling.again)]


def _widen(parsed: ParsedMessage, tokens: list[Token], filling: SlotFilling) -> None:
    """An answer in ordinary words runs to its end: "wake up" and "pizza with olives" are not cut short."""
    asked = parsed.asked
    if (
        not asked
        or asked.slot.type != "text"
        or asked.roles & {"person", "place", "code"}
        or not filling.loose
    ):
        return
    if len(filling.commands) == 1 and _answered(parsed, filling):
        first = min(
            tokens.index(token)
            for token in (*filling.loose, *filling.left)
            if not token.has("negator", "refusal")
        )
        filling.commands = [SetSlot(asked.name, _trimmed(parsed, tokens[first:]))]


def _trimmed(parsed: ParsedMessage, tokens: list[Token]) -> str:
    """The words as written, without the stops and manners around them."""
    while tokens and tokens[-1].has("stop", "thanks", "please"):
        tokens = tokens[:-1]
    words = [token for token in tokens if not token.has("stop")]
    return parsed.source.written(words) if words else ""


def _answered(parsed: ParsedMessage, filling: SlotFilling) -> bool:
    return any(getattr(command, "slot", None) == parsed.situation.asked for command in filling.commands)


def _without_values(parsed: ParsedMessage, tokens: list[Token], filling: SlotFilling) -> list[Command]:
    """Words about the open flow that give no value: "don't send it", or "change the amount"."""
    stems = {token.stem for token in tokens if not token.carrier}
    against = [token for token in tokens if token.has("cancel", "refusal", "negator")]
    if against and set(filling.left) <= set(against) and parsed.answer is None:
        stops = any(token.has("cancel") for token in against) or stems & parsed.form.verbs
        return [CancelFlow()] if stops else []
    if any(token.has("change", "no") for token in tokens) and all(t.has("no", "vague") for t in filling.left):
        filled = [blank for blank in parsed.form.blanks.values() if parsed.values.get(blank.name) is not None]
        named = [blank for blank in filled if stems.intersection(blank.title)]
        named = named or [blank for blank in filled if blank.hints & stems - parsed.form.verbs]
        if len(named) == 1:
            parsed.doubt(f"no new value is given for {named[0].name}")
            return [SetSlot(named[0].name, None)]
    return []


def every_value(parsed: ParsedMessage, tokens: Sequence[Token]) -> list[Command]:
    """For "both" or "all": each offered value of the asked slot, in a run of its own or in one list."""
    asked, flow = parsed.asked, parsed.situation.flow
    if not (asked and flow and any(token.has("all") for token in tokens)) or parsed.wants_answer:
        return []
    if not all(t.has("all") or t.carrier or parsed.form.knows(t, parsed.source.lexicon) for t in tokens):
        return []
    offered = [c for option in parsed.situation.offered for c in option.commands if isinstance(c, SetSlot)]
    found = [c.value for c in offered if c.slot == asked.name] or [*dict.fromkeys(asked.choices.values())]
    if len(found) != 2 and any(token.has("both") for token in tokens):
        return []
    if found and asked.slot.type == "list":
        return [
            SetSlot(
                asked.name, [v for value in found for v in (value if isinstance(value, list) else [value])]
            )
        ]
    return runs(flow, [[SetSlot(asked.name, value)] for value in found])[1:]


def prose(parsed: ParsedMessage, parts: list[MessagePart]) -> list[Command]:
    """The answer to a question for a note or an address: all of it but the words that lead up to it."""
    asked, flow = parsed.asked, parsed.situation.flow
    if not asked or asked.slot.type == "list" or "prose" not in asked.roles or parsed.acts & ORDERS.keys():
        return []
    subjects = [part.subject for part in parts if part.subject]
    if any(part.asks for part in parts) or any(
        s.refused or (s.sure and s.topic.name != flow) for s in subjects
    ):
        return []
    if parsed.marks & {"change", "remove"}:
        # It may be about an earlier answer.
        earlier = fill(
            parsed.source, tokens_of(parsed.content), Setting(parsed.form, parsed.values, correcting=True)
        )
        if earlier.commands and not earlier.left:
            parsed.doubt("it may be the text")
            return earlier.commands
    tokens = tokens_of(parsed.clauses[parsed.clauses.index(parsed.content[0]) :])
    lead = list(
        takewhile(lambda token: token.carrier or parsed.form.knows(token, parsed.source.lexicon), tokens)
    )
    cued = [
        at
        for at, token in enumerate(lead)
        if token.has("quoting") or ("end" in asked.roles and token.phrase in asked.cues)
    ]
    text = _trimmed(parsed, tokens[cued[-1] + 1 :] if cued else tokens)
    parsed.doubt("any words could be the text")
    return [SetSlot(asked.name, text)] if text else []
