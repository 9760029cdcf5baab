"""Nothing that may be said fits: fall back on the author's function, the author's response, or a repair."""

from cuecard.core.bridge import within
from cuecard.core.record import Reply
from cuecard.graph.work import HOOK_SECONDS, Composing, Work


async def no_match(work: Work) -> None:
    job, dialogue = work.composing, work.dialogue
    assert job
    job.log.no_match = True
    if job.kind == "interview":
        return None  # It goes on with a field's approved question.
    if (
        any(call.write and call.outcome == "done" for call in dialogue.turn.tool_calls)
        and job.kind == "guideline"
    ):
        return dialogue.say(dialogue.render("utter_call_done"))
    dialogue.miss()
    if blocked := [name for name in ("invalid_params", "missing_params") if dialogue.std[name]]:
        for name in blocked:
            dialogue.say(dialogue.render(f"utter_{name}"))
    elif job.failed:
        dialogue.push("pattern_internal_error", error_type="rasa_internal_error_default", info={})
    elif text := await _from_hook(work, job):
        dialogue.say(Reply(text=str(text), source="tool"))
    elif "utter_no_match" in dialogue.definition.responses:
        dialogue.say(dialogue.render("utter_no_match"))
    elif job.kind == "chitchat" and (kind := work.resources.reader.small_talk(work.message)):
        dialogue.push("pattern_chitchat", kind=kind, busy=bool(dialogue.active))
    else:
        reason = "cannot_handle_chitchat" if job.kind == "chitchat" else "cannot_handle_no_relevant_answer"
        dialogue.push("pattern_cannot_handle", reason=reason)
    return None


async def _from_hook(work: Work, job: Composing) -> object:
    hook = work.resources.hooks.get("on_no_match")
    try:
        return hook and await within(
            HOOK_SECONDS, hook, work.tool_context(), job.draft if job.choices else None
        )
    except Exception as error:
        work.turn.errors.append(f"on_no_match raised {error!r}")
        return None
