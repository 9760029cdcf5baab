"""Reading a policy that is kept in a file."""

import codecs
from pathlib import Path

from cuecard.definition.loader import Loading
from cuecard.definition.model import Definition

MOST_BYTES = 200_000
"""Every prompt holds the whole policy."""


def with_policy_text(definition: Definition, folder: Path, loading: Loading) -> Definition:
    """The definition with its policy's file read. A file that cannot be is noted as a problem."""
    policy = definition.policy
    if policy is None or policy.file is None:
        return definition
    try:
        text = _read(folder / Path(policy.file).expanduser())
    except ValueError as error:
        cause, fix = error.args
        loading.problems.append(
            loading.sources.problem(("policy",), f"The policy {policy.file} {cause}", fix)
        )
        return definition
    return definition.changed(policy=policy.model_copy(update={"text": text, "file": None}))


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}.", f"It was looked for at {path}.") from None
    if len(data) > MOST_BYTES:
        raise ValueError(f"is over {MOST_BYTES:,} bytes.", "Move reference material to `documents`.")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError("is not UTF-8 text.", "Save it as UTF-8.")
    if not text.strip():
        raise ValueError("is empty.", "Write the rules in it.")
    return "\n".join(text.strip().splitlines())
