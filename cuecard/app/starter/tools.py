"""Each public function here is a tool that a flow can name as an `action`."""

from cuecard import tool

orders: list[tuple[str, int]] = []


# A tool counts as changing something, and needs consent, unless it says `@tool(read_only=True)`.
@tool
def place_order(flavour: str, quantity: int) -> dict[str, int]:
    """Place an order. Responses can show what it returns, as {place_order.number}."""
    orders.append((flavour, quantity))
    return {"number": 100 + len(orders)}
