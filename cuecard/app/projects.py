"""`cuecard init` and `cuecard schema`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from cuecard.app.output import say
from cuecard.core.errors import CuecardError, suggest

STARTER = Path(__file__).with_name("starter")
SCHEMA_FILE = "assistant.schema.json"


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It is created if need be.")],
    example: Annotated[
        str | None, typer.Option("--from", metavar="EXAMPLE", help="Copy a packaged example, such as bank.")
    ] = None,
) -> None:
    """Start a project. No file is ever overwritten."""
    files = _files(_template(example))
    main = Path("assistant.yml")
    files[main] = f"# yaml-language-server: $schema={SCHEMA_FILE}\n".encode() + files[main]
    files[Path(SCHEMA_FILE)] = _schema_text().encode()
    if taken := [str(name) for name in files if (folder / name).exists()]:
        raise CuecardError(
            f"{folder} already has {', '.join(taken)}, so nothing was written. Choose a new folder."
        )
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with (folder / name).open("xb") as file:
            file.write(content)
        say(f"wrote {folder / name}", "dim")
    say("\nNext:")
    steps = {"chat": "talk to it", "test": "run its tests", "check": "find mistakes after an edit"}
    for command, purpose in steps.items():
        say(f"  {f'cuecard {command} {shlex.quote(str(folder))}':{len(str(folder)) + 18}}# {purpose}")


def schema() -> None:
    """Print the JSON Schema of an assistant's YAML, for an editor's completion."""
    print(_schema_text(), end="")


def _schema_text() -> str:
    from cuecard.app.yaml_schema import yaml_schema

    return json.dumps(yaml_schema(), indent=2) + "\n"


def _template(example: str | None) -> Path:
    if example is None:
        return STARTER
    from cuecard.assistant import EXAMPLES, examples

    if example not in examples():
        fix = suggest(example, examples(), f"The examples are {', '.join(examples())}.")
        raise CuecardError(f"There is no example '{example}'. {fix}")
    return EXAMPLES / example


def _files(template: Path) -> dict[Path, bytes]:
    return {
        name: path.read_bytes()
        for path in sorted(template.rglob("*"))
        if path.is_file()
        and "__pycache__" not in (name := path.relative_to(template)).parts
        and name != Path("__init__.py")
    }
