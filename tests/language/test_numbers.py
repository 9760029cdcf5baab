from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.errors import UnreadableError
from cuecard.language.display import display, money
from cuecard.language.numbers import find_numbers, read_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,470.25", "1470.25"),
        ("12,50,000", "1250000"),
        ("1 250 000", "1250000"),
        ("−7", "-7"),
        ("3e4", "30000"),
        ("1.5k", "1500"),
        ("１，４７０", "1470"),
        ("one thousand four hundred and seventy", "1470"),
        ("twelve hundred", "1200"),
        ("hundred and fifty", "150"),
        ("two grand", "2000"),
        ("a dozen", "12"),
        ("half a million", "500000"),
        ("seven and a half thousand", "7500"),
        ("six point two five", "6.25"),
        ("fifty dollars and twenty cents", "50.2"),
        ("两万三", "23000"),
        ("两万零三", "20003"),
        ("1.5万", "15000"),
        ("三亿五千万", "350000000"),
        ("三块五毛二", "3.52"),
        ("贰仟柒佰元整", "2700"),
        ("四分之三", "0.75"),
        (0.1, "0.1"),
    ],
)
def test_a_whole_value_is_read(text, value):
    assert read_number(text) == Decimal(value)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("send $1,470 today", [("$1,470", 1470, "money", "USD")]),
        (
            "50 bucks for the twenty-first",
            [("50 bucks", 50, "money", "USD"), ("twenty-first", 21, "ordinal", None)],
        ),
        ("给张三五十块", [("五十块", 50, "money", "CNY")]),
        ("第二个打百分之五", [("第二", 2, "ordinal", None), ("百分之五", 5, "percent", None)]),
        ("the second one", [("second", 2, "ordinal", None)]),
        ("2 $5 stamps", [("2", 2, "cardinal", None), ("$5", 5, "money", "USD")]),
    ],
)
def test_a_number_comes_with_its_span_and_kind(text, found):
    assert [(n.text, n.value, n.kind, n.currency) for n in find_numbers(text)] == found


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3-5 days", [3, 5]),
        ("between one thousand and two thousand", [1000, 2000]),
        ("a 5m cable", [5]),
        ("two hundred 5 times", [200, 5]),
        ("两块五一斤", [2.5]),
        ("来三桶水、一束玫瑰和五盆花，一起送到三里屯", [3, 1, 5]),
    ],
)
def test_neighbours_are_not_merged(text, values):
    assert [number.value for number in find_numbers(text)] == values


@pytest.mark.parametrize(
    "text",
    [
        "AB123",
        "ORD-1234",
        "4F8A2",
        "12,34",
        "no one",
        "a few hundred",
        "看一下一些东西",
        "十分感谢",
        "几十块",
        "三四个",
    ],
)
def test_ids_idioms_and_vague_amounts_hold_no_number(text):
    assert find_numbers(text) == []


def test_a_comma_is_decimal_only_where_the_locale_says_so():
    assert read_number("1,5", "de") == Decimal("1.5")
    with pytest.raises(UnreadableError) as caught:
        read_number("1,5")
    assert (caught.value.why, caught.value.readings) == ("ambiguous", (Decimal("1.5"), 15))


def test_a_shared_sign_means_the_locales_currency():
    assert find_numbers("$5", "en_CA")[0].currency == "CAD"


@pytest.mark.parametrize(
    "value",
    [float("nan"), float("inf"), "NaN", "1e999", Decimal("1e99"), "9" * 5000, True, None, "", "5 or 6"],
)
def test_what_is_not_one_sane_number_is_refused(value):
    with pytest.raises(UnreadableError):
        read_number(value)


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["en", "zh", "de"]))
def test_a_displayed_number_reads_back(value, locale):
    assert read_number(display(value, locale), locale) == value


@given(
    st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["en", "zh"]), st.sampled_from(["USD", "CNY"])
)
def test_displayed_money_reads_back(value, locale, currency):
    (number,) = find_numbers(money(value, currency, locale), locale)
    assert (number.value, number.currency) == (value, currency)


PIECES = (
    "0|1|25|1e9|.|,|-| |$|%|k|a|and|one|twenty|hundred|million|half|third|point|cents"
    "|零|一|十|万|点|块|分之|又|第"
)


@given(st.lists(st.sampled_from(PIECES.split("|")) | st.characters(), max_size=25).map("".join))
def test_any_text_gives_ordered_spans_of_itself(text):
    done = 0
    for number in find_numbers(text):
        assert done <= number.start < number.end
        assert text[number.start : number.end] == number.text
        assert number.value.is_finite()
        done = number.end


@pytest.mark.parametrize(
    ("text", "value"), [("a quarter million", "250000"), ("three point seventy-five", "3.75")]
)
def test_parts_and_paired_decimals(text, value):
    assert read_number(text) == Decimal(value)


@pytest.mark.parametrize(
    ("text", "locale", "value"),
    [("5 mil", "es", 5000), ("5 mil euros", "pt_BR", 5000), ("2 billion", "fr", 2e12)],
)
def test_a_word_after_digits_is_the_locales_own(text, locale, value):
    assert read_number(text, locale) == value
    assert read_number("five million", locale) == read_number("5 mil", "en") == 5_000_000


def test_apostrophes_may_group_digits():
    assert read_number("10'000", "de_CH") == 10_000
