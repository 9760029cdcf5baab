import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.language.citations import split_marks, wanted_fields, without_marks


@pytest.mark.parametrize(
    "mark",
    [
        "[[total]]",
        " [[items[1] price]]",
        "[[items[1]]]",
        "[[[0] price]]",
        "[[0].price]]",
        "[[=2*3]]",
        "[[total]",
    ],
)
def test_a_mark_is_taken_out_however_it_is_written(mark):
    text, [citation] = split_marks(f"Hello. It is $6{mark}, [sic] Mia.")
    assert (text, citation.words) == ("Hello. It is $6, [sic] Mia.", "It is $6")


def test_a_mark_that_was_cut_off_goes_too():
    assert split_marks("It is $6[[tot")[0] == "It is $6"


def test_a_matrix_is_no_mark():
    assert split_marks("Try [[1, 2], [3, 4]].") == ("Try [[1, 2], [3, 4]].", [])


def test_what_a_model_copies_from_the_customer_is_left_alone():
    commands = [{"command": "SetSlot", "value": "see [[notes]]"}, "SetSlot(a, [[b]])"]
    answer = without_marks({"commands": commands, "draft": "6[[total]]"}, citations := [])
    assert answer == {"commands": commands, "draft": "6"} and len(citations) == 1


def test_a_mark_can_ask_for_fields():
    assert wanted_fields(split_marks("[[show: carrier, items[2:4]]]")[1]) == ["carrier", "items[2:4]"]


@given(st.lists(st.sampled_from(["a", "5", ". ", "\n", "元", "[[x]]", "[[r[1] y]]", "[[=1+(2)]]"])))
def test_marks_go_and_the_rest_stays(parts):
    words = "".join(part for part in parts if not part.startswith("[["))
    assert split_marks("".join(parts))[0].replace(" ", "").strip() == words.replace(" ", "").strip()
