"""Real processes that open a database, and so migrate it: `python -m tests.desk.format1.openers HOW DB`.

They are forked here, because forking a test runner's threads is not safe.
"""

import os
import signal
import sqlite3
import sys
import time
import traceback
from itertools import count

from cuecard.desk import Archive


def before_each_statement(db, action):
    if "://" in db:
        import psycopg

        execute = psycopg.Connection.execute
        psycopg.Connection.execute = lambda *args: (action(), execute(*args))[1]
        return
    connect = sqlite3.connect

    def traced(*args, **options):
        connection = connect(*args, **options)
        connection.set_trace_callback(lambda sql: action())
        return connection

    sqlite3.connect = traced


def start(db, action):
    if pid := os.fork():
        return pid
    try:
        before_each_statement(db, action)
        Archive(db).close()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killer(statements):
    seen = count()
    return lambda: next(seen) < statements or os.kill(os.getpid(), signal.SIGKILL)


def killed(db):
    """Each process dies one statement later than the last, until one gets through."""
    for statements in count():
        yield (code := exit_code(start(db, killer(statements))))
        if code != -signal.SIGKILL:
            return


def together(db):
    """The pause lets each process into the gaps between the others' statements."""
    return map(exit_code, [start(db, lambda: time.sleep(0.001)) for _ in range(3)])


if __name__ == "__main__":
    if "://" in sys.argv[2]:
        import psycopg  # noqa: F401 (once, and not in each fork)
    print(*{"killed": killed, "together": together}[sys.argv[1]](sys.argv[2]))
