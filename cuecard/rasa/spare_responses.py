"""The domain's responses that no flow uses, as the approved answers to questions and small talk."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from cuecard.definition.builtin import builtin_responses
from cuecard.definition.flows import Action, Collect, Flow
from cuecard.definition.model import Definition
from cuecard.definition.responses import Response

TRIGGER = "action_trigger_chitchat"
SEARCH = "action_trigger_search"

_COURTESIES = ("utter_greet", "utter_hello", "utter_welcome", "utter_goodbye")
"""Built-in names here, which in a Rasa project are the author's own."""
_BY_CONVENTION = ("utter_ask_", "utter_invalid_", "utter_default", "utter_no_match")


def uses(steps: Iterable[object], *actions: str) -> bool:
    return any(isinstance(step, Action) and step.action in actions for step in steps)


def with_spare_responses(own: Definition, reserved: Collection[str]) -> Definition:
    """Let the spare responses be chosen, except those in `reserved`, which something else sends."""
    built_in = builtin_responses("en").keys() - set(_COURTESIES)
    used = {*reserved, *built_in, *_named(own)}

    def is_spare(name: str, response: Response) -> bool:
        # One that reads anything but slots is waiting for an action's values.
        fillable = all(path[0] in own.slots or path[0] == "slots" for path in response.paths)
        is_free = name not in used and not name.startswith(_BY_CONVENTION)
        return is_free and fillable and name not in own.open_responses and bool(_texts(response))

    spare = {
        name: response.model_copy(update={"signals": _texts(response)})
        for name, response in own.responses.items()
        if is_spare(name, response)
    }
    return own.changed(responses=own.responses | spare, flows=own.flows | _search_that_sends(own))


def named_in_code(package: Path) -> set[str]:
    """The responses that the actions' source names. "Your payment was sent" is no answer to a question."""
    names: set[str] = set()
    for file in (*package.rglob("*.py"), package.with_suffix(".py")):
        with suppress(OSError):
            names.update(re.findall(r"utter_[\w-]+", file.read_text("utf-8", "replace")))
    return names


def _texts(response: Response) -> list[str]:
    return [text for variation in response.variations if (text := (variation.text or "").strip())][:1]


def _named(own: Definition) -> set[str]:
    rules = [rule for slot in own.slots.values() for rule in slot.validation.rejections]
    names = {slot.validation.refill_utter or "" for slot in own.slots.values()}
    for step in own.steps:
        if isinstance(step, Collect):
            names.add(step.question)
            rules += step.rejections
        elif isinstance(step, Action):
            # `utter_{{ context.kind }}_done` may be any of several.
            form = ".*".join(map(re.escape, re.split(r"\{\{.*?\}\}", step.action)))
            names.update(name for name in own.responses if form != ".*" and re.fullmatch(form, name))
    return names | {rule.utter for rule in rules}


def _search_that_sends(own: Definition) -> dict[str, Flow]:
    """A chosen response goes through `pattern_search`, so an override of it must send that first."""
    flow = own.flows.get("pattern_search")
    if flow is None or uses((node.step for _, node in own.walk("pattern_search")), TRIGGER, SEARCH):
        return {}
    data = flow.model_dump(by_alias=True, exclude_unset=True)
    first = data["steps"][0]["id"] = data["steps"][0].get("id") or "no_spare_response"
    send = {"if": "context.response", "then": [{"action": SEARCH, "next": "END"}]}
    data["steps"].insert(0, {"noop": True, "next": [send, {"else": first}]})
    return {"pattern_search": Flow.model_validate(data)}
