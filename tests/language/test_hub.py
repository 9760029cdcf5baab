"""Downloads, from a hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cuecard.core.errors import ModelError
from cuecard.language.embeddings import hub
from cuecard.language.embeddings.files import ENGLISH, POOLING, REVISIONS, locate

FILES = {"tokenizer.json": b"{}", "config.json": b"{ }", POOLING: b"{  }", "onnx/model.onnx": b"x"}


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_HEAD(self):
            server.answers.wait()
            revision, file = self.path.partition("/resolve/")[2].partition("?")[0].split("/", 1)
            server.revisions.add(revision)
            data = FILES.get(file, b"")
            self.send_response(503 if file in server.down else 200 if data else 404)
            if file not in server.down:
                self.send_header("X-Repo-Commit", "a" * 40 if revision == "main" else revision)
            if not data:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("ETag", f'"{hashlib.sha1(data).hexdigest()}"')
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.down, server.revisions, server.answers = set(), set(), threading.Event()
        server.answers.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda seconds: None)
        monkeypatch.setattr(hub, "_downloads", {})
        monkeypatch.setenv("CUECARD_CACHE", str(tmp_path))
        yield server
        server.answers.set()
        server.shutdown()


def test_a_failure_to_fetch_an_optional_file_is_not_taken_for_its_absence(mirror, monkeypatch):
    monkeypatch.setattr(hub, "RETRY_SECONDS", 0)
    monkeypatch.setattr(hub, "_GLANCE_SECONDS", 20)
    mirror.down = {POOLING}
    with pytest.raises(ModelError, match="could not be downloaded"):
        locate("me/model")
    mirror.down = set()
    assert (locate("me/model")[0] / POOLING).exists()


def test_a_silent_hub_is_given_up_on_and_the_download_goes_on(mirror, monkeypatch):
    monkeypatch.setattr(hub, "SILENT_SECONDS", 0.1)
    mirror.answers.clear()
    for _ in range(2):
        with pytest.raises(ModelError, match="silent"):
            locate("me/model")
    mirror.answers.set()
    [download] = hub._downloads.values()
    assert download.future.result(20) == locate("me/model")[0]


@pytest.mark.parametrize(
    ("name", "revision"), [(ENGLISH, REVISIONS[ENGLISH]), (f"me/model@{'b' * 40}", "b" * 40)]
)
def test_a_pinned_revision_is_the_only_one_asked_for(mirror, name, revision):
    assert locate(name)[0].name == revision and mirror.revisions == {revision}
