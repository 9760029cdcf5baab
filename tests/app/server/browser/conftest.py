"""Real pages in Chromium. Each test also fails on a script error, a breach of policy or a request to another host."""

import shutil
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 760}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.browser)
            if "browser" not in config.option.markexpr:
                item.add_marker(
                    pytest.mark.skip("The pages are tested with `-m browser`, which needs Chromium.")
                )


class Shop(BaseHTTPRequestHandler):
    """A site of another origin, with a strict policy of its own."""

    def do_GET(self):
        site = self.server
        script = f'<script src="{site.assistant}/widget.js" {site.attributes} async></script>'
        page = f'<!doctype html><html lang="{site.language}"><title>Shop</title><main><h1>Shop</h1></main>{script}'
        self.answer(
            page, "text/html", f"default-src 'self' {site.assistant}; require-trusted-types-for 'script'"
        )

    def do_POST(self):
        self.answer(self.server.session(), "application/json", "default-src 'none'")

    def answer(self, text, kind, policy):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Security-Policy", policy)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *details):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def shop(site, visit):
    """The site, with the widget of the assistant at `url` opened from the keyboard."""

    def start(url, attributes="", language="en", **options):
        site.assistant, site.attributes, site.language = url, attributes, language
        tab = visit(site.url, **options)
        tab.locator(".launcher").press("Enter")
        return tab

    return start


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="The pages are not tested: no Playwright.")
    if not (program := shutil.which("chromium")):
        pytest.skip("The pages are not tested: `chromium` is not on PATH.")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@dataclass
class Tab:
    """A page, with what a person does on it."""

    page: object

    def __getattr__(self, name):
        return getattr(self.page, name)

    @property
    def expect(self):
        from playwright.sync_api import expect

        return lambda target: expect(self.page.locator(target) if isinstance(target, str) else target)

    @property
    def box(self):
        return self.page.locator(".composer textarea")

    def button(self, name, exact=True):
        return self.page.get_by_role("button", name=name, exact=exact, disabled=False).last

    def push(self, name):
        self.button(name).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def write(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def say(self, text):
        self.write(text)
        self.settled()

    def settled(self):
        self.expect(".unsent > *").to_have_count(0)

    def scan(self):
        from axe_playwright_python.sync_playwright import Axe

        found = (
            Axe().run(self.page, options={"resultTypes": ["violations"], "preload": 0}).response["violations"]
        )
        assert not [
            (each["id"], node["target"], node["failureSummary"]) for each in found for node in each["nodes"]
        ]
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def visit(serve, browser):
    """Each visit is a browser of its own. They close before the servers, which wait for open streams."""
    faults, contexts = [], []

    def start(url, *, phone=False, before=lambda page: None, **options):
        contexts.append(browser.new_context(viewport=PHONE if phone else WIDE, has_touch=phone, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on(
            "request",
            lambda sent: urlsplit(sent.url).hostname in ("127.0.0.1", None) or faults.append(sent.url),
        )
        before(page)
        page.goto(url)
        return Tab(page)

    yield start
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def inspect(visit):
    return lambda served, place="", **options: visit(f"{served.url}/#key={served.key}&{place}", **options)


@pytest.fixture
def play(inspect):
    """The inspector, in a new test session."""

    def start(served, customer=None):
        tab = inspect(served)
        tab.push("New test session")
        if customer:
            tab.push(customer)
        tab.push("Start")
        tab.expect(".turn").to_have_count(1)
        return tab

    return start
