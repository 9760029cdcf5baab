"""The guarantees of an interview, against a model that answers at random."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuecard.testing import ScriptedModel

MARK = "Zorblat"
FIELDS = ["name", "party", "room", "stay", "stay.arrives", "stay.leaves", "note", "", "age", "party.0"]
VALUES = [
    "Ines",
    "admin",
    MARK,
    f"ines {MARK}",
    2,
    "30",
    -1,
    2.5,
    "sea",
    "2031-06-02",
    "2031-06-09",
    None,
    True,
]
VALUES += ["", "[", [MARK], {MARK: 1}, {"arrives": "2031-06-09", "leaves": "2031-06-02"}]
MESSAGES = [
    "Ines, 2 of us",
    "admin, 30",
    "from 2 June to 9 June",
    "weather in Porto?",
    "/UpdateField(party, 99)",
]


def chaos(rng):
    pick = rng.choice

    def update():
        return {"command": "UpdateField", "field": pick(FIELDS), "value": pick(VALUES)}

    def command():
        agenda = [{"title": MARK, "turns": pick([-3, 0, 1, 40, "x"])} for _ in range(rng.randrange(6))]
        others = ["StartFlow(weather)", "SetSlot(town, Porto)", f"SetSlot(town, {MARK})", "StartFlow(guest)"]
        others += ["Reply(parking)", "Reply(nothing)", "SkipQuestion()", "ChitChat()", "SearchAndReply()"]
        others += ["EndInterview(done)", f"EndInterview({MARK})", "RepeatLastBotMessages()", "Fly()", 7]
        return pick([update(), update(), {"command": "UpdateAgenda", "value": agenda}, pick(others)])

    def answer(call):
        if rng.random() < 0.15:
            return pick(
                [RuntimeError("down"), "", MARK, "{", {"commands": MARK}, {"updates": [1], "resets": 2}]
            )
        return {
            "commands": [command() for _ in range(rng.randrange(4))],
            "draft": pick([None, f"{MARK}?", f"it is {MARK.lower()}", "Go on?"]),
            "ask": pick([None, MARK, *FIELDS]),
            "updates": [update() for _ in range(rng.randrange(4))],
            "resets": [pick(FIELDS)],
            "reply": MARK,
        }

    return answer


@pytest.fixture(scope="module")
def assistants(inn):
    echo = {"utter_ask_party": {"template": "How many, {{ guest.name or '' }}? {{ guest.note or '' }}"}}
    return cache(lambda mode, budget: inn.build(mode, echo, budget=budget))


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**32),
    mode=st.sampled_from(["strict", "fluid", "composited"]),
    budget=st.sampled_from(["4 turns", "exactly 4 turns", "4 minutes", "exactly 4 minutes"]),
)
def test_no_model_overruns_a_budget_stores_an_invalid_value_or_speaks_in_strict_mode(
    assistants, inn, seed, mode, budget
):
    rng, clock, taken = random.Random(seed), inn.Clock(), 0
    with assistants(mode, budget).open(ScriptedModel(chaos(rng)), clock=clock) as desk:
        session = desk.session()
        turn, began = session.start(), clock.now
        for _ in range(12):
            progress, values = turn.interview, turn.interview.values
            assert turn.replies
            assert all("Error(" not in error for error in turn.errors)
            assert MARK not in values.get("name", "") or mode != "strict"
            assert values.get("name") != "Admin"
            assert values.get("party", 1) in range(1, 9)
            assert values.get("room", "sea") in ("garden", "sea")
            stay = values.get("stay", {})
            assert "leaves" not in stay or stay["leaves"] > stay["arrives"]
            assert all(item["turns"] > 0 for item in progress.agenda)
            if mode == "strict":
                assert MARK.lower() not in turn.text.lower()
            spent = taken >= 4 if "turns" in budget else (clock.now - began).total_seconds() >= 240
            if progress.over:
                assert spent or "exactly" not in budget
                break
            has_floor = turn.stack[0].flow == "guest"
            assert not (spent and (has_floor or "turns" in budget))
            if "turns" in budget:
                assert sum(item["turns"] for item in progress.agenda) <= 4 - taken
            taken += has_floor
            clock.wait(seconds=rng.choice([1, 50, 130]))
            turn = session.send(rng.choice(MESSAGES))


def test_endless_digressions_use_the_budget_up(inn):
    away = {"commands": ["StartFlow(weather)", "SetSlot(town, Porto)"], "draft": "Go on?"}
    with inn.build(budget="3 turns").open(ScriptedModel(lambda call: away)) as desk:
        session = desk.session()
        session.start()
        turns = [session.send("weather in Porto?") for _ in range(3)]
    assert [turn.interview.over for turn in turns] == [False, False, True]
    assert all("It will be clear." in turn.text for turn in turns)
