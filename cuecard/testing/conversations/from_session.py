"""A stored session as a conversation test that has been seen to pass."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cuecard.core.errors import SessionError
from cuecard.desk.archive import Archive
from cuecard.desk.cases import as_test
from cuecard.testing.conversations.runner import run_tests


def session_as_test(
    archive: Archive, id: str, source: str | Path | None = None, *, name: str | None = None, **keys: Any
) -> tuple[str, list[str]]:
    """The text of a test file that needs no model and makes no write, and warnings of what it lacks.

    Args:
        archive: A desk, or the `Archive` of its database.
        id: The session's id.
        source: The assistant's folder or file. The test is tried on it, and ends before a turn that fails.
        name: The test case's name.
        **keys: Passed to `Assistant.load`.
    """
    text, warnings = as_test(archive, id, name)
    if source is None:
        return text, warnings + ["Name the assistant to have the test tried."] * bool(warnings)
    with TemporaryDirectory() as folder:
        file = Path(folder, "session.yml")
        file.write_text(text, "utf-8")
        [result] = run_tests(source, [file], **keys).results
    if result.status != "failed":
        return text, warnings
    passed, unmet = len(result.turns) - 1, result.unmet[-1]
    why = f"expected {unmet.expected}, found {unmet.found}"
    if not passed:
        raise SessionError(f"The first turn of '{id}' goes otherwise as a test: {why}.")
    text, warnings = as_test(archive, id, name, steps=passed)
    return text, [f"The test ends after step {passed}, since the next goes otherwise: {why}.", *warnings]
