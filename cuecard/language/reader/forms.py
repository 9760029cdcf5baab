"""What a definition says about each flow's words and slots, in the shape that the reader needs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from cuecard.definition.flows import Action, Collect
from cuecard.definition.model import Definition
from cuecard.definition.slots import Slot
from cuecard.language.numerals import fold
from cuecard.language.reader.lexicon import Lexicon
from cuecard.language.reader.message import Token, tokenize

_FIELD = re.compile(r"\{\{?\s*(?:slots\.)?([\w.]+)([^{}]*)\}\}?|\{%.*?%\}")
_PLACE = "zzvalue"
_ROLES: dict[str, tuple[str, ...]] = {"text": ("person", "place", "title", "code", "prose")} | dict.fromkeys(
    ("int", "float", "categorical"), ("money", "count")
)


def spaced(name: str) -> str:
    """`check_balance` or `CheckBalance` as words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower()


@dataclass(eq=False)
class Blank:
    """A slot as the customer fills it."""

    name: str
    slot: Slot
    step: Collect | None
    roles: set[str] = field(default_factory=set)
    cues: dict[str, float] = field(default_factory=dict)
    """Words that come straight before its value, and how strongly each points to it."""
    learned: set[str] = field(default_factory=set)
    """The cues that the author's own examples and replies use."""
    against: set[str] = field(default_factory=set)
    """Words that point to the other end, as "from" does for a destination."""
    hints: set[str] = field(default_factory=set)
    """Stems that stand near its value."""
    title: list[str] = field(default_factory=list)
    """The stems of its name."""
    choices: dict[tuple[str, ...], str] = field(default_factory=dict)
    """The words, in the singular, of each way to name a declared value."""

    @property
    def type(self) -> str:
        kind = self.slot.item.type if self.slot.type == "list" else self.slot.type
        return "text" if kind == "any" else kind


@dataclass
class FlowForm:
    """A flow's slots, and the words that say nothing more than that the flow is meant."""

    blanks: dict[str, Blank] = field(default_factory=dict)
    verbs: set[str] = field(default_factory=set)
    """The first stem of its name and of its description."""
    purpose: set[str] = field(default_factory=set)
    """All stems of its name and description."""
    own: set[str] = field(default_factory=set)
    """Those and the stems of its examples."""
    stems: set[str] = field(default_factory=set)
    """Those and the stems of its slots and questions."""

    obtains: bool = False
    """To want the thing that it names is to ask for it: "I need a taxi"."""

    @property
    def confirms(self) -> bool:
        return any(blank.step and blank.step.confirms for blank in self.blanks.values())

    @cached_property
    def characters(self) -> set[str]:
        """Its stems, and each character of the Chinese ones."""
        return self.stems | {character for stem in self.stems if not stem.isascii() for character in stem}

    def knows(self, token: Token, lexicon: Lexicon) -> bool:
        return token.stem in self.stems or (
            not token.name and lexicon.spelled_from(token.word, self.characters)
        )


