"""`cuecard serve`."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated

from typer import Option

from cuecard.app import options
from cuecard.app.output import say, warn, warn_if_model_is_needed
from cuecard.core.errors import CuecardError

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
DEFAULT_DB = "sessions.db"


def serve(
    source: options.Source,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    db: options.Db = DEFAULT_DB,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    key: Annotated[
        str | None,
        Option("--key", envvar="CUECARD_KEY", metavar="KEY", help="The operator's. Otherwise one is made."),
    ] = None,
    workers: Annotated[int, Option(min=1, metavar="N", help="Processes that share the port.")] = 1,
    guests: Annotated[
        bool | None, Option(help="Let anyone create a session with no identity. On by default on loopback.")
    ] = None,
    origin: Annotated[
        list[str] | None, Option(metavar="URL", help="A site whose pages may call the API. Repeatable.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A host name to answer to. Repeatable.")
    ] = None,
    max_turns: Annotated[int | None, Option(min=1, metavar="N", help="At once, in each worker.")] = None,
    max_model_calls: Annotated[
        int | None, Option(min=1, metavar="N", help="At once, in each worker.")
    ] = None,
    token_hours: Annotated[
        float, Option(min=0.01, metavar="N", help="How long a session's token lasts.")
    ] = 24,
    keep_days: Annotated[
        float | None,
        Option(metavar="N", help="Erase a session this long after its last turn. Default: never."),
    ] = None,
    rasa_rest: Annotated[
        bool, Option("--rasa-rest", help="Serve Rasa's REST channel, which asks for no token.")
    ] = False,
    model_settings: options.Settings = None,
    timeout: options.Timeout = None,
) -> None:
    """Serve the HTTP API, the chat widget and the inspector."""
    local = _is_loopback(host)
    if not (local or key):
        raise CuecardError(f"Other machines could reach '{host}', so it needs --key or CUECARD_KEY.")

    from cuecard.app.server import Capacity, running
    from cuecard.app.server.application import checked_origin
    from cuecard.app.server.rest_channel import check_servable
    from cuecard.app.server.service import checked_key
    from cuecard.app.server.tokens import new_secret

    limits = {"turns": max_turns, "model_calls": max_model_calls}
    settings = running.ServerSettings(
        source=source,
        overrides=options.limits(timeout) | options.model_settings(model_settings),
        model=model,
        base_url=base_url,
        db=db or DEFAULT_DB,
        key=checked_key(key or new_secret()),
        guests=local if guests is None else guests,
        origins=list(map(checked_origin, origin or ())),
        hosts=[*LOOPBACK_NAMES, host, *(allow_host or ())] if local or allow_host else None,
        capacity=Capacity(**{name: value for name, value in limits.items() if value}),
        token_seconds=token_hours * 3600,
        keep_days=keep_days,
        rasa_rest=rasa_rest,
    )
    with running.listen(host, port) as listener, settings.open() as desk:
        if rasa_rest:
            check_servable(desk)
        for warning in desk.assistant.warnings:
            warn(warning)
        warn_if_model_is_needed(desk.assistant, model or base_url)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"{desk.assistant.definition.name} is at {address}, with sessions in {desk.db.name}", "bold")
        # A browser keeps what follows the # to itself.
        say(f"Inspector  {address}/" + ("" if key else f"#key={settings.key}"))
        say(f"Chat       {address}/chat")
        say(f"API docs   {address}/docs")
        if not key:
            say(f"Key        {settings.key}  (for this run; set CUECARD_KEY to keep one)")
        with suppress(KeyboardInterrupt):
            running.run(settings, desk, listener, workers)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
