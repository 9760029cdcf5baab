import sqlite3
import subprocess
from types import SimpleNamespace

import httpx
import pytest
from langchain_core.messages import ToolMessage
from pydantic import BaseModel

from cuecard import Assistant, Result, tool
from tests.transcript import Talk, called, said

CONFIRM = {"collect": "ok", "confirms": True}
RECEIPT = [{"action": "utter_done"}]
TOLD = {"done": "utter_done", "failed": "utter_not_done", "unknown": "utter_outcome_unknown"}
RESPONSES = {"utter_ask_ok": "Sure?", "utter_done": "Done.", "utter_declined": "No luck."}


def build(steps, *tools, responses=None, **keys):
    return Talk(
        Assistant(
            slots={"ok": "bool", "note": "text", "paid": "bool", "payment_status": "text"},
            responses=RESPONSES | (responses or {}),
            flows={"go": {"description": "x", "steps": steps}},
            tools=tools,
            **keys,
        ),
        local_reader=False,
    )


def write(result, name="pay", *, step=None, then=RECEIPT, responses=None, **declared):
    function = tool(lambda note: result, name=name, **declared)
    steps = [{"set_slots": {"note": "my upload failed"}}, CONFIRM, {"action": name} | (step or {}), *then]
    talk = build(steps, function, responses=responses)
    talk("/StartFlow(go)")
    return talk("/SetSlots(ok=true)", faults=True)


def cursor(sql):
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.executescript("create table t(a); insert into t values (1)")
    return database.execute(sql)


def redirected(response):
    response.history = [httpx.Response(303)]
    return response


