"""All that the reader has learned from a definition. Each part is built when first used."""

import threading
from functools import cached_property
from itertools import pairwise

from cuecard.definition.model import Definition
from cuecard.language.embeddings import Embedder
from cuecard.language.reader.forms import Forms
from cuecard.language.reader.lexicon import lexicon_for
from cuecard.language.reader.message import Token, tokenize
from cuecard.language.reader.topics import Topics
from cuecard.language.wording import language_of


class Knowledge:
    def __init__(self, definition: Definition, embedder: Embedder) -> None:
        self.definition, self.embedder = definition, embedder
        self._languages = tuple(map(language_of, (definition.language, *definition.additional_languages)))
        self.lexicon = lexicon_for(self._languages)
        self._topics: Topics | None = None
        self._fitting = threading.Lock()

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.definition, self.lexicon)

    @property
    def topics(self) -> Topics:
        with self._fitting:
            if self._topics is None:
                self._topics = Topics(self.definition, self.embedder, self._languages)
            return self._topics

    def tokens(self, message: str) -> list[Token]:
        tokens = tokenize(message, self.lexicon, self.forms.words)
        for before, token in pairwise(tokens):
            # "Thanks, Ada" addresses the assistant, while "to Ada" names someone.
            if token.word == self.definition.name.lower() and before.has("stop", *self.lexicon.acts):
                token.marks, token.name = frozenset({"courtesy"}), False
        return tokens
