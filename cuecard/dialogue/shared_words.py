"""A message that only names what several flows have in common, such as "contact"."""

from cuecard.core.commands import CannotHandle, Clarify, SearchAndReply, StartFlow
from cuecard.dialogue.dialogue import Dialogue
from cuecard.language.facts import tokens
from cuecard.language.names import lemma, word_set
from cuecard.language.reader import Reading

LONGEST_MESSAGE = 40


def clarified(dialogue: Dialogue, reading: Reading) -> Reading:
    """A choice among the flows whose names hold the whole message, if there are several. Else `reading`."""
    message = dialogue.turn.message or ""
    guesses = all(
        isinstance(c, StartFlow | Clarify | CannotHandle | SearchAndReply) for c in reading.commands
    )
    # With something open, the word may be an answer. A guideline's condition is the model's to judge.
    is_busy = dialogue.active or dialogue.waiting or dialogue.definition.guidelines
    if is_busy or len(message) > LONGEST_MESSAGE or (reading.sure and not guesses):
        return reading
    said, flows = tokens(message), dialogue.definition.user_flows
    if len(flows) < 2 or not (words := _words(message)):
        return reading
    fitting = [name for name in flows if words in _words(dialogue.title(name)) and dialogue.may_start(name)]
    own = (text for name in fitting for text in (dialogue.title(name), *flows[name].examples))
    if len(fitting) < 2 or any(tokens(text) == said or _words(text) == words for text in own):
        return reading
    return Reading([Clarify(tuple(fitting))], True, "the names of several flows hold the whole message")


def _words(text: str) -> str:
    """The dictionary forms of its words, less "my", "please" and their like, with a space on each side."""
    filler = word_set("en", "filler") | word_set("zh", "filler")
    return "".join(f" {lemma(word)} " for word in tokens(text) if word not in filler)
