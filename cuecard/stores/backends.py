"""Which database a `db` argument names."""

from pathlib import Path

from cuecard.core.errors import StoreError, install_extra
from cuecard.stores.database import Database
from cuecard.stores.sqlite import Sqlite


def open_database(db: str | Path | None, *, create: bool = True) -> Database:
    """A PostgreSQL URL, the path of a SQLite file or, for None, memory."""
    scheme, is_url, _ = str(db).partition("://")
    if not is_url:
        if not create and not Path(str(db)).expanduser().is_file():
            raise StoreError(f"There is no database at {db}.")
        return Sqlite(db)
    if scheme not in ("postgresql", "postgres"):
        raise StoreError(f"'{scheme}://' is not supported. Give a SQLite file's path or a postgresql:// URL.")
    try:
        from cuecard.stores.postgres import Postgres
    except ImportError as error:
        raise StoreError(f"PostgreSQL needs its driver. {install_extra('postgres')}") from error
    return Postgres(str(db), create=create)
