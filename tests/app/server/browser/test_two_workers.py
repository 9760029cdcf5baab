"""The widget on another origin and the inbox, with two processes on PostgreSQL and a slow scripted model."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.databases import scratch_database
from cuecard.desk import Archive

KEY = "a-key-of-some-length"
QUESTION = "Send $50.00 to Mia from your checking account?"


class Relay:
    """A load balancer whose connections can be cut. With no `port`, it is down."""

    def __init__(self, listener, port):
        self.port, self.links = port, []
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=self.accept, args=(listener,), daemon=True).start()

    def accept(self, listener):
        with suppress(OSError):
            while True:
                near, _ = listener.accept()
                if not (port := self.port):
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", port))
                self.links += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def cut(self):
        self.port = None
        while self.links:
            with self.links.pop() as link, suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="module")
def cluster(browser, site):
    if not (server := os.environ.get("CUECARD_TEST_POSTGRES")):
        pytest.skip("Two workers are not tested: CUECARD_TEST_POSTGRES is not set (see .ci/services).")
    with ExitStack() as stack:
        db, workers = stack.enter_context(scratch_database(server)), []
        for _ in range(2):
            command = [sys.executable, Path(__file__).with_name("worker.py"), db, KEY, site.url]
            workers.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)))
            stack.callback(workers[-1].kill)
        ports = [int(worker.stdout.readline()) for worker in workers]
        operator = SimpleNamespace(url=f"http://127.0.0.1:{ports[1]}", key=KEY)
        yield SimpleNamespace(
            workers=workers, ports=ports, operator=operator, archive=stack.enter_context(Archive(db))
        )


@pytest.fixture
def relay(cluster):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield (relay := Relay(listener, cluster.ports[0]))
        relay.cut()


def test_a_customer_on_one_worker_is_served_by_an_operator_on_the_other(cluster, relay, shop, inspect):
    operator, customer = inspect(cluster.operator, "shelf=waiting"), shop(relay.url)
    customer.expect(".turn").to_have_count(1)
    customer.write("Mia is owed 50")
    customer.expect(".typing").to_be_visible()
    customer.expect(".turn:last-child").to_contain_text(QUESTION)
    customer.button("Bad answer").click()
    customer.get_by_label("Add a comment").fill("Which Mia?")
    customer.keyboard.press("Enter")
    customer.scan()
    customer.say("/HumanHandoff()")
    customer.expect(".event").to_have_text("Waiting for a person")

    operator.locator(".item", has_text="Waiting for a person").click()
    operator.expect(".concern").to_contain_text("Rated badly Which Mia?")
    operator.scan()
    customer.keyboard.press("Escape")
    operator.push("Take over")
    operator.say("Hello, which Mia do you mean?")
    customer.button("Chat with Ada. Unread messages: 1").click()
    customer.expect(".bubble.human").to_contain_text("which Mia do you mean?")
    customer.say("My sister")
    operator.expect(".turn:last-child").to_contain_text("My sister")
    operator.push("Clear")
    operator.expect("#shelves .review").to_have_text("To review")
    operator.push("Hand back")
    customer.expect(".event").to_have_text(["Waiting for a person", "A person has joined", "Ada is back"])


def test_nothing_is_lost_or_doubled_when_the_connection_drops(cluster, relay, shop, inspect):
    customer = shop(relay.url, phone=True)
    customer.expect(".turn").to_have_count(1)
    session = cluster.archive.history(cluster.archive.sessions()[0].id)
    operator = inspect(cluster.operator, f"session={session.id}")
    customer.write("Mia is owed 50")
    customer.wait_for_timeout(400)
    relay.cut()
    customer.expect(".status").to_contain_text("No connection")
    operator.push("Take over")
    operator.say("Are you still there?")
    relay.port = cluster.ports[1]
    customer.expect(".bubble.human").to_have_text(["Staff: Are you still there?"])
    customer.settled()
    customer.expect(".status").to_be_empty()
    customer.expect(".bubble.customer").to_have_text(["You: Mia is owed 50"])
    assert [turn.message for turn in session.turns() if turn.message] == ["Mia is owed 50"]
    customer.scan()


def test_a_reload_in_mid_turn_sends_once_and_an_open_stream_lets_its_worker_stop(cluster, relay, shop):
    customer = shop(relay.url)
    customer.expect(".turn").to_have_count(1)
    customer.write("Mia is owed 50")
    customer.box.fill("and then")
    customer.reload()
    customer.expect(".turn:last-child").to_contain_text(QUESTION)
    customer.settled()
    customer.expect(".bubble.customer").to_have_count(1)
    customer.expect(customer.box).to_have_value("and then")
    relay.port = cluster.ports[1]
    cluster.workers[0].terminate()
    cluster.workers[0].wait(20)
    cluster.ports[0] = cluster.ports[1]
    customer.push("Yes")
    customer.expect(".turn").to_have_count(3)
    last = cluster.archive.history(cluster.archive.sessions()[0].id).turn(3)
    assert ("transfer", "done") in [(call.name, call.outcome) for call in last.tool_calls]
