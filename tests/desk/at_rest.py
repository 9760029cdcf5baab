"""Searching what a desk has stored."""

import json
import re
import subprocess
import zlib
from contextlib import suppress
from pathlib import Path

from cuecard.stores.checkpoints import decompressed


def tables(desk):
    """Every cell of every table, unpacked."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table'"
    if desk.db.is_remote:
        query = "SELECT 'cuecard.' || tablename FROM pg_tables WHERE schemaname = 'cuecard'"
    cells = [
        c for (name,) in desk.db.query(query) for row in desk.db.query(f"SELECT * FROM {name}") for c in row
    ]
    return str([_unpacked(cell) if isinstance(cell, bytes) else cell for cell in cells])


def _unpacked(cell):
    """The shelf's rows are plain JSON, and checkpoints are not JSON."""
    with suppress(zlib.error):
        cell = decompressed(cell)
    with suppress(ValueError):
        return json.loads(cell)
    return cell.decode(errors="replace")


def files(desk):
    """A SQLite database's bytes, and whatever can be unpacked from any point in them."""
    if desk.db.is_remote or not desk.db.lasts:
        return ""
    path = Path(desk.db.name)
    # To close one of the files in this process would drop SQLite's locks.
    data = subprocess.run(["cat", *path.parent.glob(f"{path.name}*")], capture_output=True, check=True).stdout
    parts = [data.replace(b"\0" * 16, b"")]
    for start in re.finditer(rb"\x78\x9c", data):
        # A long row goes on in another page, so as much is unpacked as comes out whole.
        unpacker = zlib.decompressobj()
        with suppress(zlib.error):
            for at in range(start.start(), len(data), 128):
                parts.append(unpacker.decompress(data[at : at + 128]))
                if unpacker.eof:
                    break
    return b"".join(parts).decode(errors="replace")


def holds(text, secret):
    """Ids and times are random digits, in which a short secret may stand by chance."""
    letters = "[ -]?".join(map(re.escape, re.sub("[ -]", "", secret)))
    return any(
        text[found.start() - 1 : found.start()] not in set("0123456789abcdef.")
        for found in re.finditer(rf"{letters}(?![0-9a-f])", text)
    )
