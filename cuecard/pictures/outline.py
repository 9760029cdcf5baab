"""A template as someone reads it who knows no Jinja."""

import re

from jinja2 import Environment, nodes

_PARSER = Environment()


def outline(source: str) -> str:
    """A value is `{name}`, what is said sometimes is `[so]` or `[so | or so]`, and a loop ends in `…`."""
    return re.sub(r"\] (?=[.,;:?!])", "]", " ".join(_all(_PARSER.parse(source).body).split()))


def _all(parts: list[nodes.Node] | list[nodes.Expr]) -> str:
    return "".join(map(_one, parts))


def _one(node: nodes.Node) -> str:
    match node:
        case nodes.Output():
            return _all(node.nodes)
        case nodes.TemplateData():
            return node.data
        case nodes.Const():
            return str(node.value)
        case nodes.If():
            return _either(*(_all(branch.body) for branch in (node, *node.elif_)), _all(node.else_))
        case nodes.CondExpr():
            return _either(_one(node.expr1), _one(node.expr2) if node.expr2 else "")
        case nodes.For():
            return f"{_all(node.body).rstrip()} … "
        case nodes.Expr():
            return f"{{{_name(node) or '…'}}}"
    return ""


def _either(*texts: str) -> str:
    said = [text.strip(" ,;\n") for text in texts]
    return f" [{' | '.join(filter(None, said))}] " if any(said) else ""


def _name(node: nodes.Node) -> str:
    """The first value that an expression reads."""
    match node:
        case nodes.Name():
            return node.name
        case nodes.Getattr():
            return f"{_name(node.node)}.{node.attr}"
    return next(filter(None, map(_name, node.iter_child_nodes())), "")
