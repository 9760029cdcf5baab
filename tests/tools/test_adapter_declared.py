from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Literal
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel, Field, field_validator, model_validator

from cuecard.tools.adapter import Adapter, observed

NOW = datetime(2024, 3, 15, 10, tzinfo=ZoneInfo("Asia/Shanghai"))


class Item(BaseModel):
    name: str = Field(description="Product name")
    price: Decimal = observed("Unit price", currency="CNY")


class Order(BaseModel):
    id: str = observed("Order number", source="data.no", anchor=True)
    status: str = observed("State", source="data.state", names={"pending_review": "Awaiting review"})
    priority: int = observed("Urgency", source="data.priority", names={3: "High"}, default=1)
    eta: datetime = observed("Delivery time", source="data.legs[-1].eta", critical=True, timezone="UTC")
    phone: str | None = observed("Phone", source="data.phone", sensitive=True, default=None, max_length=11)
    items: list[Item] = observed("Goods", source="data.items", default=[])


def order(**changes):
    data = {
        "no": 1001,
        "state": "pending_review",
        "priority": "3",
        "legs": [{"eta": None}, {"eta": "2024-03-15 18:00"}],
        "phone": "13800000000",
        "items": [{"name": "Kettle", "price": 99.9, "internal": 1}],
    }
    return Adapter(Order).adapt({"code": 0, "data": data | changes}, now=NOW)


def test_sources_types_and_display_names_follow_the_declaration():
    observation = order()
    assert {field.path: field.shown for field in observation.fields} == {
        "id": "1001",
        "status": "Awaiting review",
        "priority": "High",
        "eta": "Mar 16, 2024, 2:00 AM",
        "phone": "13800000000",
        "items[0].name": "Kettle",
        "items[0].price": "CN¥99.90",
    }
    assert type(observation.value) is Order
    assert observation.value.items[0] == Item(name="Kettle", price=Decimal("99.9"))
    assert [field.path for field in observation.fields if field.anchor or field.critical] == ["id", "eta"]
    assert observation.fields[2].codes == {"3": "High"}


def test_a_bad_value_costs_only_itself_and_no_default_stands_in():
    observation = order(priority="soon", phone="1" * 12, items=[{"name": "Kettle", "price": "a lot"}])
    assert {(p.path, p.raw) for p in observation.problems} == {
        ("priority", "soon"), ("phone", "***"), ("items[0].price", "a lot"),
    }  # fmt: skip
    assert list(observation.data) == ["id", "status", "eta", "items"]
    assert observation.data["items"] == [{"name": "Kettle"}]


def test_a_required_field_that_the_result_lacks_is_reported():
    assert [(p.path, p.why) for p in order(legs=[]).problems] == [("eta", "missing")]


def test_stored_data_gives_the_same_fields_and_can_be_masked():
    observation = order()
    assert Adapter(Order).restore(observation.data, now=NOW).fields == observation.fields
    assert Adapter(Order).masked(observation.data) == observation.data | {"phone": "***"}


def test_markers_are_values_where_the_type_says_so():
    class Grade(Enum):
        NOT_GRADED = "N/A"

    class Answers(BaseModel):
        grade: Grade
        region: Literal["null", "EU"]
        login: str = observed("Login", verbatim=True)
        note: str | None = None

    result = {"grade": "N/A", "region": "null", "login": "null", "note": "N/A"}
    observation = Adapter(Answers).adapt(result, now=NOW)
    assert observation.data == result | {"note": None}
    assert observation.value.grade is Grade.NOT_GRADED


@pytest.mark.parametrize(
    "result", [[("Kettle", 5)], "Name, Price\nKettle, 5", [Item(name="Kettle", price=5)]]
)
def test_rows_fill_a_model_by_position_or_heading(result):
    assert Adapter(Item).adapt(result, now=NOW).data == [{"name": "Kettle", "price": 5}]


def test_the_authors_validators_run_once_and_the_class_is_untouched():
    class Stay(BaseModel):
        cost: Decimal = Field(alias="costInCents")
        start: date
        end: date

        @field_validator("cost", mode="before")
        @classmethod
        def from_cents(cls, cents):
            return Decimal(cents) / 100

        @model_validator(mode="after")
        def in_order(self):
            if self.end < self.start:
                raise ValueError("ends before it starts")
            return self

    stay = {"costInCents": 1250, "start": "2024-03-01", "end": "2024-03-02"}
    assert Adapter(Stay).adapt(stay, now=NOW).value.cost == Decimal("12.5")
    backwards = Adapter(Stay).adapt(stay | {"end": "2024-02-01"}, now=NOW)
    assert (backwards.data, backwards.problems[0].why) == (None, "impossible")
    assert Stay.model_fields["cost"].is_required()


def test_a_transform_reshapes_success_and_an_envelope_is_still_an_error():
    adapter = Adapter(Item, transform=lambda raw: {"name": raw["n"], "price": raw["cents"] / 100})
    assert adapter.adapt({"n": "Cup", "cents": 250}, now=NOW).data == {"name": "Cup", "price": Decimal("2.5")}
    assert adapter.adapt({"error": "Down"}, now=NOW).error == "Down"
    with pytest.raises(KeyError):
        adapter.adapt({"other": 1}, now=NOW)


def test_a_declared_error_field_is_the_records_own():
    class Job(BaseModel):
        error: str

    assert Adapter(Job).adapt({"error": "Disk full"}, now=NOW).data == {"error": "Disk full"}


@pytest.mark.parametrize("result", [{"colour": "red"}, "No such product"])
def test_a_result_of_another_shape_is_an_error(result):
    assert "fields of Item" in Adapter(Item).adapt(result, now=NOW).error


def test_a_model_may_contain_itself_and_secrecy_covers_what_is_inside():
    class Person(BaseModel):
        name: str
        parent: "Person | None" = observed("Parent", sensitive=True, default=None)

    observation = Adapter(Person).adapt({"name": "A", "parent": {"name": "B"}}, now=NOW)
    assert [field.value for field in observation.fields if not field.sensitive] == ["A"]
