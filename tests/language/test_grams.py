import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.language import grams
from cuecard.language.grams import Grams, grams_of


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["close my account", "transfer money"], "tranfser"),
        (["我的卡丢了", "我想给朋友转账"], "怎么转账"),
        (["开通wifi", "开通5G套餐"], "５ｇ"),
    ],
)
def test_the_text_that_shares_most_spelling_is_nearest(texts, query):
    assert Grams(texts).similarity(query).argmax() == 1


def test_words_that_no_text_has_lower_the_similarity():
    fitted = Grams(["yes", "no"])
    assert fitted.similarity("YES!")[0] == pytest.approx(1)
    assert fitted.similarity("yes but Friday")[0] < 0.5


@given(st.lists(st.text("abc 转账，É!", max_size=12) | st.text(max_size=8), max_size=6))
def test_pairwise_agrees_with_similarity(texts):
    fitted = Grams(texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grams, "BLOCK", 3)
        kernel = fitted.pairwise()
    assert kernel.shape == (len(texts), len(texts))
    for row, text in enumerate(texts):
        np.testing.assert_allclose(kernel[row], fitted.similarity(text), atol=1e-5)
        assert kernel[row, row] == bool(grams_of(text))
