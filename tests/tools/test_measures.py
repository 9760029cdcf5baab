from datetime import UTC, datetime

import pytest

from cuecard.language.evidence import Evidence
from cuecard.tools.adapter import Adapter
from cuecard.tools.checks import check_reply

NOW = datetime(2027, 1, 6, tzinfo=UTC)


@pytest.mark.parametrize(
    ("said", "is_true"), [("1.5L", True), ("1.5 liters", True), ("2.5L", False), ("5L", False)]
)
def test_a_decimal_with_a_unit_is_one_value(said, is_true):
    kettle = Adapter().adapt({"name": "Kettle", "capacity": "1.5L"}, now=NOW)
    assert (check_reply(f"The kettle holds {said}.", Evidence(NOW), [kettle]) == []) is is_true
