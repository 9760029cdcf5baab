"""The reply of a Rasa custom action, as a tool's result."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from cuecard.core.record import Button, Reply
from cuecard.rasa.timing import cancelled, scheduled
from cuecard.tools.api import Result

log = logging.getLogger("cuecard")

_MESSAGE_KEYS = {"text", "buttons", "elements", "custom", "image", "attachment", "response", "template"}
_WITHOUT_EFFECT = {"action", "session_started"}
"""They only mark a place in Rasa's tracker."""


def result_of(
    events: Iterable[Mapping[str, Any]] | None,
    responses: Iterable[Mapping[str, Any]] | None,
    initial: Mapping[str, Any] | None = None,
) -> Result:
    """`initial` holds every slot, with what it goes back to on a `reset_slots` event."""
    slots: dict[str, Any] = {}
    replies = [_reply(message) for message in responses or ()]
    result = Result(exact=True)
    for event in events or ():
        match kind := event.get("event"):
            case "slot":
                slots[event["name"]] = event.get("value")
            case "reset_slots":
                slots = dict(initial or {})
            case "bot":
                replies.append(_reply({**(event.get("data") or {}), "text": event.get("text")}))
            case "restart":
                slots, result.restart, result.then = {}, True, ["action_session_start"]
            case "followup":
                result.then = [*result.then, str(event["name"])]
            case "session_ended":
                result.then = ["action_hangup"]
            case "reminder" | "cancel_reminder":
                result.reminders = [
                    *result.reminders,
                    (scheduled if kind == "reminder" else cancelled)(event),
                ]
            case "pause" | "resume":
                result.pause = kind == "pause"
            case _ if kind not in _WITHOUT_EFFECT:
                log.warning("A custom action returned the event '%s', which has no effect here.", kind)
    result.slots = _known_slots(slots, initial) if initial else slots
    result.say = [reply for reply in replies if _says_something(reply)]
    return result


def _known_slots(slots: dict[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    for name in slots.keys() - known.keys():
        log.warning("A custom action set '%s', which is not a slot.", name)
    return {name: value for name, value in slots.items() if name in known}


def _says_something(reply: Reply) -> bool:
    return bool(reply.text or reply.response or reply.buttons or reply.image or reply.custom)


def _reply(message: Mapping[str, Any]) -> Reply:
    buttons = [
        Button(title=str(button["title"]), payload=str(button.get("payload") or button["title"]))
        for button in message.get("buttons") or ()
    ]
    extras = {key: message[key] for key in ("elements", "attachment") if message.get(key)}
    reply = Reply(
        text="", buttons=buttons, image=message.get("image"), custom=message.get("custom") or extras or None
    )
    if name := message.get("response") or message.get("template"):
        reply.response = name
        reply.metadata = {key: value for key, value in message.items() if key not in _MESSAGE_KEYS}
    else:
        reply.text, reply.source = str(message.get("text") or ""), "tool"
    return reply
