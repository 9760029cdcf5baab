"""Approved replies as candidates: filling them from what is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from cuecard.core.codec import decode, encode
from cuecard.core.record import Candidate, Reply
from cuecard.core.templates import RenderError
from cuecard.dialogue.guards.guidelines import may_choose, variants
from cuecard.graph.live_turn import LiveTurn
from cuecard.stores.documents import Passage
from cuecard.stores.passages import name_of


@dataclass
class FilledReply:
    """A candidate that could be filled."""

    id: str
    reply: Reply
    about: str = ""
    """Which call of a tool filled it."""
    values: dict[str, Any] = field(default_factory=dict)
    """What it is filled from once more, when its generative fields are known."""
    generative: Sequence[str] = ()

    def dump(self) -> dict[str, Any]:
        dumped: dict[str, Any] = encode({name: value for name, value in vars(self).items() if value})
        return dumped | {"reply": self.reply.dump()}


def candidates_in(turn: LiveTurn) -> list[FilledReply]:
    dumped = turn.state.get("candidates", ())
    return [FilledReply(**decode(each) | {"reply": Reply.restore(each["reply"])}) for each in dumped]


def fill(turn: LiveTurn, name: str, score: float | None = None) -> tuple[list[FilledReply], list[Candidate]]:
    """A response's fillings, one for each call of a tool that it reads, and the record of each attempt."""
    dialogue = turn.dialogue
    if not may_choose(dialogue, name):
        return [], [Candidate(id=name, score=score, dropped="its flow or guideline is not in force")]
    response = dialogue.definition.responses[name]
    generative = tuple(sorted({path[1] for path in response.paths if path[0] == "generative" and path[1:]}))
    ways, choices, log = variants(dialogue, response), [], []
    for number, (about, values) in enumerate(ways, 1):
        entry = Candidate(id=name if len(ways) == 1 else f"{name}#{number}", score=score)
        try:
            reply = dialogue.render(name, None, **values, generative={key: f"«{key}»" for key in generative})
        except RenderError as error:
            entry.dropped = str(error)
        else:
            entry.text = reply.text
            choices.append(
                FilledReply(
                    entry.id, reply, about if len(ways) > 1 else "", values if generative else {}, generative
                )
            )
        log.append(entry)
    return choices, log


def cited(turn: LiveTurn, reply: Reply, sources: Sequence[str]) -> Reply:
    """The reply with a last line that names the documents which it rests on."""
    source, titles = ", ".join(sources), list(dict.fromkeys(_title(turn, each) for each in sources))
    reply.text += "\n" + turn.dialogue.render("utter_source", None, source=source, titles=titles).text
    reply.metadata["source"] = source
    return reply


def _title(turn: LiveTurn, source: str) -> str:
    documents = turn.resources.documents
    retrieved = (each for name in turn.resources.retrievers for each in turn.dialogue.extra.get(name, ()))
    given = next((each.get("title") for each in retrieved if each.get("source") == source), None)
    return str(given or (documents and documents.title(source)) or name_of(source))


def quote(turn: LiveTurn, passage: Passage) -> Reply:
    return cited(turn, Reply(text=passage.text, source="quote"), [passage.source])
