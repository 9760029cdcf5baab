"""PostgreSQL servers and databases that last as long as a benchmark or a test."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4


@contextmanager
def local_cluster() -> Iterator[str | None]:
    """The URL of a PostgreSQL that lasts as long as the block, or None if it is not installed."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        yield None
        return
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        port, data = free.getsockname()[1], f"{folder}/data"
        free.close()
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def call(program: str, *arguments: str) -> None:
            command = [str(Path(found).resolve().with_name(program)), "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "cuecard", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        call("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield f"postgresql://cuecard@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "-w", "-m", "immediate", "stop")


@contextmanager
def frozen(server: str) -> Iterator[None]:
    """Stop every process of a `local_cluster` during the block, as a stalled host would."""
    import psutil
    import psycopg

    with psycopg.connect(server) as admin:
        data = admin.execute("SHOW data_directory").fetchone()[0]
    postmaster = psutil.Process(int(Path(data, "postmaster.pid").read_text().split()[0]))
    postmaster.suspend()
    children = postmaster.children()
    try:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.suspend()
        yield
    finally:
        for process in (*children, postmaster):
            with suppress(psutil.NoSuchProcess):
                process.resume()


@contextmanager
def pooler(url: str) -> Iterator[str | None]:
    """The same database through a PgBouncer in transaction mode, or None if that is not installed."""
    if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
        yield None
        return
    server = urlsplit(url)
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        port, settings = free.getsockname()[1], Path(folder, "pgbouncer.ini")
        free.close()
        password = f" password={server.password}" if server.password else ""
        settings.write_text(
            f"[databases]\n* = host={server.hostname} port={server.port or 5432} user={server.username}"
            f"{password}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 5\nserver_round_robin = 1\n"
        )
        # PgBouncer refuses to run as root too.
        if user := "nobody" if os.geteuid() == 0 else None:
            shutil.chown(folder, user)
        with subprocess.Popen([program, "-q", settings], user=user, cwd=folder) as process:
            try:
                while process.poll() is None and not _is_listening(port):
                    time.sleep(0.02)
                yield f"postgresql://{server.username}@127.0.0.1:{port}{server.path}"
            finally:
                process.kill()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    """The URL of a new database on that server, which is dropped afterwards."""
    import psycopg

    name = f"cuecard_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    try:
        parts = urlsplit(server)
        yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".removesuffix("?")
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
