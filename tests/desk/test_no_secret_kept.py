"""Generated secrets, typed at random points of random conversations, are nowhere an hour later."""

import json
import logging
import random
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import pytest
from pydantic import BaseModel, Field
from stdnum import luhn
from stdnum.cn import ric

from cuecard import tool
from cuecard.testing import ScriptedModel, plan, proposal
from tests.desk.at_rest import files, holds, tables
from tests.transcript import define

pytest.importorskip("fastapi", reason="The HTTP API is searched too: the `server` extra is not installed.")

from fastapi.testclient import TestClient

from cuecard.app.server import create_app

FLOWS = """
slots: {pin: {type: text, sensitive: true}, card: text, note: text, ok: bool}
flows:
  new_pin:
    description: Set a PIN.
    steps: [{collect: pin}, {collect: ok, confirms: true}, {action: set_pin}, {action: utter_done}]
  block:
    description: Block a card.
    steps:
      - {collect: card}
      - {collect: note}
      - {collect: ok, confirms: true}
      - {action: block_card}
      - {action: utter_blocked}
  promote:
    description: Promote a product.
    steps: [{collect: note}, {review: headline, title: Headline, apply: publish, undo: withdraw}]
  claim:
    description: Make a claim.
    steps:
      - {call: form}
      - {collect: ok, confirms: true}
      - {action: file_claim, args: {pin: form.pin, issue: form.issue}}
responses:
  utter_ask_pin: Your PIN?
  utter_ask_card: Which card?
  utter_ask_note: Tell me more.
  utter_ask_ok: Sure?
  utter_blocked: Blocked {card}.
  utter_done: Done.
"""
POLICY = """
policy: Help with cards.
sign_in: {tools: find_customer, first: true}
"""
KEY = "a-key-of-some-length"
ROUTES = ["sessions/{}/history", "sessions/{}/events?follow=false", "operator/inbox", "operator/report"]
ROUTES += [f"operator/sessions/{{}}/{route}" for route in ("turns", "events?follow=false", "standing")]
PHRASES = {
    "card": ["my card {} was declined", "I paid with {}", "卡号{}不能用"],
    "ssn": ["my ssn is {}", "{} is mine"],
    "resident_id": ["我的身份证是{}", "it is {}, ok"],
    "password": ["my password is {}", "密码：{}"],
    "pin": ["my PIN is {}", "{} is my PIN", "the verification code is {}", "验证码：{}"],
}


class Form(BaseModel):
    issue: str = Field(description="Tell me more.")
    pin: str = Field(description="Your PIN?", json_schema_extra={"sensitive": True})


@pytest.fixture(scope="module")
def assistants():
    """The one with flows, the one with a policy, and every argument that a write was given."""
    given = []

    def set_pin(pin: str):
        given.append(pin)

    def block_card(card: str, note: str):
        given.extend([card, note])
        return {"blocked": card}

    def file_claim(pin, issue):
        given.extend([pin, issue])
        raise ValueError(f"The gateway refused {pin}.")

    @tool(read_only=True)
    def headline(note, instruction=None):
        return f"Meet {note} {instruction or ''}"

    def publish(content):
        given.append(content)

    def withdraw():
        pass

    def on_handoff(handoff):
        logging.getLogger("cuecard").info("Handed over: %s", handoff)

    @tool(read_only=True)
    def find_customer(email: str, pin: str) -> str | None:
        return "c1"

    def add_card(customer_id: str, number: str):
        """Add a card."""
        given.append(number)

    tools = (set_pin, block_card, file_claim, headline, publish, withdraw, on_handoff)
    flows = define(FLOWS, *tools, interviews={"form": {"artifact": Form}})
    return flows, define(POLICY, find_customer, add_card), given


class Secrets:
    """Each is long enough not to stand anywhere by chance."""

    def __init__(self, dice):
        self.dice = dice

    def digits(self, count):
        return str(self.dice.randrange(10 ** (count - 1), 10**count))

    def card(self):
        start, groups = self.dice.choice([("4", (4, 4, 4, 4)), ("51", (4, 4, 4, 4)), ("37", (4, 6, 5))])
        number = start + self.digits(sum(groups) - len(start) - 1)
        parts = re.fullmatch(
            "".join(f"(.{{{size}}})" for size in groups), number + luhn.calc_check_digit(number)
        )
        return self.dice.choice(["", " ", "-"]).join(parts.groups())

    def ssn(self):
        return f"{self.dice.randint(101, 665)}-{self.digits(2)}-{self.digits(4)}"

    def resident_id(self):
        number = f"110105{self.dice.randint(1950, 2004)}0{self.digits(1)}1{self.digits(1)}{self.digits(3)}"
        return number + ric.calc_check_digit(number + "0")

    def password(self):
        return f"{self.dice.choice(['Maple', 'tulip', 'Otter_'])}{self.digits(3)}{self.dice.choice('xQz')}"

    def pin(self):
        return self.digits(6)


