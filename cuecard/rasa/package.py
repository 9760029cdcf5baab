"""An `actions_module`, run in this process as Rasa runs it: on one event loop, from the project's folder."""

import asyncio
import importlib
import inspect
import os
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic_core import to_jsonable_python

from cuecard.core.bridge import background_loop
from cuecard.core.errors import install_extra
from cuecard.tools.api import NotRunError

IMPORT_SECONDS = 120


class Package:
    def __init__(self, folder: Path, name: str) -> None:
        """Import the actions afresh, or raise a `NotRunError` that says why they cannot be."""
        self._folder, self._name = folder.resolve(), name.replace("/", ".").strip(".")
        root = self._name.partition(".")[0]
        self._local = (self._folder / root).is_dir() or (self._folder / f"{root}.py").is_file()
        if not (self._local or (root not in _imported and root and find_spec(root))):
            raise NotRunError(f"the project has no module '{name}'")
        if not find_spec("rasa_sdk"):
            raise NotRunError(f"rasa-sdk is not installed ({install_extra('rasa')})")
        try:
            self._executor = asyncio.run_coroutine_threadsafe(self._load(root), _loop()).result(
                IMPORT_SECONDS
            )
        except Exception as error:
            raise NotRunError(f"importing '{name}' raised {type(error).__name__}: {error}") from error

    def names(self) -> set[str]:
        return set(self._executor.actions)

    async def run(self, call: dict[str, Any], seconds: float, key: str | None) -> Mapping[str, Any]:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._run(call), _loop()))

    async def _run(self, call: dict[str, Any]) -> Mapping[str, Any]:
        from rasa_sdk import ActionExecutionRejection

        await _PLACE.free_for(self._folder)
        with _PLACE.at(self._folder):
            try:
                reply = await self._executor.run(deepcopy(call))
            except ActionExecutionRejection as error:
                raise NotRunError("The custom action declined the call.") from error
        return {key: _as_json(value) for key, value in dict(reply).items()}

    async def _load(self, root: str) -> Any:
        from rasa_sdk import Action
        from rasa_sdk.executor import ActionExecutor

        if self._local:
            # Actions import each other by the package's own name, which most projects share.
            _imported.add(root)
            for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == root]:
                del sys.modules[loaded]
            importlib.invalidate_caches()
        executor = ActionExecutor()
        await _PLACE.free_for(self._folder)
        with _PLACE.at(self._folder):
            # The SDK's own search finds every subclass in the process, other projects' too.
            found = {value: None for module in _modules(self._name) for value in _classes(module)}
            for kind in found:
                own = issubclass(kind, Action) and not kind.__module__.startswith("rasa_sdk")
                if own and not inspect.isabstract(kind):
                    executor.register_action(kind)
        return executor


_imported: set[str] = set()
"""The names under which projects' own packages have been imported."""


class _Place:
    """The working directory is the whole process's, so one project's actions have it at a time."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._before = Path()
        self._users = 0

    async def free_for(self, folder: Path) -> None:
        while self._users and self._folder != folder:
            await asyncio.sleep(0.01)

    @contextmanager
    def at(self, folder: Path) -> Iterator[None]:
        if not self._users:
            self._folder, self._before = folder, Path.cwd()
            os.chdir(folder)
            sys.path.insert(0, str(folder))
        self._users += 1
        try:
            yield
        except SystemExit as error:
            raise RuntimeError(f"The code called sys.exit({error.code}).") from None
        finally:
            self._users -= 1
            if not self._users:
                sys.path.remove(str(folder))
                os.chdir(self._before)


_PLACE = _Place()


def _modules(name: str) -> Iterator[ModuleType]:
    yield (module := importlib.import_module(name))
    for inner in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
        yield from _modules(inner.name)


def _classes(module: ModuleType) -> list[type]:
    return [value for value in vars(module).values() if inspect.isclass(value)]


def _as_json(value: Any) -> Any:
    """Convert a value to JSON data, so that a session can store it. Actions often return NumPy's types."""
    return to_jsonable_python(
        value, fallback=lambda other: other.tolist() if hasattr(other, "tolist") else str(other)
    )


def _loop() -> asyncio.AbstractEventLoop:
    """An event loop for the actions alone, so that one that blocks does not hold up the caller's loop."""
    return background_loop("cuecard-actions")
