import json
import re

import pytest

from cuecard import Assistant
from cuecard.app.server.pages import STATIC


def placeholders(path):
    return {
        key: sorted(re.findall(r"\{\w+\}", text)) for key, text in json.loads(path.read_text("utf-8")).items()
    }


@pytest.mark.parametrize("language", ["zh", "es", "fr", "de", "pt", "ja"])
def test_each_language_has_all_of_the_widgets_words(language):
    assert placeholders(STATIC / f"words/{language}.json") == placeholders(STATIC / "words/en.json")


def test_the_widget_speaks_the_pages_language_only_if_the_assistant_does(serve):
    http = serve(Assistant(language="zh", additional_languages=["en_US", "en_GB"])).http
    wanted = {"": "zh", "fr": "zh", "../en": "zh", "en": "en_US", "EN-gb": "en_GB"}
    answers = {asked: http.get("/widget.json", params={"locale": asked}).json() for asked in wanted}
    assert {asked: answer["locale"] for asked, answer in answers.items()} == wanted
    assert (answers["fr"]["words"]["send"], answers["en"]["words"]["send"]) == ("发送", "Send")


def test_only_the_widgets_script_may_be_embedded_and_no_page_may_be_framed(serve):
    http = serve(Assistant()).http
    for path in ("/", "/chat", "/docs", "/widget.js", "/swagger-ui/swagger-ui.css"):
        answer = http.get(path).raise_for_status()
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        assert (answer.headers["cross-origin-resource-policy"] == "cross-origin") == (path == "/widget.js")
