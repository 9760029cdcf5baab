"""The inspector in a real browser. Each test also fails on a script error or a request to another host."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from cuecard.testing.model import ScriptedModel, plan

playwright = pytest.importorskip("playwright.sync_api", reason="The inspector is not tested: no Playwright.")
expect = playwright.expect
expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("The inspector is not tested: `chromium` is not on PATH.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(serve, browser):
    faults = []
    with browser.new_context() as context:

        def start(served, path=None):
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
            page.on("request", lambda request: served.url in request.url or faults.append(request.url))
            answer = page.goto(served.url + (path or f"/#key={served.key}"))
            assert "default-src 'none'" in answer.headers["content-security-policy"]
            return page

        yield start
    assert not faults


def begin(page):
    page.get_by_role("button", name="Start a session").click()
    expect(page.locator(".turn")).to_have_count(1)


def say(page, text):
    before = page.locator(".turn").count()
    page.fill("#text", text)
    page.press("#text", "Enter")
    expect(page.locator(".turn")).to_have_count(before + 1)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_key_opens_the_page_and_the_flows_are_drawn(serve, visit):
    served = serve("bank")
    page = visit(served, "/")
    page.fill("#key", "wrong")
    press(page, "Open")
    expect(page.locator("#notice")).to_contain_text("does not accept")
    page.fill("#key", served.key)
    press(page, "Open")
    press(page, "Flows")
    page.get_by_role("button", name="block a card").click()
    expect(page.get_by_alt_text("The flow block_card")).not_to_have_js_property("naturalWidth", 0)
    expect(visit(served, "/docs").locator("#reference")).to_contain_text("/sessions/{id}/messages")


def test_a_turn_is_explained(serve, visit):
    model = ScriptedModel(
        [
            plan('CallTool(check_stock, {"item": "tent"})', "SetSlot(confirm, true)", guidelines=["stock"]),
            plan(draft="We have the tent, for £189."),
            {"choice": "in_stock", "quality": "high"},
        ]
    )
    page = visit(serve("shop", model))
    begin(page)
    say(page, "Is the tent in stock?")
    assert "key" not in page.url
    expect(page.locator(".path")).to_contain_text("feedback_check")
    expect(page.locator(".refused")).to_contain_text("SetSlot(confirm, true)Refused: ")
    expect(page.locator("blockquote")).to_have_text("We have the tent, for £189.")
    expect(page.locator(".candidate.chosen")).to_contain_text("in_stock")
    expect(page.locator(".candidate", has_text="out_of_stock")).to_contain_text("Dropped: ")
    expect(page.locator("tr", has_text="kept").filter(has_text="price")).to_contain_text("189")
    press(page, "Graph")
    expect(page.get_by_alt_text("The turn's path")).not_to_have_js_property("naturalWidth", 0)


def test_a_flagged_session_is_taken_over_and_its_text_stays_text(serve, visit):
    served = serve("bank")
    served.open()
    flagged = served.desk.session(customer=MARKUP)
    flagged.send(MARKUP, commands=["StartFlow(transfer_money)", f"SetSlot(recipient, {MARKUP})"])
    flagged.send(MARKUP, commands=["HumanHandoff()"])
    page = visit(served)
    expect(page.locator("#sessions .item")).to_have_count(2)
    press(page, "Flagged")
    expect(page.locator("#sessions .item")).to_have_count(1)
    page.click("#sessions .item")
    expect(page.locator(".bubble.customer")).to_have_text([MARKUP, MARKUP])
    expect(page.locator("#record .callout")).to_contain_text("asked for a person")
    expect(page.locator("#text")).to_be_disabled()
    assert page.locator("main img").count() == 0
    press(page, "Take over")
    expect(page.locator("#text")).to_be_enabled()
    say(page, "How can I help?")
    press(page, "Hand back")
    expect(page.locator(".event").last).to_have_text("Handed back")
    assert [line.text for line in flagged.transcript() if line.speaker == "human"] == ["How can I help?"]


def test_cards_are_edited_regenerated_accepted_skipped_and_counted_down(serve, visit):
    now = [datetime.now(UTC) - timedelta(minutes=1)]
    served = serve("listing", clock=lambda: now[0])
    page = visit(served)
    begin(page)
    say(page, "帮我发个海南亲子 6 天自由行")
    card = page.locator(".card.pending")
    press(page, "Regenerate")
    page.get_by_label("Instruction").fill("短一点")
    press(page, "Regenerate")
    press(page, "Edit")
    page.get_by_label("New content").fill('带娃去海南 (6, "天")')
    press(page, "Save")
    expect(card.locator(".content")).to_have_text('带娃去海南 (6, "天")')
    press(page, "Accept")
    expect(page.locator(".card.accepted")).to_contain_text("带娃去海南")
    press(page, "Skip")
    expect(page.locator(".checklist .doing")).to_contain_text("行程")
    press(page, "Auto")
    expect(card.locator(".countdown")).to_contain_text("accepts in")
    now[0] += timedelta(days=1)
    expect(page.locator(".checklist .doing")).to_contain_text("价格")
    press(page, "Manual")
    expect(card.locator(".countdown")).to_have_count(0)
    assert served.desk.history(served.desk.sessions()[0].id).turn(3).commands == ["RegenerateCard(短一点)"]


def test_a_button_fills_an_interviews_artifact_even_if_its_answer_is_lost(serve, visit):
    page = visit(serve("intake"))
    begin(page)
    page.route("**/stream", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "No")
    press(page, "Retry")
    expect(page.locator("#record tr", has_text="emergency").first).to_contain_text("false")
    expect(page.locator(".bubble.customer")).to_have_text(["No"])
    expect(page.locator("#progress")).to_contain_text("1 of")
