import re

import pytest

from cuecard import Assistant, tool
from cuecard.testing.model import ScriptedModel, plan

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
HIDDEN = """
Object.defineProperty(document, "hidden", { get: () => window.isHidden });
document.hasFocus = () => !window.isHidden;
window.Notification = class { static permission = "granted"; constructor(title) { window.notified = title; } };
"""


@pytest.fixture
def bank(serve):
    return serve(Assistant.load("bank", on_handoff=lambda handoff: None))


def said_by_people(session):
    return [line.text for line in session.transcript() if line.speaker == "human"]


def test_signing_in_and_out_and_a_first_request_that_fails(bank, visit):
    tab = visit(bank.url)
    tab.fill("#key", "wrong")
    tab.push("Sign in")
    tab.expect("#notice").to_contain_text("does not accept")
    tab.scan()
    tab.route("**/operator/assistant", lambda route: route.fulfill(status=503, body="Unavailable"))
    tab.fill("#key", bank.key)
    tab.push("Sign in")
    tab.expect("#trouble").to_contain_text("Try again")
    tab.unroute("**/operator/assistant")
    tab.expect("#sessions").to_contain_text("No sessions yet")
    tab.push("Menu")
    tab.push("Sign out")
    tab.expect("#login").to_be_visible()
    assert bank.key not in tab.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_the_api_viewer_sends_its_example(bank, visit):
    tab = visit(f"{bank.url}/docs#/Operators/open_session")
    tab.expect(".body-param__text").to_have_value(re.compile('"customer": "c-42"'))
    tab.push("Execute")
    tab.expect(".live-responses-table").to_contain_text("unauthorized")


def test_a_double_click_on_a_reservation_does_not_confirm_and_a_refusal_names_its_rule(serve, play):
    served = serve("airline")
    tab = play(served, "mia")
    tab.say("cancel my reservation")
    choice = tab.locator(".turn:last-child .buttons button").first
    choice.click()
    yes = tab.locator(".turn:last-child").get_by_role("button", name="Yes")
    yes.click(click_count=1, trial=True)
    x, y = (yes.bounding_box()[name] + 8 for name in "xy")
    tab.mouse.move(x, y)
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    tab.expect(".unsent > *, .turn").to_have_count(3)
    tab.push("No")
    tab.say("add 5 bags to RS1001")
    tab.expect("#record .callout.warn").to_contain_text("This precondition does not hold: ")
    tab.button("Take over").dblclick(delay=200)
    tab.expect(tab.button("Hand back")).to_be_visible()
    assert served.desk.sessions()[0].paused


def test_a_turn_is_explained(serve, play):
    model = ScriptedModel(
        [
            plan('CallTool(check_stock, {"item": "tent"})', "SetSlot(confirm, true)", guidelines=["stock"]),
            plan(draft="We have the tent, for £189."),
            {"choice": "in_stock", "quality": "high"},
        ]
    )
    tab = play(serve("shop", model))
    tab.say("Is the tent in stock?")
    assert "key" not in tab.url
    tab.expect(".refused").to_contain_text("SetSlot(confirm, true)Refused: ")
    tab.expect("blockquote").to_have_text("We have the tent, for £189.")
    tab.expect(".candidate.chosen").to_contain_text("in_stock")
    tab.expect(tab.locator("tr", has_text="kept").filter(has_text="price")).to_contain_text("189")
    tab.scan()
    tab.push("Graph")
    tab.expect("img.picture").not_to_have_js_property("naturalWidth", 0)


def test_every_screen_works_on_a_phone_and_text_stays_text(bank, inspect):
    bank.desk.session(customer="someone else")
    session = bank.desk.session(customer=MARKUP)
    session.send(MARKUP, commands=["CannotHandle()"])
    session.rate(1, False, MARKUP)
    tab = inspect(bank, phone=True, color_scheme="dark")
    tab.get_by_role("searchbox").fill("onerror")
    tab.keyboard.press("Enter")
    tab.expect("#sessions .item").to_have_count(1)
    assert len(bank.desk.sessions()) == 2
    tab.scan()
    tab.click("#sessions .item")
    tab.expect(tab.box).to_be_disabled()
    tab.push("Inspect turn 1")
    tab.expect("#record li a").to_have_count(3)
    assert tab.locator("#record").bounding_box()["height"] > 600
    tab.scan()
    tab.locator("#record li a").first.click()
    tab.expect(".legend").to_contain_text("Confirmation")
    width = tab.locator("img.picture").bounding_box()["width"]
    tab.push("Zoom in")
    assert tab.locator("img.picture").bounding_box()["width"] > width
    tab.scan()
    tab.follow("Report")
    tab.expect(".worst").to_contain_text(MARKUP)
    tab.scan()
    assert tab.locator("main img:not(.picture)").count() == 0


