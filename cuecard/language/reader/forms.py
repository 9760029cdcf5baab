"""The author's words for each flow, slot and answer. They are the reader's only vocabulary of a business."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from cuecard.definition.flows import Action, Collect
from cuecard.definition.model import Definition
from cuecard.definition.slots import Slot
from cuecard.language.reader.lexicon import Lexicon
from cuecard.language.reader.message import TURNING, Token, has, tokenize

_FIELD = re.compile(r"\{\{?\s*(?:slots\.)?([\w.]+)[^{}]*\}\}?|\{%.*?%\}")
_PLACE = "zzvalue"


def spaced(name: str) -> str:
    """`check_balance` or `CheckBalance` as words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower()


@dataclass(eq=False)
class Blank:
    """A slot as the customer fills it. Its words are in the singular."""

    name: str
    slot: Slot
    step: Collect | None
    title: set[str]
    """The words of its name."""
    hints: set[str]
    """Those and the words of its description and its question."""
    learned: set[str]
    """Words that come straight before its value in the author's examples and replies."""
    ends: set[str]
    """Words like "from", if it is one end of a journey or a period."""
    choices: dict[tuple[str, ...], str]
    """Each way to name a declared value."""

    @property
    def is_forced(self) -> bool:
        return bool(self.step and self.step.force_slot_filling)

    @property
    def type(self) -> str:
        kind = self.slot.item.type if self.slot.type == "list" else self.slot.type
        return "text" if kind == "any" else kind


@dataclass
class FlowForm:
    """A flow's slots, and the words that say nothing more than that the flow is meant."""

    blanks: dict[str, Blank] = field(default_factory=dict)
    verbs: set[str] = field(default_factory=set)
    """The stems that its name, its description and the orders among its examples begin with."""
    words: set[str] = field(default_factory=set)
    """The words of its name, description and examples, in the singular, and each Chinese character."""
    purpose: set[str] = field(default_factory=set)
    """Those of its name and description."""
    turned: set[tuple[str, str]] = field(default_factory=set)
    """Each "not" or its like in an example, with the next word, as in "I can't find my card"."""
    examples: list[set[str]] = field(default_factory=list)
    """The words that count in each example."""
    has_codes: bool = False
    """An example has an id in it."""

    @property
    def confirms(self) -> bool:
        return any(blank.step and blank.step.confirms for blank in self.blanks.values())


