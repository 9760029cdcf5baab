"""Where each node leads. A node with several exits names the one that it takes."""

from langgraph.graph import END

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
"""After a fault, nodes are passed over by their first exit, which always leads on to `execute`."""
