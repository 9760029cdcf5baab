import pytest

from cuecard.language.sentences import is_question, sentence_spans


def sentences(text, **options):
    return [text[start:end].strip() for start, end in sentence_spans(text, **options)]


@pytest.mark.parametrize(
    "parts",
    [
        ["It is 4.5 kg.", "See example.com/a?id=3 for more!", "Fine?!"],
        ["**Has it shipped?**", 'He said "yes."', "Good"],
        ["已发货。", "他说“好的！”", "还有问题吗？"],
        ["Pick a word, e.g., Sunshine."],
    ],
)
def test_a_sentence_ends_after_its_stop_and_closing_marks(parts):
    assert sentences(" ".join(parts)) == parts


def test_a_documents_wrapped_lines_and_item_numbers_end_nothing():
    text = "Send it\nback\n1. Pack it\n2. Post it"
    assert sentences(text, document=True) == ["Send it\nback", "1. Pack it", "2. Post it"]
    assert sentences(text)[:2] == ["Send it", "back"]


def test_a_question_may_close_in_emphasis():
    assert is_question("**Has it shipped?**")
    assert not is_question("**It has shipped.**")


def test_a_document_is_not_cut_inside_code():
    code = 'ask("Tea or coffee?", times=2)'
    assert sentences(code, document=True) == [code]
