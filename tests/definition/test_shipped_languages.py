"""A new built-in reply needs a line in each file under cuecard/definition/builtin."""

import re
from datetime import UTC

import pytest

from cuecard.definition.checks.languages import NEEDED
from cuecard.definition.languages import has_grammar, shipped, shipped_languages
from cuecard.dialogue.responses import Voice, render
from cuecard.language.style import LocalStyle

ENGLISH = shipped("en").replies
ITEM = {"label": "<label>", "value": "<value>"}
PAIRS = [["<name>", "<value>"]]
SHAPED = {
    **{name: [f"<{name}>"] for name in ("parts", "readings", "values", "currencies", "lines", "calls")},
    **{name: [f"<{name}>"] for name in ("lacking", "missing_params", "invalid_params", "choices", "titles")},
    "changes": [ITEM],
    "noted": [ITEM],
    "ways": [["<way>"]],
    "count": 2,
    "times": 0,
}


def said(language, name):
    """The reply, when each field that its English form reads holds its own name in angle brackets."""
    scope = {}
    for *parents, last in sorted(ENGLISH[name].paths, key=len):
        holder = scope
        for key in parents:
            holder = holder.setdefault(key, {}) if isinstance(holder, dict) else holder
        if isinstance(holder, dict):
            is_pairs = last == "shown" and "for name, value" in ENGLISH[name].variations[0].source
            holder[last] = PAIRS if is_pairs else SHAPED.get(last, f"<{last}>")
    scope.setdefault("context", {}).setdefault("times", 0)
    return render(
        name, shipped(language).replies[name], scope, Voice(LocalStyle(language, UTC), language)
    ).text


@pytest.mark.parametrize("language", sorted(set(shipped_languages()) - {"en"}))
def test_each_language_has_every_reply_and_shows_the_same_fields(language):
    file = shipped(language)
    assert file.replies.keys() == ENGLISH.keys()
    for name, reply in file.replies.items():
        assert reply.paths <= ENGLISH[name].paths, name
        shown, english = (set(re.findall(r"<\w+>", said(each, name))) for each in (language, "en"))
        assert shown == english, name
    assert has_grammar(language) or all(
        getattr(getattr(file, part), key) for part, keys in NEEDED.items() for key in keys
    )
