from contextlib import contextmanager

import pytest

from tests.protection import samples
from tests.protection.authority import Authorities, ListServer


@contextmanager
def serving_authorities(folder):
    with ListServer(folder) as server:
        authorities = Authorities(folder, server.url)
        authorities.requests = server.requests
        yield authorities
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy_of_the_machine(monkeypatch):
    """Lists on loopback are fetched directly, whatever proxy the machine has."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="session")
def table_file(tmp_path_factory):
    return samples.write_table(tmp_path_factory.mktemp("table") / "table.arrow")


@pytest.fixture(scope="session")
def signers(tmp_path_factory):
    """Ada has an RSA key, and Eve an EC key. Tests leave these as they are."""
    with serving_authorities(tmp_path_factory.mktemp("signers")) as authorities:
        authorities.issue("Ada", key=("-newkey", "rsa:2048"))
        authorities.issue("Eve")
        for name in ("Ada", "Eve"):
            authorities.export(name, samples.STORE_PASSWORD)
        yield authorities


@pytest.fixture
def authorities(tmp_path):
    """New ones, for a test to change."""
    with serving_authorities(tmp_path) as made:
        yield made
