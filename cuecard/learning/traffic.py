"""The stored turns that can be learned from: read by the model, and never put in doubt."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from cuecard.core.commands import (
    ApprovedReply,
    CancelFlow,
    ChitChat,
    Command,
    SetSlot,
    StartFlow,
    parse_command,
)
from cuecard.core.context import Context
from cuecard.core.observation import MASK
from cuecard.core.record import Turn
from cuecard.core.session import SessionState
from cuecard.dialogue.dialogue import Dialogue
from cuecard.dialogue.resources import DialogueResources
from cuecard.learning.catalogue import Catalogue, named_by
from cuecard.learning.examples import Example, example_of
from cuecard.learning.ledger import LearningLedger
from cuecard.learning.scene import Scene, is_learnable
from cuecard.learning.wording import LONGEST_MESSAGE
from cuecard.stores import sessions, turns
from cuecard.stores.database import Database

MOST_TURNS = 10_000
"""Of those that the model read. The latest sessions come first."""
MOST_PER_CUSTOMER = 200
RELEARNED = 10
"""With this many turns under its new definition, a flow or an answer no longer needs its old ones."""


@dataclass
class Traffic:
    examples: list[Example] = field(default_factory=list)
    messages: int = 0
    without_model: int = 0
    """The messages that took no model call, but for learned ones."""
    read_by_model: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    """By the reason."""


def read_traffic(db: Database, resources: DialogueResources, catalogue: Catalogue) -> Traffic:
    ledger, traffic, complaints = LearningLedger(db), Traffic(), _complaints(db)
    found, seen = list[tuple[Example, set[str], frozenset[str]]](), defaultdict[str, set[object]](set)

    @cache
    def changed_since(version: str | None) -> frozenset[str] | None:
        prints = catalogue.prints if version == catalogue.version else version and ledger.definition(version)
        return catalogue.changed_since(prints) if prints else None

    for row, stored in sorted(_latest_sessions(db, traffic), key=lambda session: session[0].id):
        customer = row.customer or row.family
        for at, turn in ((at, each.turn) for at, each in enumerate(stored) if each.turn.reader == "model"):
            # A fork of a session has its turns again.
            changed, key = changed_since(turn.definition), (turn.message, turn.at, turn.number)
            if (row.id, turn.number) in complaints or _is_in_doubt(turn, (s.turn for s in stored[at + 1 :])):
                traffic.left_out["put in doubt"] += 1
            elif changed is None:
                traffic.left_out["read under an unknown definition"] += 1
            elif key in seen[customer] or len(seen[customer]) >= MOST_PER_CUSTOMER:
                traffic.left_out["more of one customer"] += 1
            elif dialogue := _dialogue_before(resources, row, stored, at):
                seen[customer].add(key)
                found.append((*_example(dialogue, customer, turn), changed))
            else:
                traffic.left_out["for the model alone"] += 1
    traffic.examples = [*_current(found, catalogue)]
    traffic.left_out += Counter({"read under an older definition": len(found) - len(traffic.examples)})
    return traffic


def _latest_sessions(db: Database, traffic: Traffic) -> Iterator[tuple[sessions.Row, list[turns.Stored]]]:
    for (id,) in db.query("SELECT id FROM sessions ORDER BY updated DESC, id"):
        if traffic.read_by_model >= MOST_TURNS:
            return
        if row := sessions.load(db, id, None):
            stored = turns.read(db, id)
            read = [each.turn for each in stored if each.turn.message is not None and each.turn.reader]
            traffic.messages += len(read)
            traffic.without_model += sum(not t.model_calls and t.reader != "learned" for t in read)
            traffic.read_by_model += sum(turn.reader == "model" for turn in read)
            yield row, stored


def _complaints(db: Database) -> set[tuple[str, int]]:
    """The turns that were rated badly, disputed or asked again."""
    rows = db.query("SELECT session, turn, body FROM feedback WHERE kind <> 'check'")
    return {(session, turn) for session, turn, body in rows if not json.loads(body).get("good")}


def _is_in_doubt(turn: Turn, later: Iterable[Turn]) -> bool:
    """Whether a guard refused a part of it, its flow was cancelled at once, or a value was corrected."""
    if turn.refused or turn.errors:
        return True
    slots, starts = _slots(turn), any(command.startswith("StartFlow(") for command in turn.commands)
    for other in later:
        again = slots & _slots(other)
        if again and any(event.name == "pattern_correction" for event in other.events):
            return True
        if starts and str(CancelFlow()) in other.commands:
            return True
        slots, starts = slots - again, starts and other.message is None
        if not (slots or starts):
            break
    return False


def _slots(turn: Turn) -> set[str]:
    return {command.slot for command in map(parse_command, turn.commands) if isinstance(command, SetSlot)}


def _dialogue_before(
    resources: DialogueResources, row: sessions.Row, stored: list[turns.Stored], at: int
) -> Dialogue | None:
    """The session as the message found it. None if such a message is never read as learned."""
    turn, definition = stored[at].turn, resources.definition
    message, session = turn.message or "", SessionState.restore(stored[at - 1].state if at else None)
    is_plain = (
        0 < len(message) <= LONGEST_MESSAGE and MASK not in message and not stored[at].context.get("slots")
    )
    still_stands = all(
        {frame.flow, *(flow for flow, _ in frame.place)} <= definition.flows.keys()
        and {*frame.inherited} <= definition.slots.keys()
        for frame in session.stack
    )
    dialogue = Dialogue(resources, session, Context(**row.settings), Turn(), datetime.fromisoformat(turn.at))
    return dialogue if is_plain and still_stands and is_learnable(dialogue) else None


def _example(dialogue: Dialogue, customer: str, turn: Turn) -> tuple[Example, set[str]]:
    """The example, and the catalogue's names that it rests on."""
    scene, commands = Scene.of(dialogue), [*map(parse_command, turn.proposed)]
    profile = filter(None, dialogue.profile.values())
    example = example_of(dialogue.resources, customer, turn.message or "", scene, commands, profile)
    # The draft that comes with small talk is not needed: a courtesy has a set reply.
    needed_more = turn.guidelines or (turn.compositions and example.commands != [ChitChat()])
    return example.for_the_model() if needed_more else example, named_by(commands) | scene.names


def _current(
    found: list[tuple[Example, set[str], frozenset[str]]], catalogue: Catalogue
) -> Iterator[Example]:
    """A turn that a later change may bear on teaches only to ask the model, until there are newer ones."""
    newer = Counter(name for _, names, changed in found for name in names - changed)
    for example, names, changed in found:
        unsettled = frozenset(name for name in changed if newer[name] < RELEARNED)
        if names & unsettled or catalogue.may_be_about(unsettled, example.message, names):
            yield example.for_the_model()
        elif not (names & changed or catalogue.may_be_about(changed, example.message, names)):
            yield example


def authors_examples(resources: DialogueResources, now: datetime) -> list[Example]:
    """They place the topics that few customers have asked about."""
    definition = resources.definition
    meant: list[tuple[Sequence[str], Sequence[Command]]] = [
        *((flow.examples, [StartFlow(name)]) for name, flow in definition.user_flows.items()),
        *((answer.examples, [ApprovedReply(name)]) for name, answer in definition.open_responses.items()),
        *((guideline.examples, []) for guideline in definition.guidelines.values()),
    ]
    scene = Scene(now, definition.language)
    return [example_of(resources, None, text, scene, commands) for texts, commands in meant for text in texts]
