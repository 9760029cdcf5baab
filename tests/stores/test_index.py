import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.embeddings import DeterministicFakeEmbedding

from cuecard.core.errors import StoreError
from cuecard.language.embeddings import embedder_for
from cuecard.stores import vectors
from cuecard.stores.index import Index, plain_words

SHOP = {
    "hours": ["We open at nine and close at five."],
    "refund": ["Your refund is on its way.", "You will get your money back soon"],
    "parcel": ["Your parcel has left the warehouse."],
}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUECARD_CACHE", str(tmp_path))


def indexed(entries, language="en", url=None, embeddings=None):
    index = Index(embedder_for(language, embeddings), "responses", url)
    index.sync(entries)
    return index


def ids(hits):
    return [hit.id for hit in hits]


def test_an_entry_appears_once_with_its_nearest_text():
    hits = indexed(SHOP).search("you'll have the money back", floor=-1)
    assert (hits[0].id, hits[0].text) == ("refund", SHOP["refund"][1])
    assert sorted(ids(hits)) == sorted(SHOP)


def test_chinese_is_retrieved_by_default():
    index = indexed({"a": ["我们早上九点开门。"], "b": ["退款已经退回您的账户。"]}, "zh")
    assert ids(index.search("钱已经还给您了", limit=1)) == ["b"]


def test_the_floor_and_among_narrow_the_shortlist():
    index = indexed(SHOP)
    assert ids(index.search("your refund is coming", floor=0.5)) == ["refund"]
    assert ids(index.search("your refund is coming", among={"parcel", "unknown"}, floor=-1)) == ["parcel"]
    assert (
        index.search("your refund is coming", among=[]) == index.search(" ") == indexed({}).search("a") == []
    )


def test_the_conversation_decides_what_a_short_draft_leaves_open():
    index = indexed({"1": ["Your table is booked."], "2": ["Your taxi is booked."]})
    assert ids(index.search("booked", context=["I need a cab to the station"], limit=1)) == ["2"]
    assert ids(index.search("booked", context=["Dinner for two at your restaurant"], limit=1)) == ["1"]


def test_a_name_and_a_field_count_towards_a_match():
    index = indexed(
        SHOP | {"utter_ask_postcode": ["Where do you live?"], "total": ["That comes to {total}."]}
    )
    assert ids(index.search("postcode", limit=1)) == ["utter_ask_postcode"]
    assert ids(index.search("41.50", limit=1)) == ["total"]


def test_sync_adds_changes_and_removes():
    index = indexed(SHOP)
    index.sync({"hours": ["We never close."], "parcel": SHOP["parcel"], "voucher": ["Here is a voucher."]})
    assert {hit.id: hit.text for hit in index.search("refund", floor=-1)} == {
        "hours": "We never close.",
        "parcel": SHOP["parcel"][0],
        "voucher": "Here is a voucher.",
    }
    index.sync({})
    assert index.search("refund", floor=-1) == []


def test_many_signals_do_not_crowd_out_other_entries():
    index = indexed(SHOP | {"late": [f"Sorry for delay number {n}" for n in range(200)]})
    assert len(index.search("sorry for the delay", floor=-1)) == 4


def test_spelling_finds_what_the_embedding_misses():
    entries = {str(n): [f"Part {n} is in stock"] for n in range(600)} | {"700": ["Xylophone"]}
    index = indexed(entries, embeddings=DeterministicFakeEmbedding(size=256))
    assert ids(index.search("xylophones", limit=1)) == ["700"]
    assert len(index.search("part", among=list(entries)[:200], floor=-1)) == 30


def test_searches_go_on_while_entries_change():
    index = indexed(SHOP)

    def work(n):
        index.sync(SHOP | {"extra": [f"Offer number {n}"]})
        return ids(index.search("when do you open", limit=1))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(16))) == [["hours"]] * 16


def test_indexes_and_a_hosts_own_chroma_do_not_meet():
    import chromadb

    first, second = indexed(SHOP), indexed({"other": ["Something else."]})
    assert chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False)).list_collections() == []
    assert ids(first.search("refund", limit=1)) == ["refund"]
    assert ids(second.search("refund", floor=-1)) == ["other"]


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("Send {amount:.2f} to {first_name}", "Send amount to first name"),
        ("Hi {{ std.customer.name | default('x') }}{# a note #}", "Hi customer name"),
        ("{% for item in order.items %}Got it{% endfor %}", "item order items Got it"),
    ],
)
def test_placeholders_are_indexed_as_words(template, words):
    assert plain_words(template) == words


@given(st.text(st.characters(exclude_characters="{")))
def test_text_without_placeholders_keeps_its_words(text):
    assert plain_words(text).split() == text.split()


def test_workers_with_different_definitions_share_a_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [Path(sys.executable).with_name("chroma"), "run", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):
                with suppress(httpx.TransportError):
                    httpx.get(f"{url}/api/v2/heartbeat")
                    break
                time.sleep(0.1)
            old, new = indexed(SHOP, url=url), indexed(SHOP, url=url)
            new.sync({str(n): [f"Your money goes back in {n} days"] for n in range(150)})
            assert ids(old.search("your money goes back", limit=1)) == ["refund"]
            assert "refund" not in ids(new.search("Your refund is on its way."))
        finally:
            server.kill()
    with pytest.raises(StoreError, match=f"Chroma at 127.0.0.1:{port}"):
        old.search("refund", limit=1)


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr(vectors, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(StoreError, match="No answer in"):
        indexed(SHOP, url=f"http://127.0.0.1:{silent.getsockname()[1]}")


def test_a_url_needs_its_scheme():
    with pytest.raises(StoreError, match="http://"):
        Index(embedder_for("en"), "responses", "chroma:8000")
