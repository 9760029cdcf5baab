import pytest

from cuecard.testing.conversations.format import Step


def test_an_assertion_written_as_a_step_is_told_where_it_belongs():
    with pytest.raises(ValueError, match="under the `user` step's `assertions`"):
        Step.model_validate({"flow_completed": "greet"})
