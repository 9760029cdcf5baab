import pytest

from cuecard import Assistant
from cuecard.pictures.diagram import lines
from cuecard.pictures.flows import flow_picture
from cuecard.pictures.outline import outline


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("Pay {{ quote.total | money }}{# why #}?", "Pay {quote.total}?"),
        ('Add {{ n }} {{ "bag" if n == 1 else "bags" }}.', "Add {n} [bag | bags]."),
        ("Move it{% if fee %}, for {{ fee }}{% else %}, free{% endif %}?", "Move it [for {fee} | free]?"),
        ("{% set x = 1 %}For {% for one in all %}{{ one.name }} {% endfor %}today", "For {one.name} … today"),
    ],
)
def test_a_template_is_shown_without_jinja(source, wanted):
    assert outline(source) == wanted


def test_a_long_name_is_not_broken():
    name = "utter_ask_whether_to_cancel_the_whole_reservation"
    assert lines(f"say {name}") == ["say", name]


def test_no_flow_is_drawn_with_jinja():
    definition = Assistant.load("airline").definition
    drawn = "".join(flow_picture(definition, flow).svg() for flow in definition.flows)
    assert "{context.action}" in drawn and "{{" not in drawn and "{%" not in drawn
