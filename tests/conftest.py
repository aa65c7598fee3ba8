import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.command import Command
from tests.support.platform import Platform

os.environ.update(
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    SAM_CLI_TELEMETRY="0",
    SNOWFLAKE_DISABLE_PLATFORM_DETECTION="true",
)
for name in ("AWS_PROFILE", "AWS_ENDPOINT_URL", "ONEWELL_DATA", "ONEWELL_URL", "ONEWELL_KEY", "ONEWELL_PARTITION"):
    os.environ.pop(name, None)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def platform(tmp_path):
    with closing(Platform(tmp_path / "data")) as made:
        yield made


@pytest.fixture
def onewell(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def stack(monkeypatch):
    from tests.support.stack import deployed

    with deployed(monkeypatch) as made:
        yield made


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data is not beside the checkout")
    return folder
