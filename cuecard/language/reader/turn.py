"""Puts together the commands for one message. A reading is sure only if one rule accounts for all of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from cuecard.core.commands import (
    CancelFlow,
    ChitChat,
    Clarify,
    Command,
    SearchAndReply,
    SetSlot,
    SkipQuestion,
    StartFlow,
)
from cuecard.language.reader import answers, choices, requests
from cuecard.language.reader.filling import SlotFilling
from cuecard.language.reader.forms import Blank
from cuecard.language.reader.message import Token, asks, has, is_queried
from cuecard.language.reader.parsed import AGREEING, TYPED, Finding, ParsedMessage
from cuecard.language.reader.talk import ORDERS
from cuecard.language.situation import Option

NOT_PLAIN = "it may be a yes, but is not a plain one"
SHORT = 8
"""A reply with fewer words that opens with "sorry," corrects something, and is no text."""
MAX_CLAUSES = 8
"""A longer message is judged only as a whole."""


@dataclass(frozen=True)
class Reading:
    commands: list[Command]
    """What the message asks for."""
    sure: bool
    """The whole message is accounted for, so a chat model need not be asked."""
    why: str
    """What was left in doubt, or that nothing was."""


def read(parsed: ParsedMessage) -> Reading:
    found = _reply_to_confirmation(parsed) if parsed.situation.confirming else _message(parsed)
    found.doubt("nothing was understood", not found.commands)
    why = "; ".join(dict.fromkeys(found.doubts)) or "every word is accounted for"
    return Reading(found.commands, not found.doubts, why)


def _reply_to_confirmation(parsed: ParsedMessage) -> Finding:
    """Only a plain yes is read as a yes. What may be another kind of yes is never read as a no."""
    asked = parsed.situation.asked
    if asked and parsed.consent.plain:
        return Finding([SetSlot(asked, True)])
    found = _message(parsed)
    if parsed.consent.veto:
        return found.doubt(
            "a yes stands beside something else", has(parsed.tokens, *AGREEING) and parsed.answer is None
        )
    against = (CancelFlow, SkipQuestion, Clarify) if parsed.may_agree else ()
    found.commands = [
        c for c in found.commands if not isinstance(c, against) and getattr(c, "slot", "") != asked
    ]
    return found.doubt(NOT_PLAIN)


def _message(parsed: ParsedMessage) -> Finding:
    asked = parsed.asked
    if asked and (found := _verbatim(parsed, asked)):
        return found
    if not parsed.situation.confirming and (option := choices.by_label(parsed)):
        return _chosen(parsed, option)
    if not parsed.clauses:
        # A declared value may be a word like "none" or "good".
        found = answers.values(parsed, parsed.tokens) if parsed.wants_typed else None
        return found if found and found.whole else _talk(parsed)
    if asked and asked.slot.sensitive and asked.type == "text" and len(parsed.source.text.split()) == 1:
        return answers.free_text(parsed, asked, parsed.tokens)
    if asked and asked.is_forced and not parsed.wants_answer:
        return _at_hand(parsed, parsed.content) or Finding([])
    return answers.whole_value(parsed) or _with_talk(parsed, _content(parsed))


def _verbatim(parsed: ParsedMessage, asked: Blank) -> Finding | None:
    """The whole message, for a slot that takes it. A bare "cancel" leaves, unless the step is forced."""
    text = parsed.source.text.strip()
    if not text or not (asked.slot.verbatim or (asked.is_forced and asked.type == "text")):
        return None
    leaves = not asked.is_forced and not parsed.clauses and parsed.acts == {"cancel"}
    return _talk(parsed) if leaves else Finding([SetSlot(asked.name, text)])


def _talk(parsed: ParsedMessage) -> Finding:
    """A message that is nothing but yes, no, thanks and their like."""
    asked, acts = parsed.asked, parsed.acts
    if asked and parsed.wants_answer and parsed.answer is not None and not acts & {"handoff", "repeat"}:
        return Finding([SetSlot(asked.name, parsed.answer)]).doubt("it does more", acts & ORDERS.keys())
    if order := next((act for act in ORDERS if act in acts), None):
        return _order(parsed, order)
    if not acts:
        is_text = parsed.wants_text and any(map(str.isalnum, parsed.source.text))
        return answers.free_text(parsed, asked, parsed.tokens) if asked and is_text else Finding([])
    return _remark(parsed)


def _remark(parsed: ParsedMessage) -> Finding:
    """A yes, a no or a courtesy, when no yes or no was asked for."""
    asked, acts, situation = parsed.asked, parsed.acts, parsed.situation
    if len(situation.offered) == 1 and parsed.answer and not situation.confirming:
        found = _chosen(parsed, situation.offered[0])
        return found.doubt("thanks may not accept the offer", "thanks" in acts and "yes" not in acts)
    if situation.flow and "refusal" in acts and "yes" not in acts:
        return Finding([CancelFlow()], ["it is not said what is refused"])
    if asked and "no" in acts and asked.step and asked.step.optional:
        return Finding([SkipQuestion()])
    found = Finding([ChitChat()]).doubt("it hesitates", "doubt" in acts)
    found.doubt(
        "it does not answer the question", asked and (parsed.wants_answer or acts - {"greeting", "thanks"})
    )
    return found.doubt(
        "it may accept an offer", situation.offered and acts & AGREEING and not acts & {"no", "goodbye"}
    )


def _order(parsed: ParsedMessage, order: str) -> Finding:
    situation = parsed.situation
    stems = _stems(parsed.tokens, order)
    if order == "cancel" and situation.confirming and parsed.form.verbs >= stems:
        return Finding([], ["'cancel' may be a yes or a no"])
    if order in ("handoff", "skip") or not situation.flow:
        # The author's own flow or answer for these words comes before the built-in one.
        own = requests.request(parsed, parsed.tokens)
        if own and requests.verdict_of(parsed, parsed.tokens).sure:
            return own
    if order == "cancel" and not situation.flow and parsed.acts & {"no", "thanks", "goodbye"}:
        return Finding([ChitChat()])
    is_mixed = len(parsed.acts & {*ORDERS, "yes", "doubt"}) > 1 or (order == "skip" and parsed.wants_answer)
    # Asked for a job title, "manager" is one.
    is_mixed |= order == "handoff" and parsed.wants_text and len(parsed.tokens) < 2
    found = Finding([] if order == "skip" and not situation.asked else [ORDERS[order]])
    return found.doubt(f"'{order}' may not be meant", is_mixed)


def _stems(tokens: Sequence[Token], mark: str) -> set[str]:
    return {token.stem for token in tokens if token.has(mark)}


def _chosen(parsed: ParsedMessage, option: Option) -> Finding:
    if not option.commands:
        # A button with no payload stands for its own words.
        return _message(ParsedMessage(parsed.knowledge, option.label, replace(parsed.situation, offered=())))
    flows = {command.flow for command in option.commands if isinstance(command, StartFlow)}
    return Finding([] if flows & parsed.situation.blocked else [*option.commands])


def _content(parsed: ParsedMessage) -> Finding:
    """The clauses that are more than talk: as one, or else one by one, or else as the text asked for."""
    tokens, wants_text = parsed.content, parsed.wants_text
    found = answers.no_choice(parsed) or _part(parsed, tokens)
    # Only a clear request displaces the text that was asked for.
    is_guess = (
        found and found.doubts and any(isinstance(c, StartFlow | SearchAndReply) for c in found.commands)
    )
    if found and found.whole and not (wants_text and is_guess and len(tokens) < 4):
        return found.doubt("it may be several questions", sum(map(asks, parsed.clauses)) > 1)
    parts = _parts(parsed) if 1 < len(parsed.clauses) <= MAX_CLAUSES else []
    if wants_text and not _is_aside(parsed, found):
        return _text(parsed, parts)
    if len([part for part in parts if part and part.commands]) > (found is not None):
        return _joined(parsed, parts)
    return found or requests.nearest(parsed)


def _at_hand(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    """What the words do to the question, the offer or the flow at hand."""
    asked = parsed.asked
    if found := answers.every_value(parsed, tokens) or answers.list_edit(parsed, tokens):
        return found
    if (options := answers.option(parsed, tokens)) is not None and not parsed.takes_back:
        if len(options) == 1:
            is_plain = len(parsed.clauses) == 1 and not any(token.mended for token in tokens)
            return _chosen(parsed, options[0]).doubt("there is more than a choice", not is_plain)
        if asked and asked.type == "text":
            return Finding([], ["no one option fits"])
    found = _offered_flow(parsed, tokens) or answers.values(parsed, tokens)
    if found and asked and asked.type not in (*TYPED, "money"):
        found = found if _is_framed(parsed, tokens, found) else None
    return found or answers.repair(parsed, tokens)


def _is_framed(parsed: ParsedMessage, tokens: Sequence[Token], found: Finding) -> bool:
    """A bare answer goes to the text question that was asked, though another slot could take it."""
    is_framed = parsed.corrects or (len(found.commands) > 1 and has(tokens, "preposition"))
    is_framed |= has(tokens[:1], "preposition") and not tokens[0].name
    return (found.whole and is_framed) or _restates(parsed)


def _restates(parsed: ParsedMessage) -> bool:
    """Whether it is the flow's request again with a typed value in it, and so no bare answer."""
    kinds = {mention.kind for mention in parsed.fill(parsed.content).placed}
    return bool(kinds - {"text"}) and requests.orders(parsed.content, parsed.form)