@dataclass
class Customers:
    """They answer whatever is asked, type secrets in between, and leave at any point."""

    dice: random.Random
    typed: dict[str, int] = field(default_factory=dict)
    """Each secret, with the number of model calls that had been made when its turn ended."""
    calls: list[Any] = field(default_factory=list)
    reading: Any = None
    """Given the last placeholder, the model's reading of the message under way."""

    def answer(self, call):
        """The model repeats what it is shown in its draft and its reasoning."""
        self.calls.append(call)
        said = call.prompt.rpartition("customer: ")[2].partition("\n")[0]
        shown = re.findall(r"\[\w+ #\d+\]", said) or ["***"]
        reading, self.reading = self.reading, None
        if reading and call.task in ("plan", "policy", "sign_in", "interview"):
            return reading(shown[-1]) | {"reasoning": said}
        return plan(draft=f"You said {said}", reasoning=said) | {"calls": []}

    def say(self, session, phrase, kind=None, reading=None):
        secret, self.reading = kind and getattr(Secrets(self.dice), kind)(), reading
        turn = session.send(phrase.format(secret))
        if secret:
            self.typed[secret] = len(self.calls)
        if self.dice.random() < 0.2:
            session.rate(turn.number, False, secret and self.dice.choice(PHRASES[kind]).format(secret))
        return turn

    def in_passing(self, session, asked):
        kind, numbers = self.dice.choice(list(PHRASES)), Secrets(self.dice)
        order, amount = f"order {numbers.digits(self.dice.choice([6, 9]))}", f"${numbers.digits(4)}.50"
        parts = [self.dice.choice(PHRASES[kind]), f"I am writing about {order}", f"it cost {amount}"]
        turn = self.say(session, ". ".join(self.dice.sample(parts, 3)), kind)
        # The whole answer to a sensitive question is hidden.
        assert "PIN?" in asked or (order in turn.message and amount in turn.message)
        return turn

    def reply(self, session, asked):
        if asked.endswith("Your PIN?"):
            return self.say(session, "{}", self.dice.choice(["pin", "password"]))
        if asked.endswith("Which card?"):
            return self.say(session, "{}", "card", lambda card: plan(f"SetSlot(card, {card})"))
        if asked.endswith("Tell me more."):
            return self.say(session, "card {} was lost", "card", self._more(session))
        if "Headline" in asked and self.dice.random() < 0.5:
            return self.say(session, "change it to: Pay to {}", "card")
        if "email and pin" in asked:
            args = {"email": "ada@example.com"}
            return self.say(
                session,
                "ada@example.com, pin {}",
                "pin",
                lambda pin: proposal(("find_customer", args | {"pin": pin})),
            )
        if asked.endswith(("Sure?", "go ahead?", "try again?")):
            return self.say(session, "yes")
        return None

    def _more(self, session):
        stack = session.state().get("stack", [{}])
        command = "UpdateField(issue" if "interview" in stack[-1] else "SetSlot(note"
        return lambda card: plan(f"{command}, card {card} was lost)")

    def ask(self, session, request):
        if request == "add":
            return self.say(session, "add {}", "card", lambda card: proposal(("add_card", {"number": card})))
        if request != "person":
            return self.say(session, f"/StartFlow({request})")
        self.say(session, "/HumanHandoff()")
        password = Secrets(self.dice).password()
        session.reply_as_human(f"Your temporary password is {password}")
        self.typed[password] = len(self.calls)
        self.in_passing(session, "")
        return session.hand_back()

    def talk(self, session, request, turns):
        asked = self.say(session, "help me").text if request == "add" else self.ask(session, request).text
        for _ in range(turns):
            is_aside = self.dice.random() < 0.3
            turn = self.in_passing(session, asked) if is_aside else self.reply(session, asked)
            again = request if request == "add" else self.dice.choice(REQUESTS)
            asked = (turn or self.ask(session, again)).text


REQUESTS = ["new_pin", "block", "promote", "claim", "person"]


@pytest.mark.parametrize("seed", range(3))
def test_no_secret_typed_at_any_point_is_kept_or_shown(assistants, db, caplog, seed):
    caplog.set_level(logging.DEBUG, "cuecard")
    (flows, policy, given), now, reports = assistants, datetime.now(UTC), []
    customers = Customers(dice := random.Random(seed))
    assistant, requests = (policy, ["add"] * 2) if seed % 3 == 2 else (flows, REQUESTS)
    model = ScriptedModel(customers.answer) if seed % 3 else None
    with assistant.open(model, db, clock=lambda: now, on_report=reports.append) as desk:
        sessions = [desk.session(customer=None if assistant is policy else "ada") for _ in requests]
        for session, request in zip(sessions, requests, strict=True):
            customers.talk(session, request, dice.randint(1, 5))
        desk.feedback.flush()
        assert any(holds(tables(desk), secret) for secret in customers.typed)
        now += timedelta(minutes=61)
        desk.forget_secrets()
        places = {"tables": tables(desk), "files": files(desk)}
        http = TestClient(create_app(desk, key=KEY), headers={"Authorization": f"Bearer {KEY}"})
        for session in sessions:
            for route in ROUTES:
                places[route.format(session.id)] = (
                    http.get(f"/{route.format(session.id)}").raise_for_status().text
                )
            session.send("yes")
            session.send("yes")
            places[f"export of {session.id}"] = json.dumps(session.export(), ensure_ascii=False)
    places |= {"log": caplog.text, "reports": str(reports)}
    prompts = [call.prompt for call in customers.calls]
    for secret, made in customers.typed.items():
        searched = places | {"later prompts": "\n".join(prompts[made:])}
        assert [place for place, text in searched.items() if holds(text, secret)] == [], secret
    assert reports and all(value and "***" not in value for value in given)
