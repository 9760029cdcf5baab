"""The shop's tools, over a few orders held in memory."""

from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal

from cuecard import Refusal, ToolContext, tool

ORDERS = {
    "F-1042": {"item": "two-person tent", "total": Decimal("189.00"), "tracking_number": "RM55821"},
    "F-1077": {"item": "walking boots", "total": Decimal("94.50"), "tracking_number": "RM55907"},
}
SHIPMENTS = {"RM55821": ("out for delivery", 0), "RM55907": ("at our depot", 3)}
STOCK = {"tent": (12, "189.00"), "stove": (0, "42.00"), "shell": (5, "129.00"), "boots": (31, "94.50")}
tickets: list[tuple[str, str]] = []
returns: list[str] = []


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
    tickets.append((order_id, "\n".join(text for speaker, text in context.history if speaker == "customer")))
    return {"ticket_id": f"T-{300 + len(tickets)}"}


def start_return(order_id: str) -> dict[str, str]:
    """Book the return of an order."""
    if order_id.upper() in returns:
        raise Refusal("That order is already being returned.")
    returns.append(order_id.upper())
    return {"return_id": f"R-{700 + len(returns)}"}
