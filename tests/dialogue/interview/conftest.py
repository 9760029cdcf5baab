from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace
from typing import Literal

import pytest
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from cuecard import Assistant, tool


class Stay(BaseModel):
    arrives: date = Field(description="When do you arrive?")
    leaves: date = Field(description="When do you leave?")

    @field_validator("leaves")
    @classmethod
    def after_arrival(cls, leaves, info: ValidationInfo):
        if leaves <= info.data["arrives"]:
            raise ValueError("It must be after the arrival")
        return leaves


class Guest(BaseModel):
    name: str = Field(description="What is your name?")
    party: int = Field(ge=1, le=8, description="How many are you?")
    room: Literal["garden", "sea"] = Field(description="Which view?")
    stay: Stay
    note: str = Field(description="For the host", json_schema_extra={"composed": True})

    @field_validator("name")
    @classmethod
    def not_staff(cls, name):
        if name.lower() == "admin":
            raise ValueError("That name is reserved")
        return name.title()


class Clock:
    def __init__(self):
        self.now = datetime(2031, 5, 6, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def wait(self, **length):
        self.now += timedelta(**length)


@tool(read_only=True)
def forecast(town: str) -> dict:
    return {"sky": "clear"}


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def inn():
    """An assistant that opens with an interview, and has a flow and an answer to break off for."""

    def build(mode="fluid", responses=None, **interview):
        return Assistant(
            name="Inn",
            mode=mode,
            start="guest",
            interviews={"guest": {"artifact": Guest, "rules": ["End if they are rude."], **interview}},
            slots={"town": {"type": "text"}, "code": {"type": "text", "sensitive": True}},
            flows={
                "weather": {
                    "description": "Tell the weather.",
                    "steps": [{"collect": "town"}, {"action": "forecast"}, {"action": "utter_sky"}],
                },
                "unlock": {"description": "Open the gate.", "steps": [{"collect": "code"}]},
            },
            responses={
                "utter_ask_town": "Which town?",
                "utter_ask_code": "Which code?",
                "utter_sky": {"template": "It will be {{ forecast.sky }}."},
                "parking": {"text": "Parking is free.", "examples": ["is there parking"]},
                **(responses or {}),
            },
            tools=[forecast],
        )

    return SimpleNamespace(build=build, Guest=Guest, Clock=Clock)
