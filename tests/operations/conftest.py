import pytest

from onewell.backends import aws_site
from onewell.backends.sqlite_site import folder_site
from tests.operations.world import Operated


@pytest.fixture
def folder(platform, tmp_path):
    with folder_site(tmp_path / "data") as site:
        yield Operated(platform, site)


@pytest.fixture
def cloud(stack, monkeypatch):
    monkeypatch.setattr(aws_site, "_WAIT_SECONDS", 0)
    return Operated(stack, aws_site.stack_site("onewell")._replace(settle=stack.settle))


@pytest.fixture(params=["folder", "cloud"])
def either(request):
    return request.getfixturevalue(request.param)
