"""The HTTP API and the inspector. They need the `server` extra."""

from importlib.util import find_spec

from cuecard.core.errors import CuecardError

if not all(map(find_spec, ("fastapi", "uvicorn", "prometheus_client"))):
    raise CuecardError("The HTTP API needs its extra: pip install 'cuecard[server]'.")

from cuecard.app.server.application import create_app
from cuecard.app.server.capacity import Capacity

__all__ = ["Capacity", "create_app"]
