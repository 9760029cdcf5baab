"""The names of a reply that the evidence does not support."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile

from cuecard.language.evidence import Evidence
from cuecard.language.facts import Fact, blank, tokens
from cuecard.language.grams import has_unspaced
from cuecard.language.names import (
    HAN,
    Name,
    find_names,
    is_misspelt,
    is_ordinary,
    lemma,
    opens_sentence,
    segment,
    word_set,
)
from cuecard.language.numerals import fold
from cuecard.language.wording import has_grammar
from cuecard.tools.checks.reading import REACH, ParsedReply, Span, cue

_CHINESE = re.compile(f"[{HAN}]+")
_NEXT_WORD = re.compile(r"""[\s"'“‘*]+([a-z]+)\b""")
_LIST_MARK = re.compile(r"、|, ?")
_SHORT_WORD = 3
_LONGEST_NAME = 12  # in words


def unsupported_names(reading: ParsedReply, evidence: Evidence, pipeline: str | None) -> list[Fact]:
    """Names known by their form or by a trained pipeline, and those known by their place in the sentence."""
    text = reading.text
    chinese = has_grammar(evidence.locale) and bool(_CHINESE.search(text))
    quoted = list(_quoted_values(reading, evidence)) if chinese else []
    rest = blank(text, [*reading.facts, *quoted])
    known = partial(_known, text, evidence)
    spans = [(name.start, name.end) for name in find_names(rest, evidence.locale, known=known)]
    taken = {at for start, end in spans for at in range(start, end)}
    more = set(_chinese_values(reading, evidence, rest, quoted) if chinese else _called(reading, evidence))
    if pipeline:
        # A small pipeline misses names that their form gives away, so its entities only add to those.
        entities = find_names(text, evidence.locale, pipeline, known=known)
        more.update((name.start, name.end) for name in entities if rest[name.start : name.end].strip("¤"))
    spans += [span for span in more if taken.isdisjoint(range(*span))]
    return [Fact("name", start, end, text[start:end]) for start, end in spans]


def _known(text: str, evidence: Evidence, name: Name) -> bool:
    phrase = re.sub(r"['’]s$", "", name.text)
    if evidence.says(phrase) or evidence.spells(phrase):
        return True
    if _CHINESE.search(phrase):
        return False
    words = phrase.split()
    if len(words) == 1 and phrase.isupper() and _abbreviates(phrase, evidence):
        return True
    if (_is_heading(text, name) or (phrase.isupper() and len(phrase) > 3)) and all(map(is_ordinary, words)):
        return True
    # The capital of "Paying Mia" says nothing, but "Central Station" is not any station.
    if len(words) > 1 and opens_sentence(text, name.start) and is_ordinary(words[0]):
        rest = " ".join(words[1:])
        if evidence.lists(rest) or (evidence.says(rest) and not all(map(is_ordinary, words[1:]))):
            return True
        # Nor does that of "Members of the Trail Club", where small words set a whole name apart.
        named = list(dropwhile(str.islower, words[1:]))
        if 1 < len(named) < len(words) - 1 and evidence.says(" ".join(named)):
            return True
    # The last value of the run may go on in lower case, as titles often do.
    after = tokens(text[name.end : name.end + REACH]) if len(words) > 1 else []
    return len(words) <= _LONGEST_NAME and _composed(tokens(phrase), after, evidence)


def _composed(words: list[str], after: list[str], evidence: Evidence) -> bool:
    """Whether a name is whole values and names of fields in a row: a city and a team, "Savings Account"."""
    free = word_set("en", "joiners") | word_set("en", "generic") | word_set("en", "filler")
    reached, longer = {0}, words + after
    for start, word in enumerate(words):
        if start in reached:
            ends = range(start + 1, len(longer) + 1)
            reached.update(end for end in ends if evidence.lists(" ".join(longer[start:end])))
            singular = word.removesuffix("s")
            if word in free or any(source.key_words & {word, singular} for source in evidence.sources):
                reached.add(start + 1)
    if max(reached) >= len(words):
        return True
    return len(words) == 1 and any(lemma(words[0]) in source.lemmas for source in evidence.sources)


def _abbreviates(letters: str, evidence: Evidence) -> bool:
    """Whether these are the initials of a value. A third letter may be for "city" or an airport."""
    if not (letters.isalpha() and 2 <= len(letters) <= 5):
        return False
    words = [rf"{letter}\w+ " for letter in letters.lower()]
    initials = re.compile(rf"\n {''.join(words[:-1])}(?:{words[-1]}){'?' if len(words) == 3 else ''}\n")
    return any(initials.search(source.words) for source in evidence.sources)


