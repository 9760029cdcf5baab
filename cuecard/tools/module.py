"""An assistant's `tools.py`."""

import hashlib
import importlib.util
import inspect
import sys
import traceback
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from cuecard.core.errors import DefinitionError, Problem
from cuecard.tools.api import DECLARED, is_langchain

# An import clears its neighbours from `sys.modules`, which would pull them from under another thread's.
_importing = RLock()


def import_tools(file: Path) -> ModuleType:
    """Run the file afresh, under a name of its own, so that two assistants never share one."""
    with _importing:
        return _import(file)


def _import(file: Path) -> ModuleType:
    name = f"cuecard_tools_{hashlib.sha256(bytes(file.resolve())).hexdigest()[:12]}"
    # As a package, it can import its neighbours with `from . import ledger`.
    spec = importlib.util.spec_from_file_location(name, file, submodule_search_locations=[str(file.parent)])
    assert spec
    for loaded in [loaded for loaded in sys.modules.copy() if loaded.startswith(f"{name}.")]:
        del sys.modules[loaded]
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(folder := str(file.parent.resolve()))
    try:
        # Compiled from source each time: cached bytecode misses an edit made within the same second.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        cause = f"Importing it raised {type(error).__name__}: {error}"
        raise DefinitionError([Problem(cause, "", str(file), line)]) from error
    finally:
        sys.path.remove(folder)
    return module


def tools_in(module: ModuleType) -> list[Any]:
    """Its public functions, declared tools and LangChain tools, and the members of a list called `TOOLS`."""
    found = [
        value
        for name, value in vars(module).items()
        if not name.startswith("_")
        and (
            is_langchain(value)
            or isinstance(getattr(value, DECLARED, None), dict)
            or (inspect.isfunction(value) and value.__module__ == module.__name__)
        )
    ]
    return list({id(tool): tool for tool in [*found, *getattr(module, "TOOLS", ())]}.values())
