import pytest

from tests.conformance.adapters import ADAPTERS
from tests.proof.places import Places


def pytest_configure(config):
    # As plug-ins, so that other suites share the servers.
    for adapter in ADAPTERS:
        if adapter.fixture_module:
            config.pluginmanager.import_plugin(adapter.fixture_module)


@pytest.fixture
def places(request, tmp_path):
    return Places(request, tmp_path)
