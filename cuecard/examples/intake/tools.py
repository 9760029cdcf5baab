"""The form that the intake fills, and the nurses' queue. It is an example, not medical advice."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field, PastDate

from cuecard import ToolContext, tool
from cuecard.examples.storage import ExampleDatabase


class Patient(BaseModel):
    name: str = Field(description="What is your full name?", json_schema_extra={"slot": "name"})
    born: PastDate = Field(title="date of birth", description="What is your date of birth?")


class Complaint(BaseModel):
    problem: str = Field(description="What is troubling you today?")
    since: str = Field(title="time it started", description="When did it start?")
    pain: int = Field(ge=0, le=10, title="pain score", description="How bad is the pain, from 0 to 10?")


class Intake(BaseModel):
    emergency: bool = Field(
        description="Do you have chest pain, trouble breathing, heavy bleeding or signs of a stroke?",
    )
    complaint: Complaint
    patient: Patient
    medicines: list[str] = Field(description="Which medicines do you take, if any?")
    allergies: list[str] = Field(description="Which allergies do you have, if any?")
    summary: str = Field(
        description="One or two sentences for the nurse, at the end", json_schema_extra={"composed": True}
    )


class Ticket(BaseModel):
    number: int
    priority: Literal["soon", "routine"]


SEVERE_PAIN = 7
SCHEMA = """
CREATE TABLE IF NOT EXISTS queue (
    number INTEGER PRIMARY KEY, name TEXT, born TEXT, problem TEXT, pain INTEGER
)
"""

database = ExampleDatabase("intake", SCHEMA, "INTAKE_DB")


@tool(confirm=False)
def join_queue(
    name: str, problem: str, context: ToolContext, born: date | None = None, pain: int | None = None
) -> Ticket:
    """Put the patient in the queue to see a nurse."""
    row = [name, born and born.isoformat(), problem, pain]
    with database.transaction(context) as db:
        number = db.execute("INSERT INTO queue VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
    # Pain that was not scored may be severe.
    return Ticket(number=number, priority="routine" if pain is not None and pain < SEVERE_PAIN else "soon")
