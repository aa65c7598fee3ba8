import pytest

from onewell.backends.aws import installation
from onewell.backends.sqlite.installation import folder_installation
from tests.admin.sample import SampleInstallation


@pytest.fixture
def folder(platform, tmp_path):
    with folder_installation(tmp_path / "data") as installation:
        yield SampleInstallation(platform, installation)


@pytest.fixture
def cloud(stack, monkeypatch):
    monkeypatch.setattr(installation, "_WAIT_SECONDS", 0)
    return SampleInstallation(stack, installation.stack_installation("onewell")._replace(settle=stack.settle))


@pytest.fixture(params=["folder", "cloud"])
def either(request):
    return request.getfixturevalue(request.param)
