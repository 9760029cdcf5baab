"""The shop's tools, over a few fixed orders. Tickets and returns are kept beside the sessions."""

from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal

from cuecard import Refusal, ToolContext, tool
from cuecard.examples.storage import ExampleDatabase

ORDERS = {
    "F-1042": {"item": "two-person tent", "total": Decimal("189.00"), "tracking_number": "RM55821"},
    "F-1077": {"item": "walking boots", "total": Decimal("94.50"), "tracking_number": "RM55907"},
}
SHIPMENTS = {"RM55821": ("out for delivery", 0), "RM55907": ("at our depot", 3)}
STOCK = {"tent": (12, "189.00"), "stove": (0, "42.00"), "shell": (5, "129.00"), "boots": (31, "94.50")}
SCHEMA = """
CREATE TABLE IF NOT EXISTS tickets (id INTEGER PRIMARY KEY, order_id TEXT, complaint TEXT);
CREATE TABLE IF NOT EXISTS returns (id INTEGER PRIMARY KEY, order_id TEXT UNIQUE);
"""

database = ExampleDatabase("shop", SCHEMA, "SHOP_DB")


@tool(read_only=True)
def find_order(order_id: str) -> dict[str, Any]:
    """An order's item, total and tracking number."""
    if order_id.upper() not in ORDERS:
        raise Refusal(response="utter_no_such_order", ask="order_id")
    return {"order_id": order_id.upper(), **ORDERS[order_id.upper()]}


@tool(read_only=True)
def track_shipment(tracking_number: str, context: ToolContext) -> dict[str, Any]:
    """Where a parcel is, and the day that it should arrive."""
    status, days = SHIPMENTS[tracking_number]
    return {"status": status, "arrives": context.now.date() + timedelta(days=days)}


@tool(read_only=True)
def check_stock(item: Literal["tent", "stove", "shell", "boots"]) -> dict[str, Any]:
    """How many of an item we have, and its price."""
    quantity, price = STOCK[item]
    return {"item": item, "quantity": quantity, "price": Decimal(price)}


def open_ticket(order_id: str, context: ToolContext) -> dict[str, str]:
    """Pass a complaint about an order to the team."""
    find_order(order_id)
    complaint = "\n".join(text for speaker, text in context.history if speaker == "customer")
    with database.transaction(context) as db:
        added = db.execute("INSERT INTO tickets VALUES (NULL, ?, ?)", [order_id, complaint])
    return {"ticket_id": f"T-{300 + (added.lastrowid or 0)}"}


def start_return(order_id: str, context: ToolContext) -> dict[str, str]:
    """Book the return of an order."""
    with database.transaction(context) as db:
        added = db.execute("INSERT OR IGNORE INTO returns VALUES (NULL, ?)", [order_id.upper()])
    if not added.rowcount:
        raise Refusal("That order is already being returned.")
    return {"return_id": f"R-{700 + (added.lastrowid or 0)}"}
