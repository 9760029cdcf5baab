import json
from datetime import UTC, datetime, timedelta

import pytest

from cuecard import Assistant, tool

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
def listing(serve, visit):
    """/chat at the first card of `listing`, whose cards wait for a second in auto mode."""
    served = serve(Assistant.load("listing", review_seconds=1), guests=True)
    tab = visit(f"{served.url}/chat")
    tab.expect(".turn").to_have_count(1)
    tab.say("帮我发个海南亲子 6 天自由行")
    return tab


def test_the_keyboard_is_enough_and_replies_are_announced(serve, site, shop):
    served = serve("bank", guests=True, origins=[site.url])
    tab = shop(served.url, 'data-theme="dark"')
    tab.expect(tab.box).to_be_focused()
    tab.expect(".turn").to_have_count(1)
    tab.say("send 50 to Mia")
    tab.expect("[aria-live=polite]").to_contain_text(
        "Ada: Send $50.00 to Mia from your checking account?\nYes, No"
    )
    tab.button("No").wait_for()
    for _ in ("Bad answer", "Good answer", "No"):
        tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Enter")
    tab.expect(tab.box).to_be_focused()
    tab.expect(tab.locator(".bubble.customer").last).to_have_text("You: No")
    tab.say(MARKUP)
    assert tab.locator(".log img, .bubble b").count() == 0
    tab.scan()
    tab.keyboard.press("Escape")
    tab.expect(".launcher").to_be_focused()

    served.desk.delete_session(served.desk.sessions()[0].id)
    tab.keyboard.press("Enter")
    tab.expect(".notice").to_contain_text("has ended")
    tab.locator(".notice button").click()
    tab.expect(".turn").to_have_count(1)


def test_a_sites_own_session_is_fetched_again_when_its_token_is_replaced(serve, site, shop):
    served = serve("bank", origins=[site.url])
    talk = served.open(customer="c-42")
    site.session = lambda: talk.operate("POST", "/token").text
    tab = shop(served.url, 'data-session-url="/session"')
    tab.expect(".turn").to_have_count(1)
    token = json.loads(site.session())["token"]
    tab.write("what's my balance")
    tab.expect(".turn:last-child").to_contain_text("balance is")
    assert [turn.message for turn in served.desk.history(talk.id).turns()] == [None, "what's my balance"]
    stored = tab.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert token not in stored and "token" not in stored
    shop(served.url).expect(".notice").to_contain_text("Please sign in")


def test_a_page_follows_a_rewind_and_a_secret_is_shown_only_once(serve, visit):
    vault = Assistant(
        slots={"code": {"type": "text", "sensitive": True}},
        responses={"utter_ask_code": "Your code?", "utter_echo": "It is {code}."},
        flows={
            "open": {
                "description": "Open the vault.",
                "steps": [{"collect": "code"}, {"action": "utter_echo"}],
            }
        },
    )
    served = serve(vault, guests=True)
    tab = visit(f"{served.url}/chat")
    tab.expect(".turn").to_have_count(1)
    tab.say("/StartFlow(open)")
    tab.say("48151623")
    tab.expect(".turn:last-child").to_contain_text("It is 48151623.")
    assert "48151623" not in tab.evaluate("JSON.stringify([localStorage, sessionStorage])")
    tab.reload()
    tab.expect(".turn:last-child").to_contain_text("It is ***.")
    served.desk.session(served.desk.sessions()[0].id).rewind(2)
    tab.expect(".turn").to_have_count(2)


def test_a_guests_token_is_renewed_in_time(serve, visit):
    now = [datetime.now(UTC)]
    served = serve("bank", guests=True, clock=lambda: now[0])
    tab = visit(f"{served.url}/chat", before=lambda page: page.clock.install())
    tab.expect(".turn").to_have_count(1)
    now[0] += timedelta(hours=13)
    with tab.expect_response("**/token") as renewal:
        tab.clock.fast_forward("13:00:00")
    renewal.value.finished()
    now[0] += timedelta(hours=13)
    tab.say("what's my balance")
    tab.expect(".turn:last-child").to_contain_text("balance is")


