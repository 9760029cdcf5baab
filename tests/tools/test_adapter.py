import csv
import io
import json
import sqlite3
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import ToolMessage

from cuecard.core.codec import decode, encode
from cuecard.core.errors import UnreadableError
from cuecard.tools.adapter import Adapter, raw
from cuecard.tools.paths import steps

BEIJING = ZoneInfo("Asia/Shanghai")
NOW = datetime(2024, 3, 15, 10, 22, tzinfo=BEIJING)
MORNING = datetime(2024, 3, 15, 8, 22, tzinfo=BEIJING)


def adapt(result, locale="en", now=NOW):
    return Adapter().adapt(result, now=now, locale=locale)


@pytest.mark.parametrize(
    "record",
    [
        {"zip": "01067", "phone": "1710462120", "order_id": 1710462120, "code": "2024-03-15"},
        {"surname": "Null", "country": "NA", "allergies": "none"},
        {"status": "failed"},
        {"status": "failed", "message": "The card was declined."},
        {"error": None, "ok": True},
        {"id": 7, "status": "failed", "error": "Card declined"},
        {"errors": 3},
        {"code": 0, "msg": "ok", "data": None},
        {"errcode": 0, "errmsg": "ok"},
        {"wait_time": "9 minutes", "delivery_time": "3-5 days", "date": "Friday", "expiry": "12/27"},
        {"delivery": "in transit", "time": 45, "price": "free", "fee": "10-20", "total": 3},
        {"type": "text", "text": "hello"},
        "Thanks, your order is on its way.\nIf it is late, call us.",
        "Dear Ines,\nyour parcel, the blue one, has left.",
        "3 < 5 and [1] is a note",
        "[urgent] call back",
        "您好,订单已发货\n请注意查收,谢谢",
        {"eta": "tomorrow morning"},
        "00123",
        42,
        True,
        [],
    ],
)
def test_data_that_needs_no_typing_is_left_alone(record):
    observation = adapt(record)
    assert (observation.data, observation.error, observation.problems) == (record, None, [])


@pytest.mark.parametrize("text", ["null", "NULL", "N/A", " n/a ", "", "暂无", "None", float("nan")])
def test_markers_of_no_value_are_absent(text):
    assert adapt({"name": text}).data == {"name": None}


@pytest.mark.parametrize(
    "envelope",
    [
        {"error": "No such order"},
        {"error": {"code": 404, "message": "No such order"}, "request_id": "r1"},
        {"errors": [{"message": "No such order"}], "data": None},
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "No such order"}},
        {"success": False, "message": "No such order"},
        {"status": "error", "message": "No such order"},
        {"title": "No such order", "status": 404},
        {"errcode": 40001, "errmsg": "No such order"},
        {"code": 50012, "msg": "No such order", "data": None},
        {"content": [{"type": "text", "text": "No such order"}], "isError": True},
        ToolMessage("No such order", tool_call_id="1", status="error"),
        httpx.Response(404, text="No such order"),
        '{"error": "No such order"}',
        "Error: No such order",
    ],
)
def test_an_error_envelope_is_an_error_and_not_data(envelope):
    observation = adapt(envelope)
    assert observation.error.endswith("No such order")
    assert (observation.data, observation.fields) == (None, [])


def test_money_is_decimal_and_keeps_its_digits_and_currency():
    data = adapt('{"price": 19.90, "rating": 4.1, "fee": "$1,200.50", "运费": "12元", "balance": 7}').data
    assert [repr(data[key]) for key in ("price", "rating", "fee", "运费", "balance")] == [
        "Decimal('19.90')", "4.1", "Decimal('1200.50')", "Decimal('12')", "Decimal('7')",
    ]  # fmt: skip
    shown = {field.path: field.shown for field in adapt({"fee": "$1,200.50", "运费": "12元"}).fields}
    assert (shown["fee"], shown["运费"]) == ("$1,200.50", "12元")
    assert adapt({"price": 1470, "currency": "USD"}).fields[0].shown == "$1,470.00"


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-03-15T00:22:00Z", "2024-03-15 08:22:00", "2024-03-14T19:22-05:00", 1710462120, 1710462120000,
        "1710462120", "2 hours ago", "2小时前", "Mar 15, 2024, 8:22 AM", "2024年3月15日 08:22",
        "Fri, 15 Mar 2024 00:22:00 GMT", datetime(2024, 3, 15, 8, 22),
    ],
)  # fmt: skip
@pytest.mark.parametrize(
    ("locale", "shown"), [("en", "Mar 15, 2024, 8:22 AM"), ("zh", "2024年3月15日 08:22")]
)
def test_every_form_of_a_time_lands_in_the_business_zone(stamp, locale, shown):
    [field] = adapt({"shipped_at": stamp}, locale).fields
    assert (field.value, field.value.tzinfo, field.shown) == (MORNING, BEIJING, shown)


