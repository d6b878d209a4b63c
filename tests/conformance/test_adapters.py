from tests.conformance.adapters import ADAPTERS
from tests.conformance.samples import EDGES, TYPES
from tests.support.program import Program


def test_every_connector_has_an_adapter(tmp_path):
    built = set(Program("split_driver", tmp_path)("connectors").text.split())
    adapted = {name for adapter in ADAPTERS for name in adapter.connectors}
    assert built == adapted, "tests/conformance/adapter.py says how to add one"


def test_adapters_declare_only_what_the_suite_checks():
    for adapter in ADAPTERS:
        assert set(adapter.types) <= set(TYPES), adapter
        assert set(adapter.edges) <= set(EDGES), adapter
