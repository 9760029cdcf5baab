from datetime import UTC, datetime, timedelta

import pytest

from cuecard.app.server.tokens import digest


@pytest.fixture
def now():
    return [datetime(2030, 1, 1, tzinfo=UTC)]


@pytest.fixture
def served(serve, now):
    return serve("bank", clock=lambda: now[0])


def test_a_token_expires_and_the_operator_gives_another(served, now):
    talk = served.open()
    assert talk.expires == "2030-01-02T00:00:00Z"
    now[0] += timedelta(hours=24)
    for answer in (talk.send("hi"), talk.call("POST", "/token")):
        assert (answer.status_code, answer.json()["error"]) == (401, "token_expired")
    talk.token = talk.operate("POST", "/token").json()["token"]
    assert talk.send("hi").status_code == 200


def test_a_renewal_may_be_repeated_and_the_old_token_keeps_only_its_own_time(served, now):
    talk = served.open()
    now[0] += timedelta(hours=23)
    lost, new = (talk.call("POST", "/token").json()["token"] for _ in range(2))
    now[0] += timedelta(hours=2)
    statuses = [
        served.call("GET", f"/sessions/{talk.id}/history", t).status_code for t in (talk.token, lost, new)
    ]
    assert statuses == [401, 401, 200]


def test_replacing_a_token_ends_the_one_before_it_too(served):
    talk = served.open()
    talk.call("POST", "/token")
    talk.operate("POST", "/token")
    assert talk.send("hi").status_code == 401


def test_a_token_with_no_lifetime_gets_one_at_its_next_use(served, now):
    served.desk.session("s", meta={"token_sha256": digest("old")})
    for status in (200, 401):
        assert served.call("GET", "/sessions/s/history", "old").status_code == status
        now[0] += timedelta(hours=25)