def _offered_flow(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    """A yes to the only offer, with values for that flow."""
    match parsed.situation.offered:
        case [Option(commands=(StartFlow(flow),))] if parsed.answer and not (parsed.asked or asks(tokens)):
            form = parsed.knowledge.forms.after(parsed.situation.said, parsed.knowledge.forms.of(flow))
            filling = SlotFilling(parsed.source, tokens, form, {})
            return None if filling.left else requests.start(parsed, flow, tokens, filling)
    return None


def _part(parsed: ParsedMessage, tokens: Sequence[Token]) -> Finding | None:
    at_hand = _at_hand(parsed, tokens)
    if at_hand and at_hand.whole and (parsed.situation.flow or parsed.situation.offered):
        return at_hand
    found = requests.request(parsed, tokens)
    if found and StartFlow(parsed.situation.flow or "") in found.commands and not has(tokens, "another"):
        found = (
            found.doubt("the flow is open already")
            if parsed.situation.confirming and not parsed.acts
            else None
        )
    if found and at_hand:
        is_anew = found.whole and not has(tokens, "change")
        return (found if is_anew else at_hand).doubt(
            "it has two readings", found.commands != at_hand.commands
        )
    return found or at_hand


def _parts(parsed: ParsedMessage) -> list[Finding | None]:
    """Each clause. One that only has values adds to the flow before it, or is another run of that flow."""
    parts: list[Finding | None] = []
    flow, given = "", set[str]()
    for clause in parsed.clauses:
        more = SlotFilling(parsed.source, clause, parsed.knowledge.forms.of(flow), {})
        slots = {getattr(command, "slot", "") for command in more.commands}
        if slots and not more.left and not asks(clause):
            again = [StartFlow(flow)] if slots & given and not has(clause, "change") else []
            parts.append(Finding([*again, *more.commands]))
        else:
            parts.append(part := _part(parsed, clause))
            is_same = part and part.commands[:1] == [StartFlow(flow)] and not has(clause, "another")
            if part and is_same and given.isdisjoint(getattr(c, "slot", "") for c in part.commands[1:]):
                del part.commands[0]
        for command in parts[-1].commands if parts[-1] else ():
            if isinstance(command, StartFlow):
                flow, given = command.flow, set()
            given.add(getattr(command, "slot", ""))
    return parts


def _joined(parsed: ParsedMessage, parts: list[Finding | None]) -> Finding:
    commands: list[Command] = []
    for clause, part in zip(parsed.clauses, parts, strict=True):
        if part is None and has(clause, "contrast", "negator", "refusal", "qualifier") and commands:
            return requests.nearest(parsed)  # It may take back what came before.
        commands += part.commands if part else [SearchAndReply()] * asks(clause)
    own = [
        c.slot for c in takewhile(lambda c: not isinstance(c, StartFlow), commands) if isinstance(c, SetSlot)
    ]
    return Finding(commands if len(own) == len(set(own)) else [], ["it has several parts"])


def _is_aside(parsed: ParsedMessage, found: Finding | None) -> bool:
    """Whether a reply to a question for a text is something else: a question, a request or a correction."""
    first = parsed.clauses[0]
    is_title = parsed.source.text.istitle() and not is_queried(first)
    if (asks(first) or has(first[:1], "request") or _restates(parsed)) and not is_title:
        return True
    is_correction = all(token.has("change", "stop") for token in first) and len(parsed.tokens) < SHORT
    is_request = (
        found is not None and requests.verdict_of(parsed, parsed.content).sure and has(first[:1], "frame")
    )
    return (
        is_request or (is_correction and len(parsed.clauses) > 1) or bool(parsed.acts & {"cancel", "handoff"})
    )


def _text(parsed: ParsedMessage, parts: list[Finding | None]) -> Finding:
    """The text that was asked for. Clear requests after it are no part of it."""
    assert parsed.asked
    later: list[Command] = []
    count = len(parts)
    while (
        count > 1
        and (part := parts[count - 1])
        and part.whole
        and not isinstance(part.commands[:1] and part.commands[0], SetSlot)
    ):
        later, count = [*part.commands, *later], count - 1
    end = parsed.tokens.index(parsed.clauses[count - 1][-1]) + 1 if count < len(parts) else None
    found = answers.free_text(parsed, parsed.asked, parsed.tokens[:end])
    found.commands += later
    return found


def _with_talk(parsed: ParsedMessage, found: Finding) -> Finding:
    """Put the message's yes, no or cancel in front of what its other clauses ask for."""
    asked, situation, commands = parsed.asked, parsed.situation, found.commands
    changes = bool(commands) and isinstance(commands[0], SetSlot)
    found.doubt("it does several things", parsed.acts & {*ORDERS, "doubt", "refusal"})
    found.doubt("it takes leave too", "goodbye" in parsed.acts and commands != [ChitChat()])
    if "handoff" in parsed.acts:
        found.commands = [*commands[:changes], ORDERS["handoff"]]
    elif "cancel" in parsed.acts and situation.flow and not changes:
        found.put_first([CancelFlow()], CancelFlow, Clarify)
    elif asked and parsed.wants_answer and not (situation.confirming and changes):
        found.doubt(
            "it says more than a yes or a no", any((changes, parsed.answer, parsed.acts & {"yes", "no"}))
        )
        if parsed.answer is not None:
            found.put_first([SetSlot(asked.name, parsed.answer)], Clarify)
    elif (offer := _accepted(parsed)) and offer[0] not in commands:
        found.doubt("the yes may be to the offer").put_first(offer, Clarify, ChitChat)
    return found


def _accepted(parsed: ParsedMessage) -> list[Command]:
    offered = parsed.situation.offered
    return (
        _chosen(parsed, offered[0]).commands
        if len(offered) == 1 and "yes" in parsed.acts and parsed.answer
        else []
    )
