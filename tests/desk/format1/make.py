"""Writes this folder's fixtures. It needs a checkout of ad6efd0, an empty PostgreSQL database and pg_dump:

    PYTHONPATH=CHECKOUT python tests/desk/format1/make.py postgresql://user@host/database

Beside each dump, NAME.json.gz holds what that code read from it, and what it answered when it carried on.
"""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from cafe import CONVERSATIONS, PAY, YES, cafe, clock, history, host, say, send, stored, stranger, thread
from langgraph.checkpoint.sqlite import SqliteSaver

from cuecard.stores import database, turns

HERE = Path(__file__).parent
assistant = cafe(lambda value: None)


def save(name, text):
    data = text.encode()
    (HERE / name).write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)


def dump(db):
    if "://" in db:
        options = ["--schema=cuecard", "--inserts", "--no-owner", "--no-privileges"]
        lines = subprocess.check_output(["pg_dump", *options, db], text=True).splitlines()
        lines = [line for line in lines if line and not line.startswith(("--", "\\", "SET "))]
    else:
        with closing(sqlite3.connect(db)) as file:
            pragmas = ("application_id", "user_version", "journal_mode")
            lines = [f"PRAGMA {name}={file.execute(f'PRAGMA {name}').fetchone()[0]};" for name in pragmas]
            lines += file.iterdump()
    return "\n".join([*lines, ""])


def die(*args):
    os._exit(0)


def in_a_process_that_dies(action, *args):
    if not (pid := os.fork()):
        action(*args)
        os._exit(1)
    assert os.waitpid(pid, 0)[1] == 0


def pay_and_die(db, id):
    """`killed` dies once its write's outcome is in the journal, and `unknown` inside the tool."""
    turns.append = die
    session = (assistant if id == "killed" else cafe(die)).open(db=db, clock=clock).session(id)
    session.send(YES, id="yes")


def by_open(name, db):
    with assistant.open(db=db, clock=clock) as desk:
        openings = {id: before for id, (before, _, _) in CONVERSATIONS.items()}
        for id, before in (openings | {"killed": PAY, "unknown": PAY}).items():
            session = desk.session(id, customer="kim", locale="en_GB", meta={"ticket": id})
            for number, text in enumerate(before, 1):
                session.send(text, id=f"m{number}")
        desk.session("paid").fork(2, "fork")
        desk.session("paid").rate(3, False, "Too slow.")
    for id in ("killed", "unknown"):
        in_a_process_that_dies(pay_and_die, db, id)
    save(f"{name}.sql", dump(db))
    with assistant.open(db=db, clock=clock) as desk:
        read = {info.id: stored(desk.session(info.id)) for info in desk.sessions()}
        found = {"read": read, "preferences": desk.preferences("kim")}
        script = {id: after for id, (_, after, _) in CONVERSATIONS.items()}
        found["replies"] = {id: [send(desk.session(id), text) for text in script[id]] for id in script}
    save(f"{name}.json.gz", json.dumps(found))
    return read


def by_graph(name, db, graph, more):
    for id, (before, _, _) in CONVERSATIONS.items():
        for text in before:
            say(graph, thread(id), text)
    ids = [*CONVERSATIONS, *more(graph, db)]
    save(f"{name}.sql.gz", dump(db))
    found = {"read": {id: history(graph, id) for id in ids}}
    script = {id: after for id, (_, after, _) in CONVERSATIONS.items()}
    found["replies"] = {id: [say(graph, thread(id), text) for text in script[id]] for id in script}
    save(f"{name}.json.gz", json.dumps(found))


def think_and_die(db):
    from cuecard.testing import ScriptedModel

    say(assistant.compile(ScriptedModel(die), db), thread("cut"), "hm, one moment", durability="sync")


def odd_threads(graph, db):
    for text in [*PAY, YES]:
        say(graph, thread("forked"), text)
    say(graph, list(graph.get_state_history(thread("forked")))[-1].config, "9")
    for text in PAY:
        say(graph, thread("sync"), text, durability="sync")
        say(graph, thread("cut"), text)
        say(graph, thread("edited"), text)
    graph.update_state(thread("edited"), {"messages": [("system", "A note.")]}, as_node="send")
    in_a_process_that_dies(think_and_die, db)
    stranger(graph.checkpointer).invoke({"messages": [("user", "Hello.")]}, thread("stranger"))
    return ["forked", "sync", "cut", "edited"]


if __name__ == "__main__":
    assert database.FORMAT == 1, "Put the checkout of ad6efd0 on PYTHONPATH."
    with tempfile.TemporaryDirectory() as folder:
        by_open("postgres", sys.argv[1])
        sessions = by_open("sqlite", f"{folder}/sessions.db")
        save("export.json", json.dumps(sessions["confirming"]["export"], indent=1) + "\n")
        path = f"{folder}/checkpoints.db"
        by_graph("checkpoints", path, assistant.compile(checkpointer=path), odd_threads)
        with SqliteSaver.from_conn_string(path := f"{folder}/host.db") as saver:
            by_graph("host", path, host(assistant, saver), lambda graph, db: [])
