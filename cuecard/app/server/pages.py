"""The pages and their files. They need no token, and hold nothing about any session."""

from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).parent / "static"
REVALIDATE = {"Cache-Control": "no-cache"}
VIEWER_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
"""Swagger UI sets styles and sanitised markup in ways that the other pages' policy forbids."""

router = APIRouter(include_in_schema=False)


class RevalidatedFiles(StaticFiles):
    """A browser keeps each file but asks whether it is current, so an upgrade never mixes versions."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(REVALIDATE)
        return response


def add_pages(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/static", RevalidatedFiles(directory=STATIC), name="static")
    app.mount(
        "/swagger-ui", RevalidatedFiles(directory=str(files("fastapi_swagger.resources"))), name="viewer"
    )


@router.get("/")
async def inspector() -> FileResponse:
    return FileResponse(STATIC / "inspector.html")


@router.get("/docs")
async def docs() -> FileResponse:
    return FileResponse(STATIC / "docs.html", headers={"Content-Security-Policy": VIEWER_POLICY})