class Forms:
    """Builds each form when it is first needed. A race only builds one twice."""

    def __init__(self, definition: Definition, lexicon: Lexicon) -> None:
        self._definition, self._lexicon = definition, lexicon
        self._forms: dict[str | None, FlowForm] = {None: FlowForm()}
        self._blanks: dict[str, Blank] = {}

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
        if flow not in self._forms:
            assert flow
            self._forms[flow] = self._build(flow)
        form = self._forms[flow]
        more = {name: self._bare(name) for name in also if name not in form.blanks and self._settable(name)}
        return replace(form, blanks=form.blanks | more) if more else form

    def _settable(self, name: str) -> bool:
        return name in self._definition.slots and not self._definition.slots[name].controlled

    def _bare(self, name: str) -> Blank:
        if name not in self._blanks:
            self._blanks[name] = self._blank(name, None, [])
        return self._blanks[name]

    def _build(self, name: str) -> FlowForm:
        definition, flow = self._definition, self._definition.flows[name]
        steps = {slot: step for slot, step in definition.collects(name).items() if self._settable(slot)}
        named = [node.step.action for _, node in definition.walk(name) if isinstance(node.step, Action)]
        templates = self._sources([*named, *(step.question for step in steps.values())])
        blanks = {slot: self._blank(slot, step, templates) for slot, step in steps.items()}
        examples = [self._tokens(example) for example in flow.examples]
        texts = [blank for blank in blanks.values() if blank.type == "text"]
        for tokens in examples if len(texts) == 1 else ():
            for cue in filter(None, (_cue(tokens, at) for at, token in enumerate(tokens) if token.name)):
                texts[0].cues[cue] = max(texts[0].cues.get(cue, 0), 1)
                texts[0].learned.add(cue)
        titles = [spaced(name), flow.name or "", *(words.name for words in flow.translation.values())]
        purpose = self._stems(flow.description, *titles)
        values = {word for blank in blanks.values() for words in blank.choices for word in words}
        plain = [t for tokens in examples for t in tokens if self._lexicon.singular(t.word) not in values]
        own = purpose | set(_stems(plain))
        about = [blank.hints for blank in blanks.values() if blank.slot.type != "bool"]
        openings = [self._tokens(text)[:1] for text in (flow.description, *titles)]
        verbs = {stem for tokens in openings for stem in _stems(tokens)}
        form = FlowForm(blanks, verbs, purpose, own, own.union(*about))
        form.obtains = any(
            token.stem in self._lexicon.obtaining or token.word in self._lexicon.obtaining
            for tokens in openings
            for token in tokens
        )
        if not form.confirms:
            form.stems |= self._lexicon.viewing
            form.verbs = verbs or self._lexicon.viewing
        elif verbs & self._lexicon.acquiring:
            form.verbs = verbs | self._lexicon.acquiring
            form.stems |= self._lexicon.acquiring
        elif not verbs:
            form.verbs = set(list(_stems(self._tokens(titles[0])))[:1])
        return form

    def _blank(self, name: str, step: Collect | None, templates: list[str]) -> Blank:
        slot, lexicon = self._definition.slots[name], self._lexicon
        blank = Blank(name, slot, step)
        title = f"{spaced(name)} {slot.label or ''}"
        questions = [_FIELD.sub(" ", text) for text in self._sources([step.question] if step else [])]
        about = [title, slot.description, step.description if step else ""]
        blank.title = [token.stem for token in self._tokens(title)]
        blank.hints = self._stems(*about, *questions) | set(blank.title)
        blank.roles = self._roles(blank, about, questions)
        for role in (lexicon.roles[role] for role in blank.roles):
            blank.hints |= set(map(lexicon.stem, role.near))
            for cue in role.before:
                blank.cues[cue] = blank.cues.get(cue, 0) + 2 / lexicon.cues[cue]
        blank.learned = {cue for text in templates for cue in self._cues_in(text, blank)}
        for cue in blank.learned:
            blank.cues[cue] = blank.cues.get(cue, 0) + 1
        starts, ends = lexicon.roles["start"].before, lexicon.roles["end"].before
        if starts.isdisjoint(blank.cues) != ends.isdisjoint(blank.cues):
            blank.against = starts if starts.isdisjoint(blank.cues) else ends
        kind = slot.item if slot.type == "list" else slot
        for value in kind.values:
            for words in (value, *kind.synonyms.get(value, ())):
                tokens = self._tokens(words.replace("_", " "))
                blank.choices[tuple(lexicon.singular(token.word) for token in tokens)] = value
        return blank

    def _roles(self, blank: Blank, about: list[str], questions: list[str]) -> set[str]:
        """The roles whose signs are in a slot's name, its description or the opening of its question."""
        words = [[token.word for token in self._tokens(text)] for text in about]
        openings = [[token.word for token in self._tokens(text)][:3] for text in questions]
        found = {
            "".join(text[at : at + size])
            for text in (*words, *openings)
            for at in range(len(text))
            for size in (1, 2)
        }
        chinese = "".join(
            character for character in fold("".join(about + questions)) if not character.isascii()
        )
        roles = {
            name
            for name, role in self._lexicon.roles.items()
            if role.signs & found or any(sign in chinese for sign in role.signs)
        }
        # In a name, though not in a sentence, "to" says which end is meant.
        roles |= {name for name in ("start", "end") if self._lexicon.roles[name].before & set(words[0])}
        roles &= {"start", "end", *_ROLES.get(blank.type, ())}
        # "The name of the recipient" is a person, while `recipient_address` is an address.
        named = {role for role in ("prose", "code") if self._lexicon.roles[role].signs.intersection(words[0])}
        return roles - {"title", "prose", "code"} if roles & {"person", "place"} and not named else roles

    def _cues_in(self, template: str, blank: Blank) -> Iterator[str]:
        """The words before a slot's value in one of the flow's own replies."""
        if blank.name not in template:
            return
        if any(found[1] == blank.name and "money" in found[2] for found in _FIELD.finditer(template)):
            blank.roles.add("money")
        tokens = self._tokens(
            _FIELD.sub(lambda found: f" {_PLACE} " if found[1] == blank.name else ",", template)
        )
        yield from filter(None, (_cue(tokens, at) for at, token in enumerate(tokens) if token.word == _PLACE))

    def _sources(self, responses: list[str]) -> list[str]:
        found = (self._definition.responses.get(name) for name in responses)
        variations = [variation for response in found if response for variation in response.variations]
        return [
            text for variation in variations for text in (variation.source, *variation.translation.values())
        ]

    def _tokens(self, text: str) -> list[Token]:
        return tokenize(text, self._lexicon)

    def _stems(self, *texts: str) -> set[str]:
        return {stem for text in texts for stem in _stems(self._tokens(text))}


def _stems(tokens: list[Token]) -> Iterator[str]:
    """Names, numbers and relatives in an author's text stand for values, so they are not the flow's words."""
    for token in tokens:
        if not (token.carrier or token.name or token.has("relation") or token.word[0].isdigit()):
            yield token.stem


def _cue(tokens: list[Token], at: int) -> str:
    before = next((token for token in reversed(tokens[:at]) if not token.has("determiner")), None)
    return "" if before is None or before.name or before.has("stop") else before.phrase
