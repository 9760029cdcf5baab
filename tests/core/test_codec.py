import json
from datetime import datetime
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.codec import decode, encode

LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.decimals(allow_nan=False)
    | st.dates()
    | st.times().map(lambda time: time.replace(fold=0))
)
KEYS = st.sampled_from(["$type", "value", "a"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=8))
def test_values_come_back_from_json_as_they_went_in(value):
    assert repr(decode(json.loads(json.dumps(encode(value), allow_nan=False)))) == repr(value)


def test_a_time_keeps_its_zone_and_which_of_two_hours_it_was():
    second = datetime(2026, 10, 25, 1, 30, fold=1, tzinfo=ZoneInfo("Europe/London"))
    back = decode(encode(second))
    assert (back.tzinfo.key, back.timestamp()) == ("Europe/London", second.timestamp())
