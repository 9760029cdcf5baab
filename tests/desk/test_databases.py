import os
import sqlite3
from contextlib import closing

import pytest

from cuecard.core.errors import StoreError
from cuecard.desk import Archive
from cuecard.stores import sqlite


def test_looking_into_a_database_with_no_sessions_creates_nothing(db):
    for _ in range(2):
        with pytest.raises(StoreError, match="no database"):
            Archive(db, create=False)


@pytest.mark.parametrize(("name", "cause"), [(".", "is a folder"), ("absent/sessions.db", "No such file")])
def test_a_path_that_cannot_be_a_database_says_why(tmp_path, name, cause):
    with pytest.raises(StoreError, match=cause):
        Archive(tmp_path / name)


@pytest.mark.skipif(os.name != "posix", reason="File modes are POSIX's.")
def test_other_users_cannot_read_a_new_file(shop, tmp_path):
    with shop.assistant().open(db=tmp_path / "s.db") as desk:
        shop.count(desk.session())
        assert {(tmp_path / name).stat().st_mode & 0o077 for name in ("s.db", "s.db-wal")} == {0}


def test_a_deletion_that_a_reader_keeps_on_disk_is_told_and_finished_by_the_next(
    shop, tmp_path, monkeypatch, caplog
):
    def on_disk():
        return any(b"quagga" in file.read_bytes() for file in tmp_path.iterdir())

    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 1)
    with shop.assistant().open(db=tmp_path / "s.db") as desk:
        shop.count(desk.session(customer="quagga"))
        with closing(sqlite3.connect(tmp_path / "s.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM sessions").fetchall()
            assert desk.delete_customer("quagga") == 1
        assert "deleted rows stay" in caplog.text and on_disk()
        desk.delete_customer("quagga")
        assert not on_disk()
