"""The shop's tools. Code fills `customer_id`, and checks that every other id is the customer's."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from cuecard import Refusal, ToolContext, tool

from .shop import CUSTOMERS, ITEMS, ORDERS, PRODUCTS, change_order, read_order

Record = dict[str, Any]
Zip = Annotated[str, Field(pattern=r"^\d{5}$")]


class PostalAddress(BaseModel):
    street: str
    city: str
    zip: Zip


class Swap(BaseModel):
    old_item_id: str
    new_item_id: str


@tool(read_only=True)
def find_by_email(email: str) -> str | None:
    return next((key for key, found in CUSTOMERS.items() if found["email"] == email.lower()), None)


@tool(read_only=True)
def find_by_name(full_name: str, zip_code: Zip) -> str | None:
    wanted = (full_name.casefold(), zip_code)
    return next(
        (k for k, c in CUSTOMERS.items() if (c["name"].casefold(), c["address"]["zip"]) == wanted), None
    )


@tool(read_only=True)
def get_account(customer_id: str) -> Record:
    """The customer's details, payment methods and orders."""
    orders = [order_id for order_id, order in ORDERS.items() if order["customer_id"] == customer_id]
    return {**CUSTOMERS[customer_id], "orders": orders}


@tool(read_only=True)
def get_order(order_id: str, customer_id: str, context: ToolContext) -> Record:
    """An order's status, items and address."""
    # A tool that is told who the customer is must keep to their records itself.
    if order_id not in ORDERS or ORDERS[order_id]["customer_id"] != customer_id:
        raise Refusal("There is no such order.")
    return {"order_id": order_id, **read_order(context, order_id)}


@tool(read_only=True, public=True)
def list_products() -> list[Record]:
    """Everything that the shop sells."""
    return [{"product_id": key, "name": product["name"]} for key, product in PRODUCTS.items()]


@tool(read_only=True, public=True)
def get_product(product_id: str) -> Record:
    """A product's variants, with prices and stock."""
    if product_id not in PRODUCTS:
        raise Refusal("There is no such product.")
    return {"product_id": product_id, **PRODUCTS[product_id]}


@tool(requires="get_order.status = 'packing'")
def cancel_order(
    order_id: str, reason: Literal["no longer needed", "ordered by mistake"], context: ToolContext
) -> Record:
    """Cancel an order and refund it."""
    change_order(context, order_id, if_status="packing", status="cancelled")
    return {"refund": sum(item["price"] for item in ORDERS[order_id]["items"])}


@tool(requires="get_order.status = 'packing'")
def change_address(order_id: str, address: PostalAddress, context: ToolContext) -> None:
    """Send an order somewhere else."""
    change_order(context, order_id, if_status="packing", address=address.model_dump())


def _difference(swaps: list[Swap]) -> Decimal:
    return sum((ITEMS[s.new_item_id]["price"] - ITEMS[s.old_item_id]["price"] for s in swaps), Decimal())


def _can_swap(order_id: str, swaps: list[Swap], payment_method_id: str, customer_id: str) -> bool:
    bought = [item["item_id"] for item in ORDERS[order_id]["items"]]
    for swap in swaps:
        if swap.old_item_id not in bought:
            raise Refusal(f"{swap.old_item_id} is not in that order.")
        bought.remove(swap.old_item_id)
        new = ITEMS.get(swap.new_item_id)
        if not new or new["product_id"] != ITEMS[swap.old_item_id]["product_id"]:
            raise Refusal("An item can be swapped only for a variant of the same product.")
        if not new["in_stock"]:
            raise Refusal("That variant is out of stock.")
    methods = {method["id"]: method for method in CUSTOMERS[customer_id]["payment_methods"]}
    if payment_method_id not in methods:
        raise Refusal("That is not one of your payment methods.")
    if _difference(swaps) > methods[payment_method_id].get("balance", Decimal("Infinity")):
        raise Refusal("The gift card does not cover the price difference.")
    return True


def _quote(swaps: list[Swap]) -> Record:
    difference = _difference(swaps)
    return {"amount_to_pay": difference} if difference >= 0 else {"refund": -difference}


@tool(requires=["get_order.status = 'delivered'", _can_swap], preview=_quote)
def exchange_items(
    order_id: str,
    swaps: Annotated[list[Swap], Field(min_length=1)],
    payment_method_id: str,
    context: ToolContext,
) -> None:
    """Swap items of a delivered order for other variants."""
    wanted = [swap.model_dump() for swap in swaps]
    change_order(context, order_id, if_status="delivered", status="exchange requested", swaps=wanted)
