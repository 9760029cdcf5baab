"""The author's words for each flow, slot and answer. They are the reader's only vocabulary of a business."""

import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from cuecard.definition.flows import Action, Collect
from cuecard.definition.model import Definition
from cuecard.definition.slots import Slot
from cuecard.language.embeddings import Embedder
from cuecard.language.names import is_ordinary
from cuecard.language.reader.lexicon import lexicon_for
from cuecard.language.reader.message import NEUTRAL, TURNING, Token, has, is_han, spaced, tokenize
from cuecard.language.reader.topics import Topics
from cuecard.language.wording import language_of

_FIELD = re.compile(r"\{\{?\s*(?:slots\.)?([\w.]+)[^{}]*\}\}?|\{%.*?%\}")
_VALUE = "x1"
"""Stands for a slot's value in a template."""


@dataclass(eq=False)
class Blank:
    """A slot as the customer fills it. Its words are in the singular."""

    name: str
    slot: Slot
    step: Collect | None
    type: str
    takes: str | None
    """`name` or `prose`, if its type or the author's words say which kind of text it takes."""
    title: set[str]
    """The words of its name."""
    hints: set[str]
    """Those and the words of its type, its description and its question."""
    cues: set[str]
    """Words that come straight before its value, in the author's texts or as one end of a journey."""
    choices: dict[tuple[str, ...], str]
    """Each way to name a declared value."""


@dataclass
class FlowForm:
    """A flow's slots, and the words that say nothing more than that the flow is meant."""

    blanks: dict[str, Blank] = field(default_factory=dict)
    verbs: set[str] = field(default_factory=set)
    """The stems that its name, its description and the orders among its examples begin with."""
    purpose: set[str] = field(default_factory=set)
    """The words of its name and description."""
    kinds: set[str] = field(default_factory=set)
    """Those that stand in a list, as in "Order cups, medals or plaques". To name one is to choose."""
    words: set[str] = field(default_factory=set)
    """Those and its examples' words. A denial counts only with its next word: "not find"."""
    confirms: bool = False
    shows: bool = False
    """It only shows something, so a question may ask for it."""


