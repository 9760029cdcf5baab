"""What to call each field: the author's label, a description, or a label that a model wrote once."""

from __future__ import annotations

import json
import logging
import re
from functools import cached_property
from typing import TYPE_CHECKING

from cuecard.core.lanes import ask_model
from cuecard.language.embeddings import cache_dir
from cuecard.language.grams import UNSPACED
from cuecard.language.numerals import babel_locale
from cuecard.language.wording import language_of, wording
from cuecard.tools.calibrator.topics import FieldTopic, readable

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

LONGEST_LABEL = 80
_LONGEST_WRITTEN = 40
_MOST_AT_ONCE = 60
_SECONDS = 15
_UNSPACED = re.compile(f"[{UNSPACED}]")

log = logging.getLogger(__name__)


class Labels:
    """The labels of one language. Those that a model wrote are lines of a file in the cache folder."""

    def __init__(self, locale: str) -> None:
        self._locale = locale
        self._path = cache_dir() / "labels" / f"{language_of(locale)}.jsonl"
        self._asked: set[tuple[str, str]] = set()

    def recall(self, topics: list[FieldTopic], tool: str) -> None:
        """Give each topic the label that a model wrote for it earlier."""
        for topic in topics if self._written else ():
            topic.written = self._written.get((tool, topic.text), "")

    def of(self, topic: FieldTopic) -> str:
        """A topic's label within its row."""
        field = topic.first
        inside = FieldTopic(topic.name.removeprefix(topic.rows), field).keys
        label = field.label or topic.written or field.description
        return label or readable(inside or topic.keys[-1:]) or wording(self._locale, "calibrator")["value"]

    async def learn(self, topics: list[FieldTopic], tool: str, model: BaseChatModel) -> bool:
        """Have the model write the labels that are missing. It sees names and descriptions, never values."""
        wanted = [
            topic.text
            for topic in topics[:_MOST_AT_ONCE]
            if self._lacks_label(topic) and (tool, topic.text) not in self._written
        ]
        # A failure is not tried again by this process: it would cost a call on every turn.
        wanted = [text for text in dict.fromkeys(wanted) if (tool, text) not in self._asked]
        if not wanted:
            return False
        self._asked.update((tool, text) for text in wanted)
        try:
            self._remember(tool, await self._ask(wanted, tool, model))
        except Exception as error:  # Each provider has errors of its own, and plain labels will do.
            log.warning("No labels were stored for the tool %r: %s", tool, error)
        return True

    def _lacks_label(self, topic: FieldTopic) -> bool:
        description = topic.first.description
        unspaced = language_of(self._locale) in ("zh", "ja")
        usable = 0 < len(description) <= LONGEST_LABEL and bool(_UNSPACED.search(description)) == unspaced
        return bool(topic.text) and not topic.first.label and not usable

    async def _ask(self, wanted: list[str], tool: str, model: BaseChatModel) -> dict[str, str]:
        from cuecard.language.chat import read_object, whole_text

        prompt = wording(self._locale, "calibrator")["label_prompt"].format(
            language=babel_locale(self._locale).language_name,
            fields=json.dumps({"tool": tool, "fields": wanted}, ensure_ascii=False),
        )
        answer = await ask_model(id(model), _SECONDS, model, prompt, {"tags": ["nostream"]})
        labels = read_object(whole_text(answer))
        return {
            text: label.strip()
            for text in wanted
            if isinstance(label := labels.get(text), str) and 0 < len(label.strip()) <= _LONGEST_WRITTEN
        }

    def _remember(self, tool: str, labels: dict[str, str]) -> None:
        self._written.update({(tool, text): label for text, label in labels.items()})
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # One appended line, so that processes which share the cache keep each other's labels.
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps([tool, labels]) + "\n")

    @cached_property
    def _written(self) -> dict[tuple[str, str], str]:
        if not self._path.exists():
            return {}
        try:
            lines = map(json.loads, self._path.read_text("utf-8").splitlines())
            return {(tool, text): str(label) for tool, labels in lines for text, label in labels.items()}
        except (OSError, ValueError, TypeError, AttributeError) as error:
            log.warning("The cache %s is unusable (%s). Delete it.", self._path, error)
            return {}
