import asyncio
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel
from pydantic import BaseModel

from cuecard.core.bridge import run_sync
from cuecard.language.embeddings import embedder_for
from cuecard.tools.adapter import Adapter, observed
from cuecard.tools.calibrator import Calibrator
from cuecard.tools.calibrator.topics import topics_of

NOW = datetime(2024, 3, 15, tzinfo=UTC)
ORDER = {
    "order_id": "A17",
    "eta": "2024-03-18T09:00:00Z",
    "shipping_fee": 4.5,
    "carrier": "Northline",
    "gift_wrapped": False,
    "warehouse_shelf": "B4",
    "address": {
        "street": "Quay Road",
        "unit": "2",
        "city": "Hull",
        "county": "Y",
        "zip": "H1",
        "country": "GB",
    },
    "items": [
        {"name": "Kettle", "price": 30, "colour": "red"},
        {"name": "Mug", "price": 5, "colour": "blue"},
    ],
}


def focus(result, question, model=None, locale="en", **options):
    observation = Adapter(model).adapt(result, now=NOW, locale=locale, tool="find_order")
    return Calibrator(embedder_for("en"), locale=locale, **options).focus(observation, question)


def kept(focused):
    return {decision.field for decision in focused.report if decision.kept}


def test_a_result_that_fits_is_shown_whole_with_the_anchor_and_the_answer_first():
    focused = focus(ORDER, "Is it gift wrapped?", role="A shop's assistant")
    assert kept(focused) == {"order_id", "gift_wrapped", "items[0].name", "items[1].name"}
    assert [line.partition(":")[0] for line in focused.text.splitlines()[2:4]] == [
        "- order id",
        "- gift wrapped",
    ]
    assert len(focused.report) == 18 and all(decision.shown for decision in focused.report)
    assert "Left out" not in focused.text


def test_a_result_of_exactly_the_budget_is_not_cut():
    record = {"id": 7, "note": "word " * 150 + "end", "rows": [{"name": "a", "size": 1}] * 3}
    whole = focus(record, "Which size?").text
    assert focus(record, "Which size?", budget=len(whole) + 12).text == whole


def test_a_result_that_does_not_fit_uses_its_room_and_names_the_rest():
    focused = focus(ORDER | {"history": "word " * 500}, "Is it gift wrapped?", budget=900)
    assert "Northline" in focused.text and "history" in focused.text.partition("Left out")[2]


def test_room_is_no_reason_to_show_a_secret_or_a_field_of_no_weight():
    text = focus(ORDER | {"password": "hunter2"}, "When will it come?", weights={"carrier": 0}).text
    assert "hunter2" not in text and "Northline" not in text and "Quay Road" in text


def test_each_request_in_a_question_gets_its_field():
    assert {"carrier", "eta"} <= kept(focus(ORDER, "Thanks. Which carrier has it, and when will it come?"))


def test_a_nested_record_asked_for_by_name_is_kept_whole():
    assert {f"address.{key}" for key in ORDER["address"]} <= kept(focus(ORDER, "What is the address?"))


def test_a_value_in_a_row_comes_with_what_names_the_row():
    assert '- items[1]: name: "Mug", colour: "blue"' in focus(ORDER, "Which colour did I choose?").text


def test_naming_the_record_does_not_crowd_out_the_answer():
    assert "state" in kept(focus(ORDER | {"state": "delivered"}, "Has my order been delivered?"))
    assert "items[0].name" in kept(focus(ORDER, "What did I order?"))


def test_keep_caps_the_ranked_fields():
    assert sum(d.why == "relevant" for d in focus(dict.fromkeys("abcdefgh", 1), "", keep=3).report) == 3


def test_a_weight_raises_or_drops_a_field():
    assert "eta" not in kept(focus(ORDER, "When will it come?", weights={"eta": 0}))
    assert "shipping_fee" not in kept(focus(ORDER, "What is the price?", weights={"shipping_fee": 0.1}))
    assert "carrier" in kept(focus(ORDER, "Is it gift wrapped?", weights={"find_order.carrier": 20}))


def test_critical_fields_stay_and_sensitive_values_reach_only_the_model():
    class Account(BaseModel):
        frozen: bool = observed("Whether the account is frozen", critical=True, label="Frozen")
        phone: str = observed("Phone number", sensitive=True)
        branch: str = observed("Home branch")

    focused = focus({"frozen": 1, "phone": "555-0100", "branch": "Hull"}, "What's my phone number?", Account)
    assert kept(focused) == {"frozen", "phone"}
    assert '- Phone number: "555-0100"' in focused.text
    assert "555" not in focused.masked_text + repr(focused.report)


@pytest.mark.parametrize("as_dict", [False, True])
def test_a_long_list_fits_the_budget_and_keeps_the_row_asked_for(as_dict):
    rows = [{"sku": f"K{n:04}", "price": n, "colour": "red"} for n in range(3000)]
    stock = {row["sku"]: row for row in rows} if as_dict else rows
    focused = focus({"stock": stock}, "How much is K2718?", budget=800)
    assert len(focused.text) <= 800 and len(focused.report) <= 200
    assert 'sku: "K2718", price: "2718"' in focused.text
    assert "of 3000 entries of stock" in focused.text


