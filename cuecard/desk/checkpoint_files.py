"""Migrating format 1's checkpoint files, which had the tables of LangGraph's `SqliteSaver`.

Each thread moves in one transaction, so a migration that is killed goes on where it stopped. Threads of other
graphs that share the file stay where they are.
"""

import json
import logging
from typing import Any

from langgraph.checkpoint.serde.base import SerializerProtocol

from cuecard.core.masking import Masker, spellings
from cuecard.core.observation import MASK
from cuecard.core.session_masks import lingering
from cuecard.desk.threads import Threads
from cuecard.graph.sealing import Seal
from cuecard.stores import sessions
from cuecard.stores.checkpoints import Address, Checkpoints
from cuecard.stores.database import Connection, Database
from cuecard.stores.sqlite import Sqlite

_OUR_CHANNELS = {"branch:to:listen", "work"}
"""Another graph may well have a node named `listen`, but not also format 1's scratch."""

log = logging.getLogger("cuecard")


def import_checkpoint_file(
    db: Database, checkpoints: Checkpoints, threads: Threads, serde: SerializerProtocol
) -> None:
    if not (isinstance(db, Sqlite) and db.has_saver_tables()):
        return
    with db.transaction() as connection:
        query = "SELECT DISTINCT thread_id FROM checkpoints"
        found = connection.execute(query).fetchall() if db.has_saver_tables() else []
    moved = False
    for (thread,) in found:
        with db.transaction() as connection:
            # Another process may be migrating the same file.
            if not (db.has_saver_tables() and _is_ours(connection, thread, serde)):
                continue
            if sessions.create(connection, thread, {}):
                _move(db, connection, thread, checkpoints, threads, serde)
                moved = True
            else:
                log.warning(
                    "The thread '%s' in %s was not migrated, because a session has the same id. "
                    "It stays in the tables `checkpoints` and `writes`.",
                    thread,
                    db.name,
                )
    if moved:
        db.shred()


def _is_ours(db: Connection, thread: str, serde: SerializerProtocol) -> bool:
    latest = db.execute(
        "SELECT type, checkpoint FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = '' "
        "ORDER BY checkpoint_id DESC LIMIT 1",
        [thread],
    ).fetchone()
    return bool(latest) and serde.loads_typed(latest)["channel_versions"].keys() >= _OUR_CHANNELS


def _move(
    db: Database,
    connection: Connection,
    thread: str,
    checkpoints: Checkpoints,
    threads: Threads,
    serde: SerializerProtocol,
) -> None:
    row, secrets = sessions.require(db, thread), list[str]()
    order = "SELECT checkpoint_ns, checkpoint_id FROM checkpoints WHERE thread_id = ? ORDER BY checkpoint_id"
    for namespace, id in connection.execute(order, [thread]).fetchall():
        address, where = (
            Address(thread, namespace, id),
            "thread_id = ? AND checkpoint_ns = ? AND checkpoint_id = ?",
        )
        query = f"SELECT parent_checkpoint_id, metadata, type, checkpoint FROM checkpoints WHERE {where}"
        parent, metadata, *packed = connection.execute(query, address.key).fetchone()
        checkpoint = _with_whole_versions(serde.loads_typed(tuple(packed)))
        settled = not namespace and "session" in checkpoint["channel_values"]
        if settled:
            _seal(checkpoint["channel_values"], secrets)
        turn = threads.settle(connection, row, address.at(parent), checkpoint) if settled else None
        checkpoints.add(
            connection, address.at(parent), checkpoint, json.loads(metadata), settled=settled, turn=turn
        )
        query = f"SELECT task_id, channel, type, value FROM writes WHERE {where} ORDER BY task_id, idx"
        writes: dict[str, list[tuple[str, Any]]] = {}
        for task, channel, *value in connection.execute(query, address.key).fetchall():
            writes.setdefault(task, []).append((channel, serde.loads_typed(tuple(value))))
        for task, values in writes.items():
            checkpoints.add_writes(connection, address, values, task, "")
    for table in ("checkpoints", "writes"):
        connection.execute(f"DELETE FROM {table} WHERE thread_id = ?", [thread])
    if not connection.execute("SELECT 1 FROM checkpoints LIMIT 1").fetchone():
        connection.execute("DROP TABLE checkpoints")
        connection.execute("DROP TABLE writes")


def _seal(values: dict[str, Any], secrets: list[str]) -> None:
    """Mask the session, which format 1 kept in clear. `secrets` gathers those of the whole thread.

    No definition is at hand to say what is sensitive. But the session's history was masked, so a secret is
    a value that the messages show and that history does not.
    """
    session = values["session"]
    history = [entry["text"] for entry in session.get("history", ())]
    if any(MASK in text for text in history):
        said = [message.text for message in values.get("messages", [])[-len(history) :]]
        held = list(spellings([session.get(key) for key in ("slots", "stack", "fetched", "ended")]))
        secrets += _found(held, said) - _found(held, history) - set(secrets)
    values |= Seal().close({}, {"session": session}, lingering(session, secrets))


def _found(values: list[str], texts: list[str]) -> set[str]:
    masker = Masker(values)
    masker.hide(texts)
    return set(masker.found())


def _with_whole_versions(checkpoint: Any) -> Any:
    """`SqliteSaver` writes a version as a number, a full stop and a random part."""
    for versions in (checkpoint["channel_versions"], *checkpoint["versions_seen"].values()):
        versions.update({key: int(str(version).partition(".")[0]) for key, version in versions.items()})
    return checkpoint