class Forms:
    """Builds each form when it is first needed. A race only builds one twice."""

    def __init__(self, definition: Definition, lexicon: Lexicon) -> None:
        self._definition, self._lexicon = definition, lexicon
        self._forms: dict[str | None, FlowForm] = {None: FlowForm()}
        self._blanks: dict[str, Blank] = {}
        self._answers: dict[str, set[str]] = {}

    @cached_property
    def words(self) -> set[str]:
        """The author's words, to which a mistyped one may be corrected."""
        definition, texts = self._definition, list[str]()
        for flow in definition.user_flows.values():
            texts += [flow.description, flow.name or "", *flow.examples]
        for slot in definition.slots.values():
            texts += [slot.description, *slot.values, *(w for words in slot.synonyms.values() for w in words)]
        texts += [example for response in definition.responses.values() for example in response.examples]
        names = [flow.name or "" for flow in definition.user_flows.values()]
        verbs = {name[:size] for name in names for size in (1, 2) if not name.isascii()}
        return verbs.union(re.findall(r"\b[a-z]+", " ".join(text[:1].lower() + text[1:] for text in texts)))

    def of(self, flow: str | None, also: Iterable[str] = ()) -> FlowForm:
        """The form of a flow, with `also` the slots of other open flows."""
        flow = flow if flow in self._definition.flows else None
        if flow and flow not in self._forms:
            self._forms[flow] = self._build(flow)
        form = self._forms[flow]
        more = [name for name in also if name not in form.blanks and self._settable(name)]
        self._blanks |= {name: self._blank(name, None, []) for name in more if name not in self._blanks}
        return replace(form, blanks=form.blanks | {name: self._blanks[name] for name in more})

    def after(self, said: str, form: FlowForm) -> FlowForm:
        """The form with the words of the question just put, which an answer may repeat."""
        return replace(
            form, words=form.words | self._words(t for t in self._tokens(said) if not _is_value(t))
        )

    def of_answer(self, name: str) -> set[str]:
        """The stems of a response's examples and text, and each character of the Chinese ones."""
        if name not in self._answers:
            texts = [*self._definition.responses[name].examples, *self._sources([name])]
            self._answers[name] = _with_characters(t.stem for text in texts for t in self._tokens(text))
        return self._answers[name]

    def _settable(self, name: str) -> bool:
        return name in self._definition.slots and not self._definition.slots[name].controlled

    def _build(self, name: str) -> FlowForm:
        definition, flow = self._definition, self._definition.flows[name]
        steps = {slot: step for slot, step in definition.collects(name).items() if self._settable(slot)}
        named = [node.step.action for _, node in definition.walk(name) if isinstance(node.step, Action)]
        templates = self._sources([*named, *(step.question for step in steps.values())])
        blanks = {slot: self._blank(slot, step, templates) for slot, step in steps.items()}
        titles = [spaced(name), flow.name or "", *(words.name for words in flow.translation.values())]
        return self._form(blanks, [flow.description, *titles], flow.examples)

    def _form(self, blanks: dict[str, Blank], about: list[str], examples: list[str]) -> FlowForm:
        own, shown = [*map(self._tokens, about)], [*map(self._tokens, examples)]
        form = FlowForm(blanks, set[str]().union(*map(_verbs, own)))
        form.words = self._words(t for tokens in (*own, *shown) for t in tokens if not _is_value(t))
        form.purpose = self._words(t for tokens in own for t in tokens)
        declared = {word for blank in blanks.values() for words in blank.choices for word in words}
        for tokens in shown:
            _learn(form, tokens)
            words = [t for t in tokens if not (t.carrier or _is_value(t))]
            form.examples.append({t.stem for t in words if self._lexicon.singular(t.word) not in declared})
        return form

    def _blank(self, name: str, step: Collect | None, templates: list[str]) -> Blank:
        slot, singular = self._definition.slots[name], self._lexicon.singular
        title = self._tokens(f"{spaced(name.rpartition('__')[2])} , {slot.label or ''}")
        about = self._tokens(f"{slot.description} , {step.description if step else ''}")
        question = self._tokens(_FIELD.sub(" ", " ".join(self._sources([step.question] if step else []))))
        titled, said = {token.word for token in title}, {token.word for token in (*title, *about)}
        # In a name, though not in a sentence, "to" says which end is meant.
        ends = {
            word for signs, words in self._lexicon.ends if signs & said or words & titled for word in words
        }
        hints = self._words([*title, *(token for token in (*about, *question) if not token.carrier)])
        hints |= {"name"} if slot.type == "name" else set()
        learned = {cue for text in templates if name in text for cue in self._cues_in(text, name)}
        named = {singular(token.word) for token in title if not token.carrier}
        return Blank(name, slot, step, named, hints, learned, ends, self._choices(slot))

    def _choices(self, slot: Slot) -> dict[tuple[str, ...], str]:
        kind = slot.item if slot.type == "list" else slot
        return {
            tuple(self._lexicon.singular(t.word) for t in self._tokens(words.replace("_", " "))): value
            for value in kind.values
            for words in (value, *kind.synonyms.get(value, ()))
        }

    def _cues_in(self, template: str, slot: str) -> Iterator[str]:
        tokens = self._tokens(_FIELD.sub(lambda found: f" {_PLACE} " if found[1] == slot else ",", template))
        return filter(None, (cue_at(tokens, at) for at, token in enumerate(tokens) if token.word == _PLACE))

    def _sources(self, responses: list[str]) -> list[str]:
        found = (self._definition.responses.get(name) for name in responses)
        variations = [variation for response in found if response for variation in response.variations]
        return [text for each in variations for text in (each.source, *each.translation.values())]

    def _tokens(self, text: str) -> list[Token]:
        return tokenize(text, self._lexicon)

    def _words(self, tokens: Iterable[Token]) -> set[str]:
        return _with_characters(self._lexicon.singular(t.word) for t in tokens if not t.has("stop", *TURNING))


def _verbs(text: list[Token]) -> set[str]:
    """The verb that a name or a description begins with. In "make a booking" the noun is the verb."""
    first = [token for token in text if not token.carrier][:1] if has(text[:1], "light") else text[:1]
    first = [token for token in first if not token.has("small", "preposition")]
    return {t.stem for t in first} | {t.word[0] for t in first if not t.word.isascii()}


def _learn(form: FlowForm, example: list[Token]) -> None:
    """Take from an example its verb, its denials, and what stands before a name."""
    form.turned |= {(a.word, b.word) for a, b in pairwise(example) if a.has(*TURNING)}
    form.has_codes |= any(map(is_code, example))
    first = [token for token in example if not token.has("frame", "request", "courtesy")][:1]
    form.verbs |= {
        token.stem
        for token in first
        if not (token.carrier or token.has("inquiry", "asking", *TURNING) or _is_value(token))
    }
    texts = [blank for blank in form.blanks.values() if blank.type == "text"]
    if len(texts) == 1:
        texts[0].learned |= {cue_at(example, at) for at, token in enumerate(example) if token.name} - {""}


def _with_characters(words: Iterable[str]) -> set[str]:
    """A segmenter cuts the same Chinese in different ways."""
    return {part for word in words for part in (word, *(() if word.isascii() else word))}


def _is_value(token: Token) -> bool:
    return token.name or token.has("relation") or token.word[0].isdigit() or is_code(token)


def is_code(token: Token) -> bool:
    """Whether it is an id or an email address."""
    return "@" in token.word or (any(map(str.isdigit, token.word)) and any(map(str.isalpha, token.word)))


def cue_at(tokens: Sequence[Token], at: int) -> str:
    """The word before a value, articles aside."""
    before = next((t for t in reversed(tokens[:at]) if not t.has("determiner") and t.word != "your"), None)
    return "" if before is None or before.name or before.has("stop") else before.word
