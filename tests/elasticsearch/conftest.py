def pytest_configure(config):
    # As a plugin, so that the conformance suite shares the server.
    config.pluginmanager.import_plugin("tests.elasticsearch.fixtures")
