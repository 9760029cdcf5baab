import subprocess
import sys
import time
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from cuecard import Money, Slot
from cuecard.core.codec import decode, encode, plain
from cuecard.core.errors import UnreadableError
from cuecard.language.slot_types import is_stated
from cuecard.language.slot_types.amounts import CurrencyError
from cuecard.language.slot_types.contacts import show_phone
from cuecard.language.values import OutOfRangeError, coerce

NOW = datetime(2027, 1, 6, 10, tzinfo=UTC)
POSTCODE = {"type": "pattern", "pattern": r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}"}
PIN = {"type": "pattern", "pattern": r"\d{6}"}
UK = {"type": "phone", "region": "GB"}


def typed(slot, value, locale="en"):
    return coerce(Slot.model_validate(slot), value, NOW, locale)


def cash(currency=None, **keys):
    return {"type": "money", "currency": currency} | keys


@pytest.mark.parametrize(
    ("slot", "written", "locale", "stored"),
    [
        ("email", "Ann.Lee+shop@Example.COM.", "en", "Ann.Lee+shop@example.com"),
        ("email", "<josé@example.es>", "en", "josé@example.es"),
        ("email", "ｌｉ＠ｑｑ．ｃｏｍ。", "zh", "li@qq.com"),
        ("phone", "+44 20 7946 0958", "en", "+442079460958"),
        ("phone", "0044 (0)20 7946 0958", "en", "+442079460958"),
        ("phone", "(202) 555-0143", "en", "+12025550143"),
        ("phone", "020 7946 0958", "en_GB", "+442079460958"),
        ("phone", "138 0013 8000", "zh", "+8613800138000"),
        ("phone", "080ー3321ー9087", "ja", "+818033219087"),
        ("phone", 13800138000, "zh", "+8613800138000"),
        ("phone", "010-65529988转12", "zh", "+861065529988;ext=12"),
        (UK, "020 7946 0958 ext. 7", "zh", "+442079460958;ext=7"),
        *[("name", name, "en", name) for name in ("He Wei", "Mary Ann No", "J. R. Hartley", "Ludwig van der Berg", "bell hooks", "Siobhán O’Neill-Ng", "Martin King, Jr.", "阿依古丽·买买提", "प्रिया")],
        ("name", " Ann  Lee. ", "en", "Ann Lee"),
        (POSTCODE, "sw1a 1aa.", "en", "SW1A 1AA"),
        (PIN, "012 345", "en", "012345"),
        (PIN, "１２３４５６", "zh", "123456"),
        (PIN, 123456, "en", "123456"),
        ({"type": "pattern", "pattern": r"\S{8,}"}, "Summer2024!", "en", "Summer2024!"),
        ({"type": "list", "items": "email"}, "a@b.org, c@d.org", "en", ["a@b.org", "c@d.org"]),
        ({"type": "date", "prefer": "past"}, "Friday", "en", date(2027, 1, 1)),
        ({"type": "date", "prefer": "past"}, "3月5日", "zh", date(2026, 3, 5)),
        ({"type": "date", "prefer": "past"}, "3rd March 91", "en", date(1991, 3, 3)),
        ({"type": "date", "prefer": "past"}, "3/3/41", "en", date(1941, 3, 3)),
    ],
)  # fmt: skip
def test_a_value_is_stored_in_one_form_that_reads_as_itself(slot, written, locale, stored):
    assert typed(slot, written, locale) == stored
    assert typed(slot, decode(encode(stored)), locale) == stored


@pytest.mark.parametrize(
    ("slot", "written"),
    [
        *[("email", text) for text in ("ann. lee@example.com", "not ann@example.com", "ann@example", "a..b@c.org", "不是li@qq.com", "li@qq.com不对", "a@b.org c@d.org", True)],
        *[(UK, text) for text in ("not 020 7946 0958", "020 7946 095", "020 7946 0958 is my old one", "12", "020 7946 0958 / 020 7946 0959", "1" * 500)],
        ("phone", "020 7946 0958"),
        *[("name", text) for text in ("", "...", "R2D2", "why?", "ann@example.com", "a " * 11, 7)],
        *[(PIN, text) for text in ("12345", "1234567", "not 123456", "", True)],
        ({"type": "pattern", "pattern": "[A-Z]+", "sensitive": True}, "secret"),
        *[(cash("USD"), text) for text in ("not $50", "50 apples", "$5 or $6", "5%", "third", "-5", "$1.005", "10.5 yen", "$50 EUR", "1e29", "euros", True, [5], {})],
    ],
)  # fmt: skip
def test_anything_more_or_less_than_the_value_is_unreadable(slot, written):
    with pytest.raises(UnreadableError):
        typed(slot, written)


