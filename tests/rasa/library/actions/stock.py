"""The library's logic, as replies of Rasa's webhook. The tests' action server and `sdk.py` both serve it."""

SHELVES = {"Emma": 4, "Dracula": 9}


def slot(name, value):
    return {"event": "slot", "name": name, "value": value}


def action_session_start(slots):
    return {
        "events": [
            {"event": "session_started"},
            slot("reader", "Noor"),
            {"event": "action", "name": "action_listen"},
        ]
    }


def validate_title(slots):
    if slots["title"] is None:
        return {}
    if slots["title"].title() in SHELVES:
        return {"events": [slot("title", slots["title"].title())]}
    return {"events": [slot("title", None)], "responses": [{"response": "utter_unknown_title"}]}


def action_ask_branch(slots):
    buttons = [{"title": name, "payload": f"/SetSlots(branch={name})"} for name in ("Harbour", "Hilltop")]
    return {"responses": [{"text": "Which branch?", "buttons": buttons}]}


def action_find_shelf(slots):
    return {"events": [slot("shelf", SHELVES[slots["title"]])]}


def action_reserve(slots):
    return {"events": [slot("ticket", "T1")]}
