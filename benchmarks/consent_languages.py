"""How replies to a confirmation are sorted in the languages that have only a language file.

python -m benchmarks.consent_languages
"""

import json
import tomllib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from cuecard import Assistant
from cuecard.language.situation import Situation

CASES = Path(__file__).with_suffix(".toml")


def verdicts(*, later: bool) -> Iterator[tuple[str, str, str, str]]:
    """Each reply's language, its label, whether it is `plain`, `vetoed` or `open`, and its text."""
    for case in tomllib.loads(CASES.read_text("utf-8"))["case"]:
        if case.get("later", False) != later:
            continue
        language = case["language"]
        reader = Assistant(language=language).resources.reader
        situation = Situation(datetime.now(UTC), language, said=case["question"], confirming=True)
        for label in ("yes", "other"):
            for reply in case[label]:
                verdict = reader.consent(reply, situation)
                yield (
                    language,
                    label,
                    "plain" if verdict.plain else "vetoed" if verdict.veto else "open",
                    reply,
                )


def scores(*, later: bool) -> dict[str, object]:
    found = list(verdicts(later=later))
    return {
        "counts": dict(sorted(Counter(f"{label} {verdict}" for _, label, verdict, _ in found).items())),
        "false_plain": [reply for _, *kind, reply in found if kind == ["other", "plain"]],
        "vetoed_yes": [reply for _, *kind, reply in found if kind == ["yes", "vetoed"]],
    }


if __name__ == "__main__":
    print(
        json.dumps({"first": scores(later=False), "later": scores(later=True)}, ensure_ascii=False, indent=2)
    )
