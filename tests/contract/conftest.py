import pytest

from cuecard.language.chat import asking
from tests.contract.providers import PROVIDERS
from tests.contract.server import Server


@pytest.fixture
def start(monkeypatch):
    """Starts a provider's mock. No client may look for credentials or settings anywhere else."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    servers = []

    def started(name):
        servers.append(Server(PROVIDERS[name]))
        return servers[-1]

    yield started
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(params=PROVIDERS)
def server(request, start):
    return start(request.param)


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, which are noted and not waited for."""
    noted = []

    async def pause(seconds):
        noted.append(seconds)

    monkeypatch.setattr(asking, "pause", pause)
    return noted
