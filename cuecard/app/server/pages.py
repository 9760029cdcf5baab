"""The pages and their files. They need no token, and hold nothing about any session."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Response
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Template
from starlette.types import Scope

from cuecard.app.server.service import Shared
from cuecard.language.wording import language_of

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
    return FileResponse(STATIC / "inspector/index.html")


@router.get("/docs")
async def docs() -> FileResponse:
    return FileResponse(STATIC / "docs/index.html", headers={"Content-Security-Policy": VIEWER_POLICY})


@router.get("/chat")
def chat(service: Shared) -> HTMLResponse:
    """The page brings the words for saying that its own first request failed."""
    return HTMLResponse(_chat_page().render(widget_settings(service)), headers=REVALIDATE)


@cache
def _chat_page() -> Template:
    page: Template = Template((STATIC / "widget/index.html").read_text("utf-8"), autoescape=True)
    return page


@router.get("/widget.js")
async def widget_script() -> FileResponse:
    """Any site may load this. All that it goes on to load needs the site to be among the origins."""
    headers = REVALIDATE | {"Cross-Origin-Resource-Policy": "cross-origin"}
    return FileResponse(STATIC / "widget/loader.js", headers=headers)


@router.get("/widget.json")
def widget_settings(service: Shared, locale: Annotated[str, Query(max_length=35)] = "") -> dict[str, Any]:
    """The assistant's name, and the widget's words in the page's language if the assistant speaks that."""
    definition = service.desk.assistant.definition
    spoken = [definition.language, *definition.additional_languages]
    alike = [own for own in spoken if language_of(own) == language_of(locale)]
    chosen = next((own for own in alike if _tag(own).lower() == _tag(locale).lower()), (alike or spoken)[0])
    words = STATIC / "words" / f"{language_of(chosen)}.json"
    words = words if words.exists() else words.with_stem("en")
    return {
        "name": definition.name,
        "locale": chosen,
        "language": words.stem,
        "cards": definition.has_cards,
        "words": json.loads(words.read_text("utf-8")),
    }


def _tag(locale: str) -> str:
    return locale.replace("_", "-")
