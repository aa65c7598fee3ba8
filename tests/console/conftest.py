import pytest

from tests.console.issuer import running_issuer


@pytest.fixture
def issuer():
    with running_issuer() as made:
        yield made
