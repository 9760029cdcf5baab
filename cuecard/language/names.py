"""Finds the names of people, places, businesses and products in a text.

Without a trained pipeline, a name is known by its form: capitals in English, and in Chinese the tags
of a dictionary segmenter, surnames and endings such as 酒店.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase
from typing import TYPE_CHECKING

from cuecard.core.errors import DefinitionError, Problem
from cuecard.language.grams import UNSPACED, has_unspaced
from cuecard.language.numerals import babel_locale
from cuecard.language.sentences import STOPS
from cuecard.language.wording import has_grammar, language_of, wording

if TYPE_CHECKING:
    from spacy.language import Language

HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{UNSPACED}]+(?:['’-][^\W_{UNSPACED}]+)*|&")
_CHINESE = re.compile(f"[{HAN}]+")
# A title in book marks, or a branch in brackets after its chain's name.
_MARKED = re.compile(rf"(?<=《)[^《》]{{1,40}}(?=》)|(?<=[{HAN}][(（])[{HAN}]{{2,12}}店(?=[)）])")
_SENTENCE_MARKS = frozenset(f"{STOPS}:;\n：；|")
# Entities of these labels are numbers and times, which have readers of their own.
_NOT_NAMES = frozenset({"CARDINAL", "ORDINAL", "QUANTITY", "PERCENT", "MONEY", "DATE", "TIME"})
_LONGEST_CHINESE_NAME = 6  # in words

_LONGEST_LY_NAME = 7  # "Beverly"; longer words in -ly are adverbs
_MISSPELT_LENGTHS = range(5, 20)  # A shorter word is one slip away from too many.

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Name:
    """A name and its place in a text."""

    start: int
    end: int
    text: str


def find_names(
    text: str,
    locale: str = "en",
    pipeline: str | None = None,
    *,
    known: Callable[[Name], bool] = lambda name: False,
) -> list[Name]:
    """The names in `text`, in order: the entities of the trained spaCy `pipeline`, if one is named.

    Names that `known` accepts are left out, which spares loading spaCy when all are accounted for.
    """

    def unknown(spans: Iterator[Span]) -> list[Name]:
        return [name for start, end in spans if not known(name := Name(start, end, text[start:end]))]

    if pipeline:
        entities = _trained(pipeline)(text).ents
        return unknown((e.start_char, e.end_char) for e in entities if e.label_ not in _NOT_NAMES)
    if not has_grammar(locale):
        return unknown(_capitalised_inside(text, locale))
    names = unknown(span for run in unknown(_capitalised(text, locale)) for span in _trim(run))
    if _CHINESE.search(text):
        names += unknown(_chinese(text))
    return sorted(names, key=lambda name: name.start)


@cache
def word_set(locale: str, key: str, topic: str = "names") -> frozenset[str]:
    """One of the word lists of a language's data."""
    return frozenset(wording(locale, topic)[key].split())


def lemma(word: str) -> str:
    """The dictionary form of a lower-case English word."""
    import simplemma

    return simplemma.lemmatize(word, "en").lower() if not has_unspaced(word) and word.isalpha() else word


def is_ordinary(word: str) -> bool:
    """Whether the English dictionary has this word without a capital."""
    import simplemma

    parts = _stem(word).split("-")
    if len(word) > _LONGEST_LY_NAME and word.endswith("ly"):
        return simplemma.is_known(word, "en")
    return all(p and simplemma.is_known(p, "en") and simplemma.lemmatize(p, "en").islower() for p in parts)


