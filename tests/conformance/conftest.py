import pytest

from tests.conformance.adapters import ADAPTERS
from tests.conformance.subject import Subject


def pytest_configure(config):
    for adapter in ADAPTERS:
        if adapter.fixture_module:
            config.pluginmanager.import_plugin(adapter.fixture_module)


@pytest.fixture(scope="session", params=ADAPTERS, ids=lambda adapter: adapter.__name__.lower())
def adapter(request):
    return request.param(request)


@pytest.fixture
def subject(adapter, tmp_path):
    return Subject(adapter, tmp_path)


@pytest.fixture(scope="module")
def shared_subject(adapter, tmp_path_factory):
    """For tables that several tests read, because making a table in a store is slow."""
    return Subject(adapter, tmp_path_factory.mktemp("conformance"))
