"""The reader's front door."""

from cuecard.core.errors import ModelError
from cuecard.definition.model import Definition
from cuecard.language.embeddings import Embedder
from cuecard.language.reader.consent import ConsentVerdict
from cuecard.language.reader.forms import Knowledge
from cuecard.language.reader.message import asks, has, spaced
from cuecard.language.reader.parsed import ParsedMessage, Reading
from cuecard.language.reader.requests import answer
from cuecard.language.reader.talk import Clause, SmallTalk, small_talk, sorted_clauses
from cuecard.language.reader.turn import read
from cuecard.language.shortlist import Shortlist
from cuecard.language.situation import Situation


class Reader:
    """Reads an assistant's customers with local models only. It is safe to share between threads.

    Args:
        definition: The assistant's flows, slots and responses.
        embedder: Compares messages with the author's examples. See `embedder_for`.
    """

    def __init__(self, definition: Definition, embedder: Embedder) -> None:
        self._knowledge = Knowledge(definition, embedder)
        texts = {
            name: [flow.description, flow.name or spaced(name), *flow.examples]
            for name, flow in definition.user_flows.items()
        }
        self._flows = Shortlist(embedder, texts)

    def read(self, message: str, situation: Situation) -> Reading:
        """The commands that a message amounts to. If the reading is not sure, it has only the certain ones.

        Args:
            message: What the customer wrote.
            situation: Where the conversation stands.
        """
        return read(ParsedMessage(self._knowledge, message, situation))

    def consent(self, message: str, situation: Situation) -> ConsentVerdict:
        """Whether a reply to the confirmation in `situation.said` is a plain yes, vetoed, or neither.

        Args:
            message: What the customer wrote.
            situation: Where the conversation stands.
        """
        return ParsedMessage(self._knowledge, message, situation).consent

    def declines(self, message: str) -> bool:
        """Whether the message rejects or cancels what was just shown.

        Args:
            message: What the customer wrote.
        """
        clauses = self._clauses(message)
        acts = {act for _, own in clauses for act in own or ()}
        opens = [next((word for word in c if not word.carrier), None) for c, _ in clauses if not asks(c)]
        stops = "cancel" in acts or any(word and word.has("refusal", "cancel") for word in opens)
        return bool(acts & {"no", "refusal"}) or (stops and not acts & {"yes"})

    def finds_fault(self, message: str) -> bool:
        """Whether the message only says that something is wrong, as "that's not right" does.

        Args:
            message: What the customer wrote.
        """
        clauses = self._clauses(message)
        is_no = all(acts in ({"no"}, set()) for _, acts in clauses)
        return is_no and any(has(own, "wrong") for own, _ in clauses)

    def small_talk(self, message: str) -> SmallTalk | None:
        """Which kind of small talk the message is, if it is nothing else.

        Args:
            message: What the customer wrote.
        """
        found = [acts for _, acts in self._clauses(message)]
        acts = {act for own in found for act in own or ()}
        if None in found:
            try:
                verdict = self._knowledge.topics.judge(message)
            except ModelError:
                return None
            if not (verdict.likely and verdict.topic.kind == "talk" and verdict.topic.name != "other"):
                return None
            acts.add(verdict.topic.name)
        return small_talk(acts)

    def nearest_flows(self, message: str, limit: int) -> list[str]:
        """The flows that the message, or a clause of it, is most like.

        Args:
            message: What the customer wrote.
            limit: The most flows to return.
        """
        return self._flows.best(message, limit)

    def answer(self, message: str) -> str | None:
        """The response that answers the message, if one is likely enough to send with no model.

        Args:
            message: What the customer wrote.
        """
        verdict, tokens = self._knowledge.topics.judge(message), self._knowledge.tokens(message)
        return verdict.topic.name if answer(self._knowledge, message, tokens, verdict) else None

    def _clauses(self, message: str) -> list[Clause]:
        return [*sorted_clauses(self._knowledge.tokens(message), self._knowledge.lexicon)]
