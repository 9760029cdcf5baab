"""Where each node leads. A node with several exits has a router, a plain function of the state."""

from collections.abc import Callable

from langgraph.graph import END

from cuecard.graph.state import TurnState

EDGES: dict[str, str | dict[str, str]] = {
    "listen": {"sure": "execute", "unsure": "plan"},
    "plan": {"commands": "execute", "invalid": "plan"},
    "execute": {
        "waits": "send",
        "tool": "tool_call",
        "open reply": "draft",
        "model again": "plan",
        "interview ends": "final_update",
        "reword": "recompose",
        "session started": "listen",
    },
    "final_update": "execute",
    "tool_call": "adapter",
    "adapter": "calibrator",
    "calibrator": "execute",
    "draft": {"answered": "execute", "drafted": "retrieve", "nothing to say": "no_match"},
    "retrieve": "render",
    "render": {"strict": "select", "fluid": "select", "composited": "recompose"},
    "select": {"match": "feedback_check", "the draft": "feedback_check", "no match": "no_match"},
    "recompose": "feedback_check",
    "feedback_check": {"passed": "execute", "unsupported": "draft", "still unsupported": "no_match"},
    "no_match": "execute",
    "send": END,
}

_FOR_NEED = {"listen": "session started", "plan": "model again", "final_update": "interview ends"}


def is_unread(state: TurnState) -> bool:
    return state.get("needs") in ("listen", "plan") and "commands" not in state and "fault" not in state


def after_listen(state: TurnState) -> str:
    return "unsure" if is_unread(state) else "sure"


def after_plan(state: TurnState) -> str:
    return "invalid" if is_unread(state) else "commands"


def after_execute(state: TurnState) -> str:
    if "call" in state:
        return "tool"
    if "composing" in state:
        return "reword" if state["composing"]["kind"] == "rephrase" else "open reply"
    return _FOR_NEED[state["needs"]] if "needs" in state else "waits"


def after_draft(state: TurnState) -> str:
    if state.get("chosen") or "fault" in state:
        return "answered"
    return "drafted" if state.get("draft") else "nothing to say"


def after_render(state: TurnState) -> str:
    return state["composing"]["mode"] if "composing" in state else "strict"


def after_select(state: TurnState) -> str:
    if not state.get("chosen"):
        return "no match"
    return "the draft" if state["chosen"][0].get("source") == "generated" else "match"


def after_feedback_check(state: TurnState) -> str:
    """A draft that may be written again has been cleared."""
    if state.get("chosen") or "fault" in state:
        return "passed"
    return "still unsupported" if "draft" in state else "unsupported"


ROUTERS: dict[str, Callable[[TurnState], str]] = {
    "listen": after_listen,
    "plan": after_plan,
    "execute": after_execute,
    "draft": after_draft,
    "render": after_render,
    "select": after_select,
    "feedback_check": after_feedback_check,
}
