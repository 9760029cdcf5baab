"""The packaged bank's tools for the peers: the same names and arguments, with no cuecard and no database.

There is no `check_funds`. A peer spares itself that call, since `transfer` refuses what cannot be covered.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from benchmarks.peers.script import Write

Account = Literal["checking", "savings"]
Card = Literal["debit", "credit"]


@dataclass
class Accounts:
    """One customer's."""

    balances: dict[str, float] = field(default_factory=lambda: {"checking": 2400, "savings": 8500})
    writes: list[Write] = field(default_factory=list)

    def get_balance(self, account: Account) -> dict[str, Any]:
        """The balance of one of the customer's accounts."""
        return {"account": account, "balance": f"${self.balances[account]:,.2f}"}

    def transfer(self, recipient: str, amount: float, account: Account) -> dict[str, Any]:
        """Send money."""
        if not 0 < amount <= self.balances[account]:
            return {"refused": "The account cannot cover that amount."}
        self.balances[account] -= amount
        self.writes.append(("transfer", {"recipient": recipient, "amount": amount, "account": account}))
        return {"recipient": recipient, "amount": f"${amount:,.2f}", "reference": "TR-1001"}

    def find_card(self, card: Card) -> dict[str, Any]:
        """The card's last digits."""
        return {"card": card, "last_digits": {"debit": "4417", "credit": "9032"}[card]}

    def block_card(self, card: Card) -> dict[str, Any]:
        """Block a card."""
        self.writes.append(("block_card", {"card": card}))
        return {"blocked": card}

    def take_writes(self) -> list[Write]:
        taken, self.writes = self.writes, []
        return taken


TEMPLATES = {
    "utter_ask_amount": "How much should I send to {{generative.recipient}}?",
    # Parlant spends a call on each generative field, so one field stands for all three values.
    "utter_confirm_transfer": "Send {{generative.amount_to_whom_from_which}} account?",
    "utter_sent": "I sent {{amount}} to {{recipient}}. Your reference is {{reference}}.",
    "utter_balance": "Your {{account}} balance is {{balance}}.",
    "utter_confirm_block": "Block your {{card}} card ending in {{last_digits}}?",
    "utter_blocked": "Your {{blocked}} card is blocked. A new one will reach you within five business days.",
}
"""The bank's approved replies that show values, in terms of these tools' results."""
