"""Template syntax: Jinja in a sandbox, and Rasa's `{name}`. A missing value is an error, never a blank."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, Protocol

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from cuecard.core.errors import CuecardError
from cuecard.core.money import Priced, priced


class RenderError(CuecardError):
    """A template cannot be filled from the values at hand."""


class ExpiredError(RenderError):
    """A value that a tool read has been overtaken by a write."""

    def __init__(self, name: str) -> None:
        super().__init__(f"'{name}' has expired")
        self.name = name


class Style(Protocol):
    """How values read in the customer's locale."""

    def show(self, value: Any) -> str: ...
    def money(self, value: Any, currency: str | None = None) -> str: ...
    def phone(self, value: Any) -> str: ...
    def date(self, value: Any, format: str = "medium") -> str: ...
    def time(self, value: Any, format: str = "short") -> str: ...
    def listed(self, value: Any, conjunction: str = "and") -> str: ...


class _Absent(jinja2.StrictUndefined):
    """An empty slot or a null field: a template may test it, but not print it."""

    __slots__ = ()
    __hash__ = jinja2.Undefined.__hash__  # type: ignore[assignment]

    def __bool__(self) -> bool:  # type: ignore[override]
        return False

    def __eq__(self, other: object) -> bool:  # type: ignore[override]
        return other is None or isinstance(other, _Absent)

    def __ne__(self, other: object) -> bool:  # type: ignore[override]
        return not self == other


