"""Puts together the commands for one message."""

from dataclasses import dataclass, replace

from cuecard.core.commands import (
    ApprovedReply,
    CancelFlow,
    ChitChat,
    Clarify,
    Command,
    SearchAndReply,
    SetSlot,
    SkipQuestion,
    StartFlow,
)
from cuecard.language.reader import answers, choices
from cuecard.language.reader.message import tokens_of
from cuecard.language.reader.parsed import AGREEING, ParsedMessage
from cuecard.language.reader.parts import MessagePart, parts_of
from cuecard.language.reader.talk import ORDERS
from cuecard.language.reader.unclear import nearest
from cuecard.language.situation import Option

NOT_PLAIN = "it may be a yes, but is not a plain one"


@dataclass(frozen=True)
class Reading:
    commands: list[Command]
    """What the message asks for."""
    sure: bool
    """The whole message is accounted for, so a chat model need not be asked."""
    why: str
    """What was left in doubt, or that nothing was."""


def read(parsed: ParsedMessage) -> Reading:
    commands = _reply_to_confirmation(parsed) if parsed.situation.confirming else _commands(parsed)
    parsed.doubt("nothing was understood", not commands)
    why = "; ".join(dict.fromkeys(parsed.doubts)) or "every word is accounted for"
    return Reading(commands, not parsed.doubts, why)


def _reply_to_confirmation(parsed: ParsedMessage) -> list[Command]:
    """Only a plain yes is read as a yes. What may be another kind of yes is never read as a no."""
    asked = parsed.situation.asked
    if asked and parsed.consent.plain:
        return [SetSlot(asked, True)]
    commands = _commands(parsed)
    if parsed.consent.veto:
        parsed.doubt("a yes stands beside something else", parsed.marks & AGREEING and parsed.answer is None)
        return commands
    parsed.doubt(NOT_PLAIN)
    against = (CancelFlow, SkipQuestion, Clarify) if parsed.may_agree else ()
    return [c for c in commands if not isinstance(c, against) and getattr(c, "slot", "") != asked]


def _commands(parsed: ParsedMessage) -> list[Command]:
    asked, text = parsed.asked, parsed.source.text.strip()
    forced = bool(asked and asked.step and asked.step.force_slot_filling)
    if asked and text and (asked.slot.verbatim or (forced and asked.slot.type in ("text", "any"))):
        return [SetSlot(asked.name, text)]
    if not parsed.situation.confirming and (
        option := choices.by_label(parsed.source, tokens_of(parsed.clauses))
    ):
        return _chosen(parsed, option)
    if not parsed.content:
        return _talk(parsed)
    if (chosen := _choice(parsed)) is not None:
        return chosen
    if asked and asked.type == "text" and "code" in asked.roles and text.isdecimal():
        # Asked for a code, bare digits are that code, though another slot may take numbers.
        return [SetSlot(asked.name, text)]
    parts = [MessagePart(None, parsed.content)] if forced else parts_of(parsed)
    if prose := answers.prose(parsed, parts):
        return prose
    commands = [command for part in parts for command in _part(parsed, part)]
    if len(commands) > 1 and all(isinstance(command, SearchAndReply) for command in commands):
        commands = commands[: parsed.answer is not None]
    return _with_talk(parsed, commands) or nearest(parsed)


def _talk(parsed: ParsedMessage) -> list[Command]:
    """A message that is nothing but yes, no, thanks and their like."""
    asked, acts, situation = parsed.asked, parsed.acts, parsed.situation
    if asked and parsed.wants_answer and parsed.answer is not None and not acts & {"handoff", "repeat"}:
        return [SetSlot(asked.name, parsed.answer)]
    if order := next((act for act in ORDERS if act in acts), None):
        return _order(parsed, order)
    if not acts:
        return _choice(parsed) or nearest(parsed)
    if len(situation.offered) == 1 and parsed.answer and not situation.confirming:
        parsed.doubt("thanks may not accept the offer", "thanks" in acts and "yes" not in acts)
        return _chosen(parsed, situation.offered[0])
    if situation.flow and "refusal" in acts and "yes" not in acts:
        parsed.doubt("it is not said what is refused")
        return [CancelFlow()]
    if asked and "no" in acts and asked.step and asked.step.optional:
        return [SkipQuestion()]
    parsed.doubt(
        "it does not answer the question", asked and (parsed.wants_answer or acts - {"greeting", "thanks"})
    )
    parsed.doubt(
        "it may accept an offer", situation.offered and acts & AGREEING and not acts & {"no", "goodbye"}
    )
    return [ChitChat()]


def _order(parsed: ParsedMessage, order: str) -> list[Command]:
    situation = parsed.situation
    words = [token for token in tokens_of(parsed.clauses) if token.has(order)]
    if order == "cancel" and situation.confirming and all(word.stem in parsed.form.verbs for word in words):
        parsed.doubt("'cancel' may be a yes or a no")
        return []
    if order in ("handoff", "skip") or not situation.flow:
        # The author's own flow or answer for these words comes before the built-in one.
        subject = parsed.subjects.of(parsed.clauses)
        if subject and subject.sure and not subject.refused:
            return _part(parsed, MessagePart(subject, parsed.clauses))
    if order == "cancel" and not situation.flow and parsed.acts & {"no", "thanks", "goodbye"}:
        return [ChitChat()]
    parsed.doubt(
        f"'{order}' may not be meant",
        len(parsed.acts & {*ORDERS, "yes"}) > 1
        or (order == "skip" and parsed.wants_answer)
        or "hedge" in parsed.marks,
    )
    return [] if order == "skip" and not situation.asked else [ORDERS[order]]


