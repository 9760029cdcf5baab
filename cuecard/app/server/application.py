"""The whole application."""

from collections.abc import Collection
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse
from pydantic import HttpUrl, ValidationError
from starlette.exceptions import HTTPException

from cuecard.app.server import customers, events, inbox, operators, rest_channel
from cuecard.app.server.bodies import Health
from cuecard.app.server.capacity import Capacity
from cuecard.app.server.failures import Failure
from cuecard.app.server.pages import add_pages
from cuecard.app.server.service import Service, Shared, operator
from cuecard.app.server.shield import Shield
from cuecard.app.server.tokens import TOKEN_SECONDS
from cuecard.core.errors import CuecardError
from cuecard.desk import Desk

ABOUT = (
    "Send `Authorization: Bearer` with a session's token or the operator's key. A failure is a `Failure`. "
    "After a 429 or 503, wait for `Retry-After` and send the same request again."
)
HEALTH_SECONDS = 2

router = APIRouter(tags=["Service"])


def create_app(
    desk: Desk,
    *,
    key: str,
    guests: bool = False,
    origins: Collection[str] = (),
    hosts: Collection[str] | None = None,
    capacity: Capacity | None = None,
    token_seconds: float = TOKEN_SECONDS,
    rasa_rest: bool = False,
) -> FastAPI:
    """The API and the pages of a desk, to run or to mount. The caller closes the desk.

    With `guests`, anyone may create a session that has no identity. Pages of `origins` may call from a
    browser. With `hosts`, a request for any other host name is refused. A session's token lasts
    `token_seconds`. `rasa_rest` serves Rasa's REST channel, to anyone. Reminders fire only once
    `desk.start_reminders()` has been called.
    """
    if not 0 < token_seconds < 1e10:
        raise CuecardError(f"`token_seconds` is a number of seconds above 0, not {token_seconds!r}.")
    service = Service(desk, key, guests, capacity or Capacity(), token_seconds)
    allowed = list(map(checked_origin, origins))
    app = FastAPI(
        title=desk.assistant.definition.name,
        description=ABOUT,
        version=version("cuecard"),
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        responses={status: {"model": Failure, "description": "A failure"} for status in ("4XX", "5XX")},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for routes in (customers.router, events.router, inbox.router, operators.router, router):
        app.include_router(routes)
    if rasa_rest:
        rest_channel.check_servable(desk)
        app.include_router(rest_channel.router)
    add_pages(app)

    async def refuse(request: Request, error: Exception) -> Response:
        return service.failed(error).response()

    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(Shield, service=service, origins=allowed, hosts=hosts)
    if allowed:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=allowed,
            allow_methods=["GET", "POST", "PUT"],
            allow_headers=["Authorization", "Last-Event-ID"],
            expose_headers=["Date", "Retry-After"],
        )
    return app


def checked_origin(origin: str) -> str:
    """As a browser sends it: in lower case, with no default port and no slash at the end."""
    try:
        url = HttpUrl(origin)
        if url.path == "/" and "*" not in origin and not (url.query or url.fragment or url.username):
            return str(url).removesuffix("/")
    except ValidationError:
        pass
    raise CuecardError(f"'{origin}' is not an origin. Write it like https://shop.example.")


@router.get("/health", response_model_exclude_none=True)
async def health(service: Shared, response: Response) -> Health:
    """503 while the database cannot be written, or no model can read a message. It needs no token."""
    report = await service.desk.health.report(HEALTH_SECONDS)
    response.status_code = 200 if report.is_healthy else 503
    return Health(
        database="ok" if report.stores else "unavailable",
        embeddings=None if report.embeds else "failing",
        model=report.model,
    )


@router.get("/metrics", dependencies=[Depends(operator)], response_class=PlainTextResponse)
def metrics(service: Shared) -> Response:
    """For Prometheus. It needs the key."""
    return Response(service.metrics.text(), media_type="text/plain; version=0.0.4")
