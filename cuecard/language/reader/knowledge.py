"""All that the reader has learned from a definition. Each part is built when first used."""

import threading
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from cuecard.definition.model import Definition
from cuecard.language.embeddings import Embedder
from cuecard.language.reader.forms import Forms
from cuecard.language.reader.lexicon import Lexicon, lexicon_for
from cuecard.language.reader.message import Clause, Token, clauses_of, tokenize
from cuecard.language.reader.topics import TopicMatch, Topics
from cuecard.language.wording import language_of


class Knowledge:
    def __init__(self, definition: Definition, embedder: Embedder) -> None:
        self.definition, self.embedder = definition, embedder
        self._languages = tuple(map(language_of, (definition.language, *definition.additional_languages)))
        self._topics: Topics | None = None
        self._fitting = threading.Lock()

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_for(self._languages)

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.definition, self.lexicon)

    @property
    def topics(self) -> Topics:
        with self._fitting:
            if self._topics is None:
                self._topics = Topics(self.definition, self.embedder, self._languages)
            return self._topics

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(self.lexicon.stem, self.forms.words))

    def judge(self, text: str, tokens: Sequence[Token]) -> TopicMatch:
        """What `text`, which is made of `tokens`, is about."""
        words = [token for token in tokens if not token.marks and token.word.isascii()]
        novel = sum(word.stem not in self._stems and word.word.isalpha() for word in words)
        return self.topics.judge(text, novel / (len(words) + 1))

    def parse(self, message: str) -> list[Clause]:
        tokens = tokenize(message, self.lexicon, self.forms.words)
        for before, token in pairwise(tokens):
            # "Thanks, Ada" addresses the assistant, while "to Ada" names someone.
            if token.word == self.definition.name.lower() and before.has("stop", *self.lexicon.acts):
                token.marks, token.name = frozenset({"filler"}), False
        return clauses_of(tokens, self.lexicon)
