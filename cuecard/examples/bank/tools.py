"""The bank's tools. The ledger is beside the sessions, unless BANK_LEDGER names a file."""

import sqlite3
from decimal import Decimal
from typing import Any

from cuecard import Refusal, ToolContext, tool

from .ledger import Ledger

ledger = Ledger()


@tool(read_only=True)
def get_balance(account: str, context: ToolContext) -> dict[str, Decimal]:
    """The balance of one of the customer's accounts."""
    with ledger.transaction(context, _owner(context)) as db:
        return {"balance": _balance(db, context, account)}


@tool(read_only=True)
def check_funds(account: str, amount: Decimal, context: ToolContext) -> None:
    """Refuse an amount that the account cannot cover."""
    with ledger.transaction(context, _owner(context)) as db:
        _require_funds(db, context, account, amount)


@tool(idempotent=True)
def transfer(recipient: str, amount: Decimal, account: str, context: ToolContext) -> dict[str, str]:
    """Send money. The idempotency key makes a repeated call return the first one's reference."""
    with ledger.transaction(context, _owner(context)) as db:
        earlier = db.execute(
            "SELECT id FROM transfers WHERE request = ?", [context.idempotency_key]
        ).fetchone()
        if earlier:
            return _receipt(earlier[0])
        _require_funds(db, context, account, amount)
        cents, owner = int(amount * 100), _owner(context)
        db.execute(
            "UPDATE accounts SET cents = cents - ? WHERE customer = ? AND account = ?",
            [cents, owner, account],
        )
        row = [context.idempotency_key, owner, account, recipient, cents]
        return _receipt(db.execute("INSERT INTO transfers VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0)


@tool(read_only=True)
def find_card(card: str, context: ToolContext) -> dict[str, Any]:
    """The card's last digits, if it can still be blocked."""
    with ledger.transaction(context, _owner(context)) as db:
        query = "SELECT last_digits, blocked FROM cards WHERE customer = ? AND card = ?"
        last_digits, blocked = db.execute(query, [_owner(context), card]).fetchone()
    if blocked:
        raise Refusal(response="utter_already_blocked")
    return {"last_digits": last_digits}


@tool(idempotent=True)
def block_card(card: str, context: ToolContext) -> None:
    """Block a card."""
    with ledger.transaction(context, _owner(context)) as db:
        db.execute("UPDATE cards SET blocked = 1 WHERE customer = ? AND card = ?", [_owner(context), card])


def _owner(context: ToolContext) -> str:
    """Until the host says who the customer is, each session has accounts of its own."""
    return context.customer or f"guest of {context.session}"


def _balance(db: sqlite3.Connection, context: ToolContext, account: str) -> Decimal:
    query = "SELECT cents FROM accounts WHERE customer = ? AND account = ?"
    return Decimal(db.execute(query, [_owner(context), account]).fetchone()[0]).scaleb(-2)


def _require_funds(db: sqlite3.Connection, context: ToolContext, account: str, amount: Decimal) -> None:
    available = _balance(db, context, account)
    if amount > available:
        raise Refusal(response="utter_not_enough", ask="amount", available=available)
    if amount <= 0 or amount != round(amount, 2):
        raise Refusal(response="utter_bad_amount", ask="amount")


def _receipt(number: int) -> dict[str, str]:
    return {"id": f"TR-{1000 + number}"}
