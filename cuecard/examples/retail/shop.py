"""The shop's records, all made up. Changes to orders are beside the sessions, or in the file RETAIL_DB."""

import json
import sqlite3
from decimal import Decimal
from typing import Any

from cuecard import Refusal, ToolContext
from cuecard.examples.storage import ExampleDatabase

SCHEMA = "CREATE TABLE IF NOT EXISTS changes (id INTEGER PRIMARY KEY, order_id TEXT, fields TEXT)"

database = ExampleDatabase("retail", SCHEMA, "RETAIL_DB")


def _variant(item_id: str, price: str, in_stock: bool = True, **options: str) -> dict[str, Any]:
    return {"item_id": item_id, "options": options, "price": Decimal(price), "in_stock": in_stock}


PRODUCTS: dict[str, dict[str, Any]] = {
    "P-LAMP": {
        "name": "Desk lamp",
        "variants": [
            _variant("LMP-11", "34.00", colour="white", bulb="400 lumens"),
            _variant("LMP-12", "41.50", colour="black", bulb="800 lumens"),
            _variant("LMP-13", "48.00", in_stock=False, colour="brass", bulb="800 lumens"),
        ],
    },
    "P-THROW": {
        "name": "Wool throw",
        "variants": [_variant("THR-21", "62.00", colour="grey"), _variant("THR-22", "58.00", colour="moss")],
    },
    "P-KETTLE": {
        "name": "Kettle",
        "variants": [
            _variant("KTL-31", "29.00", size="1 litre"),
            _variant("KTL-32", "36.00", size="1.7 litres"),
        ],
    },
}

ITEMS = {
    variant["item_id"]: {"name": product["name"], "product_id": product_id, **variant}
    for product_id, product in PRODUCTS.items()
    for variant in product["variants"]
}

HOME = {"street": "14 Alder Row", "city": "Portland", "zip": "97205"}

CUSTOMERS: dict[str, dict[str, Any]] = {
    "C-100": {
        "name": "Ada Moss",
        "email": "ada@example.com",
        "address": HOME,
        "payment_methods": [
            {"id": "PM-1", "kind": "Visa", "last_four": "4417"},
            {"id": "PM-2", "kind": "gift card", "balance": Decimal("5.00")},
        ],
    },
    "C-200": {
        "name": "Ben Okafor",
        "email": "ben@example.com",
        "address": {"street": "3 Quarry Lane", "city": "Duluth", "zip": "55802"},
        "payment_methods": [{"id": "PM-3", "kind": "Mastercard", "last_four": "9020"}],
    },
}


def _order(customer_id: str, status: str, *item_ids: str) -> dict[str, Any]:
    items = [{key: value for key, value in ITEMS[item].items() if key != "in_stock"} for item in item_ids]
    address = CUSTOMERS[customer_id]["address"]
    return {"customer_id": customer_id, "status": status, "items": items, "address": address}


ORDERS = {
    "L-1001": _order("C-100", "delivered", "LMP-11", "THR-21"),
    "L-1002": _order("C-100", "packing", "KTL-31"),
    "L-1003": _order("C-100", "packing", "THR-22"),
    "L-2001": _order("C-200", "packing", "LMP-12"),
}
"""As they were placed."""


def read_order(context: ToolContext, order_id: str) -> dict[str, Any]:
    with database.transaction(context, ORDERS[order_id]["customer_id"]) as db:
        return _with_changes(db, order_id)


def change_order(context: ToolContext, order_id: str, if_status: str, **fields: Any) -> None:
    with database.transaction(context, ORDERS[order_id]["customer_id"]) as db:
        # Another session may have changed the order since the precondition was read.
        if _with_changes(db, order_id)["status"] != if_status:
            raise Refusal("That order has just changed.")
        db.execute("INSERT INTO changes VALUES (NULL, ?, ?)", [order_id, json.dumps(fields)])


def _with_changes(db: sqlite3.Connection, order_id: str) -> dict[str, Any]:
    order = dict(ORDERS[order_id])
    for (fields,) in db.execute("SELECT fields FROM changes WHERE order_id = ? ORDER BY id", [order_id]):
        order |= json.loads(fields)
    return order
