"""A pydantic model as a tree of fields, whose own validators judge it while it is still part filled."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import SchemaValidator, core_schema

from cuecard.core.errors import UnreadableError
from cuecard.core.masking import spellings, where_raised
from cuecard.core.shapes import Member, Shape, fields_in, members, per_class, shapes_in, type_text
from cuecard.core.templates import lookup
from cuecard.core.validators import ValidatorTimeoutError, has_validators, in_time
from cuecard.definition.interviews import slot_of
from cuecard.definition.slots import Slot
from cuecard.language.slot_types import hint

Answers = dict[str, Any]

log = logging.getLogger("cuecard")


@dataclass(frozen=True)
class FieldView:
    """A field to be answered."""

    path: str
    """Where the field is, such as `address.city`."""
    description: str
    """The author's description, on one line."""
    type: str
    """The type in words, such as `int 0..10`."""
    required: bool
    """The form is incomplete without it."""
    composed: bool
    """The model writes it."""
    sensitive: bool
    """Its value is masked in prompts and records."""
    choices: list[str]
    """The values that it, or each of its items, may take. Empty if they are not listed."""
    kind: str
    """The kind of value, such as `text`, `int`, `categorical` or `list`."""
    item_kind: str | None = None
    """The kind of a list's items."""
    label: str = ""
    """What the customer hears it called: its `title`, or else its name."""
    slot: Slot | None = None
    """The slot as which it, or each of its items, is read, such as a phone number or a date in the past."""
    limits: dict[str, Any] = field(default_factory=dict)
    """Its constraints, such as `ge` and `le`."""


@dataclass
class Form:
    """A model at some path. Answers are flat, by path; None at a nested form's path answers all of it."""

    model: type[BaseModel]
    path: str = ""
    nested: dict[str, "Form"] = field(default_factory=dict)
    fields: dict[str, FieldView] = field(default_factory=dict)
    # Everything below this form, by path: nested forms as well as leaves.
    members: dict[str, Member] = field(default_factory=dict)
    # Fields with a validator that sees the input before pydantic does, and so may expect the text as written.
    parsing: set[str] = field(default_factory=set)

    def at(self, name: str) -> str:
        return f"{self.path}.{name}" if self.path else name

    def judge(self, answers: Answers) -> Answers:
        """The validated value of each answer. Raises `UnreadableError` if any is invalid."""
        if (instance := self.instance(answers)) is not None:
            return self._values(vars(instance), answers)
        given = self._given(answers)
        return self._values(self._run(_partial(self.model).validate_python, given, answers), answers)

    def instance(self, answers: Answers) -> BaseModel | None:
        data = self._data(answers)
        if data is None:
            return None
        instance: BaseModel = self._run(self.model.model_validate, data, answers)
        return instance

    def _given(self, answers: Answers) -> Answers:
        """By name, the answered fields and the nested forms that are complete."""
        given = {}
        for name, member in members(self.model).items():
            if (path := self.at(name)) in answers:
                given[name] = _copy(answers[path])
            elif form := self.nested.get(name):
                wanted = member.info.is_required() or not answers.keys().isdisjoint(form.members)
                if wanted and (data := form._data(answers)) is not None:
                    given[name] = data
        return given

    def _data(self, answers: Answers) -> Answers | None:
        """The model's input, once its required fields are answered."""
        given, known = self._given(answers), members(self.model)
        if any(name not in given and member.info.is_required() for name, member in known.items()):
            return None
        return {known[name].key: value for name, value in given.items()}

    def _values(self, validated: Answers, answers: Answers) -> Answers:
        values = {}
        for name in members(self.model):
            if (path := self.at(name)) in answers:
                values[path] = validated.get(name)
            elif (form := self.nested.get(name)) and not answers.keys().isdisjoint(form.members):
                inner = validated.get(name)
                whole = isinstance(inner, form.model) and form._data(answers) is not None
                values |= form._values(vars(inner), answers) if whole else form.judge(answers)
        return values

    def _run(self, validate: Callable[..., Any], data: Answers, answers: Answers) -> Any:
        # Input is kept as JSON, which has no enums or tuples for a strict model to accept.
        check = partial(validate, data, strict=False, by_alias=True, by_name=True)
        try:
            if has_validators(self.model):
                return in_time(self.model, f"A validator of {self.model.__name__}", check, _copy(answers))
            return check()
        except ValidatorTimeoutError:
            raise
        except ValidationError as error:
            first = error.errors(include_url=False, include_input=False)[0]
            place = ".".join(map(str, (self.path, *first["loc"]))).strip(".")
            cause = first["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")
            why = f"{place}: {cause}" if place else cause
            raise UnreadableError(" ".join(why.split()).rstrip(".") + ".", "impossible") from None
        except Exception as error:
            needed = self.at(str(error.args[0])) if isinstance(error, KeyError) and error.args else ""
            if needed in self.members and needed not in answers:
                raise UnreadableError(f"It cannot be checked until {needed} is answered.") from error
            log.warning("A validator of %s raised %s", self.model.__name__, where_raised(error))
            raise UnreadableError(f"It could not be checked ({type(error).__name__}).") from error


