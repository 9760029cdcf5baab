import json
import sqlite3
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from cuecard import Assistant
from cuecard.app.sessions import app as sessions_app
from cuecard.testing import ScriptedModel, plan

REQUEST = "帮我发个海南亲子 6 天自由行"
READINGS = {
    REQUEST: plan(
        "StartFlow(publish_listing)", "SetSlot(destination, 海南)", "SetSlot(theme, 亲子)", "SetSlot(days, 6)"
    ),
    "跳过这步": plan("SkipQuestion()"),
    "算了": plan("CancelFlow()"),
    "确认": plan("SetSlot(confirm, true)"),
    "采用": plan("AcceptCard()"),
    "换一版": plan("RegenerateCard()"),
    "帮我优化一下": plan("StartFlow(improve_listing)"),
    "优化一下价格和标题": plan("StartFlow(improve_listing)", 'SetSlot(parts, ["价格", "标题"])'),
    "我要发布商品": plan("StartFlow(publish_listing)"),
}


def scripted():
    def answer(call):
        if call.task != "plan":
            return f"{len(model.calls)} 号文案"
        return READINGS[max(READINGS, key=call.messages[-1].text.rfind)]

    model = ScriptedModel(answer)
    return model


@pytest.fixture(scope="module")
def listing(tmp_path_factory):
    path = tmp_path_factory.mktemp("listing") / "shop.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LISTING_SHOP", str(path))
        return Assistant.load("listing"), path


@pytest.fixture
def rows(listing):
    db = sqlite3.connect(listing[1])
    with db:
        db.executescript("DELETE FROM revisions; DELETE FROM listings;")
    query = "SELECT part, content FROM revisions JOIN listings ON listing = listings.id WHERE days IS NOT 3"
    yield lambda sql=query: db.execute(sql).fetchall()
    db.close()


@pytest.fixture(params=["no model", "a model", "only a model"])
def desk(request, listing, rows):
    model = None if request.param == "no model" else scripted()
    with listing[0].open(model, local_reader=request.param != "only a model") as desk:
        yield desk


def accept(session):
    """With no id, the same yes twice running would be taken for one that was sent again."""
    return session.send("采用", id=uuid4().hex)


def publish(session, request=REQUEST):
    cards = [session.send(request).cards[-1], *(accept(session).cards[-1] for _ in range(3))]
    accept(session)
    assert "已上架" in session.send("确认").text
    return cards


def test_each_part_comes_as_a_card_and_lands_in_the_database(desk, rows):
    cards = publish(desk.session())
    assert [card.title for card in cards] == ["标题", "描述", "行程", "价格"]
    assert rows() == [(card.title, card.content) for card in cards]
    assert rows("SELECT destination, theme, published FROM listings WHERE days = 6") == [("海南", "亲子", 1)]


def test_regenerate_skip_and_cancel(desk, rows):
    session = desk.session()
    versions = [session.send(message).cards[-1].content for message in (REQUEST, "换一版", "换一版")]
    assert len(set(versions)) == 3 and not rows()
    accept(session)
    assert session.send("跳过这步").cards[-1].title == "行程"
    assert rows() == [("标题", versions[-1])]
    assert session.send("算了").flow and rows()
    assert session.send("算了").flow is None
    assert not rows() and not rows("SELECT id FROM listings WHERE NOT published")


def test_a_vague_request_asks_which_part(desk):
    turn = desk.session().send("帮我优化一下")
    assert [button.title for button in turn.buttons] == ["标题", "描述", "行程", "价格"]


def test_two_parts_run_in_the_order_named(desk):
    session = desk.session()
    assert session.send("优化一下价格和标题").cards[-1].title == "价格"
    assert accept(session).cards[-1].title == "标题"
    assert accept(session).flow is None


def test_the_next_session_offers_the_last_choices_until_they_are_erased(desk):
    publish(desk.session(customer="shop-1"))
    assert "和上次一样：海南、亲子、6 天" in desk.session(customer="shop-1").send("我要发布商品").text
    assert "上次" not in desk.session(customer="shop-2").send("我要发布商品").text
    assert desk.preferences("shop-1")["小旅"]["slots"]["days"] == 6
    assert desk.forget("shop-1")
    assert "上次" not in desk.session(customer="shop-1").send("我要发布商品").text


def test_the_model_is_given_the_preferences_and_the_instruction(listing, rows):
    model = scripted()
    with listing[0].open(model) as desk:
        publish(desk.session(customer="shop-1"))
        session = desk.session(customer="shop-1")
        first = session.send("和上次一样").cards[-1].content
        assert session.send("换一版，突出海滩").model_calls == 1
    assert all(part in model.calls[-1].prompt for part in ("突出海滩", first, '风格：{"destination": "海南"'))


def test_templates_keep_to_a_tone_named_in_an_earlier_session(listing, rows):
    with listing[0].open() as desk:
        lively = publish(desk.session(customer="shop-1"), f"{REQUEST}，文案要活泼")[0].content
        assert desk.session(customer="shop-1").send(REQUEST).cards[-1].content == lively
        assert desk.session(customer="shop-2").send(REQUEST).cards[-1].content != lively


def test_a_draft_survives_improving_another_listing_meanwhile(listing, rows):
    with listing[0].open() as desk:
        session = desk.session()
        title = session.send(REQUEST).cards[-1].content
        for message in ("/StartFlow(improve_listing)", "价格", "采用", "采用"):
            assert not session.send(message, id=uuid4().hex).errors
    assert rows() == [("标题", title)]


def test_a_guest_is_told_how_to_be_remembered(listing):
    with listing[0].open() as desk:
        assert "客户 ID" in desk.session().start().text
        assert "--customer" not in desk.session(customer="shop-1").start().text


def test_preferences_are_listed_and_erased_from_the_command_line(listing, rows, tmp_path):
    with listing[0].open(db=tmp_path / "s.db") as desk:
        publish(desk.session(customer="shop-1"))

    def run(*flags):
        arguments = ["preferences", "shop-1", "--db", str(tmp_path / "s.db"), "--json", *flags]
        return json.loads(CliRunner().invoke(sessions_app, arguments).stdout)

    assert run()["小旅"]["runs"] == 1
    assert run("--erase") == {"erased": True}
    assert run() == {}


def test_a_remark_on_a_card_is_not_guessed_to_be_a_new_destination(listing, rows):
    with listing[0].open() as desk:
        session = desk.session()
        session.send(REQUEST)
        accept(session)
        assert session.send("突出一下沙滩").slots["destination"] == "海南"
    assert len(rows()) == 1