FAILED = [
    False,
    "false",
    {"success": False},
    {"success": False, "code": "E42", "reason": "limit", "retry": True},
    {"isSuccess": "false", "id": 4},
    {"ok": False, "error": "invalid_auth"},
    {"paid": False, "amount": 5},
    {"status": "failed", "reason": "insufficient funds"},
    {"status": "DECLINED", "id": "ch_1", "amount": 5},
    {"payment_status": "rejected", "amount": 5, "payee": "Mia"},
    {"id": 7, "error": "Card declined"},
    {"data": {"pay": None}, "errors": [{"message": "declined"}]},
    {"data": {"pay": {"payment": None, "userErrors": [{"message": "Invalid card"}]}}},
    {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "Invalid params"}},
    {"code": -1, "msg": "余额不足"},
    {"code": 0, "data": {"status": "failed"}},
    {"errcode": 40001, "errmsg": "invalid credential"},
    {"状态": "失败"},
    {"estado": "rechazado", "id": 3},
    {"statut": "refusé"},
    {"status": "abgelehnt"},
    {"situação": "recusada"},
    {"ステータス": "失敗"},
    {"payment": {"state": "failed"}},
    {"statusCode": 402, "body": "{}"},
    {"message": "Card declined"},
    {"result": False},
    {"declined": True},
    {"rows_affected": 0},
    {"matchedCount": 0, "modifiedCount": 0},
    "UPDATE 0",
    "FAILED",
    "Error: insufficient funds",
    "支付失败：余额不足",
    "{'success': False}",
    "status=declined&id=4",
    "<xml><return_code><![CDATA[FAIL]]></return_code><return_msg>参数错误</return_msg></xml>",
    httpx.Response(402, json={"error": "card_declined"}),
    httpx.Response(200, json={"status": "failed"}),
    SimpleNamespace(status=403, headers={}),
    ToolMessage("Card declined", id="m", tool_call_id="1", status="error"),
    {"content": [{"type": "text", "text": '{"success": false}'}]},
]
UNKNOWN = [
    {"status": "NSF"},
    {"id": 7, "payment_status": "R01"},
    {"message": "No se pudo procesar el pago"},
    0,
    -1,
    503,
    {"error": "boom"},
    {"success": False, "error": "ReadTimeout"},
    {"success": False, "error": "KeyError: 'id'"},
    {"success": False, "code": 504},
    {"success": True, "error": "Card declined"},
    {"status": "failed", "reason": "gateway timed out"},
    {"status": "error", "amount": 5},
    {"status": "pending", "id": 4},
    {"status": "processing", "amount": 5, "currency": "usd"},
    {"status": "requires_action", "amount": 5},
    {"status": "cancelled"},
    {"status": "not_paid"},
    {"error": "already paid"},
    {"data": {"pay": {"id": 1}}, "errors": [{"message": "Forbidden field"}]},
    {"results": [{"ok": True}, {"ok": False}]},
    {"sent": 2, "failed": 1},
    {"id": 4, "legs": [{"status": "failed"}], "amount": 5},
    {"code": 50012, "msg": "x"},
    {"code": 1, "msg": "系统繁忙"},
    {"ret": 3},
    {"meta": {"code": 400}, "data": {}},
    {"success": None},
    {"detail": [{"loc": ["body"], "msg": "field required"}]},
    {"status": "PAYER_ACTION_REQUIRED"},
    "Payment was cancelled.",
    "We couldn't process your payment",
    (False, "no"),
    ({"id": 1}, 500),
    '{"id": "T1", ',
    "{",
    "Could not reach the bank.",
    "Order created, but the payment was declined.",
    'Traceback (most recent call last):\n  File "a.py", line 1, in pay\n  File "b.py", line 2, in post',
    "<soap:Envelope><soap:Fault><faultstring>x</faultstring></soap:Fault></soap:Envelope>",
    httpx.Response(202),
    httpx.Response(302, headers={"location": "/login"}),
    httpx.Response(409),
    httpx.Response(500, text="Invalid state"),
    httpx.Response(200, html="<html><form><input type=password></form></html>"),
    redirected(httpx.Response(404)),
    subprocess.CompletedProcess([], 1),
    RuntimeError("boom"),
    {"content": [{"type": "text", "text": "boom"}], "isError": True},
]
DONE = [
    {"status": "ACTIVE"},
    {"status": "OK"},
    {"success": True, "status": "A1"},
    {"id": 7, "state": "CA", "result": "TX41"},
    {"estado": "confirmada"},
    None,
    True,
    1,
    1042,
    "",
    {},
    "OK",
    "T-1001",
    "Paid with no errors.",
    "Payment sent. It cannot be undone.",
    "Noted: my upload failed",
    "支付成功",
    {"error": None, "id": 1},
    {"error": "", "errors": [], "data": {"id": 1}},
    {"error": {"code": 0, "message": "none"}, "id": 1},
    {"error": False, "message": "Paid"},
    {"code": 0},
    {"code": "000000", "msg": "操作成功"},
    {"code": 1, "msg": "success"},
    {"code": 200, "data": None},
    {"code": 483920},
    {"code": 1, "msg": "", "data": {"id": 1}},
    {"id": 1, "deleted": 0},
    "Thanks! You will not be charged twice.",
    {"code": "XK42", "message": "Thank you"},
    {"errcode": 0, "errmsg": "ok"},
    {"status": 1},
    {"status": "succeeded", "refunded": False, "failure_code": None, "disputed": False},
    {"status": "paid", "email": {"status": "failed"}},
    {"id": 1, "history": [{"status": "failed"}], "last_error": "declined"},
    {"id": 1, "amount": 5, "delivery_status": "pending", "balance": 0},
    {"id": 1, "message": "my upload failed"},
    {"sent": 2, "failed": 0},
    {"inserted": 0, "updated": 1},
    {"matchedCount": 1, "modifiedCount": 0},
    [{"id": 1}, {"id": 2}],
    (True, None),
    "<r><error>0</error><status>ok</status></r>",
    httpx.Response(201, json={"id": 1}),
    httpx.Response(204),
    httpx.Response(200, html="<html><body>Payment received</body></html>"),
    subprocess.CompletedProcess([], 0),
]


