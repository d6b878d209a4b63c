import pytest

from tests.jvm.conftest import native, spark, start_host  # noqa: F401
from tests.jvm.test_flink import flink  # noqa: F401
from tests.jvm.test_hive import RELEASES, start_hive
from tests.storage.conftest import s3_server  # noqa: F401


@pytest.fixture(scope="module")
def hive(start_host):  # noqa: F811
    newest = max(RELEASES)
    with start_hive(start_host, newest, *RELEASES[newest]) as started:
        yield started


def pytest_configure(config):
    # As plug-ins, so that all suites share the servers.
    config.pluginmanager.import_plugin("tests.databases.fixtures")
    config.pluginmanager.import_plugin("tests.hbase.fixtures")
    config.pluginmanager.import_plugin("tests.elasticsearch.fixtures")
