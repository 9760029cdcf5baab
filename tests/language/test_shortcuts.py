import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.commands import AcceptCard, EditCard, RegenerateCard, ReviewMode
from cuecard.language.shortcuts import read_card, read_mode


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("就用这个吧", AcceptCard()),
        ("再换一版吧", RegenerateCard()),
        ("换个标题", RegenerateCard()),
        ("帮我换一版，短一点", RegenerateCard("短一点")),
        ("换个活泼点的", RegenerateCard("活泼点的")),
        ("改成：海岛假期：六天", EditCard("海岛假期：六天")),
        ("把标题改成海岛假期", EditCard("海岛假期")),
        ("Use it, please.", AcceptCard()),
        *[
            (m, None)
            for m in ("不要换一版", "换个目的地", "改成7天", "修改意见：短一点", "采用？", "暂不采用")
        ],
    ],
)
def test_chinese_answers_to_a_card(message, command):
    assert read_card(message, "zh", "标题") == command


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("I'll take it", AcceptCard()),
        ("Could you try again?", RegenerateCard()),
        ("rewrite it for children", RegenerateCard("it for children")),
        ("the title should be Island days", EditCard("Island days")),
        ("change the title to: Back to nature", EditCard("Back to nature")),
        *[
            (m, None)
            for m in ("don’t use it", "make it shorter: five words", "use it if it fits", "another city")
        ],
    ],
)
def test_english_answers_to_a_card(message, command):
    assert read_card(message, "en", "Title") == command


@pytest.mark.parametrize(
    ("message", "mode"),
    [
        ("切换到自动模式", "auto"),
        ("关闭自动模式", "manual"),
        ("turn off auto mode", "manual"),
        ("不要自动模式", None),
        ("自动模式是什么", None),
    ],
)
def test_switching_the_mode(message, mode):
    assert read_mode(message, "zh") == (mode and ReviewMode(mode))


@given(st.text(min_size=1).filter(str.strip))
def test_an_edit_keeps_the_customers_text_exactly(text):
    assert read_card(f"改成：{text}", "zh", "标题") == EditCard(text.strip())


@pytest.mark.parametrize(
    "message", ["you shouldn't rewrite it", "I didn’t try again", "ok没有重写", "无法重新生成"]
)
def test_any_negation_cancels_a_set_phrase(message):
    assert read_card(message, "zh", "Title") is None


def test_the_end_of_a_longer_word_is_no_negation():
    assert read_card("significant rewrite", "en", "Title") == RegenerateCard("significant")