@pytest.mark.parametrize(
    ("slot", "written", "locale", "stored"),
    [
        (cash("USD"), "50", "en", "50 USD"),
        (cash("USD"), 0.1 + 0.2, "en", "0.3 USD"),
        (cash("USD"), "€1,470.50", "en", "1470.50 EUR"),
        (cash("USD"), "fifty quid", "en", "50 GBP"),
        (cash("USD"), "50 Mexican pesos", "en", "50 MXN"),
        (cash("USD"), "50 mxn", "en", "50 MXN"),
        (cash("USD"), "$50 CAD", "en", "50 CAD"),
        (cash("USD"), "$50 MXN", "en", "50 MXN"),
        (cash("USD"), "R$ 20", "en", "20 BRL"),
        (cash("USD"), "200 baht", "en", "200 THB"),
        (cash("USD"), "three dollars fifty", "en", "3.5 USD"),
        (cash("USD"), "50 pesos", "es_MX", "50 MXN"),
        (cash("MXN"), "50 pesos", "en", "50 MXN"),
        (cash("MXN"), "$50", "en", "50 MXN"),
        (cash("SGD"), "50 bucks", "en", "50 SGD"),
        (cash("SEK"), "50 kr", "en", "50 SEK"),
        (cash("JPY"), "¥500", "en", "500 JPY"),
        (cash("EUR"), "$50", "en", "50 USD"),
        (cash("EUR"), "50 cents", "en", "0.5 EUR"),
        (cash("EUR"), "50 pence", "en", "0.5 GBP"),
        (cash("EUR"), "1.470,50 €", "de", "1470.50 EUR"),
        (cash("EUR"), {"amount": "1.5", "currency": "gbp"}, "de", "1.5 GBP"),
        (cash("CNY"), "三块五", "zh", "3.5 CNY"),
        (cash("CNY"), "两万日元", "zh", "20000 JPY"),
        (cash("CNY"), "500泰铢", "zh", "500 THB"),
        (cash("USD"), "50元", "zh", "50 CNY"),
        (cash(currencies=["PHP", "USD"]), "50 pesos", "en", "50 PHP"),
        (cash(currencies="GBP"), "50", "en", "50 GBP"),
    ],
)
def test_money_keeps_the_currency_that_was_named(slot, written, locale, stored):
    value = typed(slot, written, locale)
    assert str(Money(**value)) == stored and isinstance(value["amount"], Decimal)
    assert decode(encode(value)) == typed(slot, plain(value), locale) == typed(slot, Money(**value)) == value


@pytest.mark.parametrize(
    ("slot", "written"),
    [
        (cash("USD"), "50 pesos"),
        (cash("USD"), "50 francs"),
        (cash("CNY"), "50比索"),
        (cash(), "50"),
        (cash(currencies=["USD"]), "€50"),
        (cash(currencies=["USD", "CAD"]), "$50"),
    ],
)
def test_a_currency_is_never_guessed_or_converted(slot, written):
    with pytest.raises(CurrencyError):
        typed(slot, written)


def test_an_amount_has_limits():
    assert typed(cash("USD", max_value=0.3), "0.30")["amount"] == Decimal("0.3")
    with pytest.raises(OutOfRangeError):
        typed(cash("USD", max_value=100), "$100.01")


@pytest.mark.parametrize(
    ("slot", "value", "texts", "stated"),
    [
        (UK, "+442079460958", ["ring me on (020) 7946-0958, thanks"], True),
        (UK, "+442079460958", ["flat 2 020 7946 0958 9am"], True),
        (UK, "+442079460958", ["020 7946 0959"], False),
        ("phone", "+12079460958", ["+44 20 7946 0958"], False),
        ("phone", "+8613800138000", ["电话是+86 138-0013-8000谢谢"], True),
        ("email", "li@qq.com", ["邮箱是LI@QQ.com。"], True),
        ("email", "lee@example.com", ["ann.lee@example.com"], False),
        (POSTCODE, "SW1A 1AA", ["it's sw1a1aa"], True),
        (PIN, "123456", ["91234567"], False),
        (cash("USD"), "50 USD", ["top up 50 for all of us"], True),
        (cash("USD"), "50 USD", ["send 50 pesos to Ann", "50"], False),
        (cash("USD"), "50 USD", ["50, in euros"], False),
        (cash("USD"), "50 EUR", ["50, in euros"], True),
        (cash("USD"), "50 EUR", ["send 50"], False),
        (cash("USD"), "50 EUR", ["euros", "50"], True),
        (cash("USD"), "50 MXN", ["Mexican pesos", "50 pesos"], True),
        (cash("USD"), "50 EUR", ["€20 to Bo and $50 to Ann"], False),
        (cash("USD"), "50 COP", ["50 pesos"], False),
        (cash("USD"), "50 MXN", ["fifty Mexican pesos please"], True),
        (cash("CNY"), "500 CNY", ["转500泰铢给他"], False),
    ],
)
def test_a_stored_value_is_traced_to_the_form_that_was_typed(slot, value, texts, stated):
    assert is_stated(Slot.model_validate(slot), typed(slot, value), texts, "en") == stated


@pytest.mark.parametrize("pattern", [r"(a|aa)+", r"(a+)+b", r"(\w+\s?)*", r"(.*){1,32000}[bc]"])
def test_no_pattern_can_hang_a_turn(pattern):
    start = time.process_time()
    with pytest.raises(UnreadableError):
        typed({"type": "pattern", "pattern": pattern}, "a" * 190 + "?")
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("slot", "complaint"),
    [
        ({"type": "pattern"}, "needs its regular expression"),
        ({"type": "pattern", "pattern": "("}, "is broken"),
        (PIN | {"example": "12"}, "does not match"),
        ({"pattern": "a"}, "type: pattern"),
        ({"type": "phone", "region": "UK"}, "no region 'UK'"),
        ({"type": "float", "currency": "USD"}, "type: money"),
        (cash("dollars"), "no currency"),
        (cash("USD", currencies=["EUR"]), "does not list USD"),
    ],
)
def test_a_mistake_in_the_definition_is_named(slot, complaint):
    with pytest.raises(ValueError, match=complaint):
        Slot.model_validate(slot)


def test_the_libraries_are_imported_on_first_use():
    code = (
        "import sys, cuecard.language.values; assert not {'phonenumbers', 'email_validator'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_phone_number_is_shown_as_it_is_dialled_from_the_customers_country():
    assert show_phone("+818033219087", "ja") == "080-3321-9087"
    assert show_phone("+818033219087", "en_GB") == "+81 80-3321-9087"
