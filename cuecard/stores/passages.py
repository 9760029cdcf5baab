"""Cutting a plain or Markdown document into passages that make sense when quoted alone."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath

from cuecard.language.sentences import sentence_spans
from cuecard.language.wording import wordings

PASSAGE_CHARACTERS = 800
TITLE_CHARACTERS = 200
QUESTION_LEVEL = 7  # Below Markdown's six levels of heading.

UNSEEN = re.compile(r"\A---\n.*?\n---$|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
DECLARED_TITLE = re.compile(r"\A---\n(?:(?!---$).*\n)*?title: *(.+)\n(?:.*\n)*?---$", re.MULTILINE)
LABEL = re.compile(r"[\s*_]*([^\W\d_]+) ?\d*[*_]*[:：][\s*_]*")


@dataclass
class Section:
    """Paragraphs under one heading or question. `titles` runs from the document's title down to it."""

    titles: tuple[str, ...] = ()
    blocks: list[str] = field(default_factory=list)


def passages(document: str) -> Iterator[tuple[str, list[str]]]:
    """Each passage, with the texts that it is found by: itself, its title and its sentences."""
    for section in _sections(UNSEEN.sub("", document)):
        titles = [_unlabelled(title) for title in section.titles]
        title = titles[-1:]
        for body in _bodies(section):
            sentences = [" ".join([*title, part.strip()]) for part in _sentences(body)]
            asked = [text for text in title if _asks(text)]
            texts = [" ".join([*titles, body]), " ".join(titles), *asked, *sentences]
            yield "\n".join([*section.titles[-1:], body]), [text for text in dict.fromkeys(texts) if text]


def title_of(document: str) -> str | None:
    """The `title` of its front matter, or else an opening heading that all the others come under."""
    if declared := DECLARED_TITLE.match(document):
        return declared[1].strip("\"' ") or None
    (level, first), *rest = [*_parts(UNSEEN.sub("", document))] or [(0, "")]
    is_title = 0 < level < QUESTION_LEVEL and not any(0 < other <= level for other, _ in rest)
    return first.strip("*_ ") if is_title and len(first) <= TITLE_CHARACTERS else None


def name_of(source: str) -> str:
    """A file's name as words: "Returns policy" for `help/returns-policy.md`. An address stays as it is."""
    if "://" in source:
        return source
    path = PurePosixPath(source.replace("\\", "/"))
    name = path.stem if path.suffix[1:].isalpha() else path.name
    words = " ".join(name.replace("-", " ").replace("_", " ").split())
    return words[:1].upper() + words[1:]


def _sections(document: str) -> list[Section]:
    sections = [Section()]
    trail: dict[int, str] = {}
    for level, text in _parts(document):
        # What follows a question is its answer, even if that asks something back.
        answers = QUESTION_LEVEL in trail and not sections[-1].blocks and not _labelled(text)
        if not level or len(text) > TITLE_CHARACTERS or (level == QUESTION_LEVEL and answers):
            sections[-1].blocks.append(text)
        else:
            trail = {above: title for above, title in trail.items() if above < level} | {level: text}
            sections.append(Section(tuple(trail.values())))
    return sections


def _parts(document: str) -> Iterator[tuple[int, str]]:
    """Headings and questions with their level, and all other blocks with level 0."""
    from markdown_it import MarkdownIt

    lines = [line.rstrip() for line in document.split("\n")]
    tokens = MarkdownIt().disable(["inline", "code"]).parse("\n".join(lines))
    for number, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        block = lines[token.map[0] : token.map[1]]
        if token.type == "heading_open":
            # A rule right under a paragraph makes all of it a heading, which its author did not mean.
            title = tokens[number + 1].content
            yield from _questions(title.split("\n")) if "\n" in title else [(int(token.tag[1]), title)]
        elif token.type == "fence":
            yield 0, "\n".join(block)
        else:
            yield from _questions(block)


def _questions(lines: list[str]) -> Iterator[tuple[int, str]]:
    """A block, cut before and after each line that is a question of its own."""
    held: list[str] = []
    for line in [*lines, None]:
        follows_sentence = not held or held[-1].endswith((".", "!", "。", "！"))
        if line is None or _labelled(line) or (_asks(line) and follows_sentence and not LABEL.match(line)):
            if text := "\n".join(held).strip():
                yield 0, text
            held = []
            if line:
                yield QUESTION_LEVEL, line.strip()
        else:
            held.append(line)


def _asks(line: str) -> bool:
    return line.rstrip("*_ ").endswith(("?", "？"))


@cache
def _labels() -> frozenset[str]:
    return frozenset(word for words in wordings("documents") for word in words["question_labels"])


def _labelled(line: str) -> bool:
    return bool((label := LABEL.match(line)) and label[1].casefold() in _labels())


def _unlabelled(title: str) -> str:
    return (LABEL.sub("", title, count=1) if _labelled(title) else title).strip("*_ ")


def _bodies(section: Section) -> Iterator[str]:
    """Paragraphs under a title stay together while they fit. Others stand alone, but for a lead-in."""
    held = ""
    for block in section.blocks:
        belongs = section.titles or held.endswith((":", "：")) or _is_caption(held)
        if held and not (belongs and len(held) + len(block) <= PASSAGE_CHARACTERS):
            yield held.strip()
            held = ""
        held += "\n\n" if held else ""
        for sentence in _sentences(block):
            if len(held) + len(sentence) > PASSAGE_CHARACTERS and held.strip():
                yield held.strip()
                held = ""
            held += sentence
    if held.strip():
        yield held.strip()


def _is_caption(text: str) -> bool:
    """A heading in plain text: one line that does not end as a sentence does."""
    return "\n" not in text and text[-1:].isalnum()


def _sentences(text: str) -> Iterator[str]:
    for start, end in sentence_spans(text, document=True):
        sentence = text[start:end]
        if len(sentence) > PASSAGE_CHARACTERS:
            yield from textwrap.wrap(
                sentence, PASSAGE_CHARACTERS, drop_whitespace=False, replace_whitespace=False
            )
        elif sentence.strip():
            yield sentence
