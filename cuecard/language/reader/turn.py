"""Puts together the commands for one message: those of its plain acts, and then those of its other words."""

from collections.abc import Sequence
from dataclasses import replace

from cuecard.core import commands as c
from cuecard.language.facts import has_question
from cuecard.language.reader import answers, choices, requests, texts
from cuecard.language.reader.cover import Cover
from cuecard.language.reader.forms import Blank
from cuecard.language.reader.message import Token, asks, has, is_queried
from cuecard.language.reader.parsed import ParsedMessage, Reading
from cuecard.language.reader.talk import AGREEING, ORDERS
from cuecard.language.situation import Option

NOT_PLAIN = "it may be a yes, but is not a plain one"
MAX_CLAUSES = 8
"""A longer message is judged only as a whole."""


def read(parsed: ParsedMessage) -> Reading:
    """At a confirmation, only a plain yes is read as a yes, and what may be another kind is never a no."""
    asked = parsed.situation.asked if parsed.situation.confirming else None
    if asked and parsed.consent.plain:
        return Reading([c.SetSlot(asked, True)])
    found, agrees = _message(parsed), asked and has(parsed.tokens, *AGREEING)
    if asked and not parsed.consent.veto:
        against = (c.CancelFlow, c.SkipQuestion, c.Clarify) if agrees else ()
        kept = (command for command in found.commands if not isinstance(command, against))
        found.commands = [command for command in kept if getattr(command, "slot", "") != asked]
        found.doubt(NOT_PLAIN, found.commands)
    found.doubt("a yes stands beside something else", agrees and parsed.answer is None)
    return found.doubt("nothing was understood", not found.commands)


def _message(parsed: ParsedMessage) -> Reading:
    asked = parsed.asked
    if asked and (found := texts.exact(parsed, asked)):
        return found
    if not parsed.situation.confirming and (option := choices.by_label(parsed)):
        return _chosen(parsed, option)
    if parsed.clauses:
        return _with_acts(parsed, _content(parsed))
    # A declared value may be a word like "none" or "good", and a name may be a courtesy, as "Madam" is.
    found = answers.values(parsed, Cover(parsed, parsed.tokens)) if asked and asked.choices else None
    if asked and parsed.wants_text and not parsed.acts and has(parsed.tokens, "courtesy"):
        found = texts.bare(parsed, asked, parsed.tokens)
    return found if found and not found.left else _acts(parsed)


def _chosen(parsed: ParsedMessage, option: Option) -> Reading:
    if not option.commands:  # A button with no payload stands for its own words.
        return _message(ParsedMessage(parsed.knowledge, option.label, replace(parsed.situation, offered=())))
    is_blocked = any(c.StartFlow(flow) in option.commands for flow in parsed.situation.blocked)
    return Reading([] if is_blocked else [*option.commands])


def _acts(parsed: ParsedMessage) -> Reading:
    """What yes, no, thanks and their like come to."""
    asked, acts, situation = parsed.asked, parsed.acts, parsed.situation
    if asked and parsed.wants_answer and parsed.answer is not None and not acts & {"handoff", "repeat"}:
        is_vague = parsed.answer and "yes" not in acts and not has(parsed.tokens[:1], "opener")
        found = Reading([c.SetSlot(asked.name, parsed.answer)])
        return found.doubt("it is no plain yes or no", is_vague or acts & {*ORDERS, "doubt"})
    if order := next((act for act in ORDERS if act in acts), None):
        return _order(parsed, order)
    if len(situation.offered) == 1 and parsed.answer and not situation.confirming:
        only_thanks = "thanks" in acts and "yes" not in acts
        return _chosen(parsed, situation.offered[0]).doubt("it may only thank", only_thanks)
    if situation.flow and "refusal" in acts and "yes" not in acts:
        return Reading([c.CancelFlow()], False, "it is not said what is refused")
    if "no" in acts and parsed.may_skip:
        return Reading([c.SkipQuestion()])
    if asked and asked.takes == "prose" and len(parsed.tokens) > 2 and acts and acts <= {"no", "ok"}:
        return texts.sentence(parsed, asked)  # Asked what the matter is: "it doesn't work".
    return _small_talk(parsed) if acts else Reading([])


def _small_talk(parsed: ParsedMessage) -> Reading:
    """It is sure only if it cannot answer, take up or object to what the assistant has just said."""
    tokens, acts, found = parsed.tokens, parsed.acts, Reading([c.ChitChat()])
    is_query = is_queried(tokens) and "greeting" not in acts
    found.doubt("it hesitates or objects", is_query or "doubt" in acts or has(tokens, "wrong", "change"))
    found.doubt("it may take up what was shown", parsed.situation.said and _takes_up(parsed))
    may_answer = parsed.wants_answer or (parsed.asked and acts - {"greeting", "thanks"})
    return found.doubt("the question is open", may_answer)


