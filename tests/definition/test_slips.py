import pytest

from cuecard.core.errors import DefinitionError
from tests.transcript import define


@pytest.mark.parametrize(
    ("yaml", "fix"),
    [
        ("slots: {who: {type: string}}", "Use 'text'."),
        ("slots: {sure: {type: Boolean}}", "Use 'bool'."),
        ("flows: {hi: {description: Hi., steps: [{ask: who}]}}", "`collect: NAME`"),
        ("flows: {hi: {description: Hi., steps: [{say: utter_hi}]}}", "`action: NAME`"),
        ("flows: {hi: {description: Hi., steps: [utter_hi]}}", "`action: NAME`"),
    ],
)
def test_a_newcomers_word_is_answered_with_ours(yaml, fix):
    with pytest.raises(DefinitionError) as caught:
        define(yaml)
    assert [fix in problem.fix for problem in caught.value.problems] == [True]
