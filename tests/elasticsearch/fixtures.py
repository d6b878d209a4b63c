import os

import pytest

from tests.elasticsearch.cluster import Cluster
from tests.elasticsearch.proxy import Proxy
from tools.servers import elasticsearch, opensearch

OTHER_SERVERS = [(opensearch, version) for version in opensearch.VERSIONS[1:]] + [
    (elasticsearch, version) for version in elasticsearch.VERSIONS
]


@pytest.fixture(scope="session")
def newest_opensearch():
    """It has scripts, pipelines and data streams, which the Elasticsearch of the tests lacks."""
    if port := os.environ.get("ROWFERRY_OPENSEARCH_PORT"):  # Of a running `./dev server`.
        yield Cluster(int(port))
    else:
        with opensearch.start() as node:
            yield Cluster(node.port)


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(None, id="newest"),
        *(pytest.param(each, id=f"v{each[1]}", marks=pytest.mark.slow) for each in OTHER_SERVERS),
    ],
)
def cluster(request):
    if request.param is None:
        yield request.getfixturevalue("newest_opensearch")
    else:
        module, version = request.param
        with module.start(version) as node:
            yield Cluster(node.port)


@pytest.fixture
def proxy(cluster):
    with Proxy(cluster.port) as running:
        yield running