def _takes_up(parsed: ParsedMessage) -> bool:
    """Whether talk does more than praise: "I'll take it", "that one", "that works for me", "ok, please"."""
    tokens, acts, situation = parsed.tokens, parsed.acts, parsed.situation
    wished = [t.after for t in tokens[:-1] if t.has("frame") and t.word != t.phrase and not t.has("clause")]
    if "goodbye" in acts:
        return has(wished, "pointer") or ("yes" in acts and "no" not in acts)
    singles_out = any(token.has("option", "others") and not token.has("your") for token in tokens)
    is_personal = any(parsed.lexicon.has(token.word, "object", "courtesy") for token in tokens)
    is_invited = situation.offered or has_question(situation.said) or (is_personal and "thanks" not in acts)
    accepts = "yes" in acts or wished or ("ok" in acts and is_invited)
    return singles_out or bool(accepts and "no" not in acts)


def _order(parsed: ParsedMessage, order: str) -> Reading:
    situation, tokens = parsed.situation, parsed.tokens
    is_verb = situation.flow is not None and parsed.form.verbs >= {t.stem for t in tokens if t.has(order)}
    if is_verb and situation.confirming:
        return Reading([], False, "'cancel' may be a yes or a no")
    # The author's own flow or answer for these words comes before the built-in one.
    may_be_own = order in ("handoff", "skip") or not situation.flow
    if may_be_own and requests.verdict_of(parsed, tokens).sure and (own := requests.request(parsed, tokens)):
        return own
    if order == "cancel" and not situation.flow:
        closes = parsed.acts & {"no", "thanks", "goodbye"}
        return Reading([c.ChitChat() if closes else c.CancelFlow()], False, "it may undo what was done")
    # Asked for a job title, "manager" is the answer.
    may_answer = order != "cancel" and parsed.wants_text and len(tokens) < 2
    if order == "skip":  # Asked for allergies, or how many, "none" is the answer, unless it may be skipped.
        may_answer = parsed.wants_answer or (parsed.asked is not None and not parsed.may_skip)
    is_mixed = is_verb or len(parsed.acts & {*ORDERS, "yes", "doubt"}) > 1
    found = Reading([] if order == "skip" and not situation.asked else [ORDERS[order]])
    return found.doubt(f"'{order}' may not be meant", is_mixed or may_answer)


def _with_acts(parsed: ParsedMessage, found: Reading) -> Reading:
    """Put the message's yes, no or cancel in front of what its other clauses ask for."""
    situation, acts, commands = parsed.situation, parsed.acts, found.commands
    changes = bool(commands) and isinstance(commands[0], c.SetSlot)
    starts = any(isinstance(command, c.StartFlow) for command in commands)
    is_invited = len(situation.offered) == 1 or (has_question(situation.said) and not parsed.asked)
    found.doubt("it does several things", acts & {*ORDERS, "doubt", "refusal"})
    found.doubt("it takes leave too", "goodbye" in acts and commands != [c.ChitChat()])
    found.doubt("the yes may be to an offer", is_invited and acts & AGREEING and not starts)
    if "handoff" in acts:
        return replace(found, commands=[*commands[:changes], ORDERS["handoff"]])
    is_answer = parsed.wants_answer and not (situation.confirming and changes)
    why = NOT_PLAIN if situation.confirming and not parsed.consent.veto else "it is more than a yes or a no"
    found.doubt(why, is_answer and (changes or acts & {*AGREEING, "no"}))
    is_deed = (is_answer and parsed.answer is not None) or (parsed.accepted and "yes" in acts)
    deeds = [x for x in (_acts(parsed).commands if is_deed else ()) if x not in (c.ChitChat(), *commands)]
    if "cancel" in acts and situation.flow and not changes:
        deeds = [c.CancelFlow()]
    if deeds:
        found.commands = [*deeds, *(x for x in commands if not isinstance(x, c.Clarify | c.ChitChat))]
    return found.doubt("it does several things", deeds)


def _content(parsed: ParsedMessage) -> Reading:
    """The clauses that are more than talk: as one, or else one by one."""
    found = _part(parsed, parsed.content)
    if parsed.asked and parsed.wants_text:
        return _at_text_question(parsed, parsed.asked, found)
    if found and not found.left:
        return found.doubt("it may be several questions", sum(map(asks, parsed.clauses)) > 1)
    if requests.is_pleasantry(parsed):
        return _small_talk(parsed)
    return _by_clause(parsed, beats=found is not None) or found or requests.nearest(parsed)


