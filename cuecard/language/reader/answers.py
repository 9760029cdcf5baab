"""What some words do to the flow at hand: they give it values, edit them, or refuse it."""

from itertools import takewhile

from cuecard.core.commands import AddItem, CancelFlow, RemoveItem, SetSlot
from cuecard.language.reader.cover import Cover
from cuecard.language.reader.mentions import same
from cuecard.language.reader.message import NEUTRAL, asks, has, is_queried
from cuecard.language.reader.parsed import ParsedMessage, Reading
from cuecard.language.reader.talk import AGREEING
from cuecard.language.reader.texts import FREE_TEXT, items


def values(parsed: ParsedMessage, cover: Cover) -> Reading | None:
    """Values for the open flow or the one just ended. Beside other words, they are only guesses."""
    situation, tokens, given = parsed.situation, cover.tokens, cover.given
    may_guess = parsed.asked and not (cover.stray or cover.every)
    if asks(tokens) or parsed.takes_back or not (given or cover.every) or (cover.left and not may_guess):
        return None
    # Once a write is shown or done, a value must be a correction. "Also 20 to Bob" is a new request.
    if situation.confirming or (parsed.form.confirms and not situation.flow):
        may_agree = situation.confirming and has(parsed.tokens, *AGREEING) and not parsed.consent.veto
        is_second = has(tokens, "another") and not has(tokens, "change")
        is_unclear = cover.left and not has(parsed.tokens, "change", "no")
        if may_agree or is_second or is_unclear or not parsed.corrects:
            return None
    news = [c for c in given if c.slot == situation.asked or not same(c.value, parsed.values.get(c.slot))]
    found = cover.reading(news or given).doubt("nothing changes", not (news or cover.every))
    found.guesses = given if cover.left else ()
    found.doubt("it may add to a value", has(tokens, "another"))
    found.doubt("it may be a question", is_queried(tokens) and not has(tokens, "request", "change", "joiner"))
    idle = [own for own in parsed.clauses if cover.taken.isdisjoint(own) and not all(t.carrier for t in own)]
    found.doubt("a clause gives no value", idle)
    if not situation.flow:
        return found.doubt("it may go on to another flow", parsed.acts & AGREEING or parsed.form.confirms)
    is_expected = parsed.corrects or any(c.slot == situation.asked for c in (*given, *cover.every))
    found.doubt("the no may be to this value", "no" in parsed.acts and not situation.confirming)
    return found.doubt("the question is open", not is_expected)


def repair(parsed: ParsedMessage, cover: Cover) -> Reading | None:
    """Words about the open flow that give no value: "which cards?", "don't send it", "change the amount"."""
    tokens, asked, left = cover.tokens, parsed.asked, [token for token in cover.left if not token.carrier]
    if asks(tokens) and asked and asked.slot.values:
        words = [token for token in tokens if not (token.carrier or token.has("asking", "inquiry"))]
        if words and all(token.base in asked.title or token.has("option") for token in words):
            # The question is given as the value, whose rejection lists the choices.
            return Reading([SetSlot(asked.name, parsed.text.strip())], False, "it asks for the choices")
    if not parsed.situation.flow or cover.taken or asks(tokens):
        return None
    names_flow = has(left, "cancel") or any(token.stem in parsed.form.verbs for token in tokens)
    if left and names_flow and all(token.has("cancel", "refusal", "negator") for token in left):
        return Reading([CancelFlow()] if parsed.answer is None else [], False, "the flow may be refused")
    filled = [blank for blank in cover.blanks if parsed.values.get(blank.name) is not None]
    named = [blank for blank in filled if any(token.base in blank.title for token in tokens)]
    is_change = len(named) == 1 and has(tokens, "change", "no") and all(token.has("no") for token in left)
    return Reading([SetSlot(named[0].name, None)], False, "no new value is given") if is_change else None


def list_edit(parsed: ParsedMessage, cover: Cover) -> Reading | None:
    """For "add a tent" or "remove the skis", when the open flow has one list with items in it."""
    lists = [blank for blank in cover.blanks if blank.slot.type == "list" and parsed.values.get(blank.name)]
    lead = [*takewhile(lambda t: t.has(*NEUTRAL, "add", "remove") and not t.name, cover.tokens[:-1])]
    if len(lists) != 1 or not parsed.situation.flow or not has(lead, "add", "remove"):
        return None
    name, rest = lists[0].name, cover.tokens[len(lead) :]
    typed = [item for c in Cover(parsed, rest).given if c.slot == name for item in c.value]
    named = items(parsed, rest) if lists[0].type == "text" else typed
    if has(lead, "add"):
        return Reading([AddItem(name, item) for item in named], False, FREE_TEXT)
    words = [{*str(item).casefold().split()} for item in named]
    held = [[old for old in parsed.values[name] if own <= {*str(old).casefold().split()}] for own in words]
    return Reading([RemoveItem(name, own[0]) for own in held if len(own) == 1], False, FREE_TEXT)
