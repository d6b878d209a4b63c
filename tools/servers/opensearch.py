"""One OpenSearch node from conda-forge, without security."""

import contextlib
from collections.abc import Iterator, Mapping

from tools.environments import conda_environment
from tools.servers import maven
from tools.servers.process import LOOPBACK, Process, hand_over, scratch_folder, within_reach
from tools.servers.search_node import Node, configure

VERSIONS = ("3.5.0", "2.19.1")


@contextlib.contextmanager
def start(
    version: str = VERSIONS[0], quick: bool = True, settings: Mapping[str, object] | None = None
) -> Iterator[Node]:
    """`quick` gives a small heap and a quick start, at the cost of peak speed."""
    installed = conda_environment(f"opensearch-{version}", [f"opensearch={version}"])
    (installed / "libexec/opensearch/plugins").mkdir(exist_ok=True)
    with scratch_folder("opensearch") as folder:
        port = configure(
            installed / "libexec/opensearch", folder, "opensearch", settings or {}, quick
        )
        hand_over(folder)
        environment = within_reach(installed, folder / "environment")
        home = environment / "libexec/opensearch"
        # Version 2 does not start on the newer JDK that its package brings.
        if version.startswith("2."):
            environment = within_reach(maven.jdk_environment(), folder / "jdk")
        env = {
            "OPENSEARCH_JAVA_HOME": str(environment / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": str(folder / "tmp"),
        }
        command = [home / "bin/opensearch"]
        with Process(command, folder / "server.log", env, unprivileged=True) as process:
            node = Node(f"es://{LOOPBACK}:{port}", port, process)
            node.wait_until_ready()
            yield node
