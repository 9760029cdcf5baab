"""Groups a message's clauses by what each is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from cuecard.language.reader.filling import Filling
from cuecard.language.reader.message import Clause, tokens_of
from cuecard.language.reader.scene import Scene
from cuecard.language.reader.subjects import Subject

MAX_CLAUSES = 8
"""A longer message is judged only as a whole."""


@dataclass
class Part:
    """Clauses about one subject. With none, they give values for the form at hand or are unclear."""

    subject: Subject | None
    clauses: list[Clause]

    @property
    def asks(self) -> bool:
        return any(clause.asks for clause in self.clauses)


def parts_of(scene: Scene) -> list[Part]:
    content = scene.content
    if not 1 < len(content) <= MAX_CLAUSES:
        return [Part(_subject(scene, content), content)]
    singles = [Part(_subject(scene, [clause]), [clause]) for clause in content]
    subjects = [part.subject for part in singles if part.subject]
    answers = bool(scene.situation.flow) and any(_fills(scene, part) for part in singles)
    if not answers and not any(subject.refused for subject in subjects):
        whole = _subject(scene, content)
        if whole and all(s.topic == whole.topic or (whole.sure and not s.sure) for s in subjects):
            return [Part(whole, content)]
        if not whole and all(s.topic.kind == "answer" and not s.sure for s in subjects):
            return [Part(None, content)]
        scene.doubt("the parts and the whole differ", any(s.topic.kind == "answer" for s in subjects))
    parts = singles[:1]
    for part in singles[1:]:
        last = parts[-1]
        if _continues(scene, last, part):
            last.clauses += part.clauses
        elif part.subject and not (last.subject or last.asks or answers):
            parts[-1] = Part(part.subject, last.clauses + part.clauses)
        else:
            parts.append(part)
    return parts


def _fills(scene: Scene, part: Part) -> bool:
    return not (part.subject or part.asks) and bool(scene.fill(part.clauses).commands)


def _continues(scene: Scene, last: Part, part: Part) -> bool:
    before, now = last.subject, part.subject
    if now:
        return before is not None and (before.topic, before.refused) == (now.topic, now.refused)
    takes_values = not (before.topic.kind == "answer" or before.refused) if before else not last.asks
    return not part.asks and (takes_values or not _fills(scene, part))


def _subject(scene: Scene, clauses: Sequence[Clause]) -> Subject | None:
    asks = any(clause.asks for clause in clauses)
    filling = scene.fill(clauses) if scene.form.blanks and not asks else Filling()
    strange = [*filling.left, *filling.loose]
    if filling.commands and not strange and not _asks_anew(scene, clauses):
        return None if scene.situation.flow else _next_flow(scene, clauses)
    subject = scene.subjects.of(clauses)
    if (
        not (subject and filling.commands and strange)
        or subject.sure
        or subject.topic.name == scene.situation.flow
    ):
        return subject
    # An answer to the question is taken for something else only with good reason.
    own = scene.knowledge.forms.of(subject.topic.name).own
    close = scene.subjects.verdict(clauses).sure and len(strange) > (subject.topic.kind == "answer")
    return subject if close or any(token.stem in own for token in strange) else None


def _next_flow(scene: Scene, clauses: Sequence[Clause]) -> Subject | None:
    """Another flow whose action is named in words that the one just ended happens to know too."""
    stems = {token.stem for token in tokens_of(clauses)} & scene.form.stems - scene.form.verbs
    subject = scene.subjects.of(clauses) if stems else None
    return subject if subject and stems & scene.knowledge.forms.of(subject.topic.name).verbs else None


def _asks_anew(scene: Scene, clauses: Sequence[Clause]) -> bool:
    """Whether the flow at hand is asked for once more. A search that is named again keeps its values."""
    named = any(token.stem in scene.form.verbs for token in tokens_of(clauses))
    anew = any(clause.has("another") for clause in clauses) if scene.situation.flow else scene.form.confirms
    return named and anew and not any(clause.has("change") for clause in clauses)
