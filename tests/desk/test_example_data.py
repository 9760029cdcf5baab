"""The examples' business data lasts as the sessions do, and all workers share it."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from cuecard import Assistant


def send(example, db, *messages, session="s", customer="mia"):
    """Each call is a worker that has just started."""
    with Assistant.load(example).open(db=db) as desk:
        return [
            desk.session(session, customer=customer).send(message, id=uuid4().hex) for message in messages
        ][-1]


def test_workers_share_one_balance_and_lose_no_transfer(db):
    def pay(session):
        return send("bank", db, "send 50 dollars to Bob", "yes", session=session).text

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(pay, "abc"))) == 3
    assert "$2,250.00" in send("bank", db, "what's my checking balance?").text
    assert "$2,400.00" in send("bank", db, "what's my checking balance?", session="t", customer="bob").text


def test_a_listings_draft_outlasts_a_restart(db):
    for message in ("帮我发个海南亲子 6 天自由行", "采用", "采用", "采用", "采用"):
        send("listing", db, message)
    assert "已上架" in send("listing", db, "确认").text


def test_bags_that_were_bought_stay_bought(db):
    send("airline", db, "add 2 bags to RS1001", "gift card", "yes")
    assert send("airline", db, "add 1 bag to RS1001", session="t").replies[0].response == "utter_no_more_bags"


def test_an_order_is_returned_once(db):
    texts = [
        send("shop", db, "/StartFlow(return_order)", "F-1042", "yes", session=session).text
        for session in "ab"
    ]
    assert "R-701" in texts[0] and "already being returned" in texts[1]


def test_a_cancelled_order_is_refunded_once(db):
    cancel = 'CallTool(cancel_order, {"order_id": "L-1002", "reason": "no longer needed"})'
    with Assistant.load("retail").open(db=db) as desk:
        for session in "ab":
            desk.session(session, customer="C-100").send("Cancel L-1002", commands=[cancel])
    first, second = (send("retail", db, "yes", session=session, customer="C-100") for session in "ab")
    assert "$29.00 is on its way" in first.text and second.replies[0].response == "utter_call_not_made"


def test_patients_of_different_workers_join_one_queue(db):
    answers = ("/StartFlow(intake)", "no", "earache", "Sunday", "3", "Ann Lee", "9 July 1970", "none", "none")
    for number, session in enumerate("ab", 1):
        assert f"ticket {number}." in send("intake", db, *answers, session=session, customer=session).text


def test_threads_may_load_one_assistant_at_once(tmp_path):
    (tmp_path / "assistant.yml").write_text("responses: {hello: Hello.}", "utf-8")
    (tmp_path / "tools.py").write_text(
        "from . import slow\n\n\ndef look():\n    return slow.VALUE\n", "utf-8"
    )
    (tmp_path / "slow.py").write_text("import time\n\ntime.sleep(0.05)\nVALUE = 1\n", "utf-8")
    with ThreadPoolExecutor(4) as pool:
        assert all("look" in each.resources.tools for each in pool.map(Assistant.load, [tmp_path] * 8))
