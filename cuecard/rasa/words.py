"""What the words in a project's names, values and questions suggest. The lists are in `words.yml`."""

import re
from functools import cache
from pathlib import Path

from cuecard.definition.yaml import read_yaml


@cache
def _pattern(name: str) -> re.Pattern[str]:
    entries = read_yaml(Path(__file__).with_suffix(".yml"))[0][name]
    # Chinese has no spaces between its words.
    return re.compile("|".join(word if word[0] > "\u2e80" else rf"\b{word}\b" for word in entries))


def _spaced(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", text).lower()


def has_word(text: str, name: str) -> bool:
    """Whether the text has a word of the named list."""
    return _pattern(name).search(_spaced(text)) is not None


def opens_with(text: str, name: str) -> bool:
    return _pattern(name).match(re.sub(r"^\W+", "", _spaced(text))) is not None


def is_word(text: str, name: str) -> bool:
    return _pattern(name).fullmatch(_spaced(text).strip()) is not None


def names_a_write(action: str) -> bool:
    """`action_book_table` and `action_table_book` do. `action_get_order` and `action_order_lookup` do not."""
    first, *others = re.sub(r"^actions? ", "", _spaced(action)).split(" and ")
    if any(not has_word(other, "reading") for other in others):
        return True
    return has_word(first, "writing") and not has_word(_pattern("writing").sub("", first), "reading")
