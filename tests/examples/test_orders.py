import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from cuecard import Assistant
from cuecard.examples.orders import service
from cuecard.testing import ScriptedModel, plan

QUESTION = "我的订单什么时候能收到？"
LOOK_UP = plan("CallTool(find_order, {})", guidelines=["order_details"])


@pytest.fixture(scope="module")
def shop():
    return Assistant.load("orders")


@pytest.fixture(autouse=True)
def own_service(monkeypatch):
    monkeypatch.delenv("ORDERS_URL", raising=False)


def stamp():
    return datetime.fromisoformat(service.record(service.ORDERS[0], "guest")["logistics"]["etaUtc"])


def written(moment):
    return f"{moment.year}年{moment.month}月{moment.day}日 {moment:%H:%M}"


def beijing():
    return written(stamp().astimezone(ZoneInfo("Asia/Shanghai")))


def ask(shop, *drafts):
    """The model looks the order up and then writes these drafts, none of which is an approved reply."""
    left = list(drafts)

    def respond(call):
        if call.task == "select":
            return {"choice": None, "quality": "low"}
        if not (shown := re.search('送达时间: "(.+?)"', call.prompt.replace("：", ": "))):
            return LOOK_UP
        return plan(draft=left.pop(0).format(eta=shown[1]), guidelines=["order_details"])

    model = ScriptedModel(respond)
    with shop.open(model, local_reader=False) as desk:
        turn = desk.session().send(QUESTION)
    assert not left and not turn.errors
    return turn, model


def test_with_no_model_the_delivery_time_is_in_beijing_time(shop):
    with shop.open() as desk:
        turn = desk.session().send(QUESTION)
    assert f"北京时间{beijing()}" in turn.text and turn.model_calls == 0


def test_a_model_answers_from_the_calibrated_text(shop):
    turn, model = ask(shop, "您的无线降噪耳机预计北京时间{eta}送达。")
    assert [(reply.source, beijing() in reply.text) for reply in turn.replies] == [("generated", True)]
    assert turn.compositions[0].checked and not turn.compositions[0].findings
    assert not any(word in call.prompt for call in model.calls for word in ("188.00", "riskLevel", "23:30"))


def test_a_time_read_as_utc_is_caught_and_redrafted(shop):
    turn, _ = ask(shop, f"预计{written(stamp())}送达。", "预计{eta}送达。")
    assert "hallucination" in [finding.kind for finding in turn.compositions[0].findings]
    assert turn.text == f"预计{beijing()}送达。"


def test_a_time_that_stays_wrong_is_never_sent(shop):
    wrong = f"预计{beijing().replace('07:30', '09:30')}送达。"
    turn, _ = ask(shop, wrong, wrong)
    assert "09:30" not in turn.text and turn.compositions[-1].no_match


def test_the_raw_result_is_stored_without_the_phone_and_the_address(shop):
    with shop.open() as desk:
        session = desk.session()
        session.send(QUESTION)
        [raw] = session.raw(1)
    assert raw["data"]["logistics"]["etaUtc"].endswith("23:30:00Z")
    assert raw["data"]["receiver"]["mobile"] == raw["data"]["receiver"]["address"] == "***"


def test_orders_url_names_the_service_and_no_proxy_is_used(monkeypatch):
    url = service.start()
    # A request through a proxy would come with the whole URL as its path.
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, url)
    seen = []
    answer = service.Handler.do_GET
    monkeypatch.setattr(service.Handler, "do_GET", lambda self: (seen.append(self.path), answer(self)))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ORDERS_URL", f"{url}/")
    with Assistant.load("orders").open() as desk:
        turn = desk.session(customer="a&b").send(QUESTION, commands=["StartFlow(track_order)"])
    assert beijing() in turn.text and seen == ["/orders?customer=a%26b"]
