"""A chart parser for the rules in `times.toml`. No rule recurses, so parsing is linear in the text."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from cuecard.language.numerals import LANGUAGES
from cuecard.language.times.tokens import Fields, Token, numbers_at, numerals, tokenize
from cuecard.language.wording import wording

Matches = dict[str, list[tuple[int, Fields]]]
"""What starts at one token: for each symbol, where each match ends and its fields."""


class _Rule(NamedTuple):
    symbol: str
    constants: Fields
    nests: tuple[str, ...]
    """For each item, the name that keeps its fields apart, or ""."""


@dataclass(slots=True)
class _Node:
    """A trie of all rules, so that their common beginnings are matched once."""

    after: dict[str, "_Node"] = field(default_factory=dict)
    rules: list[_Rule] = field(default_factory=list)


def parse(tokens: list[Token]) -> list[Matches]:
    """Every match of every symbol, by first token. Works backwards, so what follows a token is known."""
    root, spelled = _trie().after, numerals()
    chart: list[Matches] = [{}] * (len(tokens) + 1)
    for i in reversed(range(len(tokens))):
        word = tokens[i][0]
        matches: Matches = {word: [(i + 1, {})]}
        chart[i] = matches
        agenda: list[tuple[str, int, Fields]] = []
        if tokens[i].lastgroup or word in spelled:
            agenda += [
                (name, end, fields) for end, meanings in numbers_at(tokens, i) for name, fields in meanings
            ]
        if word in root:
            _extend(root[word], i + 1, ({},), chart, agenda)
        while agenda:
            symbol, end, fields = agenda.pop()
            known = matches.setdefault(symbol, [])
            if (end, fields) not in known:
                known.append((end, fields))
                if symbol in root:
                    _extend(root[symbol], end, (fields,), chart, agenda)
    return chart


def _extend(
    node: _Node,
    at: int,
    items: tuple[Fields, ...],
    chart: list[Matches],
    agenda: list[tuple[str, int, Fields]],
) -> None:
    for rule in node.rules:
        if (fields := _combine(rule, items)) is not None:
            agenda.append((rule.symbol, at, fields))
    if after := node.after:
        for symbol, matches in chart[at].items():
            if symbol in after:
                for end, fields in matches:
                    _extend(after[symbol], end, (*items, fields), chart, agenda)


def _combine(rule: _Rule, items: tuple[Fields, ...]) -> Fields | None:
    if len(items) == 1 and not rule.constants:
        return items[0]
    fields = dict(rule.constants)
    for item, nest in zip(items, rule.nests, strict=True):
        if nest:
            fields[nest] = item
            continue
        for name, value in item.items():
            if name == "span":
                fields[name] = fields.get(name, ()) + value
            elif name in fields and name != "weak":
                return None
            elif name != "weak":
                fields[name] = value
    # Words after a weak item confirm it, as in "at 3 tomorrow".
    if "weak" in items[-1]:
        fields["weak"] = 1
    if "count" in fields and "unit" in fields:
        fields["span"] = ((fields.pop("unit"), fields.pop("count") + fields.pop("half", 0) / 2),)
    return fields


@cache
def _trie() -> _Node:
    root = _Node()
    for language in LANGUAGES:
        for symbol, rules in wording(language, "times")["rules"].items():
            for rule in rules:
                _add(root, symbol, rule)
    return root


def _add(root: _Node, symbol: str, rule: str) -> None:
    constants: Fields = {}
    paths: list[tuple[_Node, tuple[str, ...]]] = [(root, ())]
    for item in rule.split():
        if "=" in item:
            name, value = item.split("=")
            constants[name] = value if value[0].isalpha() else float(value) if "." in value else int(value)
            continue
        choices, _, nest = item.removesuffix("?").partition(">")
        longer = []
        for choice in choices.split("|"):
            is_symbol = re.fullmatch("[A-Z_]+", choice)
            steps = [choice] if is_symbol else [token[0] for token in tokenize(choice.replace("_", " "))]
            for node, nests in paths:
                for step in steps:
                    node = node.after.get(step) or node.after.setdefault(step, _Node())
                longer.append((node, nests + (nest,) * len(steps)))
        paths = longer + paths if item.endswith("?") else longer
    for node, nests in paths:
        node.rules.append(_Rule(symbol, constants, nests))