@per_class
def form_of(model: type[BaseModel]) -> Form:
    return _form(model, "", (model,), True, frozenset())


def _form(
    model: type[BaseModel], path: str, seen: tuple[type, ...], required: bool, inherited: frozenset[str]
) -> Form:
    form = Form(model, path)
    for name, member in members(model).items():
        at, shape = form.at(name), member.shape
        needed = required and member.info.is_required()
        marks = inherited | {mark for mark in ("composed", "sensitive") if _marked(member.info, mark)}
        form.members[at] = member
        slot = slot_of(member)
        if shape.kind == "record" and shape.base not in seen and not slot:
            inner = form.nested[name] = _form(shape.base, at, (*seen, shape.base), needed, marks)
            form.fields |= inner.fields
            form.members |= inner.members
            form.parsing |= inner.parsing
            continue
        layers = _layers(_schemas(model)[0][name]["schema"])
        if any(layer["type"] in ("function-before", "function-wrap", "function-plain") for layer in layers):
            form.parsing.add(at)
        item = shape.item if shape.kind == "list" else None
        form.fields[at] = FieldView(
            path=at,
            description=" ".join((member.info.description or "").split()),
            type=_type_text(shape, slot),
            required=needed,
            composed="composed" in marks,
            sensitive="sensitive" in marks or _holds_secret(shape),
            choices=list((item or shape).choices),
            kind="any" if shape.kind == "record" else shape.kind,
            item_kind=item.kind if item else None,
            label=member.info.title or name.replace("_", " "),
            slot=slot,
            limits=shape.limits,
        )
    return form


def _type_text(shape: Shape, slot: Slot | None) -> str:
    if slot is None:
        return type_text(shape)
    return f"{'list of ' * (shape.kind == 'list')}{slot.type}{hint(slot)}"


def _marked(info: FieldInfo, mark: str) -> bool:
    return isinstance(info.json_schema_extra, dict) and bool(info.json_schema_extra.get(mark))


def _holds_secret(shape: Shape) -> bool:
    """Whether anything inside a value of this shape is sensitive."""
    return any(each.base is SecretStr for each in shapes_in(shape)) or any(
        _marked(info, "sensitive") for _, info in fields_in(shape)
    )


def _layers(schema: Any) -> Iterator[Any]:
    while schema:
        yield schema
        schema = schema.get("schema")


def _schemas(model: type[BaseModel]) -> tuple[Any, Any, Any]:
    """The core schemas of a model's fields, its configuration, and the definitions that they refer to."""
    schema: Any = model.__pydantic_core_schema__
    definitions = schema.get("definitions", [])
    layers = list(_layers(schema))
    if reference := layers[-1].get("schema_ref"):
        layers = list(_layers(next(each for each in definitions if each["ref"] == reference)))
    config = next(layer.get("config") for layer in layers if layer["type"] == "model")
    return layers[-1]["fields"], config, definitions


@per_class
def _partial(model: type[BaseModel]) -> SchemaValidator:
    """The model's field validators without its model validators, and with no field required."""
    schemas, config, definitions = _schemas(model)
    fields = {}
    for name, each in schemas.items():
        schema = each["schema"]
        if schema["type"] == "default":
            # Defaults are there for `info.data`. One that depends on other fields must wait for them.
            waits = schema.get("default_factory_takes_data")
            schema = schema["schema"] if waits else schema | {"validate_default": False}
        fields[name] = core_schema.typed_dict_field(schema, required=False)
    whole = core_schema.typed_dict_schema(fields, config=config)
    return SchemaValidator(core_schema.definitions_schema(whole, definitions), config)


def _copy(value: Any) -> Any:
    """Validators may change their input in place."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return [_copy(item) for item in value] if isinstance(value, list) else value


def secrets_in(model: type[BaseModel], data: Any) -> list[str]:
    """The spellings of the sensitive fields in an interview's `data`."""
    paths = [path for path, view in form_of(model).fields.items() if view.sensitive]
    return [text for path in paths for text in spellings(lookup(data, path.split(".")))]
