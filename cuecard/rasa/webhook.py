"""An action server, reached through Rasa's webhook."""

import hashlib
import json
import ssl
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import httpx

from cuecard.core.errors import CuecardError
from cuecard.rasa.settings import Endpoint
from cuecard.tools.api import NotRunError

CONNECT_SECONDS = 3
DOMAIN_NEEDED = 449


class ActionServerError(CuecardError):
    """The server took the call and gave no usable answer, so the action may have had its effect."""


class Webhook:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._url = httpx.URL(endpoint.url or "").copy_merge_params(endpoint.params)
        self.address = str(self._url.copy_with(userinfo=b"", query=None))
        """The server's URL, without its credentials."""
        self._digest: str | None = None
        """The domain's digest, once the server has been sent the domain."""

    async def run(self, call: dict[str, Any], seconds: float, key: str | None) -> Mapping[str, Any]:
        brief = {name: value for name, value in call.items() if name != "domain"}
        headers = {"Idempotency-Key": hashlib.sha256(key.encode()).hexdigest()} if key else {}
        # A client belongs to one event loop, and a connection that the server has dropped while it was
        # idle would make a write's outcome unknown. So each call has its own.
        try:
            async with httpx.AsyncClient(**self._options(seconds)) as client:
                response = None
                if self._digest:
                    body = brief | {"domain_digest": self._digest}
                    response = await client.post(self._url, json=body, headers=headers)
                if response is None or response.status_code == DOMAIN_NEEDED:
                    digest = hashlib.sha256(json.dumps(call["domain"]).encode()).hexdigest()
                    response = await client.post(
                        self._url, json=call | {"domain_digest": digest}, headers=headers
                    )
                    self._digest = digest
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NotRunError(f"The action server at {self.address} cannot be reached.") from error
        return self._reply(response, call["next_action"])

    def names(self) -> set[str] | None:
        """The server's actions, or None if it does not list them. A `NotRunError` if it is not there."""
        url = self._url.copy_with(path=self._url.path.rstrip("/").rpartition("/")[0] + "/actions")
        try:
            with httpx.Client(**self._options(CONNECT_SECONDS)) as client:
                return {action["name"] for action in client.get(url).raise_for_status().json()}
        except (httpx.TransportError, OSError) as error:
            raise NotRunError(f"the action server at {self.address} cannot be reached") from error
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError):
            return None

    def _reply(self, response: httpx.Response, action: str) -> Mapping[str, Any]:
        # An error's body may echo the request, with all of its slots, so it is never quoted.
        status = response.status_code
        if status == httpx.codes.NOT_FOUND:
            raise NotRunError(f"The action server at {self.address} has no action '{action}'.")
        if response.is_client_error or response.is_redirect:
            raise NotRunError(f"The action server declined the call (HTTP {status}).")
        if not response.is_success:
            raise ActionServerError(f"The action server answered HTTP {status}. Its log has the cause.")
        try:
            reply = dict(response.json() or {})
        except (ValueError, TypeError):
            raise ActionServerError("The action server's answer is not a JSON object.") from None
        if reply and reply.keys().isdisjoint(("events", "responses")):
            raise ActionServerError("The action server's answer has neither events nor responses.")
        return reply

    def _options(self, seconds: float) -> dict[str, Any]:
        return {
            "headers": self.endpoint.headers,
            "auth": self.endpoint.auth,
            "timeout": httpx.Timeout(seconds, connect=min(CONNECT_SECONDS, seconds / 2)),
            "verify": self._trust,
            "trust_env": False,
        }

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        """Made once, since loading the certificates takes longer than a call."""
        cafile = self.endpoint.cafile
        return ssl.create_default_context(cafile=cafile) if cafile else httpx.create_ssl_context()
