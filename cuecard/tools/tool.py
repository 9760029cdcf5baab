"""A function or a LangChain tool behind one interface."""

import inspect
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from cuecard.core.codec import decode, encode, plain
from cuecard.core.errors import suggest
from cuecard.core.lanes import Lanes
from cuecard.core.validators import has_validators, in_time
from cuecard.definition.checks import Signature
from cuecard.definition.tools import ToolSettings
from cuecard.tools.adapter import Adapter
from cuecard.tools.api import DECLARED, ToolContext, is_langchain, partial_of, tool
from cuecard.tools.arguments import AnyTypeSchemas, as_meant, only_given, without_null

if TYPE_CHECKING:
    from cuecard.tools.langchain_calls import LangChainCaller

_ARGUMENTS = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)


class Tool:
    def __init__(
        self, target: Any, settings: Mapping[str, ToolSettings], identity: str | None = None
    ) -> None:
        """`identity` names the parameter, if the tool has it, that is given the customer's id."""
        self.target = target
        self.langchain = is_langchain(target)
        if not (self.langchain or (callable(target) and hasattr(target, "__name__"))):
            raise TypeError(f"A tool is a named function or a LangChain tool, not {target!r}.")
        declared = dict(
            (target.metadata or {}).get(DECLARED, {}) if self.langchain else getattr(target, DECLARED, {})
        )
        self.name: str = declared.pop("name", None) or (target.name if self.langchain else target.__name__)
        self.adapter = Adapter(declared.pop("observation", None), transform=declared.pop("transform", None))
        happened = declared.pop("happened", None)
        if not (happened is None or callable(happened)):
            raise TypeError(f"`happened` is a function that looks the write up, not {happened!r}.")
        self.happened: Tool | None = happened and Tool(tool(partial_of(happened), read_only=True), {})
        """Asks whether a write of unknown outcome took effect."""
        self.lanes = Lanes()
        written = (
            {key: getattr(own, key) for key in own.model_fields_set}
            if (own := settings.get(self.name))
            else {}
        )
        self._adapters: dict[str, TypeAdapter[Any]] = {}
        self.settings = ToolSettings(**declared | written)
        if identity and identity in self._names and identity not in self.settings.bind:
            bind = self.settings.bind | {identity: "std.customer.id"}
            self.settings = self.settings.model_copy(update={"bind": bind})
        preview = self.settings.preview
        self.preview = _as_read(preview, identity) if callable(preview) else None
        """Its preview, if that is a function."""
        self.checks = {
            index: _as_read(rule.condition, identity)
            for index, rule in enumerate(self.settings.requires)
            if callable(rule.condition)
        }
        """The preconditions that are functions, by their position."""

    @cached_property
    def signature(self) -> Signature:
        if self.langchain:
            required = self._json_schema.get("required", ())
            parameters = {name: name in required for name in self._json_schema.get("properties", ())}
            description = self.target.description
        else:
            parameters = {name: p.default is p.empty for name, p in self._parameters.items()}
            description = inspect.getdoc(self.target) or ""
        for stray in sorted(self.settings.bind.keys() - parameters.keys()):
            fix = suggest(stray, parameters, "Add that parameter.")
            raise TypeError(f"`bind` names '{stray}', which it does not take. {fix}")
        # Nothing but the trusted context can supply these, so nothing else gets to see them.
        for name in (self._context_parameter or "", *self.settings.bind):
            parameters.pop(name, None)
        for stray in sorted(set(self.settings.ids or ()) - self._keys()):
            raise TypeError(f"`ids` names '{stray}', which it does not take. {suggest(stray, self._keys())}")
        summary = description.partition("\n\n")[0]
        return Signature(
            self.settings, parameters, summary, self._schema, self._check, description, self.target
        )

    @property
    def is_scoped(self) -> bool:
        """Whether it is told who the customer is, and so can keep to their records."""
        is_bound = any(path.startswith("std.customer.") for path in self.settings.bind.values())
        return is_bound or self._context_parameter is not None

    def schema_fault(self, args: Mapping[str, Any]) -> str | None:
        """What is wrong with the arguments of a tool that has only a JSON Schema, as an MCP server's has."""
        if self._model is not None:
            return None
        from cuecard.tools.json_schema import fault_in

        fault = fault_in(self.validated(args), self._json_schema)
        return fault and f"Its arguments are not valid ({fault})."

    @cached_property
    def has_validators(self) -> bool:
        """Whether validating its arguments runs code of the author's."""
        return has_validators(self._model)

    def validated(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as the tool's own types, or a `ValidationError`. An empty slot means the default."""
        required = self.signature.parameters
        args = {name: value for name, value in args.items() if value is not None or required.get(name)}
        if self._model is None:
            return self._all_as_meant(args)
        try:
            model = self._validate(self._model.model_validate, args)
        except ValidationError:
            # A date slot may feed a parameter that is declared as text.
            model = self._validate(self._model.model_validate, self._all_as_meant(args))
        names = {field.alias or key: key for key, field in type(model).model_fields.items()}
        return {name: getattr(model, names[name]) for name in args if name in names}

    def bound(self, args: dict[str, Any], context: ToolContext) -> Callable[[], Any]:
        """The call, ready to make. It may return a coroutine."""
        if self._context_parameter:
            args = args | {self._context_parameter: context}
        return self._caller.bound(args, context) if self.langchain else partial(self.target, **args)

    @cached_property
    def _caller(self) -> "LangChainCaller":
        from cuecard.tools.langchain_calls import LangChainCaller

        return LangChainCaller(self.target)

    @property
    def _names(self) -> Collection[str]:
        return self._json_schema.get("properties", {}).keys() if self.langchain else self._parameters.keys()

    def _keys(self) -> set[str]:
        """The names of its arguments, and of the fields inside them."""
        found: set[str] = set()
        waiting: list[Any] = [self._json_schema] if self.settings.ids else []
        for part in waiting:
            found |= set(part.get("properties", ())) if isinstance(part, dict) else set()
            waiting += part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
        return found

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        function = self.target
        if self.langchain:
            function = (
                getattr(function, "func", None) or getattr(function, "coroutine", None) or function._run
            )
        try:
            signature = inspect.signature(function, eval_str=True)
        except NameError:
            signature = inspect.signature(function)
        spread = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
        return {name: p for name, p in signature.parameters.items() if p.kind not in spread}

    @cached_property
    def _context_parameter(self) -> str | None:
        for name, parameter in self._parameters.items():
            kind = parameter.annotation
            if get_origin(kind) is Annotated:
                kind = get_args(kind)[0]
            if kind in (ToolContext, "ToolContext") or (kind is parameter.empty and name == "context"):
                return name
        return None

    @cached_property
    def _model(self) -> type[BaseModel] | None:
        if self.langchain:
            schema = self.target.tool_call_schema
            return schema if isinstance(schema, type) and issubclass(schema, BaseModel) else None
        fields: dict[str, Any] = {}
        for index, (name, p) in enumerate(self._parameters.items()):
            if name != self._context_parameter:
                kind = Any if p.annotation is p.empty or isinstance(p.annotation, str) else p.annotation
                default = ... if p.default is p.empty else p.default
                # Aliased, so that a parameter may have a name that pydantic reserves.
                fields[f"p{index}"] = (kind, Field(default, alias=name))
        return create_model(self.name, __config__=_ARGUMENTS, **fields)

    @cached_property
    def _json_schema(self) -> dict[str, Any]:
        from langchain_core.utils.json_schema import dereference_refs

        if self._model is None:
            return dereference_refs(self.target.tool_call_schema)
        return dereference_refs(self._model.model_json_schema(schema_generator=AnyTypeSchemas))

    def _schema(self) -> dict[str, Any]:
        """Each argument's schema, without the null that makes it optional."""
        return {
            name: without_null(self._json_schema["properties"][name]) for name in self.signature.parameters
        }

    def _check(self, args: Mapping[str, Any], now: datetime) -> tuple[dict[str, Any], list[str]]:
        valid, invalid = {}, []
        for name, value in args.items():
            try:
                meant = self._as_meant(name, value)
                typed = self._validate(self._adapter(name).validate_python, meant)
            except ValidationError:
                invalid.append(name)
            else:
                naive = isinstance(typed, datetime) and typed.tzinfo is None
                valid[name] = (
                    typed.replace(tzinfo=now.tzinfo) if naive else only_given(decode(encode(typed)), meant)
                )
        return valid, invalid

    def _validate(self, validate: Callable[[Any], Any], given: Any) -> Any:
        if not self.has_validators:
            return validate(given)
        what = f"A validator of the arguments of {self.name}"
        return in_time(self, what, partial(validate, given), given, self.settings.timeout)

    def _all_as_meant(self, args: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self._as_meant(name, value) for name, value in plain(args).items()}

    def _as_meant(self, name: str, value: Any) -> Any:
        return as_meant(value, self._json_schema.get("properties", {}).get(name))

    def _adapter(self, name: str) -> TypeAdapter[Any]:
        if name not in self._adapters:
            fields = self._model.model_fields if self._model else {}
            field = next((f for key, f in fields.items() if (f.alias or key) == name), None)
            kind: Any = field.rebuild_annotation() if field else Any
            # Inside a union, any type may be given a configuration, a model's too.
            self._adapters[name] = TypeAdapter(kind | None, config=_ARGUMENTS)
        return self._adapters[name]


def _as_read(function: Any, identity: str | None) -> Tool:
    return Tool(tool(partial_of(function), read_only=True), {}, identity)


def causes_of(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
