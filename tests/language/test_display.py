from datetime import UTC, date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from cuecard.core.errors import UnreadableError
from cuecard.language.display import display, join, money


@pytest.mark.parametrize(
    ("value", "english", "chinese"),
    [
        (datetime(2024, 3, 15, 8, 22), "Mar 15, 2024, 8:22 AM", "2024年3月15日 08:22"),
        (date(2024, 3, 15), "Mar 15, 2024", "2024年3月15日"),
        (time(18, 5), "6:05 PM", "18:05"),
        (65.0, "65", "65"),
        (1e21, "1" + "0" * 21, "1" + "0" * 21),
        (1.5e-7, "0.00000015", "0.00000015"),
        (Decimal("1470.50"), "1470.50", "1470.50"),
        (True, "yes", "是"),
        (["a", 2.0, False], "a, 2 and no", "a、2和否"),
    ],
)
def test_a_value_is_shown_in_the_language(value, english, chinese):
    assert (display(value), display(value, "zh_CN")) == (english, chinese)


def test_a_datetime_moves_to_the_given_zone():
    stamp = datetime(2024, 3, 14, 22, 22, tzinfo=UTC)
    assert display(stamp, "zh", ZoneInfo("Asia/Shanghai")) == "2024年3月15日 06:22"


def test_money_is_padded_but_never_rounded():
    assert [money(value, "usd") for value in (1470, "0.125", 0.1 + 0.2)] == ["$1,470.00", "$0.125", "$0.30"]


def test_choices_are_joined_with_or():
    assert (join("abc", "en", "or"), join([], "en")) == ("a, b or c", "")


def test_an_unknown_locale_is_named():
    with pytest.raises(UnreadableError, match="xx_YY"):
        display(date(2024, 3, 15), "xx_YY")
