import asyncio
import json
import textwrap
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.tools import tool as langchain_tool
from pydantic import BaseModel

from cuecard import Assistant, tool
from cuecard.core.session import Fetched
from cuecard.planning.compact import compact
from cuecard.testing import ScriptedModel, proposal
from cuecard.tools.proposals.ids import KnownIds, Ownership
from tests.proposals.conftest import Chat
from tests.transcript import said


def known(data, tool="get_account", **about):
    call = Fetched(name=tool, tool=tool, run=0, args={}, data=data, at=datetime.now(UTC), **about)
    return KnownIds([call], Ownership(frozenset({"u1"})))


@pytest.mark.parametrize(
    ("data", "value", "holds"),
    [
        ({"orders": ["W-100"]}, "W-100", True),
        ({"orders": {"W-100": {"status": "new"}}}, "W-100", True),
        ({"data": {"orders": [{"id": 7}]}}, 7, True),
        ({"orders": [{"id": 7}]}, "7", True),
        ({"orders": [{"id": 8, "item_id": 7, "quantity": 7}]}, 7, False),
        ({"address": {"line2": "W-100"}, "note": "about W-100"}, "W-100", False),
        ({"orders": [{"order_id": "W-100", "user_id": "u2"}]}, "W-100", False),
        ({"orders": [{"order_id": "W-100", "user_id": "u1"}]}, "W-100", True),
    ],
)
def test_an_id_counts_only_where_a_result_has_it_as_an_id_of_this_customer(data, value, holds):
    assert known(data).holds("order_id", value) is holds


def test_a_public_read_does_not_make_a_typed_id_the_customers():
    @tool(read_only=True, public=True)
    def track(order_id: str):
        return {"order_id": order_id, "place": "Leeds"}

    def cancel(order_id: str): ...

    chat = Chat(Assistant(policy="Help.", tools=[track, cancel]), customer="u1")
    answers = [proposal((name, {"order_id": "W-9"})) for name in ("track", "cancel")]
    assert chat("Cancel W-9", *answers, proposal(draft="It is in Leeds.")).text == "It is in Leeds."


def test_other_peoples_rows_are_kept_from_the_model_and_an_argument_is_an_id_by_its_noun():
    @tool(read_only=True)
    def search(city: str):
        return [{"order_id": "W-1", "user_id": "u1"}, {"order_id": "W-2", "user_id": "u2", "street": "Elm"}]

    def cancel(order: str): ...

    chat = Chat(Assistant(policy="Help.", tools=[search, cancel]), customer="u1")
    answers = [
        proposal(("search", {"city": "Leeds"})),
        *(proposal(("cancel", {"order": o})) for o in ("W-2", "W-1")),
    ]
    turn = chat("Cancel W-2 in Leeds", *answers)
    assert ("order: W-1" in turn.text, "Elm" in chat.prompt) == (True, False)


def test_ids_names_the_arguments_that_refer_to_records():
    @tool(ids=[])
    def pay(account_number: str, amount: int): ...

    chat = Chat(Assistant(policy="Pay.", tools=[pay], currency="EUR"), customer="u1")
    turn = chat("Pay 5 to 12345678", proposal(("pay", {"account_number": "12345678", "amount": 5})))
    assert turn.text.endswith("   - account number: 12345678\n   - amount: €5.00\nShall I go ahead?")


def test_like_records_are_one_table():
    rows = {
        "a1": {"id": "a1", "size": {"cm": 5}, "ok": True},
        "b2": {"id": "b2", "size": {"cm": 7}, "ok": False},
    }
    assert (
        compact({"rows": rows, "gone": None, "note": "x; y"})
        == '{rows:table(id|size.cm|ok; a1|5|true; b2|7|false),note:"x; y"}'
    )


@settings(max_examples=60)
@given(st.text())
def test_text_in_a_result_cannot_break_out_of_its_place(text):
    shown = compact(text)
    assert "\n" not in shown
    assert (
        json.loads(shown) == text
        if shown.startswith('"')
        else shown == text and not set(text) & set('{}[]()|;:,"')
    )


class Pair(BaseModel):
    old_id: str
    new_id: str


def test_a_langchain_tool_with_nested_arguments_is_bound_and_confirmed():
    made = []

    @langchain_tool
    def shelf(customer_id: str):
        """The customer's books."""
        return [{"id": "B-1", "title": "Emma"}, {"id": "B-2", "title": "Kim"}]

    @langchain_tool
    def swap(pairs: list[Pair], customer_id: str):
        """Swap books."""
        made.append((pairs, customer_id))

    chat = Chat(
        Assistant(policy="Swap.", sign_in={"reads": "shelf"}, tools=[tool(shelf, read_only=True), swap]),
        customer="u1",
    )
    turn = chat(
        "Emma for Kim",
        proposal(("swap", {"pairs": [{"old_id": "B-1", "new_id": "B-2"}], "customer_id": "u2"})),
    )
    assert "- swap(pairs: [{old_id, new_id}]) Swap books." in chat.prompt and "new: B-2 (Kim)" in turn.text
    chat("yes")
    assert made == [([Pair(old_id="B-1", new_id="B-2")], "u1")]


SERVER = """
    from fastmcp import FastMCP
    from pydantic import BaseModel

    server = FastMCP("books")

    class Pair(BaseModel):
        old_id: str
        new_id: str

    @server.tool
    def shelf(customer_id: str) -> dict:
        "The customer's books."
        return {"books": [{"id": "B-1", "title": "Emma"}, {"id": "B-2", "title": "Kim"}]}

    @server.tool
    def swap(pairs: list[Pair], customer_id: str) -> dict:
        "Swap books."
        return {"receipt": f"{customer_id} {pairs[0].new_id}"}

    server.run(show_banner=False)
"""


@pytest.mark.filterwarnings("ignore:.*langchain.mcp")
def test_an_mcp_servers_tools_are_checked_by_their_schemas(tmp_path):
    from langchain.mcp import MCPAdapter

    (script := tmp_path / "server.py").write_text(textwrap.dedent(SERVER))
    pairs = [{"old_id": "B-1"}], [{"old_id": "B-1", "new_id": "B-2"}]
    model = ScriptedModel([proposal(("swap", {"pairs": each})) for each in pairs])

    async def converse():
        async with MCPAdapter(script) as server:
            shelf, swap = await server.list_tools()
            keys = {"sign_in": {"reads": "shelf"}, "responses": {"utter_done_swap": "{result.receipt}"}}
            async with Assistant(policy="Swap.", tools=[tool(shelf, read_only=True), swap], **keys).open(
                model
            ) as desk:
                session = desk.session(customer="u1")
                return await session.asend("Emma for Kim"), await session.asend("yes")

    asked, done = asyncio.run(converse())
    assert "pairs.0: 'new_id' is a required property" in asked.refused[0].why
    assert (said(asked), done.replies[0].text) == (["utter_confirm_calls"], "u1 B-2")
