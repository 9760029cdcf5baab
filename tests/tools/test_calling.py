import asyncio
import threading
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated

import pytest
from langchain_core.tools import InjectedToolArg, ToolException
from langchain_core.tools import tool as langchain_tool

from cuecard import Assistant, Refusal, Result, ToolContext, tool
from cuecard.testing import ScriptedModel
from tests.transcript import Talk, called, said

CONFIRM = {"collect": "ok", "confirms": True}


def build(steps, *tools, model=None, responses=None, **flows):
    assistant = Assistant(
        slots={"amount": "float", "ok": "bool", "level": "text"},
        responses={"utter_ask_amount": "How much?", "utter_ask_ok": "Pay {amount}?"} | (responses or {}),
        flows={name: {"description": "x", "steps": s} for name, s in {"go": steps, **flows}.items()},
        tools=tools,
    )
    return Talk(assistant, model, customer="c1")


def plain(amount: Decimal, context: ToolContext):
    return {"echo": f"{amount!r} {context.customer}"}


async def waiting(amount: Decimal, context):
    return plain(amount, context)


@langchain_tool
def chained(amount: Decimal, context: Annotated[ToolContext, InjectedToolArg]):
    """Echo."""
    return plain(amount, context)


@langchain_tool
async def chained_async(amount: Decimal, context: Annotated[ToolContext, InjectedToolArg]):
    """Echo."""
    return plain(amount, context)


@pytest.mark.parametrize("function", [plain, waiting, chained, chained_async])
@pytest.mark.parametrize("style", ["sync", "async"])
def test_every_kind_of_tool_gets_typed_arguments_and_its_context(function, style):
    steps = [{"collect": "amount"}, {"action": "read"}, {"action": "utter_echo"}]
    talk = build(steps, tool(function, name="read", read_only=True), responses={"utter_echo": "{read.echo}"})
    talk("/StartFlow(go)")
    arguments = ({"messages": [("user", "/SetSlots(amount=0.1)")]}, talk.config)
    run = talk.graph.invoke if style == "sync" else lambda *a, **k: asyncio.run(talk.graph.ainvoke(*a, **k))
    assert run(*arguments, context=talk.context)["turn"]["replies"][0]["text"] == "Decimal('0.1') c1"


def test_a_result_sets_slots_and_its_words_stay_text():
    @tool(read_only=True)
    def read():
        return Result({"memo": "{{ 7*7 }}"}, slots={"level": "gold"}, say="{level} {{ 7*7 }}")

    talk = build(
        [{"action": "read"}, {"action": "utter_memo"}], read, responses={"utter_memo": "{level} {read.memo}"}
    )
    replies = talk("/StartFlow(go)").replies
    assert [(r.text, r.source) for r in replies[:2]] == [
        ("{level} {{ 7*7 }}", "tool"),
        ("gold {{ 7*7 }}", "template"),
    ]


@langchain_tool
def handles_its_errors():
    """Fail."""
    raise ToolException("secret detail")


def raises():
    raise RuntimeError("secret detail")


def exits():
    raise SystemExit("secret detail")


def envelope():
    return {"error": "secret detail"}


@pytest.mark.parametrize(
    "function", [raises, exits, envelope, handles_its_errors.model_copy(update={"handle_tool_error": True})]
)
def test_a_failed_read_cancels_its_flow_and_shows_the_customer_nothing(function):
    talk = build([{"action": "read"}, {"collect": "amount"}], tool(function, name="read", read_only=True))
    turn = talk("/StartFlow(go)", faults=True)
    assert (said(turn), turn.stack) == (["utter_internal_error_rasa"], [])
    assert "secret detail" in turn.errors[0] and "secret detail" not in str(talk.output)


def test_invalid_arguments_never_reach_the_tool():
    def pay(amount: int):
        raise AssertionError

    talk = build([{"collect": "amount"}, CONFIRM, {"action": "pay"}], pay)
    talk("2.5", "StartFlow(go)", "SetSlot(amount, 2.5)")
    [call] = talk("yes", faults=True).tool_calls
    assert (call.outcome, "amount" in call.error) == ("failed", True)


def test_a_write_that_times_out_is_unknown_flagged_and_not_repeated():
    release, attempts = threading.Event(), []

    @tool(timeout=0.02)
    def pay(amount: float):
        attempts.append(amount)
        release.wait()

    talk = build([{"collect": "amount"}, CONFIRM, {"action": "pay"}], pay)
    talk("5", "StartFlow(go)", "SetSlot(amount, 5)")
    turn = talk("yes", faults=True)
    talk("yes")
    release.set()
    assert (said(turn), turn.tool_calls[0].outcome, bool(turn.flags), attempts) == (
        ["utter_outcome_unknown"],
        "unknown",
        True,
        [5],
    )


def test_a_receipt_that_cannot_be_filled_does_not_invite_a_second_try():
    def pay(amount: float):
        return {}

    steps = [{"collect": "amount"}, CONFIRM, {"action": "pay"}, {"action": "utter_paid"}]
    talk = build(steps, pay, responses={"utter_paid": "Reference {pay.id}."})
    talk("5", "StartFlow(go)", "SetSlot(amount, 5)")
    assert said(talk("yes", faults=True)) == ["utter_error_after_write"]


