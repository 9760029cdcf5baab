import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, Field, SecretStr

from cuecard import Assistant, tool
from cuecard.core.observation import MASK
from cuecard.testing import ScriptedModel, plan

NO_CHANGE = {"updates": [], "resets": []}
NOON = datetime(2031, 5, 6, 12, tzinfo=UTC)

RESUME = """
import sys
from datetime import datetime
from cuecard import Assistant
with Assistant.load("intake").open(db=sys.argv[1], clock=lambda: datetime.fromisoformat(sys.argv[2])) as desk:
    turn = desk.session("s").send("a rash", commands=["UpdateField(complaint.problem, a rash)"])
print(turn.interview.model_dump_json())
"""


def test_another_process_goes_on_with_the_fields_and_the_time_spent(tmp_path):
    with Assistant.load("intake").open(db=tmp_path / "s.db", clock=lambda: NOON) as desk:
        desk.session("s").start()
        desk.session("s").send("no")
    later = (NOON + timedelta(minutes=16)).isoformat()
    output = subprocess.check_output([sys.executable, "-c", RESUME, tmp_path / "s.db", later])
    progress = json.loads(output)
    assert progress["values"] == {"emergency": False, "complaint": {"problem": "a rash"}}
    assert progress["reason"] == "budget"


AGENDA = 'UpdateAgenda([{"title": "Who", "turns": 1}, {"title": "When", "turns": 3}])'
SCRIPT = [
    plan(AGENDA, draft="When do you come?"),
    plan("UpdateField(stay.arrives, 2031-06-02)", draft="Until?"),
    plan("UpdateField(stay.leaves, 2031-06-09)", draft="Name?"),
]
STAY = {"stay": {"arrives": "2031-06-02", "leaves": "2031-06-09"}}


def test_a_desk_restores_a_running_interview_from_json(inn, clock):
    assistant, model = inn.build(budget="exactly 4 turns"), ScriptedModel(SCRIPT)
    with assistant.open(model, clock=clock) as desk:
        session = desk.session("s")
        session.start()
        session.send("2 June")
        text = json.dumps(session.export())
    with assistant.open(model, clock=clock) as desk:
        session = desk.restore(json.loads(text))
        progress = session.send("9 June").interview
        assert [turn.number for turn in session.turns()] == [1, 2, 3]
    assert (progress.values, progress.agenda) == (STAY, [{"title": "When", "turns": 2}])
    assert "When do you come?" in model.calls[-1].prompt


def test_a_plain_graph_restores_a_running_interview_from_json(inn, clock):
    assistant, model = inn.build(budget="exactly 4 turns"), ScriptedModel(SCRIPT)
    thread, context = {"configurable": {"thread_id": "1"}}, {"clock": clock}
    graph = assistant.compile(model, InMemorySaver())
    graph.invoke({"messages": []}, thread, context=context)
    graph.invoke({"messages": [("user", "2 June")]}, thread, context=context)
    text = json.dumps(graph.get_state(thread).values["session"])
    graph = assistant.compile(model, InMemorySaver())
    graph.update_state(thread, {"session": json.loads(text)}, as_node="send")
    progress = graph.invoke({"messages": [("user", "9 June")]}, thread, context=context)["turn"]["interview"]
    assert (progress["values"], progress["turns_left"]) == (STAY, 2)


class Marked(BaseModel):
    policy: str = Field(json_schema_extra={"sensitive": True})
    town: str


class Typed(BaseModel):
    policy: SecretStr
    town: str


@pytest.mark.parametrize("form", [Marked, Typed])
def test_a_sensitive_field_reaches_the_tool_and_no_record_or_later_prompt(form):
    filed, records = [], []

    @tool
    def file_claim(policy: str) -> None:
        filed.append(policy)

    steps = [
        {"call": "claim"},
        {
            "collect": "sure",
            "confirms": True,
            "next": [{"if": "slots.sure", "then": "file"}, {"else": "END"}],
        },
        {"id": "file", "action": "file_claim", "args": {"policy": "claim.policy"}},
    ]
    assistant = Assistant(
        start="report",
        interviews={"claim": {"artifact": form}},
        slots={"sure": {"type": "bool"}},
        flows={"report": {"description": "Report a loss.", "steps": steps}},
        responses={"utter_ask_sure": {"template": "File it under {{ claim.policy }}?"}},
        tools=[file_claim],
    )
    model = ScriptedModel(
        [
            plan(draft="Your policy?", ask="policy"),
            plan(draft="Once more?", ask="policy"),
            plan("UpdateField(policy, QX77210)", draft="Where?", ask="town"),
            plan("UpdateField(town, Leeds)", "EndInterview(done)", draft="Thanks."),
            {"updates": [{"field": "policy", "value": MASK}], "resets": ["policy"]},
        ]
    )
    graph = assistant.compile(model, InMemorySaver(), on_turn=records.append)
    for message in [None, "QX7721 something", "QX77210", "Leeds", "yes"]:
        graph.invoke(
            {"messages": [("user", message)] if message else []}, {"configurable": {"thread_id": "1"}}
        )
    assert filed == ["QX77210"]
    assert "QX7721" not in "".join(record.model_dump_json(exclude={"replies"}) for record in records)
    assert "QX7721" not in "".join(call.prompt for call in model.calls[3:])
    pages = "".join(record.interview._repr_html_() for record in records if record.interview)
    assert "Leeds" in pages and "QX7721" not in pages
