"""How much of what a conversation sends a model repeats the start of an earlier request, as a cache needs."""

import json
from os.path import commonprefix
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from cuecard import Assistant
from cuecard.testing import Call, ScriptedModel

# For a call that the script does not name: no approved reply fits, and no doubt is cleared.
_NOTHING = {"choice": None, "quality": "low", "verdicts": []}


def conversation_calls(example: str) -> list[Call]:
    """The calls of the scripted conversation with `example`. Every message goes to the model."""
    script: dict[str, list[Any]] = {}
    model = ScriptedModel(lambda call: script[call.task].pop(0) if call.task in script else _NOTHING)
    with Assistant.load(example).open(model, local_reader=False) as desk:
        session = desk.session()
        for message, script in YAML(typ="safe").load(Path(__file__).with_suffix(".yml"))[example]:
            turn = session.send(message)
            if turn.errors or any(script.values()):
                raise RuntimeError(f"{example} left its script at {message!r}: {turn.errors or script}")
    return model.calls


def unchanged_share(calls: list[Call]) -> float:
    """A request is its schema, then its messages. The cache starts empty, so the first counts for nothing."""
    requests = [json.dumps(call.schema, separators=(",", ":")) + call.prompt for call in calls]
    repeated = (
        max((len(commonprefix([request, earlier])) for earlier in requests[:at]), default=0)  # noqa: RUF071
        for at, request in enumerate(requests)
    )
    return round(sum(repeated) / sum(map(len, requests)), 3)


def unchanged_prefixes() -> dict[str, float]:
    return {example: unchanged_share(conversation_calls(example)) for example in ("shop", "retail")}
