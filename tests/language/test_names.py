import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuecard.core.errors import DefinitionError
from cuecard.language.names import find_names, is_misspelt


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Please pay Mia Jones and Will.", ["Mia Jones", "Will"]),
        ("Hello Priya, your Bank of Utopia card is ready.", ["Priya", "Bank of Utopia"]),
        ("Sarah will ring you about Omar's parcel.", ["Sarah", "Omar"]),
        ("Bob will ring you.", ["Bob"]),
        ("See Dr. Stone in Zürich.", ["Stone", "Zürich"]),
        ("Shipping is free. Don't share your PIN, and do NOT reply.", []),
        ("Open the app. I'm glad to help!", []),
        ("王小明会把包裹送到杭州。", ["王小明", "杭州"]),
        ("请联系赵经理，或者读《围城》。", ["赵经理", "围城"]),
        ("谢谢您，写得太棒了！请到附近的银行办理。", []),
    ],
)
def test_names_are_told_from_other_words(text, names):
    assert [name.text for name in find_names(text)] == names


@given(st.text("aB '’-&.,é王店的《》(\n", max_size=30))
def test_offsets_point_at_the_name(text):
    assert all(name.text and text[name.start : name.end] == name.text for name in find_names(text))


def test_spacy_is_not_imported_without_a_candidate():
    program = (
        "import sys; from cuecard.language.names import find_names;"
        "find_names('Hello! Refunds take a while.'); find_names('Pay Mia.', known=lambda name: True);"
        "sys.exit('spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_named_pipeline_supplies_its_entities(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "PERSON", "pattern": "mia"}, {"label": "DATE", "pattern": "today"}]
    )
    nlp.to_disk(tmp_path)
    assert [name.text for name in find_names("pay mia today", pipeline=str(tmp_path))] == ["mia"]


def test_a_missing_pipeline_is_named_in_the_error():
    with pytest.raises(DefinitionError, match="'en_absent' is not installed"):
        find_names("Mia", pipeline="en_absent")


def test_a_slip_of_the_keyboard_is_told_from_a_name():
    assert all(map(is_misspelt, ["adress", "recieve", "ticcket"])) and not is_misspelt("fedex")
