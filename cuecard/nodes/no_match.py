"""Nothing that may be said fits: fall back on the author's function, the author's response, or a repair."""

from cuecard.core.bridge import within
from cuecard.core.record import Reply
from cuecard.engine.work import HOOK_SECONDS, Composing, Work


async def no_match(work: Work) -> None:
    job, d = work.composing, work.d
    assert job
    job.log.no_match = True
    if job.kind == "interview":
        return None  # It goes on with a field's approved question.
    if any(call.write and call.outcome == "done" for call in d.turn.tool_calls) and job.kind == "guideline":
        return d.say(d.render("utter_call_done"))
    d.miss()
    if blocked := [name for name in ("invalid_params", "missing_params") if d.std[name]]:
        for name in blocked:
            d.say(d.render(f"utter_{name}"))
    elif job.failed:
        d.push("pattern_internal_error", error_type="rasa_internal_error_default", info={})
    elif text := await _from_hook(work, job):
        d.say(Reply(text=str(text), source="tool"))
    elif "utter_no_match" in d.definition.responses:
        d.say(d.render("utter_no_match"))
    elif job.kind == "chitchat" and (kind := work.kit.reader.small_talk(work.message)):
        d.push("pattern_chitchat", kind=kind, busy=bool(d.active))
    else:
        reason = "cannot_handle_chitchat" if job.kind == "chitchat" else "cannot_handle_no_relevant_answer"
        d.push("pattern_cannot_handle", reason=reason)
    return None


async def _from_hook(work: Work, job: Composing) -> object:
    hook = work.kit.hooks.get("on_no_match")
    try:
        return hook and await within(
            HOOK_SECONDS, hook, work.tool_context(), job.draft if job.choices else None
        )
    except Exception as error:
        work.turn.errors.append(f"on_no_match raised {error!r}")
        return None
