import json
from copy import deepcopy
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from cuecard.core.errors import UnreadableError
from cuecard.dialogue.interview.artifact import UNANSWERED, Artifact

NOW = datetime(2024, 3, 15, 9, tzinfo=UTC)
Marked = Annotated[str, AfterValidator(lambda text: text + "!")]


class Level(Enum):
    LOW = "low"
    HIGH = "high"


class Symptom(BaseModel):
    name: Marked
    severity: int = Field(0, ge=0, le=10)


class Patient(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, str_strip_whitespace=True)
    name: Marked = Field(alias="fullName", description="Their name")
    age: int = Field(ge=0, le=120)
    level: Level = Level.LOW


class Cover(BaseModel):
    firm: str
    number: str = Field(json_schema_extra={"sensitive": True})


class Intake(BaseModel):
    patient: Patient
    symptoms: list[Symptom]
    cover: Cover | None = None
    visit: date | None = None
    smoker: bool = False
    fee: Decimal = Decimal(0)
    rooms: Literal[1, 2] = 1

    @model_validator(mode="after")
    def adults_only(self):
        if self.smoker and self.patient.age < 18:
            raise ValueError("A smoker must be an adult")
        return self


class Span(BaseModel):
    start: int
    end: int
    tags: list[str]

    @field_validator("end")
    @classmethod
    def ordered(cls, end, info):
        assert info.field_name == "end"
        if end < info.data["start"]:
            raise ValueError("It ends before it starts")
        if end == 0:
            raise ZeroDivisionError
        return end

    @field_validator("tags", mode="wrap")
    @classmethod
    def split(cls, tags, handler):
        return sorted(handler(tags.split("/") if isinstance(tags, str) else tags))


class Person(BaseModel):
    name: str
    parent: "Person | None" = None
    children: list["Person"] = []


def restored(artifact, model=None):
    return Artifact(model or artifact.model, json.loads(json.dumps(artifact.dump())))


def test_fields_are_flat_and_start_unanswered():
    artifact = Artifact(Intake)
    assert artifact.open[:5] == ["patient.name", "patient.age", "patient.level", "symptoms", "cover.firm"]
    assert deepcopy(artifact.get("visit")) is UNANSWERED and not UNANSWERED
    assert (artifact.filled, artifact.values, artifact.result()) == (0, {}, None)
    assert artifact.describe().splitlines()[:4] == [
        "- patient.name (str): Their name",
        "- patient.age (int 0..120)",
        "- patient.level (low|high, optional)",
        "- symptoms (list of {name: str, severity?: int 0..10})",
    ]


