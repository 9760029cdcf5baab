import os

import pytest


def test_workers_retrieve_through_a_chroma_server(shop):
    if not (url := os.environ.get("CUECARD_TEST_CHROMA")):
        pytest.skip("The Chroma server is not tested: CUECARD_TEST_CHROMA is not set (see .ci/services).")
    import chromadb

    responses = {"hours": {"text": "We open at nine."}, "refund": {"text": "Your refund is on its way."}}
    for _ in range(2):
        assistant = shop.assistant(flows={}, responses=responses, retrieval={"chroma_url": url})
        assert (
            assistant.resources.index.search("your money is coming back", limit=1, floor=-1)[0].id == "refund"
        )
    client = chromadb.HttpClient(url, settings=chromadb.Settings(anonymized_telemetry=False))
    assert any(collection.count() >= 2 for collection in client.list_collections())
