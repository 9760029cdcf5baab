"""YAML 1.2 files as plain data, with the line of every key and item."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path as FilePath
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from cuecard.core.errors import DefinitionError, Problem
from cuecard.definition.program import Path

TEST_FOLDERS = ("tests", "e2e_tests", "e2e")
_OTHER_FOLDERS = {*TEST_FOLDERS, "venv", "node_modules", "__pycache__"}

MAX_BYTES = 10_000_000
MAX_DEPTH = 100
MAX_VALUES = 1_000_000
"""Counted with aliases expanded, which can multiply a small file."""


@dataclass
class Sources:
    """Where each part of some data was written."""

    places: dict[Path, tuple[str, int]] = field(default_factory=dict)

    def problem(self, path: Path, cause: str, fix: str = "", *, warning: bool = False) -> Problem:
        """A problem at `path`. Parts of the path that no file spells out, such as union tags, are skipped."""
        if path[:2] not in self.places:
            return Problem(cause, fix, severity="warning" if warning else "error")
        known: Path = ()
        for part in path:
            known = next((p for p in ((*known, part), (*known, str(part))) if p in self.places), known)
        file, line = self.places.get(known, (None, None))
        return Problem(cause, fix, file, line, "warning" if warning else "error")

    def shift(self, path: Path, by: int) -> None:
        """Renumber the items of the list at `path`, after others were put before them."""
        depth = len(path)
        self.places = {
            (*path, int(p[depth]) + by, *p[depth + 1 :]) if p[:depth] == path and p[depth:] else p: place
            for p, place in self.places.items()
        }


def read_yaml(file: FilePath) -> tuple[Any, Sources]:
    """The file's data (None if it is empty), or a `DefinitionError` with the line at fault."""

    def refuse(cause: str, fix: str, line: int | None = None) -> DefinitionError:
        return DefinitionError([Problem(cause, fix, str(file), line)])

    try:
        if file.stat().st_size > MAX_BYTES:
            raise refuse(f"The file is over {MAX_BYTES:,} bytes.", "Split it.")
        # The optional C parser words its errors differently.
        documents = list(YAML(typ="safe", pure=True).compose_all(file.read_bytes()))
    except OSError as error:
        raise refuse(f"The file cannot be read: {error.strerror}.", "") from None
    except RecursionError:
        raise refuse(f"The file nests more than {MAX_DEPTH} deep.", "Flatten it.") from None
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = str(error.problem or error.context)
        fix = "Indent with spaces, not tabs." if "'\\t'" in problem else _SYNTAX_FIX
        if error.context_mark and "quoted" in str(error.context):
            mark, fix = error.context_mark, "Close the quotes."
        raise refuse(f"This is not valid YAML: {problem}.", fix, mark and mark.line + 1) from None
    except YAMLError as error:
        raise refuse(f"This is not UTF-8 text: {str(error).splitlines()[0]}.", "Save it as UTF-8.") from None
    documents = [node for node in documents if not _is_null(node)]
    if len(documents) > 1:
        line = documents[1].start_mark.line + 1
        raise refuse("The file holds a second YAML document.", "Remove the `---` or split the file.", line)
    builder = _YamlBuilder(str(file))
    data = builder.build(documents[0], ()) if documents else None
    if builder.problems:
        raise DefinitionError(builder.problems)
    return data, builder.sources


_SYNTAX_FIX = "Check the indentation, and put quotes round text that holds ': ' or starts with '{'."


class _YamlBuilder:
    def __init__(self, file: str) -> None:
        self.file = file
        self.sources = Sources({(): (file, 1)})
        self.problems: list[Problem] = []
        self.count = 0

    def build(self, node: Any, path: Path) -> Any:
        self.count += 1
        if len(path) > MAX_DEPTH or self.count > MAX_VALUES:
            cause = f"The file nests more than {MAX_DEPTH} deep or holds over {MAX_VALUES:,} values."
            raise DefinitionError([Problem(cause, "Check its aliases.", self.file, node.start_mark.line + 1)])
        if isinstance(node, ScalarNode):
            return _scalar(node)
        if not isinstance(node, MappingNode):
            return [self.place(item, item, (*path, index)) for index, item in enumerate(node.value)]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in sorted(node.value, key=lambda pair: not pair[0].tag.endswith(":merge")):
            if not isinstance(key, ScalarNode):
                self.refuse(key, "YAML reads text that starts with '{' as a mapping.", "Put it in quotes.")
            elif str(key.tag).endswith(":merge"):
                for source in reversed([value] if isinstance(value, MappingNode) else value.value or [value]):
                    if isinstance(source, MappingNode):
                        merged |= self.merge(source, path)
                    else:
                        self.refuse(key, "`<<` merges only mappings.", "Point it at one.")
            elif key.value in own:
                self.refuse(key, f"The key '{key.value}' is written twice.", "Remove or rename one.")
            else:
                own[key.value] = self.place(key, value, (*path, key.value))
        return merged | own

    def merge(self, node: MappingNode, path: Path) -> Any:
        try:
            return self.build(node, path)
        except RecursionError:
            raise DefinitionError([Problem("A mapping merges itself.", "", self.file)]) from None

    def place(self, marked: Any, node: Any, path: Path) -> Any:
        self.sources.places[path] = (self.file, marked.start_mark.line + 1)
        return self.build(node, path)

    def refuse(self, node: Any, cause: str, fix: str) -> None:
        self.problems.append(Problem(cause, fix, self.file, node.start_mark.line + 1))


def _is_null(node: Any) -> bool:
    return isinstance(node, ScalarNode) and str(node.tag).endswith(":null")


def _scalar(node: ScalarNode) -> Any:
    """Dates, and numbers whose spelling would be lost (007, 1.50), stay text until a type is known."""
    kind, text = str(node.tag).rpartition(":")[2], node.value
    if kind == "null":
        return None
    if kind == "bool":
        return text.lower() == "true"
    if kind in ("int", "float"):
        try:
            number = int(text) if kind == "int" else float(text)
        except ValueError:
            return text
        return number if str(number) == text and math.isfinite(number) else text
    return text


def yaml_files(folder: FilePath, skip: set[str] = _OTHER_FOLDERS) -> Iterator[FilePath]:
    """The YAML files under `folder`, in a fixed order, leaving out hidden ones."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink() and path.name not in skip:
            yield from yaml_files(path, skip)
        elif path.suffix.lower() in (".yml", ".yaml") and path.is_file():
            yield path


def yaml_file(folder: FilePath, stem: str) -> FilePath | None:
    return next((file for end in (".yml", ".yaml") if (file := folder / f"{stem}{end}").is_file()), None)