class Knowledge:
    """All that the reader learns from a definition. Each part is built when first used."""

    def __init__(self, definition: Definition, embedder: Embedder) -> None:
        self.definition, self.embedder = definition, embedder
        languages = tuple(map(language_of, (definition.language, *definition.additional_languages)))
        self.lexicon = lexicon_for(languages)
        self._fitting, self._fit = threading.Lock(), cache(lambda: Topics(definition, embedder, languages))
        self._flow, self._foreign = cache(self._build), cache(lambda name: self._blank(name, None, []))
        self.answer_stems = cache(self._answer_stems)

    @property
    def topics(self) -> Topics:
        with self._fitting:
            return self._fit()

    def tokens(self, message: str) -> list[Token]:
        tokens = tokenize(message, self.lexicon, self._spellings)
        for token in tokens[1:]:
            token.name |= token.word in self._names
            # "Thanks, Ada" addresses the assistant, while "to Ada" names someone.
            if token.word == self.definition.name.lower() and token.before.has("stop", *self.lexicon.acts):
                token.marks, token.name = frozenset({"courtesy"}), False
        return tokens

    def form(self, flow: str | None, also: Iterable[str] = ()) -> FlowForm:
        """A flow's form, with `also` the slots of other open flows."""
        form = self._flow(flow) if flow in self.definition.flows else FlowForm()
        more = {name: self._foreign(name) for name in filter(self._settable, also) if name not in form.blanks}
        return replace(form, blanks=form.blanks | more)

    def read(self, *texts: str) -> list[Token]:
        return tokenize("\n".join(texts), self.lexicon)

    @cached_property
    def _spellings(self) -> set[str]:
        """The author's words, to which a mistyped one may be corrected."""
        flows, slots = self.definition.user_flows.values(), self.definition.slots.values()
        texts = [text for flow in flows for text in (flow.description, flow.name or "", *flow.examples)]
        texts += [w for s in slots for own in ([s.description], s.values, *s.synonyms.values()) for w in own]
        texts += [example for response in self.definition.responses.values() for example in response.examples]
        verbs = {flow.name[:size] for flow in flows for size in (1, 2) if flow.name and is_han(flow.name)}
        return verbs.union(re.findall(r"\b[a-z]+", " ".join(text[:1].lower() + text[1:] for text in texts)))

    @cached_property
    def _names(self) -> set[str]:
        """The names in the flows' examples that are no ordinary words, and so are names in lower case too."""
        shown = self.read(*(text for flow in self.definition.user_flows.values() for text in flow.examples))
        return {t.word for t in shown if t.name and not (is_han(t.word) or is_ordinary(t.word))}

    def _answer_stems(self, name: str) -> set[str]:
        texts = [*self.definition.responses[name].examples, *self._templates([name])]
        return _with_characters(token.stem for token in self.read(*texts))

    def _settable(self, name: str) -> bool:
        return name in self.definition.slots and not self.definition.slots[name].controlled

    def _build(self, name: str) -> FlowForm:
        definition, flow = self.definition, self.definition.flows[name]
        steps = {slot: step for slot, step in definition.collects(name).items() if self._settable(slot)}
        named = [node.step.action for _, node in definition.walk(name) if isinstance(node.step, Action)]
        templates = self._templates([*named, *(step.question for step in steps.values())])
        blanks = {slot: self._blank(slot, step, templates) for slot, step in steps.items()}
        about = [flow.description, spaced(name), flow.name or ""]
        about += [words.name for words in flow.translation.values()]
        read, shown = [*map(self.read, (*about, *flow.examples))], self.read(*flow.examples)
        verbs = {verb for at, own in enumerate(read) for verb in _verbs(own, is_title=at < len(about))}
        if len(texts := [blank for blank in blanks.values() if blank.type in ("text", "name")]) == 1:
            # "In a given city" says where the city stands, as an example with a name does.
            named_at = [at for at, t in enumerate(read[0]) if t.base in texts[0].hints and not t.carrier]
            texts[0].cues |= {t.word for at in named_at for t in read[0][:at][-3:] if t.has("preposition")}
            texts[0].cues |= {token.cue for token in shown if token.name or token.code} - {""}
        denials = {f"{token.word} {token.after.word}" for token in shown if token.has(*TURNING)}
        purpose, confirms = words_of(self.read(*about)), any(step.confirms for step in steps.values())
        shows = not confirms and any(has(own[:1], "showing", "what") for own in read)
        kinds = words_of(_listed(read[0]))
        return FlowForm(blanks, verbs, purpose, kinds, purpose | words_of(shown) | denials, confirms, shows)

    def _blank(self, name: str, step: Collect | None, templates: list[str]) -> Blank:
        slot, called = self.definition.slots[name], self.lexicon.slot_words
        kind = slot.item if slot.type == "list" else slot
        title = self.read(spaced(name.rpartition("__")[2]), slot.label or "")
        about = self.read(slot.description, step.description if step else "")
        question = self.read(*(_FIELD.sub(" ", t) for t in self._templates([step.question] if step else [])))
        hints = words_of([*title, *(token for token in (*about, *question) if not token.carrier)])
        hints |= _with_characters(called.get(kind.type, ()))
        hints |= called["people"] if kind.type == "int" and hints & called["headcount"] else set()
        # In a name, though not in a sentence, "to" says which end is meant.
        titled, said = {token.word for token in title}, {token.word for token in (*title, *about)}
        cues = {w for signs, words in self.lexicon.ends if signs & said or words & titled for w in words}
        shown = [_FIELD.sub(lambda f: f" {_VALUE} " * (f[1] == name) or ",", text) for text in templates]
        cues |= {token.cue for token in self.read(*shown) if token.word == _VALUE} - {""}
        # So does the last word of "Who is it for?".
        cues |= {t.word for t in (*about, *question) if t.has("preposition") and t.after.has("stop")}
        choices = {
            tuple(token.base for token in self.read(words.replace("_", " "))): value
            for value in kind.values
            for words in (value, *kind.synonyms.get(value, ()))
        }
        named = {token.base for token in title if not token.carrier}
        words = [{token.base for token in text} for text in (title, about, question)]
        sorts = (sort for own in words for sort in ("name", "prose") if own & called[sort])
        takes = next(sorts, None) if kind.type in ("text", "any") else "name"
        return Blank(name, slot, step, kind.type.replace("any", "text"), takes, named, hints, cues, choices)

    def _templates(self, responses: list[str]) -> list[str]:
        found = filter(None, map(self.definition.responses.get, responses))
        return [text for own in found for v in own.variations for text in (v.source, *v.translation.values())]


def _listed(text: list[Token]) -> list[Token]:
    """The words on each side of a comma or of a word such as "and" or "or", but for an article."""
    words = [token for token in text if not token.has("determiner")]
    joints = [
        at
        for at, token in enumerate(words[1:-1], 1)
        if token.has("joiner", "qualifier") or token.word in ",、"
    ]
    return [words[at + step] for at in joints for step in (-1, 1)]


def _verbs(text: list[Token], *, is_title: bool) -> set[str]:
    """The verb that a title or an order begins with. In "make a booking" the noun is the verb."""
    skipped = ("light", "determiner") if is_title else ("frame", "request", "courtesy")
    first = [token for token in text if not token.has(*skipped)][:1]
    barred = ("small", "preposition") if is_title else ("small", "inquiry", "asking", *NEUTRAL, *TURNING)
    stems = {token.stem for token in first if not (token.value or token.has(*barred))}
    return stems | {stem[0] for stem in stems if is_han(stem)}


def words_of(tokens: Iterable[Token]) -> set[str]:
    return _with_characters(t.base for t in tokens if not (t.value or t.has("stop", *TURNING)))


def _with_characters(words: Iterable[str]) -> set[str]:
    """A segmenter cuts the same Chinese in different ways."""
    return {part for word in words for part in (word, *(word if is_han(word) else ()))}


def is_among(word: str, known: set[str]) -> bool:
    """Whether the author has the word, or each character of a Chinese one."""
    return word in known or (bool(is_han(word)) and known.issuperset(word))
