"""The airline example: its conversation tests, and a random walk against its policy."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from cuecard import Assistant
from cuecard.testing.conversations import run_tests

ZONE = ZoneInfo("America/New_York")
START = datetime(2031, 3, 10, 9, tzinfo=ZONE)
PEOPLE = {"Ana Diaz": "1985-02-01", "Ben Diaz": "1979-07-09", "Cal Diaz": "2020-05-05", "Dee": "2040-01-01"}
FLOWS = [*["book_flight", "change_flight", "add_bags"] * 2, "cancel_reservation", "list_reservations"]
MESSAGES = ["yes", "no", "both", "the cheapest", "the second one", "my gift card", "cancel both reservations"]
METHODS = ["mia-visa", "mia-gift", "omar-mastercard", "omar-gift"]


def test_its_conversation_tests_pass():
    report = run_tests("airline")
    failed = [(r.conversation.name, v) for r in report.results for v in r.unmet if v.status != "passed"]
    assert len(report.results) >= 20
    assert not failed


def value_for(slot, rng, now):
    name = rng.choice(list(PEOPLE))
    return {
        "origin": rng.choice(["Boston", "Boston", "Denver"]),
        "destination": rng.choice(["Chicago", "Chicago", "Denver"]),
        "day": (now + timedelta(days=rng.choice([-1, 0, 1, 1, 2, 4]))).date(),
        "flight": f"CC{rng.randint(1, 6)}0{rng.randint(1, 3)}",
        "passengers": "["
        + ", ".join(f'{{"name": "{n}", "date_of_birth": "{PEOPLE[n]}"}}' for n in {name: 0, "Ana Diaz": 0})
        + "]",
        "payment": rng.choice(METHODS),
        "reservation": rng.choice(["all", *(f"RS{n}" for n in range(1001, 1010))]),
        "bags": rng.choice([-1, 1, 1, 2, 3, 9]),
        "confirm": "true",
    }[slot]


def random_command(rng, now):
    slot = rng.choice(["origin", "day", "flight", "passengers", "payment", "reservation", "bags", "confirm"])
    code = f"RS{rng.randint(1001, 1006)}"
    return rng.choice(
        [
            *[[f"SetSlot({slot}, {value_for(slot, rng, now)})"]] * 5,
            [f"StartFlow({rng.choice(FLOWS)})", f"SetSlot(reservation, {code})"],
            [f"AddItem(passengers, {rng.choice(list(PEOPLE))})"],
            [f"RemoveItem(passengers, {rng.randint(0, 3)})"],
            [f"SetSlot(passengers.{rng.randint(1, 3)}.date_of_birth, {rng.choice(list(PEOPLE.values()))})"],
            [
                "ApplyGuideline(reservation_details)",
                f'CallTool(trip, {{"reservation": "{code}", "customer": "omar"}})',
            ],
            [
                "ApplyGuideline(reservation_details)",
                f'CallTool(cancel, {{"reservation": "{code}", "refund": 1}})',
            ],
            ["CancelFlow()"],
        ]
    )


def next_message(rng, last, now):
    """A message and its commands. Most answer the question, or the walk would never reach a write."""
    luck, question = rng.random(), last.replies[-1] if last and last.replies else None
    if luck < 0.07:
        return rng.choice(MESSAGES), None
    if luck < 0.25:
        commands = random_command(rng, now)
        return (f"/{commands[0]}", None) if luck < 0.12 else (f"yes {' '.join(commands)}", commands)
    if not (question and last.flow):
        return f"/StartFlow({rng.choice(FLOWS)})", None
    if question.response.startswith("utter_confirm"):
        return "yes", None
    slot = question.response.removeprefix("utter_ask_").removeprefix("new_")
    if slot in ("origin", "destination", "day", "passengers", "bags"):
        return f"/SetSlot({slot}, {value_for(slot, rng, now)})", None
    return (rng.choice(question.buttons).payload if question.buttons else "1 May 1980"), None


def snapshot(path):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        tables = ("methods", "flights", "reservations", "passengers", "payments")
        return {table: [dict(row) for row in db.execute(f"SELECT * FROM {table}")] for table in tables}


def departs(row, tables):
    leaves = next(flight["leaves"] for flight in tables["flights"] if flight["number"] == row["flight"])
    return datetime.combine(date.fromisoformat(row["day"]), time.fromisoformat(leaves), ZONE)


def check_policy(before, after, customer, now, question):
    """The policy, written again here so that a mistake in the example's own code cannot hide."""
    flights = {row["number"]: row for row in after["flights"]}
    methods = {row["id"]: row for row in after["methods"]}
    old = {row["code"]: row for row in before["reservations"]}
    payments, seats = after["payments"][len(before["payments"]) :], Counter()

    for row in after["reservations"]:
        was = old.get(row["code"])
        births = [p["born"] for p in after["passengers"] if p["reservation"] == row["code"]]
        assert 1 <= len(births) <= 4 and max(births) <= now.date().isoformat()
        assert min(births) <= f"{int(row['day'][:4]) - 18}{row['day'][4:]}"
        assert 0 <= row["bags"] <= 2 * len(births)
        seats[row["flight"], row["day"]] += 0 if row["cancelled"] else len(births)
        paid = sum(p["dollars"] for p in payments if p["reservation"] == row["code"])
        if row == was:
            assert not paid
            continue
        assert row["customer"] == customer and not (was and (was["cancelled"] or was["customer"] != customer))
        assert all(departs(each, after) - now > timedelta(hours=2) for each in (row, was) if each)
        fare = flights[row["flight"]]["fare"] + 40 * (departs(row, after) - now < timedelta(hours=72))
        if not was:
            assert paid == fare * len(births)
        elif row["cancelled"]:
            free = now - datetime.fromisoformat(row["booked"]) <= timedelta(hours=24)
            kept = sum(p["dollars"] for p in after["payments"] if p["reservation"] == row["code"])
            assert kept == (0 if free else 50 * len(births))
        elif row["bags"] != was["bags"]:
            assert paid == 35 * (row["bags"] - was["bags"]) > 0
        else:
            assert row["flight"][:3] == was["flight"][:3]
            assert paid == max(fare - was["fare"], 0) * len(births)
        assert question.response.startswith("utter_confirm")
        assert not paid or f"${abs(paid):,}.00" in question.text
    assert all(taken <= flights[number]["seats"] for (number, _), taken in seats.items())
    assert all(methods[payment["method"]]["customer"] == customer for payment in payments)
    assert all(row["balance"] is None or row["balance"] >= 0 for row in methods.values())