def is_misspelt(word: str) -> bool:
    """Whether an ordinary word is one slip away: a letter too many, too few or out of turn."""
    if len(word) not in _MISSPELT_LENGTHS:
        return False
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))]
    slips = [head + tail[1:] for head, tail in cuts] + [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    slips += [head + letter + tail for head, tail in cuts for letter in ascii_lowercase]
    return any(map(is_ordinary, slips))


def opens_sentence(text: str, start: int) -> bool:
    """Whether the word at `start` would have a capital whatever it is."""
    for at in range(start - 1, -1, -1):
        if text[at] in _SENTENCE_MARKS or ord(text[at]) > 0x2600:  # an emoji also ends a sentence
            before = _WORD.findall(text[max(0, at - 6) : at])
            return not (text[at] == "." and before and before[-1].lower() in word_set("en", "abbreviations"))
        if text[at].isalnum() or text[at] == ",":
            return False
    return True


def segment(text: str) -> list[tuple[int, int, str]]:
    """The start, end and part-of-speech tag of each word of a Chinese text."""
    import rjieba

    words, at = [], 0
    for word, tag in rjieba.tag(text):
        end = at + len(word)
        if tag.startswith("nr") and len(word) > 2 and word[-1] in word_set("zh", "trailing"):
            words += [(at, end - 1, tag), (end - 1, end, "v")]
        else:
            words.append((at, end, tag))
        at = end
    return words


@cache
def _blank() -> Language:
    import spacy

    return spacy.blank("en")


@cache
def _trained(pipeline: str) -> Language:
    import spacy

    try:
        return spacy.load(pipeline)
    except OSError as error:
        fix = "Install it (see https://spacy.io/models; conda-forge has them too), or name no pipeline."
        raise DefinitionError([Problem(f"The spaCy pipeline '{pipeline}' is not installed.", fix)]) from error


def _stem(word: str) -> str:
    return re.split("['’]", word.lower())[0]


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Capitalised words that follow one another, with the joining words between them."""
    joiners = word_set("en", "joiners")
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        capital = word[0] != word[0].lower() and _stem(word[0]) != "i" and word[0][-2:] not in ("'t", "’t")
        if run and (text[run[-1].end() : word.start()] != " " or not (capital or word[0] in joiners)):
            yield run
            run = []
        if capital or (run and word[0] in joiners):
            run.append(word)
    if run:
        yield run


def _capitalised(text: str, locale: str) -> Iterator[Span]:
    openers, joiners = word_set("en", "openers"), word_set("en", "joiners")
    generic = word_set("en", "generic") | word_set(language_of(locale), "generic")
    for run in _runs(text):
        start = run[0].start()
        first = opens_sentence(text, start)
        clause = first or text[max(0, start - 2) : start].strip() in (",", "(", '"', "“", "-", "—")
        skip = generic | openers if clause else generic
        words = [word for word in run if word[0] not in joiners]
        kept = next((at for at, word in enumerate(words) if _stem(word[0]) not in skip), len(words))
        words = words[kept:]
        if not words or (len(words) == 1 and len(words[0][0]) == 1):
            continue
        if first and not kept and len(words) == 1 and not _opens_as_name(words[0], text):
            continue
        yield words[0].start(), words[-1].end()


def _capitalised_inside(text: str, locale: str) -> Iterator[Span]:
    """With no dictionary, only a capital that nothing else explains marks a name."""
    from babel.units import format_unit

    # CLDR's "2 Stunden" shows a language that gives every noun a capital.
    if any(map(str.isupper, format_unit(2, "duration-hour", "long", locale=babel_locale(locale)))):
        return
    for run in _runs(text):
        is_first = opens_sentence(text, run[0].start()) and not has_unspaced(text[: run[0].start()][-1:])
        is_quoted = text[: run[0].start()].rstrip()[-1:] in tuple('¿¡«„“"(')
        words = [word for word in run[is_first or is_quoted :] if word[0] != word[0].lower()]
        if words and words[-1].end() - words[0].start() > 1:
            yield words[0].start(), words[-1].end()


def _opens_as_name(word: re.Match[str], text: str) -> bool:
    """Whether a sentence's first word is a name. "Bob" can be either, and is one as the subject."""
    import simplemma

    if not is_ordinary(word[0]):
        return True
    following = text[word.end() : word.end() + 12].split()[:1]
    return (
        word_set("en", "predicates").issuperset(following or "-")
        and simplemma.lemmatize(word[0], "en").istitle()
    )


def _trim(run: Name) -> Iterator[Span]:
    """A run without its possessive ending; nothing if it is only numbers or stressed function words."""
    tokens = list(_blank().tokenizer(run.text))
    while tokens and tokens[-1].is_stop and tokens[-1].text[0] in "'’":
        tokens.pop()
    # "Will" is a name, but "NOT" is only emphasis.
    if not all((token.is_stop and token.is_upper) or token.like_num or token.is_punct for token in tokens):
        yield run.start, run.start + tokens[-1].idx + len(tokens[-1])


def _chinese(text: str) -> Iterator[Span]:
    spans = [marked.span() for marked in _MARKED.finditer(text)]
    for stretch in _CHINESE.finditer(text):
        spans += [(stretch.start() + a, stretch.start() + b) for a, b in _chinese_stretch(stretch[0])]
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return iter(merged)


def _chinese_stretch(text: str) -> Iterator[Span]:
    """Names in a stretch of Chinese without punctuation. They may overlap."""
    openers, generic = word_set("zh", "openers"), word_set("zh", "generic")
    words = segment(text)
    for at, (start, end, tag) in enumerate(words):
        word = text[start:end]
        if word in generic or word[:2] in generic or word[-1] in openers:
            continue
        if word[-2:] in word_set("zh", "titles") and end > 2 and text[end - 3] in word_set("zh", "surnames"):
            yield end - 3, end
        elif _tagged_as_name(word, tag):
            yield start, end
        if _is_whole_place(word):
            yield start, end
        elif (first := _place_start(text, words, at)) is not None:
            yield first, end


def _tagged_as_name(word: str, tag: str) -> bool:
    """Whether the segmenter's tag for a person, a place or a business can be believed."""
    if len(word) < 2:
        return False
    if tag.startswith("nr"):
        foreign = tag == "nrt" and len(word) > 2
        return foreign or not word_set("zh", "surnames").isdisjoint((word[0], word[:2]))
    return tag in ("ns", "nt", "nz") and word not in word_set("zh", "endings")


def _is_whole_place(word: str) -> bool:
    """Whether one word has both a name and its ending, such as 酒店."""
    if len(word) > 1 and word.endswith(tuple(word_set("zh", "landmarks"))):
        return True
    return len(word) > 4 and any(word[2:].endswith(end) for end in word_set("zh", "endings") if len(end) > 1)


def _place_start(text: str, words: list[tuple[int, int, str]], at: int) -> int | None:
    """Where the name of several words begins, if the word numbered `at` is the ending of one."""
    word, landmarks = text[words[at][0] : words[at][1]], word_set("zh", "landmarks")
    if not word.endswith((*word_set("zh", "endings"), *landmarks)):
        return None
    first = at
    while first and at - first < _LONGEST_CHINESE_NAME:
        start, end, tag = words[first - 1]
        if text[start:end] in word_set("zh", "openers") or tag[0] in "rupcyq":
            break
        first -= 1
    named = any(
        word in landmarks or _distinctive(text[start:end], tag) for start, end, tag in words[first:at]
    )
    return words[first][0] if named else None


def _distinctive(word: str, tag: str) -> bool:
    """Whether a word before an ending such as 酒店 names one hotel rather than a kind of hotel."""
    import rjieba

    if len(word) == 1:
        return tag[0] not in "vmdaf"
    return tag[:2] in ("nr", "ns", "nt", "nz") or (tag == "n" and not rjieba.has_word(word))