def _is_heading(text: str, name: Name) -> bool:
    """Title case that is layout: "**Next Steps:**" or "## Order Summary"."""
    before = text[max(0, name.start - REACH) : name.start].rpartition("\n")[2]
    labels = text[name.end : name.end + 3].lstrip("*").startswith(":")
    return before.startswith("#") or (labels and not any(word.islower() for word in before.split()))


def _called(reading: ParsedReply, evidence: Evidence) -> Iterator[Span]:
    """A name without a capital, where no dictionary has it or after words such as "is called"."""
    for match in cue("before_names").finditer(reading.folded):
        word = _NEXT_WORD.match(reading.text, match.end())
        if word and len(word[1]) > _SHORT_WORD and not evidence.says(word[1]) and _is_odd(word[1]):
            yield word.span(1)
    for match in cue("naming").finditer(reading.folded):
        word = _NEXT_WORD.match(reading.text, match.end())
        if not word or word[1] in word_set("en", "openers") or reading.before("callers", match.start()):
            continue
        if not evidence.says(word[1]):
            yield word.span(1)


def _is_odd(word: str) -> bool:
    return not (is_ordinary(word) or word in word_set("en", "generic") or is_misspelt(word))


def _quoted_values(reading: ParsedReply, evidence: Evidence) -> Iterator[Fact]:
    """Where the reply repeats a whole Chinese value, which no segmenter then has to get right."""
    for source in evidence.sources:
        for text in source.texts:
            if (
                1 < len(text) <= len(reading.text)
                and has_unspaced(text)
                and (value := fold(text)) in reading.folded
            ):
                for match in re.finditer(re.escape(value), reading.folded):
                    yield Fact("name", *match.span(), text)


def _chinese_values(
    reading: ParsedReply, evidence: Evidence, rest: str, quoted: list[Fact]
) -> Iterator[Span]:
    """Chinese has no capitals, but a value is expected after a field's name and beside others in a list."""
    text = reading.folded
    starts = {match.end() for match in cue("naming").finditer(text)}
    keys = tuple(key for source in evidence.sources for key in source.keys if _CHINESE.fullmatch(key))
    starts.update(
        match.end() for match in cue("linking").finditer(text) if text.endswith(keys, 0, match.start())
    )
    for value in quoted:
        if mark := _LIST_MARK.match(text, value.end) or cue("conjunctions").match(text, value.end):
            starts.add(mark.end())
    ends = {value.start for value in quoted}
    for stretch in _CHINESE.finditer(rest):
        for subject in _subjects(stretch, keys):
            if not evidence.says(subject):
                yield stretch.start(), stretch.start() + len(subject)
        if (mark := _LIST_MARK.match(text, stretch.end())) and mark.end() in ends:
            item = _noun_phrase(stretch[0], last=True)
            if len(item) > 1 and not evidence.says(item):
                yield stretch.end() - len(item), stretch.end()
                starts -= set(range(*stretch.span()))
    for start in starts:
        if following := _CHINESE.match(rest, start, start + REACH):
            item = _noun_phrase(following[0])
            leads_in = item == following[0] and following.end() in ends
            if len(item) > 1 and not leads_in and not evidence.says(item):
                yield start, start + len(item)


def _subjects(stretch: re.Match[str], keys: tuple[str, ...]) -> Iterator[str]:
    """What a clause describes, in "X的地址" or "X是一家", while there are records to describe."""
    text = stretch[0]
    owner = next((m for m in re.finditer("的", text) if text.startswith(keys, m.end())), None)
    if keys and (verb := owner or cue("describing").search(text)):
        subject = text[: verb.start()]
        # Two characters are mostly a common noun, as in 酒店的电话.
        if (
            len(subject) > 2
            and _noun_phrase(subject) == subject
            and stretch.string[stretch.start() - 1] != "¤"
        ):
            yield subject


def _noun_phrase(text: str, *, last: bool = False) -> str:
    """The first or last words of `text` up to a function word, if they could name something."""
    words = segment(text)
    kept: list[tuple[int, int, str]] = []
    for start, end, tag in reversed(words) if last else words:
        if text[start:end] in word_set("zh", "openers") or (tag[0] in "rcuy" or (tag[0] == "d" and not kept)):
            break
        kept.append((start, end, tag))
    if not any(tag[0] in "njxl" for _, _, tag in kept):
        return ""
    return text[min(kept)[0] : max(kept)[1]]