@pytest.mark.parametrize(
    ("path", "written", "value"),
    [
        ("patient.age", "seven", 7),
        ("patient.name", " Mei ", "Mei!"),
        ("patient.level", "HIGH", Level.HIGH),
        ("smoker", "Yes", True),
        ("visit", "tomorrow", date(2024, 3, 16)),
        ("visit", None, None),
        ("fee", "1,470.10", Decimal("1470.10")),
        ("rooms", "two", 2),
        ("symptoms", '{"name": "cough", "severity": "three"}', [Symptom(name="cough", severity=3)]),
        ("patient", {"fullName": "Mei"}, {"name": "Mei!"}),
        ("cover", None, None),
    ],
)
def test_values_are_coerced_and_restored(path, written, value):
    artifact = Artifact(Intake)
    assert artifact.preview(path, written, now=NOW) == value and artifact.filled == 0
    assert artifact.update(path, written, now=NOW) is None
    assert artifact.get(path) == restored(artifact).get(path) == value


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("patient.age", None),
        ("patient.age", True),
        ("patient.age", "7.5"),
        ("patient.name", " "),
        ("patient", None),
        ("patient", {"name": "Mei", "age": 200}),
        ("patient.agee", 3),
        ("symptoms.4.name", "cough"),
        ("symptoms", "[" * 5000 + "]" * 5000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_values_are_refused_whole(path, value):
    artifact = Artifact(Intake)
    with pytest.raises(UnreadableError):
        artifact.preview(path, value)
    assert artifact.update(path, value) and artifact.values == {}


def test_two_failures_set_an_optional_field_aside_until_a_valid_value():
    artifact = Artifact(Intake)
    whys = [artifact.update("patient.level", value) for value in ("odd", "even")]
    assert artifact.set_aside == {"patient.level": whys[-1]} and "patient.level" not in artifact.open
    assert artifact.update("patient.level", Level.LOW) is None and artifact.set_aside == {}


def test_a_required_field_stays_open_however_often_it_fails():
    artifact = Artifact(Intake)
    artifact.update("patient.age", 200)
    artifact = restored(artifact)
    why = artifact.update("patient", {"name": "Mei", "age": 300})
    assert artifact.missing["patient.age"] == why and "patient.age" in artifact.open
    assert artifact.update("patient.age", 30) is None and artifact.set_aside == {}
    artifact.reset("patient.age")
    assert artifact.missing["patient.age"] == "unanswered"


def test_a_transform_is_applied_once():
    artifact = Artifact(Intake)
    artifact.update("", {"patient": {"name": "Mei", "age": 30}, "symptoms.0.name": "cough"})
    artifact.update("patient.name", "Mei!")
    artifact.update("symptoms.0.severity", "4")
    artifact.update("symptoms", [{"name": "cough!", "severity": 4}, {"name": "ache"}])
    result = restored(artifact).result()
    assert type(result) is Intake and result.patient.name == "Mei!"
    assert result.symptoms == [Symptom(name="cough", severity=4), Symptom(name="ache")]


def test_the_authors_validators_hold_and_the_class_is_unchanged():
    before = Intake.model_json_schema(), repr(Intake.__pydantic_core_schema__)
    artifact = Artifact(Intake)
    assert artifact.update("", {"patient": {"name": "Mei", "age": 9}, "symptoms": []}) is None
    assert artifact.update("smoker", True) == "A smoker must be an adult."
    assert (Intake.model_json_schema(), repr(Intake.__pydantic_core_schema__)) == before


def test_validators_read_other_fields_and_cannot_crash_the_caller():
    artifact = Artifact(Span)
    assert "until start is answered" in artifact.update("end", 5)
    artifact.update("start", 0)
    assert "ZeroDivisionError" in artifact.update("end", 0)
    assert artifact.update("end", 5) is None
    assert "ends before" in artifact.update("start", 6)
    artifact.reset("start")
    assert artifact.values == {} and "end" in artifact.dropped


def test_an_index_counts_in_the_list_as_shown():
    artifact = Artifact(Span)
    artifact.update("tags", "b/a")
    artifact.update("tags.0", "c")
    assert artifact.get("tags") == ["b", "c"]


def test_a_recursive_model_ends():
    artifact = Artifact(Person)
    assert list(artifact.fields) == ["name", "parent", "children"]
    assert artifact.update("parent.parent.name", "Ada")
    assert artifact.update("parent.name", "Bo") is artifact.update("name", "Cy") is None
    assert artifact.result() == Person(name="Cy", parent=Person(name="Bo"))


def test_a_changed_model_drops_what_it_no_longer_accepts():
    class Child(BaseModel):
        name: str
        age: int = Field(le=17)

    artifact = Artifact(Patient)
    artifact.update("", {"name": "Mei", "age": 30, "level": "low"})
    artifact = restored(artifact, Child)
    assert artifact.values == {"name": "Mei"} and set(artifact.dropped) == {"age", "level"}
    assert "17" in artifact.missing["age"] and artifact.open == ["age"]


def test_values_are_quoted_escaped_or_hidden():
    artifact = Artifact(Intake)
    artifact.update("cover", {"firm": "<b>\nx", "number": "4711"})
    assert artifact.current() == '- cover.firm = "<b>\\nx"\n- cover.number = (answered, hidden)'
    assert "<b>" not in artifact._repr_html_() and "4711" not in artifact._repr_html_()


def test_a_list_is_sensitive_if_its_records_are():
    class Covers(BaseModel):
        covers: list[Cover]

    assert Artifact(Covers).fields["covers"].sensitive


PATHS = [*Artifact(Intake).fields, "", "patient", "cover", "symptoms.0.name", "symptoms.0.severity", "x.y"]
WORDS = st.sampled_from(["yes", "seven", "HIGH", "tomorrow", "[]", "null", '{"name": "a"}'])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 130) | st.floats() | st.text(max_size=4) | WORDS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["name", "age", "severity"]), inner),
    max_leaves=3,
)


@given(st.booleans(), st.lists(st.tuples(st.sampled_from(PATHS), VALUES), min_size=5, max_size=20))
def test_no_updates_store_an_invalid_value(complete, updates):
    artifact = Artifact(Intake)
    if complete:
        artifact.update("", {"patient": {"name": "Mei", "age": 9}, "symptoms": [{"name": "cough"}]})
    for path, value in updates:
        before = artifact.values
        if artifact.update(path, value, now=NOW):
            assert artifact.values == before
        assert 0 <= (artifact.get("patient.age") or 0) <= 120
        assert all(0 <= each.severity <= 10 for each in artifact.get("symptoms") or ())
        ready = not any(artifact.fields[each].required for each in artifact.missing)
        assert (artifact.result() is not None) == ready
        again = restored(artifact)
        assert (again.values, again.missing, again.dump()) == (
            artifact.values,
            artifact.missing,
            artifact.dump(),
        )