def _at_text_question(parsed: ParsedMessage, asked: Blank, found: Reading | None) -> Reading:
    """A bare answer goes to the question, though another slot could take it. A sentence may do otherwise."""
    leaves = parsed.acts & {"cancel", "handoff"}
    typed = None if leaves else texts.bare(parsed, asked, parsed.tokens)
    if found and not found.left:
        slots = [command.slot for command in found.commands if isinstance(command, c.SetSlot)]
        is_value = not parsed.situation.offered and len(slots) == len(found.commands)
        is_change = parsed.corrects or any(number.currency for number in parsed.numbers())
        is_request = any(isinstance(command, c.StartFlow | c.SearchAndReply) for command in found.commands)
        is_guess = is_request and not found.sure and len(parsed.tokens) < 4
        if not typed or (is_change if is_value else not is_guess):
            return found.doubt(texts.FREE_TEXT, is_value and asked.name not in slots)
    # A clear request after the text is no part of it.
    later = requests.request(parsed, parsed.clauses[-1]) if len(parsed.clauses) > 1 else None
    before = parsed.tokens[: parsed.tokens.index(parsed.clauses[-1][0])]
    if later and not later.left and (first := texts.bare(parsed, asked, before)):
        return replace(first, commands=[*first.commands, *later.commands])
    is_question = asks(parsed.clauses[0]) or has(parsed.content[:1], "request")
    is_aside = is_question or leaves or requests.orders(parsed.content, parsed.form)
    prose = typed or (Reading([]) if is_aside else texts.sentence(parsed, asked))
    if prose.commands and not prose.guesses:
        return prose
    found = _by_clause(parsed, beats=found is not None) or found
    return found or (prose if prose.commands else requests.nearest(parsed))


def _at_hand(parsed: ParsedMessage, tokens: Sequence[Token]) -> Reading | None:
    """What the words do to the question, the offer or the flow at hand."""
    cover, options = Cover(parsed, tokens), choices.described(parsed, tokens)
    if found := answers.list_edit(parsed, cover):
        return found
    if options and len(options) == 1:
        is_plain = len(parsed.clauses) == 1 and not any(token.mended for token in tokens)
        return _chosen(parsed, options[0]).doubt("there is more than a choice", not is_plain)
    if options is not None and parsed.asked and parsed.asked.type == "text":
        return Reading([], False, "no one option fits")
    return answers.values(parsed, cover) or answers.repair(parsed, cover)


def _part(parsed: ParsedMessage, tokens: Sequence[Token]) -> Reading | None:
    """The words as meant for what is at hand, or else as a new request."""
    situation, at_hand = parsed.situation, _at_hand(parsed, tokens)
    if at_hand and not at_hand.left and (situation.flow or situation.offered):
        return at_hand
    found = requests.request(parsed, tokens)
    if found and c.StartFlow(situation.flow or "") in found.commands:
        is_second = has(tokens, "another") or (situation.confirming and not parsed.acts)
        found = found.doubt("the flow is open already") if is_second else None
    if found and at_hand:
        better = at_hand if found.left or has(tokens, "change") else found
        return better.doubt("it has two readings", found.commands != at_hand.commands)
    return found or at_hand


def _by_clause(parsed: ParsedMessage, *, beats: int) -> Reading | None:
    """Each clause in turn, if more than `beats` are understood. Bare values go to the flow before them."""
    found, flow, given, count = Reading([], False, "it has several parts"), None, set[str](), 0
    for clause in parsed.clauses if 1 < len(parsed.clauses) <= MAX_CLAUSES else ():
        more = Cover(parsed, clause, flow) if flow and not asks(clause) else None
        part = Reading([*more.given]) if more and more.given and not more.left else _part(parsed, clause)
        if part is None and found.commands and has(clause, "contrast", "negator", "refusal", "qualifier"):
            return requests.nearest(parsed)  # It may take back what came before.
        commands = part.commands if part else [c.SearchAndReply()] * asks(clause)
        started = next((x.flow for x in commands if isinstance(x, c.StartFlow)), flow)
        slots = {x.slot for x in commands if isinstance(x, c.SetSlot)}
        if started != flow or has(clause, "another") or (slots & given and not has(clause, "change")):
            if not started:
                return Reading([], False, found.why)  # Two values for one slot are neither.
            flow, given = started, set()
            found.commands.append(c.StartFlow(started))
        found.commands += [command for command in commands if command != c.StartFlow(flow or "")]
        found.guesses = [*found.guesses, *(part.guesses if part else ())]
        given, count = given | slots, count + bool(part and part.commands)
    return found if count > beats else None
