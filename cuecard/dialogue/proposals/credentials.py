"""What code can tell by their form alone of the values that sign a customer in."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from cuecard.core.expressions import matching
from cuecard.definition.checks import Signature
from cuecard.dialogue.dialogue import Dialogue

_WORD = re.compile(r"[0-9A-Za-zÀ-ɏ#+_](?:[0-9A-Za-zÀ-ɏ#+_.%'@/-]*[0-9A-Za-zÀ-ɏ_])?")
_EMAIL = r"[^@]+@[^@]+\.[^@.]{2,}"
_LONGEST_WORD = 254
_LONGEST_RUN = 4
"""Words that one value may be written in, as a postcode is in two."""


def may_hold_credentials(dialogue: Dialogue) -> bool:
    """False only if each tool lacks a value of a form that it declares."""
    texts = [said.text for said in dialogue.session.history if said.speaker == "customer"]
    text = "\n".join([*texts, dialogue.turn.message or ""])
    try:
        return any(
            all(_matches(form, text) for form in _forms(signature).values() if form)
            for signature in _tools(dialogue).values()
        )
    except TimeoutError:
        return True


def read_credentials(dialogue: Dialogue, *, asked: bool) -> list[dict[str, Any]]:
    """The call that the message spells out beyond doubt, if there is one."""
    message, tools = (dialogue.turn.message or "").strip(), _tools(dialogue)
    for name, signature in tools.items():
        forms = _forms(signature)
        try:
            found = {argument: _matches(form, message) if form else [] for argument, form in forms.items()}
        except TimeoutError:
            return []
        is_sole_answer = asked and len(tools) == len(forms) == 1 and not any(forms.values())
        if (
            is_sole_answer
            and _WORD.fullmatch(message)
            and (any(map(str.isdigit, message)) or not dialogue.has_model)
        ):
            found = {argument: [message] for argument in forms}
        values = {argument: matches[0] for argument, matches in found.items() if len(matches) == 1}
        if forms and len(set(values.values())) == len(forms):
            return [{"tool": name, "args": values}]
    return []


def says_only(message: str, call: Mapping[str, Any]) -> bool:
    """Whether the message has no room for a request beside these values: "It's ann@example.com, thanks"."""
    for value in call["args"].values():
        message = message.replace(value, "")
    return len(re.findall(r"[A-Za-z']+|\w", message)) <= _LONGEST_RUN and not {"?", "？"} & set(message)


def _tools(dialogue: Dialogue) -> dict[str, Signature]:
    sign_in = dialogue.definition.sign_in
    return {name: dialogue.resources.tools[name] for name in (sign_in.tools if sign_in else ())}


def _forms(signature: Signature) -> dict[str, str | None]:
    """Each required argument's pattern, if it has one."""
    return {
        name: _EMAIL if schema.get("format") == "email" or name.endswith("email") else schema.get("pattern")
        for name, schema in signature.schema().items()
        if signature.parameters[name]
    }


def _matches(form: str, text: str) -> list[str]:
    words = [
        word for word in _WORD.findall(unicodedata.normalize("NFKC", text)) if len(word) <= _LONGEST_WORD
    ]
    lengths = range(1, 2 if form == _EMAIL else _LONGEST_RUN + 1)
    runs = (" ".join(words[at : at + size]) for size in lengths for at in range(len(words) - size + 1))
    return matching(form, dict.fromkeys(runs))
