"""Paths into nested data, such as `items[0].price` or `sizes["1.5 l"]`, and the words of a key."""

import json
import re
from functools import lru_cache

Step = str | int

_STEP = re.compile(r'\[(-?\d+)\]|\[("(?:[^"\\]|\\.)*")\]|([^.\[\]]+)')
_NEEDS_QUOTES = re.compile(r"[.\[\]]|^$")
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+")


def child(path: str, step: Step) -> str:
    """The path one step further in."""
    if isinstance(step, int):
        return f"{path}[{step}]"
    if not step.isidentifier() and _NEEDS_QUOTES.search(step):
        return f"{path}[{json.dumps(step, ensure_ascii=False)}]"
    return f"{path}.{step}" if path else step


def steps(path: str) -> list[Step]:
    """The keys and indices that a path is made of."""
    return [
        int(index) if index else json.loads(quoted) if quoted else key
        for index, quoted, key in _STEP.findall(path)
    ]


@lru_cache(maxsize=4096)
def words(key: str) -> tuple[str, ...]:
    """`order` and `id` for `orderId`, `order_id` and `Order ID`."""
    return tuple(word.lower() for word in _WORD.findall(key))
