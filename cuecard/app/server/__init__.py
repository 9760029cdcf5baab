"""The HTTP API and its pages. They need the `server` extra."""

from importlib.util import find_spec

from cuecard.core.errors import CuecardError, install_extra

if not all(map(find_spec, ("fastapi", "uvicorn", "prometheus_client", "sse_starlette", "fastapi_swagger"))):
    raise CuecardError(f"The HTTP API needs its extra. {install_extra('server')}")

from cuecard.app.server.application import create_app
from cuecard.app.server.capacity import Capacity

__all__ = ["Capacity", "create_app"]
