"""How many questions each FAQ bot answers with no model, and how often the answer is right.

A bot is an assistant with one response for each answer, with that answer's examples. Every question opens a
session of a desk that has a model. `answered_share` is the share of all questions, the
unanswerable ones included, to which it sends an answer. `answered_precision` is the share of those for
which that is the annotated answer and the only one.

These keys take each bot as its files give it. HINT3 has unanswerable questions, and BANKING77 has none, so
its `unanswerable` is 0 and its precision with such questions is the one under `with_answers_dropped`.

`without_model` gives the same for an assistant that has no model to turn to, and so answers more.
`with_answers_dropped` leaves out the answers marked `drop_for_no_match`, so that their questions, which
resemble those that can be answered, must get none.
"""

from pathlib import Path
from typing import Any

from benchmarks.harness import records, run, share
from benchmarks.sgd import Record
from cuecard import Assistant
from cuecard.testing import ScriptedModel, plan


def score(answers: list[Record], questions: list[Record], *, with_model: bool = True) -> dict[str, Any]:
    names = {answer["answer"]: f"answer_{number}" for number, answer in enumerate(answers)}
    responses = {names[a["answer"]]: {"text": names[a["answer"]], "examples": a["examples"]} for a in answers}
    # The model answers nothing, so every answer that is sent is the local reader's.
    model = ScriptedModel(lambda call: plan("CannotHandle()")) if with_model else None
    answered = right = 0
    with Assistant(responses=responses).open(model) as desk:
        for question in questions:
            turn = desk.session().send(question["question"])
            sent = [reply.response for reply in turn.replies if reply.response in responses]
            answered += bool(sent)
            right += sent == [names.get(question["answer"])]
    return {
        "questions": len(questions),
        "unanswerable": sum(question["answer"] not in names for question in questions),
        "answered_share": share(answered, len(questions)),
        "answered_precision": share(right, answered),
    }


def measure(data: Path) -> dict[str, Any]:
    answers, questions = records(data, "faq_*_answers.jsonl"), records(data, "faq_*_questions.jsonl")
    result = {}
    for bot in dict.fromkeys(answer["bot"] for answer in answers):
        own = [answer for answer in answers if answer["bot"] == bot]
        asked = [question for question in questions if question["bot"] == bot]
        result[bot] = score(own, asked) | {"without_model": score(own, asked, with_model=False)}
        if len(kept := [answer for answer in own if not answer.get("drop_for_no_match")]) < len(own):
            result[bot]["with_answers_dropped"] = score(kept, asked)
    return result


if __name__ == "__main__":
    run(measure, __doc__)
