"""One confirmation for several calls, and running them after the yes. Both are `pattern_tool_call`'s."""

from collections.abc import Mapping
from typing import Any

from cuecard.core.calls import Request
from cuecard.core.codec import plain
from cuecard.core.commands import AcceptCalls
from cuecard.core.session import Frame
from cuecard.core.templates import RenderError
from cuecard.dialogue.dialogue import Dialogue, button
from cuecard.dialogue.flows.calls import write_key
from cuecard.dialogue.flows.frames import end, rewind
from cuecard.dialogue.guards import consent
from cuecard.dialogue.naming import field_label, tool_title
from cuecard.dialogue.proposals.alternatives import as_offered, likeliest
from cuecard.dialogue.proposals.guided import is_guided
from cuecard.dialogue.proposals.view import viewer

CONFIRMATION = "pattern_tool_call"
MOST_BUTTONS = 5

Call = dict[str, Any]
"""A checked call: `tool`, `args` and `number`, with all that the confirmation shows of them."""


def waiting_proposal(dialogue: Dialogue, below: Frame | None = None) -> Frame | None:
    """The policy's confirmation that waits on top of the stack, or just beneath `below`."""
    frames = [frame for frame in dialogue.session.stack if frame is not below]
    frame = frames[-1] if frames else None
    is_one = frame and frame.flow == CONFIRMATION and not is_guided(frame)
    return frame if frame and is_one and frame.phase in ("asked", "fill") else None


def is_about_the_same(new: Mapping[str, Any], old: Call) -> bool:
    """Whether it is the same tool for the same thing, such as one order."""
    target = old.get("target")
    return bool(
        new["tool"] == old["tool"]
        and (not target or plain(likeliest(new["args"]).get(target)) == plain(old["args"][target]))
    )


