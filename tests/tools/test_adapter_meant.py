"""Values that read as another number, or go stale, if they are taken letter by letter."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from cuecard.core.templates import template
from cuecard.language.style import LocalStyle
from cuecard.tools.adapter import Adapter

NOW = datetime(2024, 3, 15, 9, tzinfo=UTC)
TABLE = "<table><tr><th>item</th><th>price</th></tr><tr><td>Desk</td><td>%s</td></tr></table>"


class Line(BaseModel):
    price: Decimal


def read(raw, model=None, locale="en"):
    return Adapter(model).adapt(raw, now=NOW, locale=locale)


@pytest.mark.parametrize(
    ("cell", "price"),
    [
        ("$19<sup>99</sup>", "19.99"),
        ("<sup>$</sup>1,219<sup>99</sup>", "1219.99"),
        ("$19<sup>.99</sup>", "19.99"),
        ("19<sup>99</sup> €", "19.99"),
        ("<span>$</span><span>19</span><span class=cents>99</span>", "19.99"),
        ("<span>$</span><span>20</span>", "20"),
        ("$1<b>99</b>", "199"),
        ("<span style='display: none'>0020</span>20", "20"),
        ("<span hidden><span>00</span>20</span>20", "20"),
        ("<span class=sortkey>0020 !</span>20", "20"),
        ("<del>$30</del> $20", "20"),
        ("<span class=a-offscreen>$19.99</span><span aria-hidden=true>$19<sup>99</sup></span>", "19.99"),
        ("<img src=x><span class=sr-only>20</span>", "20"),
    ],
)
@pytest.mark.parametrize("model", [None, Line])
def test_a_cell_is_read_as_a_browser_shows_it(cell, price, model):
    assert read(TABLE % cell, model).data[0]["price"] == Decimal(price)


def test_a_field_that_is_one_figure_in_markup_is_read_too_and_other_markup_is_kept():
    data = read({"price": "$19<sup>99</sup>", "about": "<b>2</b> speeds"}).data
    assert (data["price"], data["about"]) == (Decimal("19.99"), "<b>2</b> speeds")


def test_a_footnote_is_no_digit():
    assert read(TABLE % "20<sup>1</sup>").data[0]["price"] == "20¹"
    assert [problem.why for problem in read(TABLE % "20<sup>1</sup>", Line).problems] == ["ambiguous"]


def test_a_hidden_panel_is_still_data():
    assert read(f"<div style='display:none'>{TABLE % 5}</div>").data[0]["price"] == 5


@given(st.lists(st.sampled_from(["<sup>", "</sup>", "<span hidden>", "</span>", "<s>", "$", "19", " "])))
def test_no_markup_in_a_cell_spills_into_the_next_row(parts):
    rows = f"<tr><td>a</td><td>{''.join(parts)}</td></tr><tr><td>b</td><td>7</td></tr>"
    assert read(f"<table><tr><th>item</th><th>price</th></tr>{rows}</table>").data[1]["price"] == 7


@pytest.mark.parametrize(
    ("others", "written", "meant"),
    [
        ("19,99", "1.200", "1200"),
        ("1.234,50", "1,200", "1.2"),
        ("19,99 €", "1.200 €", "1200"),
        ("19.99", "1.200", "1.2"),
        ("19.99", "1,200", "1200"),
        ("19,99", "0.200", "0.2"),
    ],
)
@pytest.mark.parametrize("model", [None, Line])
def test_a_results_other_numbers_tell_its_decimal_mark(others, written, meant, model):
    assert read(f"name;price\nA;{written}\nB;{others}\n", model).data[0]["price"] == Decimal(meant)


def test_with_both_decimal_marks_nothing_is_guessed():
    [problem] = read([{"price": "1.200"}, {"price": "19,99"}, {"price": "5.50"}]).problems
    assert (problem.path, problem.why) == ("[0].price", "ambiguous")


@pytest.mark.parametrize("model", [None, Line])
@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{ line.price }}", "$146.98"),
        ("{{ line['price'] | money }}", "$146.98"),
        ("${{ line.price }}", "$146.98"),
        ("{{ line.price }} {{ line.price_currency }}", "146.98 $"),
    ],
)
def test_an_amount_keeps_the_currency_that_it_was_written_with(model, source, text):
    line = read({"price": "$146.98"}, model)
    assert line.fields[0].shown == "$146.98"
    assert template(source).render({"line": line.data}, LocalStyle("en", UTC, "EUR")) == text


def test_a_time_ago_is_resolved_under_any_key():
    raw = {"updated_ago": "2 hours ago", "活跃": "3天前", "note": "sent 2 hours ago", "title": "3 days ago"}
    moments = {"updated_ago": datetime(2024, 3, 15, 7, tzinfo=UTC), "活跃": date(2024, 3, 12)}
    assert read(raw).data == raw | moments
