"""The cafe's tools and its form."""

from typing import Any

from pydantic import BaseModel, Field

from cuecard import tool


class Visit(BaseModel):
    dish: str = Field(description="What did you eat?")
    stars: int = Field(description="How many stars, from 1 to 5?")


@tool(read_only=True)
def menu() -> dict[str, Any]:
    """Today's cakes."""
    names = ("Chocolate fudge", "Lemon drizzle", "Carrot and walnut")
    return {"cakes": [{"id": f"C{number}", "name": name} for number, name in enumerate(names, 1)]}


@tool(read_only=True)
def find_guest(email: str) -> str:
    """The id of the guest with this email address."""
    return "G1"


@tool(read_only=True)
def find_booking(reference: str) -> dict[str, Any]:
    """A booking of a table."""
    return {"reference": reference, "guests": 4}
