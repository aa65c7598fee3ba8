from contextlib import closing

import pytest

from tests.datasets.service import Service


@pytest.fixture
def service(tmp_path):
    with closing(Service(tmp_path / "data")) as made:
        yield made


@pytest.fixture
def monitored(service):
    """One dataset that needs two tenors by 12:00 UTC, on a Wednesday morning."""
    service.feed(time="10:00", late="12:00", missing="18:00")
    service.dataset(expected={"*": 2})
    return service
