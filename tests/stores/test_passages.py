import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.stores.passages import PASSAGE_CHARACTERS, TITLE_CHARACTERS, passages


def cut(document):
    return [text for text, _ in passages(document)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Q: Do you deliver?\nA: Yes. Where are you?", "Q: My parcel is late\nA: Call us."],
        ["问：包邮吗？\n答：满99元包邮。", "问：怎么退货\n答：在订单页申请。"],
        ["**Do you deliver?**\nOn weekdays.", "Can I collect?\nFrom any shop."],
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_question_stays_with_its_answer(expected, gap):
    assert cut(gap.join(expected)) == expected


def test_a_heading_stays_with_its_paragraphs_and_its_parents_help_to_find_them():
    [(text, found_by)] = passages("# Bikes\n\n## Repairs\n\nBring it in.\n\n- tyres\n- brakes\n")
    assert text == "Repairs\nBring it in.\n\n- tyres\n- brakes"
    assert "Bikes Repairs" in found_by


def test_plain_paragraphs_stand_alone_unless_one_leads_into_the_next():
    assert cut("We are small.\n\nYou need:\n\n1. a key\n\nReturns\n\nWithin a week.") == [
        "We are small.",
        "You need:\n\n1. a key",
        "Returns\n\nWithin a week.",
    ]


def test_front_matter_and_comments_are_never_quoted():
    assert cut("---\nowner: legal\n---\nWe deliver.\n\n<!-- not\n\nyet -->") == ["We deliver."]


def test_a_long_section_is_cut_between_sentences_and_keeps_its_heading():
    parts = cut("# Terms\n" + "This sentence is\nwrapped by hand. " * 60)
    assert len(parts) == 3
    assert all(part.startswith("Terms\nThis") and part.endswith("hand.") for part in parts)


@given(
    st.lists(st.sampled_from(["# Title", "Q: Why?", "", "It is. So.", "好。", "- x", "long" * 300, "```"]))
)
def test_no_statement_is_lost_and_no_passage_is_too_long(lines):
    parts = cut("\n".join(lines))
    assert all(0 < len(part) <= PASSAGE_CHARACTERS + TITLE_CHARACTERS + 1 for part in parts)
    for word in ("So.", "好。", "x", "g"):
        assert "".join(parts).count(word) == "".join(lines).count(word)


def test_a_chinese_list_keeps_its_line_breaks():
    document = "- 先打包。\n- 再寄出。"
    assert [text for text, _ in passages(document)] == [document]
