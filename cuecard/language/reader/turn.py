"""Puts together the commands for one message. A reading is sure only if one rule accounts for all of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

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
from cuecard.language.facts import has_question
from cuecard.language.reader import answers, choices, requests
from cuecard.language.reader.filling import SlotFilling
from cuecard.language.reader.forms import Blank
from cuecard.language.reader.message import Token, asks, has, is_queried
from cuecard.language.reader.parsed import AGREEING, ParsedMessage, PartReading
from cuecard.language.reader.talk import ORDERS
from cuecard.language.situation import Option

NOT_PLAIN = "it may be a yes, but is not a plain one"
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
    guesses: Sequence[Command] = ()
    """Those of the commands whose values must be read back to the customer."""


def read(parsed: ParsedMessage) -> Reading:
    found = _reply_to_confirmation(parsed) if parsed.situation.confirming else _message(parsed)
    found.doubt(f"nothing explains '{' '.join(token.word for token in found.left[:5])}'", found.left)
    found.doubt("nothing was understood", not found.commands)
    why = "; ".join(dict.fromkeys(found.doubts)) or "every word is accounted for"
    return Reading(found.commands, not found.doubts, why, found.guesses)


def _reply_to_confirmation(parsed: ParsedMessage) -> PartReading:
    """Only a plain yes is read as a yes. What may be another kind of yes is never read as a no."""
    asked = parsed.situation.asked
    if asked and parsed.consent.plain:
        return PartReading([SetSlot(asked, True)])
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


def _message(parsed: ParsedMessage) -> PartReading:
    if parsed.asked and (found := answers.exact(parsed, parsed.asked)):
        return found
    if not parsed.situation.confirming and (option := choices.by_label(parsed)):
        return _chosen(parsed, option)
    if parsed.clauses:
        return _with_talk(parsed, _content(parsed))
    # A declared value may be a word like "none" or "good".
    found = answers.values(parsed, parsed.tokens) if parsed.asked and parsed.asked.choices else None
    return found if found and not found.left else _talk(parsed)


def _talk(parsed: ParsedMessage) -> PartReading:
    """A message that is nothing but yes, no, thanks and their like."""
    asked, acts, situation = parsed.asked, parsed.acts, parsed.situation
    if asked and parsed.wants_answer and parsed.answer is not None and not acts & {"handoff", "repeat"}:
        found = PartReading([SetSlot(asked.name, parsed.answer)])
        found.doubt("it does more", acts & {*ORDERS, "doubt"})
        is_vague = parsed.answer and "yes" not in acts and not has(parsed.tokens[:1], "opener")
        return found.doubt("it may be a polite no", is_vague)
    if order := next((act for act in ORDERS if act in acts), None):
        return _order(parsed, order)
    if not acts:  # A name may be a courtesy too, as "Madam" is.
        is_text = parsed.wants_text and has(parsed.tokens, "courtesy")
        return (asked and is_text and answers.text(parsed, asked, parsed.tokens)) or PartReading([])
    if len(situation.offered) == 1 and parsed.answer and not situation.confirming:
        return _chosen(parsed, situation.offered[0]).doubt(
            "it may only thank", "thanks" in acts and "yes" not in acts
        )
    if situation.flow and "refusal" in acts and "yes" not in acts:
        return PartReading([CancelFlow()], ["it is not said what is refused"])
    if asked and "no" in acts and asked.step and asked.step.optional:
        return PartReading([SkipQuestion()])
    if asked and asked.takes == "prose" and len(parsed.tokens) > 2 and acts <= {"no", "ok"}:
        return answers.sentence(parsed, asked)  # Asked what the matter is: "it doesn't work".
    found = _small_talk(parsed)
    return found.doubt(
        "the question is open", asked and (parsed.wants_answer or acts - {"greeting", "thanks"})
    )


def _small_talk(parsed: ParsedMessage) -> PartReading:
    """It is sure only if it cannot take up, or object to, what the assistant has just said."""
    tokens, acts = parsed.tokens, parsed.acts
    is_query = is_queried(tokens) and "greeting" not in acts
    objects = is_query or "doubt" in acts or has(tokens, "wrong", "change")
    found = PartReading([ChitChat()]).doubt("it hesitates or objects", objects)
    return found.doubt("it may take up what was shown", parsed.situation.said and _takes_up(parsed))


def _takes_up(parsed: ParsedMessage) -> bool:
    """Whether talk does more than praise: "I'll take it", "that one", "that works for me", "ok, please"."""
    tokens, acts, offered = parsed.tokens, parsed.acts, parsed.situation.offered
    wished = [b for a, b in pairwise(tokens) if a.has("frame") and a.word != a.phrase and not a.has("clause")]
    if "goodbye" in acts:
        return has(wished, "pointer") or ("yes" in acts and "no" not in acts)
    singles_out = any(token.has("option", "others") and not token.has("your") for token in tokens)
    is_personal = any(parsed.source.lexicon.has(token.word, "object", "courtesy") for token in tokens)
    is_invited = offered or has_question(parsed.situation.said) or (is_personal and "thanks" not in acts)
    accepts = "yes" in acts or wished or ("ok" in acts and is_invited)
    return singles_out or bool(accepts and "no" not in acts)


def _order(parsed: ParsedMessage, order: str) -> PartReading:
    situation, tokens = parsed.situation, parsed.tokens
    is_verb = situation.flow is not None and parsed.form.verbs >= {t.stem for t in tokens if t.has(order)}
    if is_verb and situation.confirming:
        return PartReading([], ["'cancel' may be a yes or a no"])
    # The author's own flow or answer for these words comes before the built-in one.
    may_be_own = order in ("handoff", "skip") or not situation.flow
    if may_be_own and requests.verdict_of(parsed, tokens).sure and (own := requests.request(parsed, tokens)):
        return own
    if order == "cancel" and not situation.flow:
        closes = parsed.acts & {"no", "thanks", "goodbye"}
        return PartReading([ChitChat() if closes else CancelFlow()], ["it may undo what was done"])
    # Asked for a job title, "manager" is the answer.
    may_answer = parsed.wants_text and len(tokens) < 2
    if order == "skip":  # Asked for allergies, or how many, "none" is the answer, unless it may be skipped.
        is_optional = bool(parsed.asked and parsed.asked.step and parsed.asked.step.optional)
        may_answer = parsed.wants_answer or (parsed.asked is not None and not is_optional)
    is_mixed = is_verb or len(parsed.acts & {*ORDERS, "yes", "doubt"}) > 1
    found = PartReading([] if order == "skip" and not situation.asked else [ORDERS[order]])
    return found.doubt(f"'{order}' may not be meant", is_mixed or (may_answer and order != "cancel"))


def _chosen(parsed: ParsedMessage, option: Option) -> PartReading:
    if not option.commands:  # A button with no payload stands for its own words.
        return _message(ParsedMessage(parsed.knowledge, option.label, replace(parsed.situation, offered=())))
    flows = {command.flow for command in option.commands if isinstance(command, StartFlow)}
    return PartReading([] if flows & parsed.situation.blocked else [*option.commands])


def _content(parsed: ParsedMessage) -> PartReading:
    """The clauses that are more than talk: as one, or else one by one."""
    found = _part(parsed, parsed.content)
    if parsed.asked and parsed.wants_text:
        return _at_text_question(parsed, parsed.asked, found)
    if found and not found.left:
        return found.doubt("it may be several questions", sum(map(asks, parsed.clauses)) > 1)
    if requests.is_pleasantry(parsed):
        return _small_talk(parsed)
    return _by_clause(parsed, parsed.clauses, beats=found is not None) or found or requests.nearest(parsed)


def _at_text_question(parsed: ParsedMessage, asked: Blank, found: PartReading | None) -> PartReading:
    """A bare answer goes to the question, though another slot could take it. A sentence may do otherwise."""
    leaves = parsed.acts & {"cancel", "handoff"}
    typed = None if leaves else answers.text(parsed, asked, parsed.tokens)
    if found and not found.left:
        slots = [command.slot for command in found.commands if isinstance(command, SetSlot)]
        is_value = not parsed.situation.offered and len(slots) == len(found.commands)
        is_change = parsed.corrects or any(number.currency for number in parsed.source.numbers)
        is_guess = found.doubts and any(isinstance(c, StartFlow | SearchAndReply) for c in found.commands)
        if not typed or (is_change if is_value else not (is_guess and len(parsed.tokens) < 4)):
            return found.doubt(answers.FREE_TEXT, is_value and asked.name not in slots)
    # A clear request after the text is no part of it.
    later = requests.request(parsed, parsed.clauses[-1]) if len(parsed.clauses) > 1 else None
    before = parsed.tokens[: parsed.tokens.index(parsed.clauses[-1][0])]
    if later and not later.left and (first := answers.text(parsed, asked, before)):
        return PartReading([*first.commands, *later.commands], first.doubts)
    if typed:
        return typed
    is_question = asks(parsed.clauses[0]) or has(parsed.content[:1], "request")
    is_aside = is_question or leaves or requests.orders(parsed.content, parsed.form)
    prose = PartReading([]) if is_aside else answers.sentence(parsed, asked)
    if prose.commands and not prose.guesses:
        return prose
    found = _by_clause(parsed, parsed.clauses, beats=found is not None) or found
    return found or (prose if prose.commands else requests.nearest(parsed))


def _at_hand(parsed: ParsedMessage, tokens: Sequence[Token]) -> PartReading | None:
    """What the words do to the question, the offer or the flow at hand."""
    asked, options = parsed.asked, choices.described(parsed, tokens)
    if asked and (found := answers.asks_for_choices(parsed, asked, tokens)):
        return found
    if found := (asked and answers.every_value(parsed, asked, tokens)) or answers.list_edit(parsed, tokens):
        return found
    if options and len(options) == 1:
        is_plain = len(parsed.clauses) == 1 and not any(token.mended for token in tokens)
        return _chosen(parsed, options[0]).doubt("there is more than a choice", not is_plain)
    if options is not None and asked and asked.type == "text":
        return PartReading([], ["no one option fits"])
    return answers.values(parsed, tokens) or answers.repair(parsed, tokens)


def _part(parsed: ParsedMessage, tokens: Sequence[Token]) -> PartReading | None:
    situation, at_hand = parsed.situation, _at_hand(parsed, tokens)
    if at_hand and not at_hand.left and (situation.flow or situation.offered):
        return at_hand
    found = requests.request(parsed, tokens)
    if found and StartFlow(situation.flow or "") in found.commands:
        is_second = has(tokens, "another") or (situation.confirming and not parsed.acts)
        found = found.doubt("the flow is open already") if is_second else None
    if found and at_hand:
        is_anew = not (found.left or has(tokens, "change"))
        return (found if is_anew else at_hand).doubt(
            "it has two readings", found.commands != at_hand.commands
        )
    return found or at_hand


def _by_clause(parsed: ParsedMessage, clauses: list[list[Token]], *, beats: int) -> PartReading | None:
    """Each clause in turn, if more than `beats` are understood. Bare values go to the flow before them."""
    found, flow, given, count = PartReading([], ["it has several parts"]), None, set[str](), 0
    for clause in clauses if 1 < len(clauses) <= MAX_CLAUSES else ():
        more = SlotFilling(parsed.source, clause, parsed.knowledge.form(flow))
        part = (
            PartReading([*more.commands])
            if more.commands and not (more.left or asks(clause))
            else _part(parsed, clause)
        )
        if part is None and found.commands and has(clause, "contrast", "negator", "refusal", "qualifier"):
            return requests.nearest(parsed)  # It may take back what came before.
        commands = part.commands if part else [SearchAndReply()] * asks(clause)
        started = next((c.flow for c in commands if isinstance(c, StartFlow)), flow)
        slots = {c.slot for c in commands if isinstance(c, SetSlot)}
        if started != flow or has(clause, "another") or (slots & given and not has(clause, "change")):
            if not started:
                return PartReading([], found.doubts)  # Two values for one slot are neither.
            flow, given = started, set()
            found.commands.append(StartFlow(started))
        found.commands += [command for command in commands if command != StartFlow(flow or "")]
        found.guesses = [*found.guesses, *(part.guesses if part else ())]
        given, count = given | slots, count + bool(part and part.commands)
    return found if count > beats else None


def _with_talk(parsed: ParsedMessage, found: PartReading) -> PartReading:
    """Put the message's yes, no or cancel in front of what its other clauses ask for."""
    asked, situation, commands, first = parsed.asked, parsed.situation, found.commands, list[Command]()
    changes = bool(commands) and isinstance(commands[0], SetSlot)
    found.doubt("it does several things", parsed.acts & {*ORDERS, "doubt", "refusal"})
    found.doubt("it takes leave too", "goodbye" in parsed.acts and commands != [ChitChat()])
    is_invited = len(situation.offered) == 1 or (has_question(situation.said) and not asked)
    starts = any(isinstance(command, StartFlow) for command in commands)
    found.doubt("the yes may be to an offer", is_invited and parsed.acts & AGREEING and not starts)
    if "handoff" in parsed.acts:
        found.commands = [*commands[:changes], ORDERS["handoff"]]
    elif "cancel" in parsed.acts and situation.flow and not changes:
        first = [CancelFlow()]
    elif asked and parsed.wants_answer and not (situation.confirming and changes):
        found.doubt("it is more than a yes or a no", changes or parsed.answer or parsed.acts & {"yes", "no"})
        first = [SetSlot(asked.name, parsed.answer)] if parsed.answer is not None else []
    elif parsed.accepted and "yes" in parsed.acts and StartFlow(parsed.accepted) not in commands:
        first = _chosen(parsed, situation.offered[0]).commands
        found.doubt("the yes may be to an offer")
    if first:
        found.commands = [*first, *(c for c in commands if not isinstance(c, Clarify | ChitChat))]
    return found
