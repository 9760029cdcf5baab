"""LangGraph's SQLite checkpointer, made to serve `ainvoke` as well as `invoke`."""

import sqlite3
from asyncio import to_thread
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from cuecard.core.errors import StoreError


class SqliteCheckpointer(SqliteSaver):
    def __init__(self, path: str | Path) -> None:
        try:
            super().__init__(sqlite3.connect(path, check_same_thread=False, timeout=30))
            self.setup()
        except sqlite3.Error as error:
            raise StoreError(f"{path} cannot be opened as a SQLite database: {error}.") from error

    async def aget_tuple(self, *args: Any, **kwargs: Any) -> Any:
        return await to_thread(self.get_tuple, *args, **kwargs)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        for checkpoint in await to_thread(lambda: list(self.list(*args, **kwargs))):
            yield checkpoint

    async def aput(self, *args: Any, **kwargs: Any) -> Any:
        return await to_thread(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await to_thread(self.put_writes, *args, **kwargs)

    async def adelete_thread(self, thread_id: str) -> None:
        await to_thread(self.delete_thread, thread_id)
