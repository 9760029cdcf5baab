from datetime import UTC, date, datetime
from typing import Literal, NewType

from pydantic import BaseModel, PastDate, SecretStr

from cuecard import Adapter, Artifact, observed
from cuecard.core.shapes import fields_in, shape_of
from cuecard.dialogue.interview.doubts import listed_choices

NOW = datetime(2024, 3, 15, tzinfo=UTC)
Count = NewType("Count", int)
Size = NewType("Size", Literal["small", "large"])


class Node(BaseModel):
    children: list["Node"] = []


def test_a_model_that_contains_itself_is_walked_to_an_end():
    assert {name for name, _ in fields_in(shape_of(Node))} == {"children"}


def test_an_adapter_reads_aliases_and_pydantics_own_dates():
    class Order(BaseModel):
        count: Count
        placed: PastDate

    data = Adapter(Order).adapt({"count": "1,200", "placed": "March 3, 2020"}, now=NOW).data
    assert data == {"count": 1200, "placed": date(2020, 3, 3)}


def test_an_adapter_keeps_the_places_of_a_tuple():
    class Stop(BaseModel):
        at: tuple[int | None, int | None]

    value = Adapter(Stop).adapt({"at": [None, 2]}, now=NOW).value
    assert value.at == [None, 2]


def test_an_unread_union_is_masked_if_one_alternative_has_a_secret():
    class Card(BaseModel):
        number: str = observed("The card's number", sensitive=True)
        year: int

    class Payment(BaseModel):
        means: Card | int

    (problem,) = Adapter(Payment).adapt({"means": {"number": "4111"}}, now=NOW).problems
    assert problem.raw == "***"


def test_a_form_sees_secrets_in_a_dict_and_choices_behind_an_alias():
    class Account(BaseModel):
        keys: dict[str, SecretStr]
        size: Size

    assert Artifact(Account).fields["keys"].sensitive
    assert listed_choices(Account) == {"keys", "size", "small", "large"}
