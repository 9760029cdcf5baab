"""An `actions_module`, run in this process as Rasa runs it: on one event loop, from the project's folder."""

import importlib
import inspect
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic_core import to_jsonable_python

from cuecard.core.bridge import run_sync
from cuecard.core.errors import install_extra
from cuecard.rasa.home import first_for_imports, home_of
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
        self._home = home_of(self._folder)
        try:
            self._executor = run_sync(self._home.call(self, IMPORT_SECONDS, partial(self._load, root)))
        except Exception as error:
            raise NotRunError(f"importing '{name}' raised {type(error).__name__}: {error}") from error

    def names(self) -> set[str]:
        return set(self._executor.actions)

    async def run(self, call: dict[str, Any], seconds: float, key: str | None) -> Mapping[str, Any]:
        return dict(await self._home.call(call["next_action"], seconds, partial(self._run, call)))

    async def _run(self, call: dict[str, Any]) -> Mapping[str, Any]:
        from rasa_sdk import ActionExecutionRejection

        try:
            reply = await self._executor.run(deepcopy(call))
        except ActionExecutionRejection as error:
            raise NotRunError("The custom action declined the call.") from error
        return {key: _as_json(value) for key, value in dict(reply).items()}

    async def _load(self, root: str) -> Any:
        from rasa_sdk import Action
        from rasa_sdk.executor import ActionExecutor

        executor = ActionExecutor()
        with first_for_imports(self._folder):
            if self._local:
                # Actions import each other by the package's own name, which most projects share.
                _imported.add(root)
                for loaded in [loaded for loaded in list(sys.modules) if loaded.partition(".")[0] == root]:
                    del sys.modules[loaded]
                importlib.invalidate_caches()
            # The SDK's own search finds every subclass in the process, other projects' too.
            found = {value: None for module in _modules(self._name) for value in _classes(module)}
            for kind in found:
                own = issubclass(kind, Action) and not kind.__module__.startswith("rasa_sdk")
                if own and not inspect.isabstract(kind):
                    executor.register_action(kind)
        return executor


_imported: set[str] = set()
"""The names under which projects' own packages have been imported."""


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
