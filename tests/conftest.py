import os

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.databases import scratch_database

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


@pytest.fixture(scope="session")
def postgres_database():
    if not (server := os.environ.get("CUECARD_TEST_POSTGRES")):
        pytest.skip("PostgreSQL is not tested: CUECARD_TEST_POSTGRES is not set (see .ci/services).")
    with scratch_database(server) as url:
        yield url


@pytest.fixture
def postgres(postgres_database):
    import psycopg

    with psycopg.connect(postgres_database, autocommit=True) as admin:
        admin.execute("DROP SCHEMA IF EXISTS cuecard CASCADE")
    return postgres_database
