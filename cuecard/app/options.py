"""The arguments and options that several commands share."""

import json
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

Source = Annotated[
    str,
    Argument(metavar="ASSISTANT", help="A folder, a YAML file, or a packaged example such as bank."),
]
Model = Annotated[
    str | None,
    Option(
        "--model",
        envvar="CUECARD_MODEL",
        metavar="NAME",
        help="A chat model, as provider:name. Without one, local models read the customer.",
    ),
]
BaseUrl = Annotated[
    str | None,
    Option("--base-url", envvar="CUECARD_BASE_URL", metavar="URL", help="An OpenAI-compatible server."),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--model-setting",
        metavar="KEY=VALUE",
        help="A setting of the model, such as temperature=0 or headers.X-Team=support. Repeatable.",
    ),
]
Timeout = Annotated[
    float | None,
    Option("--timeout", metavar="SECONDS", min=0.001, help="How long to wait for the chat model."),
]
Db = Annotated[
    str | None,
    Option("--db", metavar="PATH_OR_URL", help="The SQLite file or PostgreSQL URL that keeps the sessions."),
]
Json = Annotated[bool, Option("--json", help="Print JSON, one object to a line.")]


def limits(timeout: float | None) -> dict[str, Any]:
    """The keys for `Assistant.load` that `--timeout` stands for."""
    return {} if timeout is None else {"limits": {"model_seconds": timeout}}


def model_settings(given: list[str] | None) -> dict[str, Any]:
    """The keys for `Assistant.load` that `--model-setting` stands for. A dot in a key nests it."""
    settings: dict[str, Any] = {}
    for setting in given or ():
        key, equals, value = map(str.strip, setting.partition("="))
        *outer, name = key.split(".")
        place = settings
        for part in outer:
            place = place.setdefault(part, {}) if isinstance(place, dict) else place
        if not (equals and name and all(outer) and isinstance(place, dict)):
            fix = "Write KEY=VALUE, such as temperature=0."
            raise BadParameter(f"'{key[:60]}' is not a setting. {fix}", param_hint="--model-setting")
        place[name] = value if outer == ["headers"] else _value(value)
    return {"model_settings": settings} if settings else {}


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except (ValueError, RecursionError):
        return text
