"""Fields grouped by what they mean: the price of every item in a list is one topic, scored once."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from cuecard.core.observation import MASK, Field
from cuecard.tools.adapter.vocabulary import kind_of, listed
from cuecard.tools.paths import steps, words

# A list's index, or a key that is really an id or a date: both tell one row from the next.
ROW = re.compile(r"\[\d+\]|(?:^|\.)(?:[^.\[\]\d]*+\d{3}[^.\[\]]*+(?=\.)|[\d:/-]++$)")


@dataclass
class FieldTopic:
    """The fields at one path, indices aside."""

    name: str
    """The path with `[]` for each row, as in `items[].price`."""
    first: Field
    members: list[int] = field(default_factory=list)
    """Positions in the observation's fields."""
    anchor: bool = False
    is_secret: bool = True
    """Whether each of its values was found to be a secret, so that there is nothing to show."""
    written: str = ""
    """The label that a model wrote, which may be the only words here in the customer's language."""

    @property
    def keys(self) -> tuple[str, ...]:
        return keys_of(self.name)

    @property
    def rows(self) -> str:
        """The innermost list that holds these fields, or nothing."""
        return self.name[: self.name.rfind("[]") + 2] if "[]" in self.name else ""

    @property
    def text(self) -> str:
        """The topic's name and meaning."""
        name, meaning = readable(self.keys[-2:]), self.first.description or self.first.label
        return f"{name}: {meaning}" if name and meaning else name or meaning


@lru_cache(maxsize=4096)
def keys_of(name: str) -> tuple[str, ...]:
    """The keys along a path."""
    return tuple(step for step in steps(name) if isinstance(step, str))


def readable(keys: tuple[str, ...]) -> str:
    """Keys as plain words."""
    return " ".join(word for word, _ in groupby(word for key in keys for word in words(key) or [key]))


def row_of(path: str) -> str:
    """The innermost row that holds a field: `items[2]` for `items[2].options.size`."""
    head, _, last = path.rpartition(".")
    # The usual path, `items[2].price`, needs no search.
    if last.isidentifier() and (not head or (head[-1] == "]" and head[-2:-1].isdecimal())):
        return head
    end = 0
    for match in ROW.finditer(path):
        end = match.end()
    return path[:end]


def topics_of(fields: list[Field]) -> list[FieldTopic]:
    """The topics in order of appearance, with anchors inferred where the author marked none."""
    topics: dict[str, FieldTopic] = {}
    for at, each in enumerate(fields):
        name = ROW.sub("[]", each.path)
        if name not in topics:
            topics[name] = FieldTopic(name, each, anchor=each.anchor)
        topics[name].members.append(at)
        if each.shown != MASK:
            topics[name].is_secret = False
    levels: dict[str, list[FieldTopic]] = {}
    for topic in topics.values():
        levels.setdefault(topic.rows, []).append(topic)
    for level in levels.values():
        if not any(topic.anchor for topic in level):
            for topic in _likely_anchors(level):
                topic.anchor = True
    return list(topics.values())


def _likely_anchors(level: list[FieldTopic]) -> list[FieldTopic]:
    """A record's own id, and its owner's id and name. A row needs something to tell it from the others."""
    own = _own_topics(level)
    ids = _naming_ids(own)
    names = [topic for topic in own if readable(topic.keys[-1:]) in listed("owners")]
    if ids or names or not own or not own[0].rows:
        return ids + names[:1]
    return [topic for topic in own if kind_of(topic.keys[-1]) == "name"][:1] or own[:1]


def _own_topics(level: list[FieldTopic]) -> list[FieldTopic]:
    """The record's own fields and those one step inside it, outermost first. Secrets are left out."""
    level = [topic for topic in level if topic.keys and not topic.first.sensitive]
    depth = min(map(_depth, level), default=0)
    own = [topic for topic in level if _depth(topic) <= depth + 1 and not topic.name.endswith("[]")]
    return sorted(own, key=_depth)


def _naming_ids(own: list[FieldTopic]) -> list[FieldTopic]:
    """The record's id and its owner's."""
    ids = [topic for topic in own if kind_of(topic.keys[-1]) == "id" and not _is_of(topic, "calls")]
    owners = [topic for topic in ids if _is_of(topic, "people")]
    others = [topic for topic in ids if not _is_of(topic, "people")]
    # A bare `id` may be only the database's, and the customer knows the one beside it.
    bare = bool(others) and len(words(others[0].keys[-1])) == 1 and not others[0].rows
    beside = [topic for topic in others[1:2] if bare and _depth(topic) == _depth(others[0])]
    return others[:1] + beside + owners[:1]


def _depth(topic: FieldTopic) -> int:
    return sum(key.lower() not in listed("wrappers") for key in topic.keys[:-1])


def _is_of(topic: FieldTopic, name: str) -> bool:
    return readable(topic.keys[-1:]).startswith(tuple(listed(name)))
