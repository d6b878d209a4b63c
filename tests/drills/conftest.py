import pytest

from tests.conformance.adapters import ADAPTERS
from tests.conformance.conftest import adapter, subject  # noqa: F401
from tests.conformance.subject import Subject


def pytest_configure(config):
    for each in ADAPTERS:
        if each.fixture_module:
            config.pluginmanager.import_plugin(each.fixture_module)


@pytest.fixture(scope="session", params=ADAPTERS, ids=lambda each: f"to {each.__name__.lower()}")
def second_adapter(request):
    return request.param(request)


@pytest.fixture
def destination(second_adapter, tmp_path):
    return Subject(second_adapter, tmp_path)
