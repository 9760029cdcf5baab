"""The shop's records, in memory. All of them are made up."""

from decimal import Decimal
from typing import Any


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