def _present(value: Any, name: object) -> Any:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return int(value)  # Jinja's `~` and its filters would write "1336.0".
    return _Absent(hint=f"'{name}' has no value") if value is None else value


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` means the order's items, not the method that every dict has.
        if isinstance(obj, Mapping) and attribute in obj:
            return _present(priced(obj, attribute), attribute)
        return _present(super().getattr(obj, attribute), attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Mapping) and isinstance(argument, str) and argument in obj:
            return _present(priced(obj, argument), argument)
        return _present(super().getitem(obj, argument), argument)


@jinja2.pass_context
def _print(context: Context, value: Any) -> str:
    if isinstance(value, str | jinja2.Undefined):
        return str(value)
    if value is None or callable(value):
        raise RenderError("an expression has no value")
    if isinstance(value, Priced) and not _writes_currency(context[_SOURCE], value.currency):
        return str(context[_STYLE].money(value))
    return str(context[_STYLE].show(value))


def _writes_currency(source: str, currency: str) -> bool:
    """Whether the template puts in a currency of its own, as in `${{ order.total }}`."""
    return currency in source or "currency" in source or "Sc" in map(unicodedata.category, source)


def _styled(name: str) -> Callable[..., str]:
    @jinja2.pass_context
    def apply(context: Context, value: Any, *args: Any, **kwargs: Any) -> str:
        if isinstance(value, jinja2.Undefined):
            return str(value)
        return str(getattr(context[_STYLE], name)(value, *args, **kwargs))

    return apply


_STYLE, _SOURCE = "$style", "$source"  # No template can spell these names.
_SANDBOX = _Sandbox(undefined=jinja2.StrictUndefined, finalize=_print, lstrip_blocks=True)
_SANDBOX.filters.update({name: _styled(name) for name in ("money", "phone", "date", "time", "listed")})
_SANDBOX.filters["datetime"] = _styled("show")
_SANDBOX.tests["none"] = lambda value: value is None or isinstance(value, _Absent)
_SANDBOX.globals = {name: _SANDBOX.globals[name] for name in ("range", "dict", "namespace")}

# Rasa's templates test names that may not exist. Printing one is still an error.
_FORGIVING = _SANDBOX.overlay(undefined=_Absent)

# A line of nothing but tags goes, with the break before it. Every other line break is the author's.
_TAG_LINE = re.compile(r"(?:\A|\r?\n)[ \t]*+((?:\{[%#](?:(?![%#]\}).)*+[%#]\}[ \t]*+)++)(?=\r?\n|\Z)")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\W\d][\w-]*(?:\.[\w-]+)*)\}|\{")

_PATTERN_EXAMPLES = {
    "date": "date('EEEE d MMMM y') prints Friday 14 March 2031",
    "time": "time('HH:mm') prints 15:30",
}


class Template:
    """Parsed when defined, compiled when first rendered. Build one with `template`."""

    def __init__(self, source: str, forgiving: bool = False) -> None:
        self._source, self._sandbox = source, _FORGIVING if forgiving else _SANDBOX
        self._tree = None
        self.paths: frozenset[tuple[str, ...]] = frozenset()
        """The values that it reads, such as `("transfer", "id")`."""
        if "{" in source:
            try:
                self._tree = _SANDBOX.parse(source)
            except jinja2.TemplateSyntaxError as error:
                raise ValueError(f"The template is not valid Jinja: {error.message}.") from None
            _check(self._tree)
            own = {n.name for n in self._tree.find_all(nodes.Name) if n.ctx != "load"}
            own |= {"loop", *_SANDBOX.globals}
            self.paths = frozenset(path for path in _paths(self._tree) if path[0] not in own)

    @cached_property
    def _compiled(self) -> jinja2.Template:
        return self._sandbox.from_string(_TAG_LINE.sub(lambda line: line[1].rstrip(), self._source))

    def render(self, scope: Mapping[str, Any], style: Style) -> str:
        """Fill the template once. What the values hold is never evaluated."""
        if self._tree is None:
            return self._source
        values = {name: _present(scope[name], name) for name, *_ in self.paths if name in scope}
        try:
            text = self._compiled.render({**values, _STYLE: style, _SOURCE: self._source})
        except RenderError:
            raise
        except Exception as error:
            raise RenderError(str(error)) from error
        return text.removeprefix("\n") if _TAG_LINE.match(self._source) else text


@lru_cache(maxsize=65536)
def template(source: str, jinja: bool = True, forgiving: bool = False) -> Template:
    """The template for `source`, or a `ValueError` that names the mistake in it."""
    return Template(source if jinja else _PLACEHOLDER.sub(_as_jinja, source), forgiving)


def _as_jinja(match: re.Match[str]) -> str:
    if not match[1]:
        return "{{ '" + match[0][0] + "' }}"
    path = ["slots", match[1]] if "-" in match[1] and "." not in match[1] else match[1].split(".")
    return "{{ " + path[0] + "".join(f"[{key if key.isdigit() else repr(key)}]" for key in path[1:]) + " }}"


def _check(tree: nodes.Template) -> None:
    for used in tree.find_all((nodes.Filter, nodes.Test)):
        assert isinstance(used, nodes.Filter | nodes.Test)
        kind, known = (
            ("test", _SANDBOX.tests) if isinstance(used, nodes.Test) else ("filter", _SANDBOX.filters)
        )
        if used.name not in known:
            raise ValueError(f"The template uses a {kind} '{used.name}', which does not exist.")
        if used.name in _PATTERN_EXAMPLES:
            _check_pattern(used.name, [*used.args, *(keyword.value for keyword in used.kwargs)])
    if any(tree.find(kind) for kind in (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)):
        raise ValueError("A template cannot include, import or extend another.")


def _check_pattern(name: str, arguments: list[nodes.Expr]) -> None:
    for argument in arguments:
        if isinstance(argument, nodes.Const) and re.search("%-?[A-Za-z]", str(argument.value)):
            raise ValueError(
                f"The filter '{name}' does not take strftime codes such as {argument.value!r}. "
                f"Give short, medium, long, full or a CLDR pattern: {_PATTERN_EXAMPLES[name]}."
            )


def _paths(node: nodes.Node) -> Iterator[tuple[str, ...]]:
    keys: list[str] = []
    while True:
        if isinstance(node, nodes.Getattr):
            keys.append(node.attr)
        elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
            keys.append(str(node.arg.value))
        else:
            break
        node = node.node
    if isinstance(node, nodes.Name):
        yield (node.name, *reversed(keys))
    for child in node.iter_child_nodes():
        yield from _paths(child)


def lookup(scope: Any, path: tuple[str, ...] | list[str], missing: Any = None) -> Any:
    """The value at a dotted path through mappings and lists."""
    for key in path:
        if isinstance(scope, Mapping) and key in scope:
            scope = scope[key]
        elif isinstance(scope, list) and key.isdecimal() and int(key) < len(scope):
            scope = scope[int(key)]
        else:
            return missing
    return scope
