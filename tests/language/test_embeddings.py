import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings

from cuecard.core.errors import ModelError
from cuecard.language.embeddings import ENGLISH, MULTILINGUAL, Embedder, cache_dir, embedder_for, tokens
from cuecard.language.embeddings.files import locate


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUECARD_CACHE", str(tmp_path / "cache"))
    Lengths.seen.clear()


class Lengths(Embeddings):
    seen: ClassVar[list] = []

    def __init__(self, **settings):
        self.settings = settings

    def embed_documents(self, texts):
        self.seen.extend(texts)
        return [[len(text), 1.0] for text in texts]

    def embed_query(self, text):
        self.seen.append(text)
        return [1.0, len(text)]


class Wrapped(Embeddings):
    def __init__(self, function):
        self.function = function

    def embed_documents(self, texts):
        return [self.function(text) for text in texts]

    def embed_query(self, text):
        return self.function(text)


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en_GB", ["I mislaid my card", "my bank card is missing", "what time do you open"]),
        ("zh-CN", ["我的卡丢了", "银行卡找不到了", "你们几点开门"]),
    ],
)
def test_the_default_model_puts_paraphrases_together(language, texts):
    vectors = embedder_for(language).embed(texts)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_a_vector_does_not_depend_on_its_batch():
    embedder = embedder_for("en")
    together = embedder.embed(["a far longer sentence, to pad the other one", "short one"], keep=True)
    np.testing.assert_array_equal(together[1], embedder.query("short one"))


def test_odd_and_long_texts_are_embedded():
    vectors = embedder_for("en").embed(["", "\ud800", "word " * 200, "word " * 100_000])
    np.testing.assert_array_equal(vectors[2], vectors[3])
    assert embedder_for("en").embed([]).shape == (0, vectors.shape[1])


def test_both_tokenizers_give_the_multilingual_model_the_same_ids():
    folder, _ = locate(MULTILINGUAL)
    light, general = tokens.tokenizer(folder), tokens._general(folder / "tokenizer.json")
    for text in ["请转５０元给Mia，好吗？", "Grüße \N{EGYPTIAN HIEROGLYPH A001}", "很长" * 200]:
        assert light(text) == general(text)
    assert tokens.can_read(light, "zh")


def test_a_restart_embeds_nothing_and_an_edit_only_what_changed():
    first = Embedder(Lengths()).embed(["one", "three", "one"], keep=True)
    again = Embedder(Lengths()).embed(["three", "eleven", "one"], keep=True)
    assert Lengths.seen == ["one", "three", "eleven"]
    np.testing.assert_array_equal(again[[2, 0]], first[:2])


def test_a_message_is_embedded_once_and_never_reaches_the_disk():
    embedder = Embedder(Lengths())
    for _ in range(2):
        assert embedder.query("my PIN").argmax() == 1
        assert embedder.embed(["my address"])[0].argmax() == 0
    assert Lengths.seen == ["my PIN", "my address"]
    assert not cache_dir().exists()


def test_models_with_different_settings_share_no_vectors():
    for prefix in ("query", "passage"):
        Embedder(Lengths(options={"prefix": prefix})).embed(["same"], keep=True)
    assert Lengths.seen == ["same", "same"]


def test_models_that_no_setting_names_are_told_apart_by_their_output():
    assert Embedder(Wrapped(lambda _: [1, 0])).embed(["same"], keep=True).tolist() == [[1, 0]]
    assert Embedder(Wrapped(lambda _: [0, 1])).embed(["same"], keep=True).tolist() == [[0, 1]]


def test_writers_can_share_the_cache(caplog):
    texts = ["x" * n for n in range(600)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: Embedder(Lengths()).embed(texts, keep=True), range(4)))
    assert all(np.array_equal(result, results[0]) for result in results)
    assert not caplog.records


def test_a_damaged_cache_costs_only_a_warning(caplog):
    expected = Embedder(Lengths()).embed(["one"], keep=True)
    next(cache_dir().rglob("*.sqlite")).write_text("not a database")
    np.testing.assert_array_equal(Embedder(Lengths()).embed(["one"], keep=True), expected)
    assert "CUECARD_CACHE" in caplog.text


@pytest.mark.parametrize("function", [lambda _: 1 / 0, lambda _: [float("nan")], lambda _: None])
def test_a_failing_model_is_a_model_error(function):
    with pytest.raises(ModelError, match="Wrapped"):
        Embedder(Wrapped(function)).query("hello")


def test_embedders_are_shared():
    given = Lengths()
    assert embedder_for("en", given) is embedder_for("zh", given)
    assert embedder_for("en") is embedder_for("en_US") is not embedder_for("zh")


def test_a_folder_is_a_model_and_an_english_one_warns_a_chinese_assistant(caplog):
    vector = embedder_for("zh", str(locate(ENGLISH)[0])).query("hello")
    np.testing.assert_array_equal(vector, embedder_for("en").query("hello"))
    assert "cannot read 'zh'" in caplog.text


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(ModelError, match=r"needs tokenizer\.json"):
        embedder_for("en", str(tmp_path)).query("hello")


def test_a_failed_download_says_what_to_do(monkeypatch):
    def offline(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    embedder = embedder_for("en", "someone/some-model")
    with pytest.raises(ModelError, match=r"no route.*HF_ENDPOINT"):
        embedder.embed(["hello"], keep=True)


def test_a_warm_start_does_not_even_import_the_hub():
    locate(ENGLISH)
    script = (
        "import sys; from cuecard.language.embeddings import embedder_for; embedder_for('en').query('hi');"
        "sys.exit('huggingface_hub' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