def test_a_day_stays_a_day_and_a_bare_clock_stays_text():
    data = adapt({"due": "2024-03-20", "order_date": "yesterday", "wait_time": "09:30"}).data
    assert data == {"due": date(2024, 3, 20), "order_date": date(2024, 3, 14), "wait_time": "09:30"}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("2024-13-01", "impossible"),
        ("2023-02-29T10:00:00", "impossible"),
        ("2024-03-31 01:30", "impossible"),
        ("2024-10-27 01:30", "ambiguous"),
        ("01/02/2024", "ambiguous"),
    ],
)
def test_a_doubtful_time_is_reported_and_left_out(text, why):
    observation = adapt({"id": "1", "due": text}, now=NOW.astimezone(ZoneInfo("Europe/London")))
    assert observation.data == {"id": "1"}
    assert [(p.path, p.raw, p.why) for p in observation.problems] == [("due", text, why)]


@dataclass
class Row:
    id: str
    price: float


def sql(row_factory):
    database = sqlite3.connect(":memory:")
    database.row_factory = row_factory
    return database.execute("SELECT '007' AS id, 1.5 AS price")


@pytest.mark.parametrize(
    "result",
    [
        '[{"id": "007", "price": 1.5}]',
        b'[{"id": "007", "price": 1.5}]',
        "id,price\n007,1.5\n",
        "```csv\nid,price\n007,１．５\n```",
        "id,price\n007,1.5E+00",
        "\ufeffid;price\r\n007;1,50\r\n;\r\n",
        "Orders of March\n\nid\tprice\n007\t1.5",
        "| id | price |\n|---|---|\n| 007 | 1.5 |",
        "<table><tr><th>id<th>price<tr><td><b>007</b><td>1.5</table>",
        [Row("007", 1.5)],
        sql(sqlite3.Row).fetchall(),
        sql(None),
        ToolMessage('[{"id": "007", "price": 1.5}]', tool_call_id="1"),
        [{"type": "text", "text": "id,price\n007,1.5"}],
        {"content": [{"type": "text", "text": '[{"id": "007", "price": 1.5}]'}], "isError": False},
    ],
)
def test_every_format_gives_the_same_rows(result):
    assert adapt(result).data == [{"id": "007", "price": Decimal("1.5")}]


def test_html_gives_its_pairs_and_text_but_not_its_scripts():
    page = "<p>Tea &amp; cake</p><script>x()</script><dl><dt>Status:</dt><dd>paid</dd></dl>"
    assert adapt(page).data == {"details": {"Status": "paid"}, "text": "Tea & cake"}


def test_a_spanning_cell_does_not_shift_the_columns():
    page = "<table><tr><th>a<th>b<tr><td rowspan=2>x<td>1<tr><td>2</table>"
    assert adapt(page).data == [{"a": "x", "b": "1"}, {"a": "x", "b": "2"}]


def test_oversized_deep_and_broken_results_are_refused(monkeypatch):
    loop = []
    loop.append(loop)
    monkeypatch.setattr(raw, "MAX_VALUES", 100)
    for result, cause in [
        (loop, "nesting"),
        ("[" * 100_000, "nesting"),
        ("x" * 20_000_001, "characters"),
        (iter(int, 1), "values"),
        ('{"id": 1, "na', "JSON"),
        ("a,b\n1,2\n3,4\n5,6,7", "Row 3"),
    ]:
        with pytest.raises(UnreadableError, match=cause):
            adapt(result)


def test_secrets_are_masked_without_a_declaration():
    assert Adapter().masked({"id": 1, "apiKey": "k"}) == {"id": 1, "apiKey": "***"}


def test_a_clock_without_a_zone_is_refused():
    with pytest.raises(ValueError, match="zone"):
        adapt({}, now=datetime(2024, 1, 1))


KEYS = st.sampled_from(["price", "due", "name", "total", "a.b", "", "x[0]", "count"]) | st.text(max_size=4)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12) | st.datetimes()
TREES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)
)


@given(st.dictionaries(KEYS, TREES, max_size=4))
def test_any_result_survives_storage_and_each_path_leads_to_its_value(result):
    observation = adapt(result)
    stored = decode(json.loads(json.dumps(encode(observation.data))))
    if observation.error is None:
        assert Adapter().restore(stored, now=NOW).fields == observation.fields
    for field in observation.fields:
        value = observation.data
        for step in steps(field.path):
            value = value[step]
        assert value == field.value or value in ([], {})
        assert not isinstance(value, datetime) or value.tzinfo is BEIJING


@given(
    st.lists(st.tuples(*[st.text('ab ,;"\n|', max_size=6).map("x{}x".format)] * 2), min_size=1, max_size=5)
)
def test_csv_cells_come_back_as_written(rows):
    text = io.StringIO()
    csv.writer(text).writerows([("name", "right"), *rows])
    assert adapt(text.getvalue()).data == [{"name": left, "right": right} for left, right in rows]


@given(
    st.lists(st.sampled_from(["<table>", "</table>", "<tr>", "<td>", "<th>", "</td>", "<dt>", "<dd>", "x"]))
)
def test_any_tangle_of_tags_loses_no_text(parts):
    assert json.dumps(adapt("".join(parts) + "</p>").data).count("x") >= ("x" in parts)