def test_replies_go_once_each_in_order_and_a_failed_one_stays_with_its_customer(bank, inspect):
    first, second = (bank.desk.session(name, customer=name) for name in ("first", "second"))
    first.take_over(), second.take_over()
    tab, held = inspect(bank, "session=first"), []
    tab.route("**/reply", lambda route: (route.fetch(), route.abort()), times=1)
    tab.write("one")
    tab.say("two")
    assert said_by_people(first) == ["one", "two"]

    tab.route("**/reply", lambda route: held.append(route), times=1)
    tab.write("three")
    tab.follow("second")
    tab.expect("#session h2").to_have_text("second")
    held[0].fulfill(status=500, json={"error": "internal", "message": "The request failed."})
    tab.expect("#notice").to_contain_text("A reply to first was not sent")
    tab.expect(tab.box).to_have_value("")
    tab.follow("Open that session")
    tab.push("Try again")
    tab.settled()
    assert (said_by_people(first), said_by_people(second)) == (["one", "two", "three"], [])


def test_the_chat_follows_and_keeps_its_place_and_draft_until_the_session_is_deleted(bank, inspect):
    session = bank.desk.session("long", customer="c-1")
    for _ in range(12):
        session.send("/StartFlow(check_balance)")
    session.rate(2, False)
    tab = inspect(bank, "shelf=review")
    tab.follow("c-1")
    tab.push("Turn 2")
    tab.expect("#record-head h2").to_contain_text("Turn 2")
    tab.push("Take over")
    tab.say("Hello")
    session.send("Hello back")
    tab.expect(tab.locator(".bubble", has_text="Hello back")).to_be_in_viewport()

    tab.box.fill("half a thought")
    tab.push("Turn 2")
    session.send("Anyone?")
    tab.expect(tab.button("New messages")).to_be_visible()
    for again in (lambda: tab.follow("c-1"), tab.reload):
        again()
        tab.expect(tab.box).to_have_value("half a thought")
        tab.expect(tab.get_by_label("Inspect turn 2", exact=True)).to_be_in_viewport()
        tab.expect("#record-head h2").to_contain_text("Turn 2")

    bank.desk.delete_session("long")
    tab.push("Back to the inbox")
    tab.expect("#sessions").to_contain_text("Nothing needs review")
    tab.expect("#notice").to_be_empty()


def test_a_hidden_tab_notices_a_waiting_customer(bank, inspect):
    tab = inspect(bank, before=lambda page: page.add_init_script(HIDDEN))
    tab.expect("#sessions").to_contain_text("No sessions yet")
    tab.evaluate("isHidden = true")
    bank.desk.session().send("/HumanHandoff()")
    tab.expect(tab.page).to_have_title("(1 waiting) Ada · cuecard")
    assert tab.evaluate("notified") == "A customer is waiting"


def test_an_approval_is_given_and_a_write_of_unknown_outcome_is_settled(serve, visit, inspect):
    from langgraph.types import interrupt

    @tool(confirm=False)
    def refund():
        if interrupt({"refund": 120}):
            raise TimeoutError

    flow = {"description": "Ask for a refund.", "steps": [{"action": "refund"}]}
    served = serve(Assistant(flows={"refund": flow}, tools=[refund]), guests=True)
    customer, operator = visit(f"{served.url}/chat"), inspect(served, "shelf=waiting")
    customer.expect(".turn").to_have_count(1)
    customer.write("/StartFlow(refund)")
    customer.expect(".unsent .bubble.template").to_be_visible()
    customer.reload()
    customer.expect(".unsent .bubble").to_have_count(2)
    operator.click("#sessions .item")
    operator.expect(".decision").to_contain_text("120")
    operator.push("Approve")
    customer.settled()
    operator.follow("To review")
    operator.expect("#sessions").to_contain_text("Unknown outcome")
    operator.get_by_label("Your own words").fill("It went through.")
    operator.scan()
    operator.push("It took effect")
    customer.expect(".turn:last-child").to_contain_text("It went through.")
    operator.expect("#sessions").to_contain_text("Nothing needs review")