@pytest.mark.parametrize(
    ("result", "outcome"),
    [(r, name) for name, results in zip(TOLD, (DONE, FAILED, UNKNOWN), strict=True) for r in results],
    ids=repr,
)
def test_a_write_is_told_as_its_result_deserves(result, outcome):
    turn = write(result)
    assert (turn.tool_calls[0].outcome, said(turn)[0]) == (outcome, TOLD[outcome])
    assert bool(turn.flags) == (outcome == "unknown")


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("cancel_order", {"status": "cancelled", "reason": "payment failed"}),
        ("cancel_order", {"code": 0, "msg": "订单已取消"}),
        ("cancel_plan", {"active": False}),
        ("decline_offer", {"status": "declined"}),
        ("report_lost_card", "Your card is now blocked."),
        ("unblock_card", {"blocked": False}),
        ("set_limit", "Your limit is now 500."),
        ("set_limit", {"status": "ok", "message": "Limit raised"}),
        ("reset_router", "The connection was reset successfully."),
        ("book_room", {"id": 1, "room": "12", "paid": False}),
        ("book_room", {"id": 1, "room": "12", "payment_status": "unpaid"}),
        ("open_ticket", {"id": 1, "status": "pending"}),
        ("send_email", {"id": 1, "status": "queued"}),
        ("add_todo", {"id": 1, "title": "Milk", "done": False}),
        ("open_ticket", httpx.Response(202)),
        ("change_address", {"order_id": "W1", "status": "pending", "address": {"state": "OK"}, "items": []}),
    ],
    ids=repr,
)
def test_what_a_tool_is_for_is_no_failure(name, result):
    assert said(write(result, name))[0] == "utter_done"


@pytest.mark.parametrize(
    ("sql", "told"),
    [
        ("update t set a = 2 where a = 9", "utter_not_done"),
        ("update t set a = 2", "utter_done"),
        ("update t set a = 2 returning a", "utter_done"),
    ],
)
def test_a_cursor_is_judged_by_the_rows_that_it_changed(sql, told):
    assert said(write(cursor(sql)))[0] == told


def branch(condition):
    return {
        "next": [{"if": condition, "then": [{"action": "utter_declined", "next": "END"}]}, {"else": RECEIPT}]
    }


@pytest.mark.parametrize(
    ("result", "condition", "told"),
    [
        (False, "not pay", "utter_declined"),
        ({"success": False, "error": "no"}, "not pay.success", "utter_declined"),
        ({"status": "failed", "reason": "funds"}, "pay.reason = 'funds'", "utter_declined"),
        ({"data": {"status": "pending"}}, "pay.data.status != 'paid'", "utter_declined"),
        (Result(False, slots={"paid": False}), "not slots.paid", "utter_declined"),
        ({"success": False, "error": "timeout"}, "not pay.success", "utter_outcome_unknown"),
        ({"status": "failed", "points": 0}, "pay.points > 9", "utter_not_done"),
        ({"status": "failed"}, "not pay", "utter_not_done"),
        ("Declined", "not pay", "utter_not_done"),
    ],
    ids=repr,
)
def test_a_flow_that_branches_on_the_failure_tells_it(result, condition, told):
    assert said(write(result, step=branch(condition), then=[]))[0] == told


def test_a_branch_after_the_receipt_is_too_late():
    then = [{"action": "utter_done"} | branch("pay.status = 'failed'")]
    assert said(write({"status": "failed"}, then=then)) == ["utter_not_done"]


@pytest.mark.parametrize(
    ("status", "response", "text"),
    [
        ("failed", {"template": "{% if pay.status == 'paid' %}Paid{% else %}No{% endif %}"}, "No"),
        ("failed", [{"text": "No", "condition": "pay.status = 'failed'"}, "Paid"], "No"),
        ("pending", "It is {pay.status}.", "It is pending."),
        ("failed", "Paid ({pay.status}).", "Sorry, that didn't go through."),
    ],
)
def test_a_receipt_may_tell_the_status_itself(status, response, text):
    assert write({"status": status}, responses={"utter_done": response}).replies[0].text == text


class Status(BaseModel):
    status: str


class Reference(BaseModel):
    id: int


@pytest.mark.parametrize(
    ("declared", "outcome"),
    [
        ({"observation": Status}, "done"),
        ({"transform": dict}, "done"),
        ({"observation": Reference}, "failed"),
    ],
)
def test_a_declared_field_means_what_its_author_says(declared, outcome):
    assert write({"id": 1, "status": "failed"}, **declared).tool_calls[0].outcome == outcome


