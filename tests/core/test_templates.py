from datetime import UTC, date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.templates import RenderError, template
from cuecard.language.style import LocalStyle

VALUES = {
    "name": "Mia",
    "empty": None,
    "order": {"items": ["a", "b"], "note": None},
    "sum": Decimal("1470.5"),
}


def fill(source, jinja=True, locale="en", **values):
    return template(source, jinja).render(VALUES | values, LocalStyle(locale, UTC, "USD"))


@pytest.mark.parametrize(
    "source",
    [
        "{{ nope }}",
        "{{ empty }}",
        "{{ order.nope }}",
        "{{ order.note }}",
        "{{ 'x' ~ empty }}",
        "{{ order.keys }}",
        "{{ empty | money }}",
        "{{ name.__class__ }}",
    ],
)
def test_a_missing_or_forbidden_value_is_an_error_never_a_blank(source):
    with pytest.raises(RenderError):
        fill(source)


def test_an_empty_value_can_be_tested_and_defaulted():
    assert (
        fill("{% if empty %}x{% elif empty is none %}{{ order.note | default('none') }}{% endif %}") == "none"
    )


def test_loops_and_filters_follow_the_locale():
    assert fill("{% for i in order.items %}{{ i }}{% endfor %} {{ sum | money }}") == "ab $1,470.50"
    assert fill("{{ day | date }}", locale="zh", day=date(2024, 3, 15)) == "2024年3月15日"


def test_rasa_braces_hold_names_and_doubled_ones_are_literal():
    assert fill("{name} has {order.items.1} {{braces}} {% x %}", jinja=False) == "Mia has b {braces} {% x %}"


@given(st.text(alphabet="{}%#7* a"))
def test_a_value_stays_text(value):
    assert fill("<{{ name }}>", name=value) == fill("<{name}>", jinja=False, name=value) == f"<{value}>"


@given(st.text(alphabet="{}%#'7 "))
def test_text_without_a_name_is_always_a_valid_template(source):
    assert fill(source, jinja=False).replace("{", "").replace("}", "") == source.replace("{", "").replace(
        "}", ""
    )


def test_only_rasas_form_may_test_a_name_that_does_not_exist_and_neither_may_print_it():
    source, style = "{% if order.nope %}x{% else %}y{% endif %}", LocalStyle("en", UTC)
    assert template(source, forgiving=True).render(VALUES, style) == "y"
    for strict in (template(source), template("{{ order.nope }}", forgiving=True)):
        with pytest.raises(RenderError):
            strict.render(VALUES, style)


@pytest.mark.parametrize(
    "source",
    [
        "We have:{% for x in order.items %}\n- {{ x }}{% endfor %}\nEnjoy.",
        "We have:\n{% for x in order.items %}\n- {{ x }}{% endfor %}\nEnjoy.",
        "We have:\n{% for x in order.items %}- {{ x }}\n{% endfor %}Enjoy.",
        "We have:\r\n  {% for x in order.items %} \r\n- {{ x }}\r\n  {% endfor %}\r\nEnjoy.",
        "{% if name %}\nWe have:\n{# all #}\n{% for x in order.items %}\n- {{ x }}\n{% endfor %}\n{% endif %}\nEnjoy.",
    ],
)
def test_a_list_keeps_its_line_breaks_and_a_line_of_tags_leaves_none(source):
    assert fill(source) == "We have:\n- a\n- b\nEnjoy."


@pytest.mark.parametrize(
    ("use", "shown"),
    [("date('%A')", "EEEE"), ("date(format='%-d %B')", "EEEE"), ("time('%H:%M')", "HH:mm")],
)
def test_a_strftime_code_is_refused_with_the_right_form(use, shown):
    with pytest.raises(ValueError, match=f"strftime.*{shown}"):
        template("{{ day | " + use + " }}")