def test_a_no_stops_a_write_even_if_the_author_did_not_branch():
    talk = build([{"collect": "amount"}, CONFIRM, {"action": "pay"}], tool(lambda amount: None, name="pay"))
    talk("5", "StartFlow(go)", "SetSlot(amount, 5)")
    turn = talk("no")
    assert (called(turn), said(turn)[0], turn.stack) == ([], "utter_flow_cancelled_rasa", [])


def test_a_value_given_after_the_confirmation_needs_a_new_one():
    steps = [CONFIRM, {"collect": "amount"}, {"action": "pay"}]
    talk = build(steps, tool(lambda amount: None, name="pay"), responses={"utter_ask_ok": "Pay?"})
    talk("/StartFlow(go)")
    talk("yes")
    assert said(talk("/SetSlots(amount=5)")) == ["utter_values_changed", "utter_ask_ok"]
    assert called(talk("yes")) == ["pay"]


def test_a_refusal_with_no_slot_ends_the_flow_with_its_reason():
    def pay(amount: float):
        raise Refusal("The account is {{ frozen }}.")

    talk = build([{"collect": "amount"}, CONFIRM, {"action": "pay"}], pay)
    talk("5", "StartFlow(go)", "SetSlot(amount, 5)")
    turn = talk("yes")
    assert (turn.replies[0].text, turn.tool_calls[0].outcome, turn.flow) == (
        "The account is {{ frozen }}.",
        "refused",
        None,
    )


@pytest.fixture
def account():
    balance = [100]

    @tool(read_only=True)
    def read():
        return Result({"balance": balance[0]}, slots={"level": f"level {balance[0]}"})

    def pay(amount: float):
        balance[0] -= int(amount)

    steps = [{"action": "read"}, {"collect": "amount"}, CONFIRM, {"action": "pay"}, {"action": "utter_left"}]
    responses = {"utter_left": "Paid {amount}; {read.balance} left.", "utter_level": "{level}"}
    return build(steps, read, pay, responses=responses, level=[{"action": "utter_level"}])


def test_a_field_expires_at_a_write_and_a_named_reply_reads_it_again(account):
    account("30", "StartFlow(go)", "SetSlot(amount, 30)")
    turn = account("yes")
    assert (called(turn), turn.replies[0].text) == (["pay", "read"], "Paid 30; 70 left.")
    assert account("/StartFlow(level)").replies[0].text == "level 70"


def test_a_slot_set_by_a_read_also_expires_with_time(account):
    account("/StartFlow(go)")
    assert called(account("/StartFlow(level)")) == []
    assert called(account("/StartFlow(level)", clock=lambda: datetime.now(UTC) + timedelta(hours=1))) == [
        "read"
    ]


def test_a_rewind_does_not_repeat_a_write_that_needed_no_consent():
    notes = []
    steps = [{"collect": "amount"}, {"action": "note"}, CONFIRM]
    talk = build(steps, tool(lambda: notes.append(1), name="note", confirm=False))
    talk("5", "StartFlow(go)", "SetSlot(amount, 5)")
    assert (talk("6", "SetSlot(amount, 6)").replies[-1].text, notes) == ("Pay 6?", [1])


def test_running_a_turn_again_from_its_checkpoint_does_not_write_again():
    paid = []
    talk = build(
        [{"collect": "amount"}, CONFIRM, {"action": "pay"}],
        tool(lambda amount: paid.append(amount), name="pay"),
    )
    talk("5", "StartFlow(go)", "SetSlot(amount, 5)")
    talk.config = talk.graph.get_state(talk.config).config
    assert [talk("yes").tool_calls[0].replayed for _ in range(2)] == [False, True]
    assert paid == [5]


def test_a_tools_own_model_calls_are_counted_and_never_streamed():
    @tool(read_only=True)
    def read(context: ToolContext):
        return {"text": context.model.invoke("Think.").text}

    talk = build([{"action": "read"}], read, model=ScriptedModel(["private thought"]))
    chunks = list(
        talk.graph.stream({"messages": [("user", "/StartFlow(go)")]}, talk.config, stream_mode="messages")
    )
    assert [message.text for message, _ in chunks] == ["Is there anything else I can do for you?"]
    assert talk.turns[0].model_calls == 1


def test_a_digression_that_makes_the_same_read_does_not_stand_in_for_the_flows_own():
    read = tool(lambda: {"left": 9}, name="read", read_only=True)
    responses = {"utter_ask_amount": "How much of {read.left}?"}
    talk = build(
        [{"action": "read"}, {"collect": "amount"}], read, responses=responses, look=[{"action": "read"}]
    )
    talk("/StartFlow(go)")
    turn = talk("/StartFlow(look)", clock=lambda: datetime.now(UTC) + timedelta(hours=1))
    assert (called(turn), turn.replies[-1].text) == (["read", "read"], "How much of 9?")