@pytest.mark.parametrize(
    ("result", "told"),
    [
        (Result(slots={"payment_status": "declined"}), "utter_not_done"),
        (Result(slots={"paid": False}), "utter_not_done"),
        (Result(say="Your card was declined."), "Your card was declined."),
        (Result(say="The payment failed."), "utter_outcome_unknown"),
        (Result({"success": False}, say="Paid!"), "utter_not_done"),
    ],
    ids=repr,
)
def test_a_receipt_does_not_contradict_a_tools_slots_or_words(result, told):
    replies = said(write(result))
    assert replies[0] == told and "utter_done" not in replies


def test_a_failure_that_the_flow_tells_is_not_undone():
    step = {"action": "pay", "undo": "refund", "next": [{"if": "pay", "then": "END"}, {"else": "more"}]}
    tools = tool(lambda: False, name="pay"), tool(lambda: None, name="refund")
    talk = build(
        [CONFIRM, step, {"id": "more", "collect": "note"}], *tools, responses={"utter_ask_note": "?"}
    )
    talk("/StartFlow(go)")
    talk("/SetSlots(ok=true)")
    assert called(talk("/CancelFlow()")) == []


@pytest.mark.parametrize(("pay", "undone"), [(lambda: 1 / 0, []), (lambda: {"success": False}, ["release"])])
def test_earlier_steps_are_not_undone_while_a_write_may_stand(pay, undone):
    tools = tool(pay, name="pay"), tool(lambda: None, name="hold"), tool(lambda: None, name="release")
    again = CONFIRM | {"id": "again"}
    talk = build([CONFIRM, {"action": "hold", "undo": "release"}, again, {"action": "pay"}], *tools)
    talk("/StartFlow(go)")
    talk("/SetSlots(ok=true)")
    turn = talk("/SetSlots(ok=true)", faults=True)
    assert called(turn) == ["pay", *undone]
    assert any("release" in flag for flag in turn.flags) == (not undone)


@pytest.mark.parametrize(("result", "incomplete"), [({"status": "cancelled"}, False), ({"ok": False}, True)])
def test_an_undo_is_judged_too(result, incomplete):
    tools = tool(lambda: None, name="pay"), tool(lambda: result, name="refund")
    steps = [CONFIRM, {"action": "pay", "undo": "refund"}, {"collect": "note"}]
    talk = build(steps, *tools, responses={"utter_ask_note": "?"})
    talk("/StartFlow(go)")
    talk("/SetSlots(ok=true)")
    turn = talk("/CancelFlow()")
    assert ("utter_undo_incomplete" in said(turn), bool(turn.flags)) == (incomplete, incomplete)


def test_a_card_that_could_not_be_saved_is_kept():
    tools = tool(lambda: "A poem", name="draft", read_only=True), tool(lambda content: False, name="save")
    talk = build([{"review": "draft", "apply": "save"}, *RECEIPT], *tools)
    turn = talk(talk("/StartFlow(go)").replies[-1].buttons[0].payload, faults=True)
    assert (said(turn)[0], turn.flow) == ("utter_not_done", "go")


def test_a_guidelines_tool_is_judged_too():
    guidelines = {"bill": {"condition": "They want to pay.", "action": "Pay.", "tools": ["pay"]}}
    talk = build(RECEIPT, tool(lambda: {"status": "failed"}, name="pay"), guidelines=guidelines)
    talk("pay it", "ApplyGuideline(bill)", "CallTool(pay, {})")
    assert said(talk("/SetSlots(call_confirmed=true)", faults=True)) == ["utter_not_done"]


@pytest.mark.parametrize(("result", "outcome"), [(False, "failed"), ('{"id": ', "unknown")])
def test_the_journal_replays_the_same_verdict(result, outcome):
    calls = []
    talk = build([CONFIRM, {"action": "pay"}, *RECEIPT], tool(lambda: calls.append(1) or result, name="pay"))
    talk("/StartFlow(go)")
    talk.config = talk.graph.get_state(talk.config).config
    assert [said(talk("/SetSlots(ok=true)", faults=True)) for _ in range(2)] == [[TOLD[outcome]]] * 2
    assert calls == [1]


@pytest.mark.parametrize(("result", "paused"), [({"status": "queued"}, True), ({"error": "closed"}, False)])
def test_a_handoff_that_reports_an_error_is_not_told_as_made(result, paused):
    assert build(RECEIPT, on_handoff=lambda handoff: result)("/HumanHandoff()").paused == paused