def test_an_interview_shows_its_progress_and_its_form_on_a_phone(serve, visit):
    served = serve("lesson")
    talk = served.open()
    tab = visit(f"{served.url}/chat#session={talk.id}&token={talk.token}", phone=True)
    tab.expect(".turn").to_have_count(1)
    tab.say("Ada")
    tab.expect(".progress").to_contain_text("1 of")
    assert talk.token not in tab.url
    tab.reload()
    tab.expect(".turn").to_have_count(2)
    tab.say("cat")
    tab.say("Curled up / All day / Tail tucked in")
    tab.expect(".form dd").to_have_text(["Ada", "CAT", "Curled up / All day / Tail tucked in"])
    tab.scan()


def test_cards_are_regenerated_edited_accepted_and_withdrawn(listing):
    tab = listing
    tab.push("换一版")
    tab.keyboard.type("短一点\n")
    tab.expect(".card.replaced").to_have_count(1)
    tab.push("编辑")
    tab.locator(".card textarea").fill('带娃去海南 (6, "天")')
    tab.scan()
    tab.push("保存")
    tab.expect(".pending .content").to_have_text('带娃去海南 (6, "天")')
    tab.button("采用").dblclick(delay=150)
    tab.expect(".pending").to_contain_text("描述")
    tab.settled()
    tab.expect(".card.accepted").to_have_count(1)
    tab.say("算了")
    tab.push("是")
    tab.expect(".card.withdrawn").to_contain_text("带娃去海南")
    tab.expect(".card.accepted").to_have_count(0)


def test_a_countdown_waits_for_whoever_is_typing_or_editing(listing):
    tab = listing
    tab.push("编辑")
    tab.locator(".card textarea").fill("写到一半")
    tab.push("自动")
    tab.expect(".countdown").to_contain_text("已暂停")
    tab.expect(".turn:visible").to_have_count(2)
    tab.reload()
    tab.expect(".card textarea").to_have_value("写到一半")
    tab.wait_for_timeout(1500)
    tab.expect(".pending b").to_have_text("标题")
    tab.push("取消")
    tab.push("采用")
    tab.box.fill("等")
    tab.expect(".pending b").to_have_text("描述")
    tab.wait_for_timeout(1500)
    tab.expect(".pending b").to_have_text("描述")
    tab.box.fill("")
    tab.push("采用")
    tab.expect(tab.locator(".card.accepted", has_text="行程")).to_have_count(1)


def test_a_structured_card_is_edited_field_by_field(serve, visit):
    saved = []

    @tool(read_only=True)
    def write_offer():
        return {"name": "Tent", "price": 189, "sale": False, "tags": ["green"]}

    def save_offer(content):
        saved.append(content)

    flow = {"description": "Write an offer.", "steps": [{"review": "write_offer", "apply": "save_offer"}]}
    served = serve(
        Assistant(flows={"offer": flow}, start="offer", tools=[write_offer, save_offer]), guests=True
    )
    tab = visit(f"{served.url}/chat", phone=True)
    tab.push("Edit")
    tab.get_by_label("price").fill("150")
    tab.get_by_label("sale").select_option("Yes")
    tab.get_by_label("tags").fill("green\nlight")
    tab.scan()
    tab.push("Save")
    tab.expect(".card.replaced").to_have_count(1)
    tab.locator(".card .primary").click()
    tab.expect(".card.accepted").to_have_count(1)
    assert saved == [{"name": "Tent", "price": 150, "sale": True, "tags": ["green", "light"]}]


def test_the_page_says_in_its_language_that_its_first_request_failed_and_recovers(serve, visit):
    def refuse(page):
        page.route("**/widget.json*", lambda route: route.fulfill(status=503, body="Unavailable"))

    tab = visit(f"{serve('listing', guests=True).url}/chat", before=refuse)
    tab.expect("#offline").to_be_visible()
    tab.expect("#offline").to_contain_text("连接已断开，正在重试…")
    tab.unroute("**/widget.json*")
    tab.expect(".turn").to_have_count(1)
    tab.expect("#offline").to_have_count(0)
