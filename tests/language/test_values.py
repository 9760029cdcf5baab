from datetime import UTC, datetime

import pytest
from pydantic import BaseModel

from cuecard import Adapter, Artifact, Slot
from cuecard.core.errors import UnreadableError
from cuecard.language.values import coerce

NOW = datetime(2024, 3, 15, tzinfo=UTC)


class Flag(BaseModel):
    on: bool


@pytest.mark.parametrize(("written", "truth"), [("Y", True), ("f", False), (1.0, True), ("没有", False)])
def test_slots_forms_and_results_read_the_same_truths(written, truth):
    assert coerce(Slot(type="bool"), written, NOW) is truth
    assert Artifact(Flag).preview("on", written) is truth
    assert Adapter(Flag).adapt({"on": written}, now=NOW).data == {"on": truth}


@pytest.mark.parametrize(
    ("written", "choice"), [("two", "2"), (2.0, "2"), ("Pair", "2"), ("MANY", "many"), ("m", "m"), ("M", "M")]
)
def test_a_choice_is_read_as_written_then_by_case_synonym_or_number(written, choice):
    slot = Slot(type="categorical", values=["2", "many", "m", "M"], synonyms={"2": ["pair"]})
    assert coerce(slot, written, NOW) == choice


@pytest.mark.parametrize(
    ("kind", "written", "why"),
    [
        ("int", 2.5, "whole"),
        ("float", True, "a number"),
        ("bool", "maybe", "true or"),
        ("text", ["a"], "single"),
    ],
)
def test_a_refusal_says_what_the_slot_takes(kind, written, why):
    with pytest.raises(UnreadableError, match=why):
        coerce(Slot(type=kind), written, NOW)