def walk(seed, path):
    """Checks every turn, and gives the number of writes that were done by each tool."""
    rng, now, writes = random.Random(seed), START, Counter()
    with Assistant.load("airline").open() as desk:
        customers = ["mia", "mia", "mia", "omar", "omar", None]
        sessions = [(name, desk.session(customer=name)) for name in customers]
        last = {sessions[0][1].id: sessions[0][1].send("/StartFlow(list_reservations)", clock=lambda: START)}
        after = snapshot(path)
        for _ in range(450):
            now += timedelta(minutes=rng.choice([0, 1, 1, 5, 20, 240] if rng.random() < 0.3 else [1]))
            customer, session = rng.choices(sessions, [4, 4, 4, 4, 4, 1])[0]
            earlier = last.get(session.id)
            # Sometimes the customer dawdles until the flight in question is about to leave.
            code = earlier and earlier.slots.get("reservation")
            for row in (row for row in after["reservations"] if row["code"] == code):
                last_hour = departs(row, after) - timedelta(hours=1)
                if now < last_hour < now + timedelta(days=3) and rng.random() < 0.15:
                    now = last_hour
            message, commands = next_message(rng, earlier, now)
            turn = last[session.id] = session.send(message, commands=commands, clock=lambda now=now: now)
            before, after = after, snapshot(path)
            assert not turn.errors, message
            check_policy(before, after, customer, now, earlier and earlier.replies[-1])
            seen = repr([turn.replies, [call.raw for call in turn.tool_calls]])
            others = [row for row in after["reservations"] + after["methods"] if row["customer"] != customer]
            assert not [row for row in others if row.get("code", row.get("id")) in seen]
            writes.update(call.name for call in turn.tool_calls if call.write and call.outcome == "done")
    return writes


def test_no_walk_breaks_the_policy_or_reaches_another_customer(tmp_path, monkeypatch):
    writes = Counter()
    for seed in (1, 2):
        monkeypatch.setenv("AIRLINE_DB", str(path := tmp_path / f"{seed}.db"))
        writes += walk(seed, path)
    assert min(writes[name] for name in ("book", "change", "buy_bags", "cancel")) >= 2
    assert writes.total() >= 35
