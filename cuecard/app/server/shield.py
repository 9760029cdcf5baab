"""What every request passes before a route sees it, and the headers that an answer carries by default.

Any page that a browser has open can reach a loopback server. It can post a form there, which is refused for
its `Origin`, or point its own name at 127.0.0.1, which is refused for its `Host`.
"""

import asyncio
import time
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cuecard.app.server.failures import RequestError
from cuecard.app.server.service import Service

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Shield:
    def __init__(
        self, app: ASGIApp, service: Service, origins: Collection[str], hosts: Collection[str] | None
    ) -> None:
        self._app, self._service, self._origins = app, service, origins
        self._hosts = None if hosts is None else {host.lower().strip("[]") for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, own = message["status"], list(message.get("headers", ()))
                message["headers"] = own + [(name, value) for name, value in HEADERS if name not in dict(own)]
            await send(message)

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        try:
            request = Request(scope, receive)
            self._check_source(request.headers)
            unread: list[Message] = [{"type": "http.request", "body": await self._body(request)}]
            await self._app(scope, replay, answer)
        except ClientDisconnect:
            return None
        except Exception as error:
            if status:
                raise
            await self._service.failed(error).response()(scope, receive, answer)
        route = getattr(scope.get("route"), "name", None) or "other"
        return self._service.metrics.request(route, status, time.perf_counter() - started)

    def _check_source(self, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._hosts is not None and name not in self._hosts:
            raise RequestError("wrong_host", "This server does not answer to that name. See --allow-host.")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            raise RequestError("forbidden", "Pages of that origin may not call this server. See --origin.")

    async def _body(self, request: Request) -> bytes:
        """Counted as it arrives, since a chunked body states no length."""
        limit, seconds = self._service.gate.capacity.body_bytes, self._service.gate.capacity.body_seconds
        body = bytearray()
        try:
            async with asyncio.timeout(seconds):
                async for chunk in request.stream():
                    if len(body) + len(chunk) > limit:
                        raise RequestError("too_large", f"A request's body is at most {limit} bytes.")
                    body += chunk
        except TimeoutError:
            raise RequestError("too_slow", f"A request's body must arrive in {seconds:g} s.") from None
        if (
            body
            and request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json"
        ):
            raise RequestError("not_json", "Send the body with Content-Type: application/json.")
        return bytes(body)
