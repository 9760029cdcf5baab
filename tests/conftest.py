import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_model(monkeypatch):
    """A developer's keys and default model never reach a test."""
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name in ("CUECARD_MODEL", "CUECARD_BASE_URL", "OPENAI_BASE_URL"):
            monkeypatch.delenv(name)
