import pytest
from langchain_core.embeddings import Embeddings

from cuecard.core.errors import DefinitionError
from cuecard.language.embeddings import embedder_for
from cuecard.stores.documents import MAX_BYTES, Documents

HELP = """\
Q: How long does delivery take?
A: Two working days.

Q: Can I return a bicycle?
A: Yes, within 30 days, for {{ 7*7 }} pounds.
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CUECARD_CACHE", str(tmp_path / "cache"))
    (tmp_path / "docs" / "shop").mkdir(parents=True)
    (tmp_path / "docs" / "shop" / "help.md").write_text(HELP, "utf-8-sig", newline="\r\n")
    return tmp_path / "docs"


def test_a_passage_is_quoted_as_written_with_its_source(folder):
    passage = Documents(folder, embedder_for("en")).quote("am I able to return my bike")
    assert (passage.source, passage.text) == ("shop/help.md", HELP.split("\n\n")[1].strip())


@pytest.mark.parametrize("question", ["who won the match", "do you repair bicycles", "hello", ""])
def test_nothing_is_quoted_for_a_question_that_the_documents_do_not_answer(folder, question):
    assert Documents(folder, embedder_for("en")).quote(question) is None


def test_a_tie_is_found_but_not_quoted(folder):
    (folder / "a.txt").write_text(
        "The north shop opens at 9 on Sundays.\n\nThe south shop opens at 9 on Sundays."
    )
    documents = Documents(folder, embedder_for("en"))
    first, second = documents.search("when does the shop open on Sundays", limit=2)
    assert first.source == second.source == "a.txt"
    assert second.score > 0.6
    assert documents.quote("when does the shop open on Sundays") is None


def test_chinese_documents_are_quoted(folder):
    (folder / "帮助.txt").write_text("问：如何取消订单？\n答：在订单页取消。", "utf-8")
    documents = Documents(folder, embedder_for("zh"))
    assert documents.quote("订单怎么取消").source == "帮助.txt"
    assert documents.quote("明天会下雨吗") is None


def test_an_unknown_models_high_score_is_not_trusted(folder):
    class AllAlike(Embeddings):
        def embed_documents(self, texts):
            return [[1.0] for _ in texts]

        def embed_query(self, text):
            return [1.0]

    documents = Documents(folder, embedder_for("en", AllAlike()))
    assert documents.quote("how long is a football match") is None
    assert "Two working days" in documents.quote("how long does the delivery take").text


def test_all_bad_files_are_named_at_once(folder):
    (folder / "gbk.txt").write_text("退货政策", "gbk")
    (folder / "huge.md").write_text("a" * (MAX_BYTES + 1))
    (folder / "wide.txt").write_text("Returns", "utf-16-le")
    for ignored in ("._help.md", "logo.png"):
        (folder / ignored).write_bytes(b"\xff")
    with pytest.raises(DefinitionError, match=r"(?s)gbk\.txt.*UTF-8.*huge\.md.*larger.*wide\.txt") as caught:
        Documents(folder, embedder_for("en"))
    assert len(caught.value.problems) == 3


def test_a_missing_folder_is_an_error_and_an_empty_one_knows_nothing(folder):
    with pytest.raises(DefinitionError, match="does not exist"):
        Documents(folder / "empty", embedder_for("en"))
    (folder / "empty").mkdir()
    assert Documents(folder / "empty", embedder_for("en")).search("anything") == []


def test_a_passage_with_all_of_the_questions_words_is_quoted_at_a_lower_score(tmp_path):
    (tmp_path / "a.md").write_text(
        "# Parking\n\nThere is free parking behind the clinic.\n\n# Payment\n\nWe take cash and credit cards.\n"
    )
    documents = Documents(tmp_path, embedder_for("en"))
    assert "credit cards" in documents.quote("do you take credit cards").text
    assert documents.quote("do you take bitcoin") is documents.quote("is there a clinic") is None
