"""Groups a message's clauses by what each is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from cuecard.language.reader.filling import SlotFilling
from cuecard.language.reader.message import Clause, tokens_of
from cuecard.language.reader.parsed import ParsedMessage
from cuecard.language.reader.subjects import Subject

MAX_CLAUSES = 8
"""A longer message is judged only as a whole."""


@dataclass
class MessagePart:
    """Clauses about one subject. With none, they give values for the form at hand or are unclear."""

    subject: Subject | None
    clauses: list[Clause]

    @property
    def asks(self) -> bool:
        return any(clause.asks for clause in self.clauses)


def parts_of(parsed: ParsedMessage) -> list[MessagePart]:
    content = parsed.content
    if not 1 < len(content) <= MAX_CLAUSES:
        return [MessagePart(_subject(parsed, content), content)]
    singles = [MessagePart(_subject(parsed, [clause]), [clause]) for clause in content]
    subjects = [part.subject for part in singles if part.subject]
    answers = bool(parsed.situation.flow) and any(_fills(parsed, part) for part in singles)
    if not answers and not any(subject.refused for subject in subjects):
        whole = _subject(parsed, content)
        if whole and all(s.topic == whole.topic or (whole.sure and not s.sure) for s in subjects):
            return [MessagePart(whole, content)]
        if not whole and all(s.topic.kind == "answer" and not s.sure for s in subjects):
            return [MessagePart(None, content)]
        parsed.doubt("the parts and the whole differ", any(s.topic.kind == "answer" for s in subjects))
    parts = singles[:1]
    for part in singles[1:]:
        last = parts[-1]
        if _continues(parsed, last, part):
            last.clauses += part.clauses
        elif part.subject and not (last.subject or last.asks or answers):
            parts[-1] = MessagePart(part.subject, last.clauses + part.clauses)
        else:
            parts.append(part)
    return parts


def _fills(parsed: ParsedMessage, part: MessagePart) -> bool:
    return not (part.subject or part.asks) and bool(parsed.fill(part.clauses).commands)


def _continues(parsed: ParsedMessage, last: MessagePart, part: MessagePart) -> bool:
    before, now = last.subject, part.subject
    if now:
        return before is not None and (before.topic, before.refused) == (now.topic, now.refused)
    takes_values = not (before.topic.kind == "answer" or before.refused) if before else not last.asks
    return not part.asks and (takes_values or not _fills(parsed, part))


def _subject(parsed: ParsedMessage, clauses: Sequence[Clause]) -> Subject | None:
    asks = any(clause.asks for clause in clauses)
    filling = parsed.fill(clauses) if parsed.form.blanks and not asks else SlotFilling()
    strange = [*filling.left, *filling.loose]
    if filling.commands and not strange and not _asks_anew(parsed, clauses):
        return None if parsed.situation.flow else _next_flow(parsed, clauses)
    subject = parsed.subjects.of(clauses)
    if (
        not (subject and filling.commands and strange)
        or subject.sure
        or subject.topic.name == parsed.situation.flow
    ):
        return subject
    # An answer to the question is taken for something else only with good reason.
    own = parsed.knowledge.forms.of(subject.topic.name).own
    close = parsed.subjects.verdict(clauses).sure and len(strange) > (subject.topic.kind == "answer")
    return subject if close or any(token.stem in own for token in strange) else None


def _next_flow(parsed: ParsedMessage, clauses: Sequence[Clause]) -> Subject | None:
    """Another flow whose action is named in words that the one just ended happens to know too."""
    stems = {token.stem for token in tokens_of(clauses)} & parsed.form.stems - parsed.form.verbs
    subject = parsed.subjects.of(clauses) if stems else None
    return subject if subject and stems & parsed.knowledge.forms.of(subject.topic.name).verbs else None


def _asks_anew(parsed: ParsedMessage, clauses: Sequence[Clause]) -> bool:
    """Whether the flow at hand is asked for once more. A search that is named again keeps its values."""
    named = any(token.stem in parsed.form.verbs for token in tokens_of(clauses))
    anew = any(clause.has("another") for clause in clauses) if parsed.situation.flow else parsed.form.confirms
    return named and anew and not any(clause.has("change") for clause in clauses)
