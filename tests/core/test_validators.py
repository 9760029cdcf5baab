"""An author's validator, transform or listener that hangs ends as any other outside call does."""

import asyncio
import threading
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, BaseModel, Field, SecretStr, create_model, model_validator

from cuecard import Assistant, tool
from cuecard.core import validators
from cuecard.nodes import send

GO = "/StartFlow(go)"


class Service:
    """Hangs while it is down."""

    def __init__(self):
        self.up, self.threads = threading.Event(), []

    def check(self, value):
        self.threads.append(threading.current_thread())
        self.up.wait()
        return value


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(validators, "SECONDS", 0.3)
    monkeypatch.setattr(send, "HOOK_SECONDS", 0.05)
    yield (service := Service())
    service.up.set()


def assistant(function, **settings):
    return Assistant(
        tools=[tool(function, name="work", timeout=0.3, **settings)],
        slots={"n": {"type": "int", "initial_value": 3}},
        flows={"go": {"description": "Go.", "steps": [{"action": "work"}]}},
    )


def test_only_code_of_the_authors_costs_a_thread():
    class Checked(BaseModel):
        @model_validator(mode="after")
        def fine(self):
            return self

    def has(kind):
        return validators.has_validators(create_model("Form", type=(kind, ...), default=(int, 1)))

    plain = [date, Decimal, Path, SecretStr, Literal["a"], Annotated[str, Field(pattern="a")], list[int]]
    own = [Checked, list[Checked] | None, Annotated[int, AfterValidator(lambda value: value)]]
    assert not any(map(has, plain)) and all(map(has, own))


@pytest.mark.parametrize("where", ["transform", "observation"])
def test_a_result_that_is_never_read_fails_the_read(service, where):
    model = create_model("Seen", a=(Annotated[int, AfterValidator(service.check)], ...))
    settings = {"transform": service.check} if where == "transform" else {"observation": model}
    with assistant(lambda: {"a": 1}, read_only=True, **settings).open() as desk:
        (call,) = desk.session().send(GO).tool_calls
    assert call.outcome == "failed" and "no answer in 0.3 s" in call.error


def test_a_write_whose_argument_is_never_validated_is_not_done(service):
    def pay(n: Annotated[int, AfterValidator(service.check)]):
        paid.append(n)

    paid = []
    with assistant(pay, confirm=False).open() as desk:
        assert asyncio.run(desk.session().asend(GO)).tool_calls[0].outcome == "failed"
        service.up.set()
        assert asyncio.run(desk.session().asend(GO)).tool_calls[0].outcome == "done" and paid == [3]


def test_an_interview_keeps_its_answers_and_the_loop_runs_while_a_validator_hangs(service, monkeypatch):
    class Address(BaseModel):
        floor: Annotated[int, AfterValidator(service.check)] = Field(description="Floor?")
        door: int = Field(description="Door?")

    async def while_down(session):
        service.up.clear()
        service.threads.clear()
        turn, loop_ran = asyncio.create_task(session.asend("/UpdateField(door, 7)")), False
        while not turn.done():
            loop_ran |= bool(service.threads) and validations.waiting
            await asyncio.sleep(0.01)
        service.up.set()
        return turn.result(), loop_ran

    service.up.set()
    with Assistant(interviews={"address": {"artifact": Address}}).open() as desk:
        session = desk.session()
        session.start()
        assert session.send("4").text.endswith("Door?")
        validations = Watched(monkeypatch)
        turn, loop_ran = asyncio.run(while_down(session))
        assert loop_ran and len(service.threads) == 1
        assert "something went wrong" in turn.text and "Address gave no answer" in turn.errors[0]
        assert session.send("7").interview.result == Address(floor=4, door=7)


class Watched:
    """Tells whether a validator is being waited for."""

    def __init__(self, monkeypatch):
        self.waiting, self._run = False, validators.run_sync
        monkeypatch.setattr(validators, "run_sync", self)

    def __call__(self, logic):
        self.waiting = True
        try:
            return self._run(logic)
        finally:
            self.waiting = False


def test_a_graph_answers_though_on_turn_hangs(service):
    graph = assistant(lambda: None, read_only=True).compile(on_turn=service.check)
    given = {"messages": [("user", GO)]}
    assert graph.invoke(given)["turn"]["replies"] and asyncio.run(graph.ainvoke(given))["turn"]["replies"]
    assert len(service.threads) == 2