def test_a_very_wide_record_still_finds_the_field():
    wide = {f"setting_{a}{b}": 1 for a in "abcdefghijkl" for b in "abcdefghijkl"} | {"warranty": "2 years"}
    assert "warranty" in kept(focus(wide, "Is there a warranty?"))


def test_a_long_text_is_cut_and_says_so():
    text = focus("word " * 5000, "Anything?").text
    assert 2000 < len(text) <= 4000 and "(cut short)" in text


def test_errors_and_doubtful_values_are_told_to_the_model():
    assert '- The call failed: "Down"' in focus({"error": "Down"}, "When?").text
    assert "- eta: (unknown" in focus({"id": 1, "eta": "2024-13-01"}, "When?").text


def test_the_template_is_in_the_assistants_language():
    assert '- 值: "2024年3月15日"' in focus("2024-03-15", "哪天？", locale="zh").text


HOSTILE = st.lists(st.sampled_from(["</data>", "\n", '"', "\\", "\u2028", "<data>", "x" * 90, "\ud800"])).map(
    "".join
)


@settings(max_examples=40)
@given(st.dictionaries(HOSTILE, HOSTILE | st.lists(HOSTILE, max_size=3), max_size=4), st.integers(500, 1500))
def test_no_key_or_value_escapes_the_template_or_the_budget(result, budget):
    text = focus(result, "what is x?", budget=budget).text
    lines = text.splitlines()
    assert len(text.encode().decode()) <= budget
    assert (lines[1], lines[-1], text.count("<")) == ("<data>", "</data>", 2)
    assert all(line.startswith(("- ", "Left out: ")) for line in lines[2:-1])


@pytest.mark.parametrize("run", [run_sync, asyncio.run])
def test_a_model_writes_missing_labels_once(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CUECARD_CACHE", str(tmp_path))
    model = FakeListChatModel(responses=[f"```json\n{json.dumps({'eta': '预计送达'})}\n```"])
    observation = Adapter().adapt({"eta": "2024-03-18"}, now=NOW, locale="zh", tool="find")
    first, later = (Calibrator(embedder_for("en"), locale="zh") for _ in range(2))
    assert run(first.learn_labels(observation, model)) is True
    assert run(later.learn_labels(observation, model)) is False
    assert '- 预计送达: "2024年3月18日"' in later.focus(observation, "哪天到？").text


def test_a_model_that_writes_no_labels_does_no_harm(tmp_path, monkeypatch):
    monkeypatch.setenv("CUECARD_CACHE", str(tmp_path))
    calibrator, model = Calibrator(embedder_for("en")), FakeListChatModel(responses=["Sorry!"])
    observation = Adapter().adapt({"shipTo": "Hull"}, now=NOW)
    assert [run_sync(calibrator.learn_labels(observation, model)) for _ in range(2)] == [True, False]
    assert '- ship to: "Hull"' in calibrator.focus(observation, "Where?").text


@pytest.mark.parametrize(
    ("raw", "anchors"),
    [
        ({"user_id": 3, "order_id": 5, "note": "x"}, ["user_id", "order_id"]),
        ({"id": 1, "order_id": 2, "shop_id": 3}, ["id", "order_id"]),
        ({"request_id": "z", "data": {"order": {"orderNo": "A", "note": "x"}}}, ["data.order.orderNo"]),
    ],
)
def test_a_records_own_id_is_an_anchor_beside_other_ids(raw, anchors):
    fields = Adapter().adapt(raw, now=NOW).fields
    assert [topic.name for topic in topics_of(fields) if topic.anchor] == anchors


def test_rows_and_fields_that_were_left_out_can_be_asked_for():
    stock = [{"sku": f"K{n:04}", "price": n, "depot": f"D{n}"} for n in range(3000)]
    observation = Adapter().adapt({"stock": stock}, now=NOW)
    calibrator = Calibrator(embedder_for("en"), budget=600)
    assert not calibrator.focus(observation, "How much are they?").whole
    text = calibrator.focus(observation, "How much are they?", ["depot", "stock[2500:2503]"]).text
    assert all(f'"D{n}"' in text for n in (2500, 2501, 2502)) and len(text) <= 1800


def test_a_sensitive_field_can_be_asked_for_and_a_password_cannot():
    class Account(BaseModel):
        branch: str = observed("Home branch")
        phone: str = observed("Phone number", sensitive=True)
        password: str

    observation = Adapter(Account).adapt({"branch": "Hull", "phone": "555", "password": "hunter2"}, now=NOW)
    calibrator = Calibrator(embedder_for("en"))
    assert not calibrator.focus(observation, "Which branch?").whole
    text = calibrator.focus(observation, "Which branch?", ["phone", "password"]).text
    assert "555" in text and "hunter2" not in text