def joined(waiting: list[Call], new: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The waiting calls that no new one replaces, and then the new ones."""
    kept = [old for old in waiting if not any(is_about_the_same(call, old) for call in new)]
    return [*map(as_offered, kept), *new]


def propose(dialogue: Dialogue, calls: list[Call], **context: Any) -> None:
    """Put checked calls on the stack."""
    tools = dialogue.resources.tools
    asked = [call["tool"] for call in calls if tools[call["tool"]].settings.needs_consent]
    numbered = [call | {"number": number} for number, call in enumerate(calls)]
    frame = dialogue.push(CONFIRMATION, calls=numbered, needs_consent=bool(asked), **context)
    frame.context |= {"tool": [*asked, calls[0]["tool"]][0], "customer": viewer(dialogue)}
    if asked and is_guided(frame) and _fits_one_line(dialogue, calls[0]):
        frame.context |= _one_line(dialogue, calls[0])
    elif asked:
        frame.context |= wording_of(dialogue, numbered) | {"question": "utter_confirm_calls"}


def _fits_one_line(dialogue: Dialogue, call: Call) -> bool:
    """Whether the question needs nothing but the arguments: no preview, and no labels."""
    own = dialogue.definition.responses.get(f"utter_confirm_{call['tool']}")
    return call["preview"] is None and not (own and any(path[0] == "labels" for path in own.paths))


def _one_line(dialogue: Dialogue, call: Call) -> dict[str, Any]:
    own, schema = f"utter_confirm_{call['tool']}", dialogue.resources.tools[call["tool"]].schema()
    return {
        "title": tool_title(dialogue, call["tool"]),
        "args": call["args"],
        "shown": [
            [field_label(dialogue, key, schema.get(key)), value] for key, value in call["args"].items()
        ],
        **({"question": own} if own in dialogue.definition.responses else {}),
    }


def wording_of(dialogue: Dialogue, calls: list[Call]) -> dict[str, Any]:
    positions = range(1, len(calls) + 1) if 1 < len(calls) <= MOST_BUTTONS else ()
    only = [
        button(dialogue.render("utter_button_only", None, number=at).text, AcceptCalls([at]))
        for at in positions
    ]
    return {
        "lines": [_with_alternatives(dialogue, call) for call in calls],
        "is_own": len(calls) == 1 and f"utter_confirm_{calls[0]['tool']}" in dialogue.definition.responses,
        "more_buttons": [each.model_dump() for each in only],
    }


def values_of(dialogue: Dialogue, call: Call) -> dict[str, Any]:
    """What a template about a call may read."""
    signature = dialogue.resources.tools[call["tool"]]
    title = tool_title(dialogue, call["tool"])
    about = {"title": title, **{key: call[key] for key in ("shown", "subject", "note")}}
    args = dict.fromkeys(signature.parameters) | call["args"]
    return {**args, "labels": dict.fromkeys(args) | call["labels"], "preview": call["preview"], "call": about}


def describe(dialogue: Dialogue, call: Call) -> str:
    own = f"utter_confirm_{call['tool']}"
    name = own if own in dialogue.definition.responses else "utter_call_line"
    return dialogue.render(name, None, **values_of(dialogue, call)).text


def _with_alternatives(dialogue: Dialogue, call: Call) -> str:
    """Each alternative is worded by all that it would change in the call's lines."""
    signs, lines = dialogue.words("proposals"), []
    for other in call.get("alternatives", ()):
        changed = [new for new, old in zip(other["shown"], call["shown"], strict=True) if new != old]
        parts = [signs["pair"].format(*line) for line in changed]
        parts += [other["note"]] if other["note"] != call["note"] else []
        lines.append(signs["between"].join(filter(None, parts)))
    offer = [dialogue.render("utter_call_alternatives", None, lines=lines).text] if lines else []
    return "\n".join([describe(dialogue, call), *offer])


def as_chosen(dialogue: Dialogue, said: str) -> str:
    """A confirmation's text with only the values that would be used, which a veto compares a reply with."""
    frame = waiting_proposal(dialogue)
    if frame and "lines" in frame.context:
        for line, call in zip(frame.context["lines"], frame.context["calls"], strict=False):
            said = said.replace(line, describe(dialogue, call))
    return said


def summary(dialogue: Dialogue, call: Call) -> str:
    return dialogue.render("utter_call_summary", None, **values_of(dialogue, call)).text


def key_of(dialogue: Dialogue, frame: Frame, call: Call) -> str:
    """A call keeps its number in the proposal, whichever of the others are accepted."""
    if is_guided(frame):
        # Stored journals know a guideline's one call by its step.
        return write_key(dialogue, frame)
    return f"{dialogue.session.uid}/{frame.run}/call/{call['number']}"


def next_request(dialogue: Dialogue, frame: Frame) -> Request | None:
    """After the yes: read again what the question showed, compare, and then make each call in turn."""
    context = frame.context
    calls: list[Call] = context["calls"]
    if context["needs_consent"] and not (frame.consent and frame.consent.given):
        raise RenderError("its writes were reached with no confirmation")
    if context["customer"] not in ("", viewer(dialogue)):
        raise RenderError("its calls were checked for another customer")
    if "lines" in context and (request := _look_again(dialogue, frame, calls)):
        return request
    is_first = context["needs_consent"] and "status" not in calls[0]
    if context.pop("changed", False) or (is_first and not consent.covers(dialogue, frame, ())):
        _ask_again(dialogue, frame)
        return None
    call = next((call for call in calls if "status" not in call), None)
    if call is None or context.get("stopped"):
        return None
    return Request(
        call["tool"], call["args"], call["tool"], frame.run, "proposal", key_of(dialogue, frame, call)
    )


def _look_again(dialogue: Dialogue, frame: Frame, calls: list[Call]) -> Request | None:
    stage = frame.context["stage"] = frame.context.get("stage", 0) + 1
    sources = {str(source): source | {"trusted": True} for call in calls for source in call["sources"]}
    reads = [read for read in sources.values() if read["tool"] in dialogue.resources.tools]
    if stage == 1 and reads:
        return Request("look_up", {"calls": reads}, "look_up", frame.run, "look_up")
    if "rechecked" in frame.context:
        return None
    again = [{key: call.get(key) for key in ("tool", "args", "guided")} | {"trusted": True} for call in calls]
    args = {"calls": again, "unless_begun": key_of(dialogue, frame, calls[0])}
    return Request("check", args, "check", frame.run, "check")


def _ask_again(dialogue: Dialogue, frame: Frame) -> None:
    assert frame.consent
    for key in ("stage", "rechecked", "left_out"):
        frame.context.pop(key, None)
    if "lines" in frame.context:
        frame.context |= wording_of(dialogue, frame.context["calls"])
    rewind(dialogue, frame, frame.consent.place)
    dialogue.say(dialogue.render("utter_values_changed"))


def tell_the_rest(dialogue: Dialogue, frame: Frame) -> None:
    """Name the calls that were not made."""
    untried = [call for call in frame.context["calls"] if "status" not in call]
    for name, calls in (
        ("utter_calls_not_tried", untried),
        ("utter_calls_left_out", frame.context.get("left_out")),
    ):
        if calls:
            dialogue.say(dialogue.render(name, None, calls=[summary(dialogue, call) for call in calls]))
    frame.context |= {
        "calls": [call for call in frame.context["calls"] if call not in untried],
        "left_out": [],
    }


def finish(dialogue: Dialogue, frame: Frame) -> None:
    """Offer more help, unless the model or another frame has more to say."""
    tell_the_rest(dialogue, frame)
    end(dialogue, frame, "completed", quietly=True)
    if any(other.flow == "pattern_proposal" for other in dialogue.session.stack):
        return
    if frame.context.get("again"):
        dialogue.push("pattern_proposal", again=True)
    elif frame.context["needs_consent"]:
        # A write that needs no yes, such as a note or a transfer, does not show that a request is settled.
        offer_more_help(dialogue)


def offer_more_help(dialogue: Dialogue) -> None:
    if not dialogue.session.stack:
        dialogue.push("pattern_completed", previous_flow_name="")
