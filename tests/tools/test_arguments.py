"""Any legal schema of a tool can be shown to a model, and called with what the model writes."""

import json

import pytest
from langchain_core.tools import StructuredTool
from pydantic import BaseModel

from cuecard import Assistant, tool
from cuecard.testing import ScriptedModel, plan
from tests.transcript import Talk


class Address(BaseModel):
    city: str
    country: str = "UK"
    note: str | None = "none"


def described(schema):
    def make(seen):
        arguments = {"type": "object", "properties": {"place": schema}}
        return StructuredTool(
            name="find", description="d", args_schema=arguments, func=lambda place: seen.append(place)
        )

    return make


def typed(kind):
    def make(seen):
        def find(place: kind):
            seen.append(place)

        return find

    return make


LEEDS = {"city": "Leeds"}
NESTED = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "floor": {"type": "integer"}, "any": True},
}
CASES = {
    "nullable": (described({"type": ["string", "null"]}), "Leeds", "Leeds"),
    "anything": (described(True), "Leeds", "Leeds"),
    "null for a field left out": (described(NESTED), LEEDS | {"floor": None}, LEEDS),
    "nested default": (typed(Address), LEEDS, Address(city="Leeds")),
    "null for a nested default": (typed(list[Address]), [LEEDS | {"country": None, "note": None}], [Address(city="Leeds", note=None)]),
    "dict": (typed(dict[str, str]), LEEDS, LEEDS),
    "dict as text": (typed(dict[str, str] | None), json.dumps(LEEDS), LEEDS),
    "text that looks like JSON": (typed(str), '["Leeds"]', '["Leeds"]'),
}  # fmt: skip


@pytest.mark.parametrize("under", ["a guideline", "a policy"])
@pytest.mark.parametrize("case", CASES)
def test_a_tool_is_called_as_the_model_meant(case, under):
    (make, written, expected), seen = CASES[case], []
    call, tools = {"tool": "find", "args": json.dumps({"place": written})}, [tool(make(seen), read_only=True)]
    if under == "a policy":
        assistant, first = Assistant(tools=tools, policy="Help."), {"calls": [call]}
    else:
        assistant = Assistant(
            tools=tools, guidelines={"g": {"condition": "Always.", "action": "Look.", "tools": ["find"]}}
        )
        first = {"guidelines": ["g"], "commands": [{"command": "CallTool", **call}]}
    Talk(assistant, ScriptedModel([first, plan(draft="Okay.")]), local_reader=False)('delivery to ["Leeds"]')
    assert seen == [expected]
