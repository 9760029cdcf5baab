"""SGD services and FAQ bots as assistants on disk, and their traffic played through the real desk."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks import sgd
from benchmarks.harness import records
from benchmarks.listening import Case, Listener
from benchmarks.sgd import NOW, Record
from cuecard import Assistant
from cuecard.core.commands import (
    ApprovedReply,
    ChitChat,
    Command,
    Quote,
    SearchAndReply,
    SetSlot,
    parse_command,
)
from cuecard.core.errors import UnreadableError
from cuecard.core.record import Turn
from cuecard.definition.model import Definition
from cuecard.desk import Desk
from cuecard.language.situation import Situation
from cuecard.language.values import coerce
from cuecard.stores import sessions, turns
from cuecard.testing import ScriptedModel, plan

MOST_TURNS = 3000
MOST_DIALOGUES = 0.8
WARM_UP = 100
DRAFT = "Let me see."

Conversation = list[Case]
Played = tuple[Case, Turn, float]
"""With the CPU seconds that the turn took."""


@dataclass
class Business:
    name: str
    keys: Record
    """Its `assistant.yml`."""
    past: list[Conversation]
    unseen: list[Conversation]

    def write(self, folder: Path) -> Path:
        folder.mkdir()
        (folder / "assistant.yml").write_text(json.dumps(self.keys, ensure_ascii=False), "utf-8")
        return folder


def services(data: Path) -> Iterator[Business]:
    dialogues = records(data, "traffic_dialogues.jsonl")
    for schema in records(data, "sgd_schemas.jsonl"):
        if own := [dialogue for dialogue in dialogues if dialogue["services"] == [schema["service_name"]]]:
            definition = sgd.assistant_for(schema, own).definition
            cases = [list(sgd.cases_of(definition, dialogue)) for dialogue in own]
            past = first_turns(cases[: int(len(cases) * MOST_DIALOGUES)], MOST_TURNS)
            yield Business(schema["service_name"], _keys(definition, schema), past, cases[len(past) :])


def _keys(definition: Definition, schema: Record) -> Record:
    slots = [*(slot["name"] for slot in schema["slots"]), sgd.CONFIRM]
    options: Record = {"mode": "json", "exclude_defaults": True, "by_alias": True}
    return {
        "description": definition.description,
        "slots": {name: definition.slots[name].model_dump(**options) for name in slots},
        "flows": {name: flow.model_dump(**options) for name, flow in definition.user_flows.items()},
        "responses": {f"utter_ask_{name}": "?" for name in slots},
    }


def bots(data: Path, *, with_unanswerable: bool = False) -> Iterator[Business]:
    """`with_unanswerable` leaves out the answers marked `drop_for_no_match`, but not their questions."""
    answers, asked = records(data, "faq_*_answers.jsonl"), records(data, "faq_*_questions.jsonl")
    traffic = records(data, "traffic_questions.jsonl")
    for bot in dict.fromkeys(question["bot"] for question in traffic):
        own = [
            a for a in answers if a["bot"] == bot and not (with_unanswerable and a.get("drop_for_no_match"))
        ]
        names = {answer["answer"]: f"answer_{number}" for number, answer in enumerate(own)}
        responses = {names[a["answer"]]: {"text": names[a["answer"]], "examples": a["examples"]} for a in own}
        past, unseen = ([[_question(q, names)] for q in part if q["bot"] == bot] for part in (traffic, asked))
        yield Business(bot, {"responses": responses}, past, unseen)


def _question(question: Record, names: dict[str, str]) -> Case:
    name = names.get(question["answer"])
    return Case(question["question"], Situation(NOW), [ApprovedReply(name) if name else SearchAndReply()])


def first_turns(conversations: list[Conversation], most: int) -> list[Conversation]:
    """As many whole conversations as have no more than `most` turns."""
    total = 0
    return [each for each in conversations if (total := total + len(each)) <= most]


def session_id(number: int) -> str:
    return f"{number:06}"


def play(folder: Path, conversations: Iterable[Conversation], db: Path | None = None) -> Iterator[Played]:
    """Send each message to a desk whose model answers with the true commands."""
    assistant, current = Assistant.load(folder), list[Case]()

    def answer(call: Any) -> Record:
        expected = current[-1].expected
        draft = DRAFT if SearchAndReply() in expected or ChitChat() in expected else None
        model.calls.clear()
        return plan(*expected, draft=draft) if call.task == "plan" else {"draft": DRAFT, "verdicts": []}

    model, listener = ScriptedModel(answer), Listener(assistant)
    with assistant.open(model, db, clock=lambda: NOW) as desk:
        for number, conversation in enumerate(conversations):
            session = desk.session(session_id(number))
            for case in conversation:
                current[:] = [case]
                if case.history:
                    _put_in_state(desk, session.id, listener.session(case).dump())
                started = time.thread_time()
                yield case, session.send(case.message), time.thread_time() - started
        desk.feedback.flush(60)


def _put_in_state(desk: Desk, id: str, state: Record) -> None:
    """The customer answers what the annotated system said, so the last turn is made to have ended there."""
    row = sessions.require(desk.db, id)
    state = state | {"uid": row.head.state["uid"], "turns": row.turns}
    last = turns.one(desk.db, id, row.turns)
    with desk.db.transaction() as db:
        sessions.amend_head(db, row, replace(row.head, state=state))
        turns.rewrite(db, id, replace(last, state=state))


def count(definition: Definition, played: Iterable[Played]) -> Counter[str]:
    counts = Counter[str]()
    for case, turn, seconds in played:
        is_local, is_learned = not turn.model_calls, turn.reader == "learned"
        is_right = is_local and _is_right(definition, case, turn)
        counts.update(turns=1, local=is_local, right=is_right)
        counts.update(learned=is_learned and is_local, learned_right=is_learned and is_right)
        if is_learned and counts["turns"] > WARM_UP:
            counts.update(timed=1, microseconds=round(seconds * 1e6))
    return counts


def _is_right(definition: Definition, case: Case, turn: Turn) -> bool:
    commands = [_typed(definition, c) for c in map(parse_command, turn.proposed) if not isinstance(c, Quote)]
    if any(isinstance(command, ApprovedReply) for command in commands):
        # Beside a `Reply`, the rules' `SearchAndReply` only says how that was found.
        commands = [command for command in commands if command != SearchAndReply()]
    return case.matches(commands)


def _typed(definition: Definition, command: Command) -> Command:
    if isinstance(command, SetSlot):
        with suppress(UnreadableError):
            return SetSlot(command.slot, coerce(definition.slots[command.slot], command.value, NOW))
    return command
