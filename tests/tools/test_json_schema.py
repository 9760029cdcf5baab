from typing import Annotated

import pytest
from jsonschema import Draft202012Validator
from pydantic import Field

from cuecard import Assistant, tool
from cuecard.core import expressions
from cuecard.testing import ScriptedModel
from cuecard.tools.json_schema import fault_in
from tests.transcript import Talk, said

SLOW, TEXT = r"^(a|aa)+$", "a" * 80 + "!"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": SLOW}, TEXT),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "not": {"pattern": SLOW}}, TEXT),
        ({"patternProperties": {SLOW: {}}}, {TEXT: 1}),
        ({"additionalProperties": False, "patternProperties": {SLOW: {}}}, {TEXT: 1}),
    ],
)
def test_a_pattern_that_backtracks_is_stopped(monkeypatch, schema, value):
    monkeypatch.setattr(expressions, "SECONDS", 0.01)
    assert "took too long" in fault_in({"a": value}, {"properties": {"a": schema}})


def test_many_texts_share_one_time_out(monkeypatch):
    assert expressions.matching(SLOW, ["aa", "b"]) == ["aa"]
    monkeypatch.setattr(expressions, "SECONDS", 0.01)
    with pytest.raises(TimeoutError):
        expressions.matching(SLOW, ["a" * 16 + "!"] * 100_000)


@pytest.mark.parametrize("others", ["additionalProperties", "unevaluatedProperties"])
def test_patterns_mean_what_they_do_to_the_library(others):
    schema = {"properties": {"id": {"pattern": r"\d"}}, "patternProperties": {"^x": {"type": "integer"}}}
    schema[others] = False
    for value in ({"id": "a1"}, {"id": "a"}, {"id": 1}, {"x1": 1}, {"x1": "a"}, {"y": 1}):
        assert (fault_in(value, schema) is None) == Draft202012Validator(schema).is_valid(value)


def test_a_sign_in_pattern_that_backtracks_leaves_the_message_unread(monkeypatch):
    @tool(read_only=True)
    def find(code: Annotated[str, Field(pattern=SLOW)]):
        return "c1"

    monkeypatch.setattr(expressions, "SECONDS", 0.05)
    talk = Talk(
        Assistant(policy="Help.", tools=[find], sign_in={"tools": ["find"], "first": True}),
        ScriptedModel([{"calls": []}]),
    )
    turn = talk(TEXT[:-1] + "b")
    assert (said(turn), turn.errors) == (["utter_ask_sign_in"], [])
