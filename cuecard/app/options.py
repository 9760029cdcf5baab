"""The arguments and options that several commands share."""

from typing import Annotated, Any

from typer import Argument, Option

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
