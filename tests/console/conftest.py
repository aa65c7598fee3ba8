import pytest

from tests.console.sign_on import running_sign_on


@pytest.fixture
def sign_on():
    with running_sign_on() as made:
        yield made
