"""How an assistant speaks each of its languages, and which of them a message is in."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from cuecard.definition.model import Definition
from cuecard.language.detection import LanguageDetector, is_in_latin_letters, vocabulary_of
from cuecard.language.names import is_ordinary
from cuecard.language.reader.lexicon import lexicon_for
from cuecard.language.wording import has_grammar, language_of, with_words, wording

_LATIN = re.compile("[A-Za-z]")
_SHORTEST_WORD = 4
"""A shorter part of an id may be an abbreviation."""


class Speech:
    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self.words = cache(self._words)
        self._names = cache(
            lambda language: {
                key.replace(" ", "_").lower(): name
                for key, name in definition.language_file(language).names.items()
            }
        )
        self._vocabulary = cache(lambda language: vocabulary_of(self._own_texts(language)))

    def language(self, wanted: str | None) -> str:
        """The language of a locale if the assistant speaks it, or else its main one."""
        language = language_of(wanted or "")
        return language if language in self._definition.spoken else language_of(self._definition.language)

    def locale(self, language: str, given: str | None) -> str:
        """The locale in which values are read and shown: the customer's, unless it is of another language.

        A German customer of an English assistant keeps German numbers, as its reader can take them.
        """
        spoken = self._definition.spoken
        theirs = language_of(given or language)
        fits = theirs == language or (has_grammar(language) and theirs not in spoken)
        return (given if given and fits else spoken[language]).replace("-", "_")

    def name(self, key: str, language: str) -> str | None:
        """An id as words, or None if they are English and `language` is not."""
        text = key.replace("_", " ")
        if given := self.given_name(key, language):
            return given
        if language == "en" or not _LATIN.search(text):
            return text
        if not is_in_latin_letters(language):
            return None
        unused = vocabulary_of([text.lower()]) - self._vocabulary(language)
        return None if any(len(word) < _SHORTEST_WORD or is_ordinary(word) for word in unused) else text

    def given_name(self, key: str, language: str) -> str | None:
        """What the language file calls an id or a code. `order_id` is called what `order` is."""
        names = self._names(language)
        key = key.replace(" ", "_").lower() if names else key
        return names.get(key) or names.get(key.removesuffix("_id"))

    def phrase(self, text: str, language: str) -> str | None:
        """The first sentence of a description, if it is short and not in English."""
        first = re.split(r"[.。\n]", text.strip())[0]
        words = [word for word in vocabulary_of([first.lower()]) if _LATIN.match(word)]
        is_english = sum(map(is_ordinary, words)) * 4 > len(words) * 3
        return first if 0 < len(first) <= 60 and (language == "en" or not is_english) else None

    @cached_property
    def detector(self) -> LanguageDetector:
        return LanguageDetector({language: self._texts(language) for language in self._definition.spoken})

    def _words(self, language: str, topic: str) -> dict[str, Any]:
        return with_words(wording(language, topic), self._definition.language_file(language))

    def _texts(self, language: str) -> Iterator[str]:
        file = self._definition.language_file(language)
        yield from (v.source for response in file.replies.values() for v in response.variations)
        yield from (phrase for _, phrases in (*file.acts, *file.consent) for phrase in phrases)
        if language == "en":
            yield from lexicon_for(("en",)).words
        if has_grammar(language):
            yield from (text for texts in wording(language, "reader_examples").values() for text in texts)
        yield from self._own_texts(language)

    def _own_texts(self, language: str) -> Iterator[str]:
        """What the author has written for customers of this language."""
        definition, is_main = self._definition, language == language_of(self._definition.language)
        built_in = definition.language_file().replies
        for name, response in definition.responses.items():
            for variation in response.variations if response is not built_in.get(name) else ():
                yield variation.translation.get(language, variation.source if is_main else "")
        for flow in definition.user_flows.values():
            yield (
                flow.translation[language].name
                if language in flow.translation
                else (flow.name or "") * is_main
            )
