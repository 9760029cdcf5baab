"""The listing tools. The shop is beside the sessions, unless LISTING_SHOP names a file."""

import re
import sqlite3
from typing import Any

from cuecard import Refusal, Result, ToolContext, tool

from .shop import Shop, contents
from .writing import Trip, write

shop = Shop()


@tool(confirm=False)
def open_draft(context: ToolContext) -> dict[str, int | None]:
    """Start an empty draft, which no traveller can see."""
    with shop.transaction(context, _merchant(context)) as db:
        return {
            "listing": db.execute(
                "INSERT INTO listings (merchant) VALUES (?)", [_merchant(context)]
            ).lastrowid
        }


@tool(idempotent=True)
def discard_draft(listing: int, context: ToolContext) -> None:
    """Undo `open_draft`."""
    with shop.transaction(context, _merchant(context)) as db:
        query = "DELETE FROM listings WHERE id = ? AND merchant = ? AND NOT published"
        db.execute(query, [listing, _merchant(context)])


@tool(read_only=True, timeout=120)
def write_part(
    part: str,
    destination: str,
    theme: str,
    days: int,
    kind: str,
    tone: str,
    context: ToolContext,
    instruction: str | None = None,
    previous: str | None = None,
    changes: dict[str, list[Any]] | None = None,
) -> Result:
    """Propose one part of a new listing."""
    return write(part, Trip(destination, theme, days, kind, tone), instruction, previous, context, changes)


@tool(read_only=True, timeout=120)
def rewrite_part(
    listing: int, part: str, context: ToolContext, instruction: str | None = None, previous: str | None = None
) -> Result:
    """Propose a new version of one part of a published listing."""
    with shop.transaction(context, _merchant(context)) as db:
        trip, current = _trip(_own(db, listing, context)), contents(db, listing).get(part)
    return write(part, trip, instruction, previous or current, context)


def save_part(listing: int, part: str, content: str, context: ToolContext) -> dict[str, int | None]:
    """Save an accepted card."""
    if part == "价格" and not re.match(r"[^\d-]*[1-9]", content):
        raise Refusal(response="utter_bad_price")
    with shop.transaction(context, _merchant(context)) as db:
        row = [_own(db, listing, context)["id"], part, content]
        return {"revision": db.execute("INSERT INTO revisions VALUES (NULL, ?, ?, ?)", row).lastrowid}


@tool(idempotent=True)
def withdraw_part(listing: int, revision: int, context: ToolContext) -> None:
    """Undo `save_part`."""
    with shop.transaction(context, _merchant(context)) as db:
        _own(db, listing, context)
        db.execute("DELETE FROM revisions WHERE id = ? AND listing = ?", [revision, listing])


@tool(idempotent=True)
def publish(listing: int, destination: str, theme: str, days: int, kind: str, context: ToolContext) -> None:
    """Put a draft on sale."""
    with shop.transaction(context, _merchant(context)) as db:
        query = (
            "UPDATE listings SET published = 1, destination = ?, theme = ?, days = ?, kind = ? WHERE id = ?"
        )
        db.execute(query, [destination, theme, days, kind, _own(db, listing, context)["id"]])


@tool(read_only=True)
def find_listing(context: ToolContext) -> dict[str, Any]:
    """The merchant's latest published listing."""
    with shop.transaction(context, _merchant(context)) as db:
        query = "SELECT * FROM listings WHERE merchant = ? AND published ORDER BY id DESC"
        row = db.execute(query, [_merchant(context)]).fetchone()
        parts = contents(db, row["id"])
    page = "\n".join(f"【{part}】{content}" for part, content in parts.items())
    return {"listing": row["id"], "name": _trip(row).name, "page": page or _trip(row).name}


@tool(read_only=True)
def next_part(parts: list[str], part: str | None = None) -> Result:
    """Move on to the part that the merchant named after this one, if any."""
    order = [None, *dict.fromkeys(parts), None]
    return Result(slots={"part": order[order.index(part) + 1]})


def _merchant(context: ToolContext) -> str:
    """Until the host says who the merchant is, each session has a shop of its own."""
    return context.customer or f"guest of {context.session}"


def _own(db: sqlite3.Connection, listing: int, context: ToolContext) -> sqlite3.Row:
    query = "SELECT * FROM listings WHERE id = ? AND merchant = ?"
    row: sqlite3.Row | None = db.execute(query, [listing, _merchant(context)]).fetchone()
    if row is None:
        raise Refusal("找不到这个商品了。")
    return row


def _trip(row: sqlite3.Row) -> Trip:
    return Trip(row["destination"], row["theme"], row["days"], row["kind"])
