"""The whole application."""

import asyncio
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic import HttpUrl, ValidationError
from starlette.exceptions import HTTPException

from cuecard.app.server import customers, operators
from cuecard.app.server.bodies import Health
from cuecard.app.server.capacity import Capacity
from cuecard.app.server.failures import Failure
from cuecard.app.server.service import Service, Shared, operator
from cuecard.app.server.shield import Shield
from cuecard.core.errors import CuecardError
from cuecard.desk import Desk

STATIC = Path(__file__).parent / "static"
HEALTH_SECONDS = 2
ABOUT = (
    "Send `Authorization: Bearer` with a session's token or the operator's key. A failure is a `Failure`. "
    "After a 429 or 503, wait for `Retry-After` and send the same request again."
)

router = APIRouter(tags=["Service"])


def create_app(
    desk: Desk,
    *,
    key: str,
    guests: bool = False,
    origins: Collection[str] = (),
    hosts: Collection[str] | None = None,
    capacity: Capacity | None = None,
) -> FastAPI:
    """The API and the inspector of a desk, to run or to mount. The caller closes the desk.

    With `guests`, anyone may create a session that has no identity. Pages of `origins` may call from a
    browser. With `hosts`, a request for any other host name is refused.
    """
    service, allowed = Service(desk, key, guests, capacity or Capacity()), list(map(checked_origin, origins))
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
    for routes in (customers.router, operators.router, router):
        app.include_router(routes)
    app.mount("/static", StaticFiles(directory=STATIC), name="static")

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
            allow_headers=["Authorization"],
            expose_headers=["Retry-After"],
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


@router.get("/health")
async def health(service: Shared, response: Response) -> Health:
    """503 while the database does not answer. It needs no token."""
    try:
        # Not on asyncio's threads, where it would queue behind the turns and call a busy server dead.
        healthy = await asyncio.wait_for(run_in_threadpool(service.desk.healthy), HEALTH_SECONDS)
    except TimeoutError:
        healthy = False
    response.status_code = 200 if healthy else 503
    return Health(
        database="ok" if healthy else "unavailable",
        model="none" if not service.desk.chat else "failing" if service.gate.model_failing else "ok",
    )


@router.get("/metrics", dependencies=[Depends(operator)], response_class=PlainTextResponse)
def metrics(service: Shared) -> Response:
    """For Prometheus. It needs the key."""
    return Response(service.metrics.text(), media_type="text/plain; version=0.0.4")


@router.get("/", include_in_schema=False)
async def inspector() -> FileResponse:
    return FileResponse(STATIC / "inspector.html")


@router.get("/docs", include_in_schema=False)
async def docs() -> FileResponse:
    return FileResponse(STATIC / "docs.html")
