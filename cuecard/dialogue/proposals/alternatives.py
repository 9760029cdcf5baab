"""A value that the customer has yet to choose: `{"$or": [likeliest, other, ...]}` in a write's arguments.

Each other value makes a call of its own, which is checked and shown. A yes may pick one.
"""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

from cuecard.core.codec import plain
from cuecard.language.facts import tokens

OR = "$or"
MOST_ALTERNATIVES = 8
"""For one call."""

Call = dict[str, Any]
Path = list[str | int]

_WORDING = ("args", "labels", "shown", "subject", "preview", "note", "receipt")


def open_values(value: Any, path: Path | None = None) -> Iterator[tuple[Path, list[Any]]]:
    """Each place in the arguments that offers several values, with those values."""
    if path and isinstance(value, dict) and list(value) == [OR] and isinstance(value[OR], list) and value[OR]:
        yield path, value[OR]
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from open_values(item, [*(path or ()), key])


def likeliest(args: dict[str, Any]) -> dict[str, Any]:
    for path, values in list(open_values(args)):
        args = _with(args, path, values[0])
    return args


def spread(calls: list[Call]) -> list[Call]:
    """The calls with their likeliest values, and after each the calls that differ from it in one value."""
    found: list[Call] = []
    for call in calls:
        args = likeliest(call["args"])
        others = [(path, value) for path, values in open_values(call["args"]) for value in values[1:]]
        found.append(call | {"args": args, "open": [path[0] for path, _ in others]})
        found += [
            call | {"args": _with(args, path, value), "path": path}
            for path, value in others[:MOST_ALTERNATIVES]
        ]
    return found


def add_alternative(call: Call, other: Call, path: Path) -> None:
    """Keep a checked call as an alternative, if the customer can tell it from the rest line by line."""
    known = call.get("alternatives", [])
    is_alike = len(other["shown"]) == len(call["shown"]) and _at(call["args"], path) is not None
    if is_alike and all(other["shown"] != each["shown"] for each in (call, *known)):
        call["alternatives"] = [*known, {"path": path} | {key: other[key] for key in (*_WORDING, "sources")}]


def as_offered(call: Call) -> Call:
    """A waiting call as a model would give it, with the alternatives that passed their checks."""
    args, others = call["args"], call.get("alternatives", ())
    for path in (other["path"] for other in others):
        values = [_at(each["args"], path) for each in (call, *others) if each.get("path", path) == path]
        args = _with(args, path, {OR: values})
    return {"tool": call["tool"], "args": args}


def settled(call: Call) -> Call:
    return {key: value for key, value in call.items() if key != "alternatives"}


def picked(call: Call, new: Mapping[str, Any]) -> Call | None:
    """The waiting call with the alternatives that `new` has. None if `new` has a value that was not shown.

    Two alternatives that each change the preview give one that nobody has seen. The check after the yes finds
    that, as it finds any change, and the customer is asked again.
    """
    args, chosen = plain(likeliest(new["args"])), settled(call)
    for other in call.get("alternatives", ()):
        if _at(args, other["path"]) == plain(_at(other["args"], other["path"])):
            chosen |= {key: _merged(call[key], other[key], chosen[key]) for key in _WORDING}
            chosen["sources"] = [*chosen["sources"], *other["sources"]]
            chosen["unpicked"] = call["shown"]
    return chosen if new["tool"] == call["tool"] and plain(chosen["args"]) == args else None


def picked_words(calls: list[Call]) -> frozenset[str]:
    """The words that the picked values are shown with, and the first ones were not."""
    pairs = ((call["shown"], call["unpicked"]) for call in calls if "unpicked" in call)
    return frozenset(word for new, old in pairs for word in _words(new) - _words(old))


def _words(shown: list[list[str]]) -> set[str]:
    return {word for _, value in shown for word in tokens(value)}


def _merged(before: Any, after: Any, into: Any) -> Any:
    """`into`, with whatever changed from `before` to `after`."""
    three = (before, after, into)
    if all(isinstance(each, dict) and each.keys() == before.keys() for each in three):
        return {key: _merged(before[key], after[key], into[key]) for key in before}
    if all(isinstance(each, list) and len(each) == len(before) for each in three):
        return list(map(_merged, *three))
    return into if before == after else after


def _at(args: Any, path: Path) -> Any:
    try:
        return reduce(lambda value, key: value[key], path, args)
    except (LookupError, TypeError):
        return None


def _with(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = _with(value[path[0]], path[1:], new)
    return copy