def _choice(parsed: ParsedMessage) -> list[Command] | None:
    """An offered option, named by its words, its position or its details. None if it is no choice."""
    asked, clauses, offered = parsed.asked, parsed.content or parsed.clauses, parsed.situation.offered
    if parsed.wants_answer or not clauses or any(clause.asks for clause in clauses):
        return None
    tokens = tokens_of(clauses)
    if every := answers.every_value(parsed, tokens):
        return every
    if not offered or parsed.acts & ORDERS.keys() or (parsed.answer is False and len(offered) == 1):
        return None
    numeric = bool(
        asked and (asked.type in ("int", "float", "time") or any(w[0].isdigit() for w in asked.choices if w))
    )
    if not (found := choices.choose(parsed.source, tokens, parsed.form, numeric=numeric)):
        return None
    options, whole = found
    # A flow that is named with its values, or a declared value among others, is read in the usual way.
    filling = parsed.fill(clauses)
    declared = filling.commands and asked and asked.type != "text"
    if (declared and len(options) != 1) or (not whole and (filling.commands or parsed.subjects.of(clauses))):
        return None
    parsed.doubt("there is more than a choice", not whole)
    return _chosen(parsed, options[0]) if len(options) == 1 else []


def _chosen(parsed: ParsedMessage, option: Option) -> list[Command]:
    if not option.commands:
        # A button with no payload stands for its own words.
        reading = read(ParsedMessage(parsed.knowledge, option.label, replace(parsed.situation, offered=())))
        parsed.doubt(reading.why, not reading.sure)
        return reading.commands
    flows = {command.flow for command in option.commands if isinstance(command, StartFlow)}
    return [] if flows & parsed.situation.blocked else [*option.commands]


def _part(parsed: ParsedMessage, part: MessagePart) -> list[Command]:
    subject, situation = part.subject, parsed.situation
    if not subject:
        return _question(parsed, part) if part.asks else answers.values(parsed, part.clauses)
    name = subject.topic.name
    if subject.refused:
        parsed.doubt(f"{name} is refused")
        return [CancelFlow()] if name == situation.flow and parsed.answer is None else []
    if subject.topic.kind == "answer":
        parsed.doubt(f"{name} is only likely", not subject.sure)
        return [SearchAndReply(), ApprovedReply(name)]
    if name == situation.flow and not any(clause.has("another") for clause in part.clauses):
        if parsed.answer or parsed.fill(part.clauses).commands:
            return answers.values(parsed, part.clauses)
        parsed.doubt(f"{name} is already open")
    parsed.doubt(f"{name} is only likely", not subject.sure)
    if name == situation.recent_flow and not parsed.form.confirms:
        filling = parsed.fill(part.clauses)
        if filling.commands and filling.clean:
            return filling.commands
    return parsed.start(name, tokens_of(part.clauses))


def _question(parsed: ParsedMessage, part: MessagePart) -> list[Command]:
    """A question that no answer fits. If it is the whole message, `nearest` has more to offer."""
    parsed.doubt("no answer fits the question")
    plain = all(
        token.carrier or token.has("asking", "inquiry", "how_to") for token in tokens_of(part.clauses)
    )
    beside = len(part.clauses) < len(parsed.content) and not plain
    return [SearchAndReply()] if beside or (parsed.wants_answer and parsed.answer is not None) else []


def _with_talk(parsed: ParsedMessage, commands: list[Command]) -> list[Command]:
    """Put the message's yes, no or cancel in front of what its other clauses ask for."""
    asked, situation = parsed.asked, parsed.situation
    first = next((at for at, command in enumerate(commands) if isinstance(command, StartFlow)), len(commands))
    own = [command for command in commands[:first] if not isinstance(command, SearchAndReply | ApprovedReply)]
    changes = [command for command in own if not parsed.holds(command)]
    others = [command for at, command in enumerate(commands) if at >= first or command not in own]
    # "I changed my mind" cancels only when it stands alone.
    mere = any(clause.acts and clause.has("change") and clause.has("cancel") for clause in parsed.clauses)
    orders = parsed.acts & ORDERS.keys() - ({"cancel"} if mere else set())
    parsed.doubt("it asks for several things", orders)
    if "handoff" in orders:
        return [*changes, ORDERS["handoff"]]
    if "cancel" in orders and situation.flow and not changes:
        return [CancelFlow(), *others]
    if asked and parsed.wants_answer and not (situation.confirming and changes):
        if parsed.answer is not None:
            return [SetSlot(asked.name, parsed.answer), *changes, *others]
        parsed.doubt("it is neither a yes nor a no", own or parsed.acts & {"yes", "no"})
    elif len(situation.offered) == 1 and "yes" in parsed.acts:
        offer = _chosen(parsed, situation.offered[0]) if parsed.answer else []
        if not offer or offer[0] not in commands:
            parsed.doubt("the yes may be to the offer")
            return [*offer, *commands]
    return commands
