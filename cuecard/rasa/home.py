"""Where a project's actions run: on an event loop of their own, in the project's folder."""

import asyncio
import ctypes
import os
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from cuecard.core.lanes import Lanes, StuckError

_CLONE_FS = 0x200


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder, self._lanes = folder, Lanes()
        self._lanes.uses_callers_loop = False
        self._directory: _Directory | None = None

    async def call(self, lane: Hashable, seconds: float, function: Callable[[], Awaitable[Any]]) -> Any:
        """As `Lanes.call`. The folder is the working directory, and on the path for imports."""
        latest = time.monotonic() + seconds / 2

        async def at_home() -> Any:
            self._directory = self._directory or (_Directory() if _detach_directory() else _PROCESS)
            async with self._directory.at(self.folder, latest):
                # The project that is being imported stays in front.
                sys.path.insert(int(_importing.locked()), str(self.folder))
                try:
                    return await function()
                except SystemExit as error:
                    raise RuntimeError(f"The code called sys.exit({error.code}).") from None
                finally:
                    sys.path.remove(str(self.folder))

        return await self._lanes.call(lane, seconds, at_home)


_importing = threading.Lock()
_homes = WeakValueDictionary[Path, Home]()


def home_of(folder: Path) -> Home:
    """A project that is loaded again keeps its loop, to which its clients may be bound."""
    return _homes.setdefault(folder, Home(folder))


@contextmanager
def first_for_imports(folder: Path) -> Iterator[None]:
    """Most projects call their package `actions`, so one is imported at a time."""
    with _importing:
        sys.path.insert(0, str(folder))
        try:
            yield
        finally:
            sys.path.remove(str(folder))


def _detach_directory() -> bool:
    """Give this thread, and those that it starts, a working directory of their own, if the system can."""
    return sys.platform == "linux" and not ctypes.CDLL(None).unshare(_CLONE_FS)


class _Directory:
    """A working directory, which one project's actions have at a time."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._before = Path()
        self._users = 0
        self._lock = threading.Lock()

    @asynccontextmanager
    async def at(self, folder: Path, latest: float) -> AsyncIterator[None]:
        while not self._enter(folder):
            if time.monotonic() > latest:
                raise StuckError("It was not called: another project's action has the working directory.")
            await asyncio.sleep(0.01)
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    os.chdir(self._before)

    def _enter(self, folder: Path) -> bool:
        with self._lock:
            if not self._users:
                self._folder, self._before = folder, Path.cwd()
                os.chdir(folder)
            self._users += self._folder == folder
            return self._folder == folder


_PROCESS = _Directory()
