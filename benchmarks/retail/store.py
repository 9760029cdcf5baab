"""The shop's database and its tools, written from the policy. Both sides get these same functions."""

from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from benchmarks.harness import records
from cuecard import Refusal

Record = dict[str, Any]
Zip = Annotated[str, Field(pattern=r"^\d{5}$")]


@dataclass(frozen=True)
class Database:
    users: dict[str, Record]
    orders: dict[str, Record]
    products: dict[str, Record]

    @classmethod
    def read(cls, data: Path) -> "Database":
        tables = (records(data, f"retail_{name}.jsonl") for name in ("users", "orders", "products"))
        return cls(*({row["id"]: row["record"] for row in table} for table in tables))


class Store:
    """One conversation's view of the database. A record is copied when it is first touched."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._copies: dict[tuple[str, str], Record] = {}
        self.rules = Rules(self)

    def record(self, table: str, key: str) -> Record:
        if key not in getattr(self.database, table):
            raise Refusal(f"There is no such {table.removesuffix('s')}.")
        return self._copies.setdefault((table, key), deepcopy(getattr(self.database, table)[key]))

    def changes(self) -> dict[tuple[str, str], Record]:
        copies = self._copies.items()
        return {
            (table, key): copy for (table, key), copy in copies if copy != getattr(self.database, table)[key]
        }

    @property
    def reads(self) -> list[Callable[..., Any]]:
        finders = [self.find_user_id_by_email, self.find_user_id_by_name_zip]
        details = [self.get_user_details, self.get_order_details, self.get_product_details]
        return [*finders, *details, self.list_all_product_types]

    @property
    def writes(self) -> dict[str, Callable[..., Any]]:
        """Each has a rule of the same name, which it checks itself."""
        return {name: getattr(self, name) for name in vars(Rules) if hasattr(self, name) and name[0] != "_"}

    def find_user_id_by_email(self, email: str) -> str:
        """Find a user's id by their email."""
        return self._find(lambda user: user["email"].casefold() == email.casefold())

    def find_user_id_by_name_zip(self, first_name: str, last_name: str, zip: Zip) -> str:
        """Find a user's id by their name and zip code."""
        wanted = [first_name.casefold(), last_name.casefold(), zip]
        return self._find(lambda user: [*map(str.casefold, _names(user)), user["address"]["zip"]] == wanted)

    def _find(self, fits: Callable[[Record], bool]) -> str:
        if found := next((key for key, user in self.database.users.items() if fits(user)), None):
            return found
        raise Refusal("No user has those details.")

    def get_user_details(self, user_id: str) -> Record:
        """A user's profile, payment methods and order ids."""
        return deepcopy(self.record("users", user_id))

    def get_order_details(self, order_id: str) -> Record:
        """An order's status, items, address and payments. An order id starts with #W."""
        return deepcopy(self.record("orders", order_id))

    def get_product_details(self, product_id: str) -> Record:
        """A product's variants, each with its item id, options, price and availability."""
        return deepcopy(self.record("products", product_id))

    def list_all_product_types(self) -> list[Record]:
        """The name and id of every product."""
        return [{"name": p["name"], "product_id": key} for key, p in self.database.products.items()]

    def cancel_pending_order(
        self, order_id: str, reason: Literal["no longer needed", "ordered by mistake"]
    ) -> Record:
        """Cancel a pending order and refund it."""
        self.rules.cancel_pending_order(order_id)
        order = self.record("orders", order_id)
        for method, amount in paid_by(order).items():
            self._charge(order, method, -amount)
        order |= {"status": "cancelled", "cancel_reason": reason}
        return deepcopy(order)

    def modify_pending_order_address(
        self, order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
    ) -> Record:
        """Change the shipping address of a pending order. A state is like CA, and the country like USA."""
        self.rules.modify_pending_order_address(order_id)
        order = self.record("orders", order_id)
        order["address"] = _address(address1, address2, city, state, country, zip)
        return deepcopy(order)

    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> Record:
        """Pay for a pending order with another payment method, and refund the first."""
        self.rules.modify_pending_order_payment(order_id, payment_method_id)
        order = self.record("orders", order_id)
        for method, amount in paid_by(order).items():
            self._charge(order, payment_method_id, amount)
            self._charge(order, method, -amount)
        return deepcopy(order)

    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Record:
        """Swap items of a pending order, each for the new item at the same position.

        Nothing else can be changed in the order afterwards.
        """
        self.rules.modify_pending_order_items(order_id, item_ids, new_item_ids, payment_method_id)
        order = self.record("orders", order_id)
        self._charge(order, payment_method_id, self.difference(order_id, item_ids, new_item_ids))
        for item, new in self.swaps(order_id, sorted(zip(item_ids, new_item_ids, strict=True))):
            item |= {key: new[key] for key in ("item_id", "price", "options")}
        order["status"] = "pending (items modified)"
        return deepcopy(order)

    def return_delivered_order_items(
        self, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> Record:
        """Return items of a delivered order. An order can have one return or one exchange."""
        self.rules.return_delivered_order_items(order_id, item_ids, payment_method_id)
        order = self.record("orders", order_id)
        order |= {
            "status": "return requested",
            "return_items": sorted(item_ids),
            "refund_to": payment_method_id,
        }
        return deepcopy(order)

    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Record:
        """Exchange items of a delivered order, each for the new item at the same position."""
        self.rules.exchange_delivered_order_items(order_id, item_ids, new_item_ids, payment_method_id)
        order = self.record("orders", order_id)
        order["exchange"] = {
            "items": sorted(item_ids),
            "new_items": sorted(new_item_ids),
            "payment_method_id": payment_method_id,
            "price_difference": self.difference(order_id, item_ids, new_item_ids),
        }
        order["status"] = "exchange requested"
        return deepcopy(order)

    def modify_user_address(
        self, user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
    ) -> Record:
        """Change a user's default address."""
        self.rules.modify_user_address(user_id)
        user = self.record("users", user_id)
        user["address"] = _address(address1, address2, city, state, country, zip)
        return deepcopy(user)

    def transfer_to_human_agents(self, summary: str) -> str:
        """Pass the user to a human agent, with a summary of their issue."""
        return "Transferred."

    def swaps(self, order_id: str, pairs: Any) -> list[tuple[Record, Record]]:
        """Each item of the order with the variant that is to take its place."""
        left, found = list(self.record("orders", order_id)["items"]), []
        for old, new in pairs:
            item = left.pop([each["item_id"] for each in left].index(old))
            variant = self.record("products", item["product_id"])["variants"].get(new)
            if variant is None or new == old:
                raise Refusal(f"Item {new} is not another variant of the {item['name']}.")
            if not variant["available"]:
                raise Refusal(f"Item {new} is not available.")
            found.append((item, variant))
        return found

    def difference(self, order_id: str, item_ids: list[str], new_item_ids: list[str]) -> float:
        swaps = self.swaps(order_id, zip(item_ids, new_item_ids, strict=True))
        return round(sum(new["price"] - item["price"] for item, new in swaps), 2)

    def _charge(self, order: Record, method_id: str, amount: float) -> None:
        kind = "payment" if amount > 0 else "refund"
        order["payment_history"].append(
            {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method_id}
        )
        method = self.record("users", order["user_id"])["payment_methods"][method_id]
        if "balance" in method:
            method["balance"] = round(method["balance"] - amount, 2)


def paid_by(order: Record) -> dict[str, float]:
    """What each payment method has paid for the order, less its refunds."""
    sums: Counter[str] = Counter()
    for entry in order["payment_history"]:
        sums[entry["payment_method_id"]] += entry["amount"] * (
            1 if entry["transaction_type"] == "payment" else -1
        )
    return {method: round(amount, 2) for method, amount in sums.items() if round(amount, 2)}


def _names(user: Record) -> tuple[str, str]:
    return user["name"]["first_name"], user["name"]["last_name"]


def _address(*values: str) -> Record:
    return dict(zip(("address1", "address2", "city", "state", "country", "zip"), values, strict=True))


class Rules:
    """The policy's conditions for each write. One that does not hold raises its reason."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def cancel_pending_order(self, order_id: str) -> bool:
        return bool(self._order(order_id, "pending"))

    def modify_pending_order_address(self, order_id: str) -> bool:
        return bool(self._order(order_id, "pending"))

    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> bool:
        order = self._order(order_id, "pending")
        if payment_method_id in paid_by(order):
            raise Refusal("The order is already paid with that method.")
        return self._covers(order, payment_method_id, sum(paid_by(order).values()))

    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> bool:
        return self._may_swap(self._order(order_id, "pending"), item_ids, new_item_ids, payment_method_id)

    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> bool:
        return self._may_swap(self._order(order_id, "delivered"), item_ids, new_item_ids, payment_method_id)

    def return_delivered_order_items(
        self, order_id: str, item_ids: list[str], payment_method_id: str
    ) -> bool:
        order = self._order(order_id, "delivered")
        self._holds(order, item_ids)
        used = {entry["payment_method_id"] for entry in order["payment_history"]}
        if "balance" not in self._method(order, payment_method_id) and payment_method_id not in used:
            raise Refusal("A refund goes to the original payment method or to a gift card.")
        return True

    def modify_user_address(self, user_id: str) -> bool:
        return bool(self._store.record("users", user_id))

    def _order(self, order_id: str, status: str) -> Record:
        order = self._store.record("orders", order_id)
        if order["status"] != status:
            raise Refusal(f"The order is {order['status']}, and this needs one that is {status}.")
        return order

    def _method(self, order: Record, method_id: str) -> Record:
        if method := self._store.record("users", order["user_id"])["payment_methods"].get(method_id):
            return method
        raise Refusal("The user has no such payment method.")

    def _covers(self, order: Record, method_id: str, amount: float) -> bool:
        if self._method(order, method_id).get("balance", amount) < amount:
            raise Refusal(f"The gift card's balance does not cover ${amount:.2f}.")
        return True

    def _holds(self, order: Record, item_ids: list[str]) -> None:
        if not item_ids or Counter(item_ids) - Counter(item["item_id"] for item in order["items"]):
            raise Refusal("The order does not hold those items.")

    def _may_swap(self, order: Record, old: list[str], new: list[str], method_id: str) -> bool:
        self._holds(order, old)
        if len(old) != len(new):
            raise Refusal("Each item needs one new item.")
        return self._covers(order, method_id, self._store.difference(order["order_id"], old, new))
