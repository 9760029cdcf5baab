"""What a confirmation asks and shows, for comparing a reply with it."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from cuecard.language.grams import has_unspaced
from cuecard.language.reader.forms import FlowForm
from cuecard.language.reader.mentions import Mention, MessageText, same, typed_mentions
from cuecard.language.reader.message import tokenize
from cuecard.language.reader.phrases import Phrase, Stretch, Table, phrases_of, shipped, table_of, words_of
from cuecard.language.wording import wordings


class Confirmation:
    def __init__(self, question: MessageText, form: FlowForm) -> None:
        self.form, self._question, self._lexicon = form, question, question.lexicon
        self._tokens = tokenize(question.text, question.lexicon)
        self.phrases = phrases_of(question.text, shipped())
        self._is_card = question.situation.card is not None
        self.undoes = not self._is_card and any(phrase.has("undo", "undoing") for phrase in self.phrases)
        """It is about undoing something, so "cancel it" may be a yes."""
        self.slot_values = list(_flat(question.situation.slots.values()))

    @cached_property
    def table(self) -> Table:
        """The shipped phrases, with the orders to do this very thing."""
        verbs = {
            word
            for token in self._tokens
            for word in (token.word, *(token.word if has_unspaced(token.word) else ()))
            if self._lexicon.stem(word) in self.form.verbs and _is_imperative(word)
        }
        own = _orders(frozenset(verbs), card=self._is_card)
        return {**shipped(), **own}

    @cached_property
    def _value_stems(self) -> set[str]:
        texts = [value for value in self.slot_values if isinstance(value, str)]
        return {self._lexicon.stem(word) for word, _, _ in words_of(" ".join(texts))}

    @cached_property
    def _stems(self) -> set[str]:
        return self._value_stems | {self._lexicon.stem(w) for phrase in self.phrases for w in phrase.words}

    def picks(self, clause: Stretch) -> bool:
        """Whether a clause names the choice that was offered, and that the reply was read to take."""
        words = (word for phrase in clause.phrases if not phrase.kinds for word in phrase.words)
        return not self._question.situation.picked.isdisjoint(words)

    def may_be_verb(self, phrase: Phrase) -> bool:
        """Whether the question uses these words, and not as a slot's value."""
        return self.uses(phrase) and self._value_stems.isdisjoint(map(self._lexicon.stem, phrase.words))

    def proposes(self, phrase: Phrase) -> bool:
        """Whether to deny these words is to refuse. "Don't renew" agrees to "Cancel the renewal?"."""
        if not self.undoes:
            return self.uses(phrase)
        return any(set(phrase.words) <= set(own.words) for own in self.phrases if own.has("undo", "undoing"))

    def uses(self, phrase: Phrase) -> bool:
        """Whether the question, a slot or the flow's verbs have these words too."""
        stems = map(self._lexicon.stem, phrase.words)
        return all(stem in self._stems or stem in self.form.verbs for stem in stems)

    @cached_property
    def values(self) -> list[Any]:
        """The numbers, times and choices in the question, and the slots' values."""
        mentions = typed_mentions(self._question, self._tokens, self.form)
        return [*self.slot_values, *_flat(self.meanings(mention) for mention in mentions)]

    def meanings(self, mention: Mention) -> list[Any]:
        if mention.kind == "choice":
            return list(_flat(blank.choices.get(mention.value) for blank in self.form.blanks.values()))
        if mention.kind == "number":
            return [mention.value.value]
        return list(mention.value.readings) if mention.kind == "unclear" else [mention.value]

    def shows(self, mention: Mention) -> bool:
        return any(same(meant, value) for meant in self.meanings(mention) for value in self.values)


@lru_cache(maxsize=256)
def _orders(verbs: frozenset[str], *, card: bool) -> Table:
    """An order to cancel may also mean "cancel this request", so it is plain only beside a yes."""
    undoing = {verb for verb in verbs if any(p.has("undo") for p in phrases_of(verb, shipped()))}
    lists = [
        ("agreeable" if verb in undoing else "order", words["verb"].replace("VERB", verb))
        for verb in verbs
        for words in wordings("consent")
    ]
    if card:
        lists += [("order", ",".join(words["accept"])) for words in wordings("shortcuts")]
    return table_of(lists)


def _is_imperative(word: str) -> bool:
    """Whether it is a verb's base form, since "paid it" is no order to pay."""
    import simplemma

    return word.isalpha() and (has_unspaced(word) or simplemma.lemmatize(word, "en") == word)


def _flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, Mapping | list | tuple):
            yield from _flat(value.values() if isinstance(value, Mapping) else value)
        elif isinstance(value, datetime):
            yield from (value, value.date(), value.time())
        elif value is not None and not isinstance(value, bool):
            yield value
