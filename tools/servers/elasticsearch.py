"""One Elasticsearch node, from the distribution that Elastic publishes for integration tests.

It is the core with security: it has no scripts, data streams, unsigned_long or API keys.
"""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tools.servers import maven
from tools.servers.process import LOOPBACK, Process, hand_over, scratch_folder, within_reach
from tools.servers.search_node import Node, configure

VERSIONS = ("8.19.21", "8.7.1", "7.17.29")
ARTIFACT = "org.elasticsearch.distribution.integ-test-zip:elasticsearch"


@contextlib.contextmanager
def start(
    version: str = VERSIONS[0],
    quick: bool = True,
    settings: Mapping[str, object] | None = None,
    users: Sequence[tuple[str, str, str]] = (),
    files: Sequence[Path] = (),
) -> Iterator[Node]:
    """`users` (name, password, role) turn security on. `files` go to the configuration folder."""
    installed = maven.unpacked(f"{ARTIFACT}:{version}:zip") / f"elasticsearch-{version}"
    settings = {"xpack.security.enabled": bool(users), **(settings or {})}
    with scratch_folder("elasticsearch") as folder:
        port = configure(installed, folder, "elasticsearch", settings, quick)
        for file in files:
            shutil.copy(file, folder / "config")
        env = {
            "ES_JAVA_HOME": str(maven.java_home()),
            "ES_PATH_CONF": str(folder / "config"),
            "ES_TMPDIR": str(folder / "tmp"),
        }
        for name, password, role in users:
            add = [str(installed / "bin/elasticsearch-users"), "useradd", name, "-p", password]
            subprocess.run([*add, "-r", role], env={**os.environ, **env}, check=True)
        hand_over(folder)
        home = within_reach(installed, folder / "home")
        env["ES_JAVA_HOME"] = str(within_reach(maven.jdk_environment(), folder / "jdk") / "lib/jvm")
        command = [home / "bin/elasticsearch"]
        with Process(command, folder / "server.log", env, unprivileged=True) as process:
            scheme = "es+https" if settings.get("xpack.security.http.ssl.enabled") else "es"
            node = Node(f"{scheme}://{LOOPBACK}:{port}", port, process)
            node.wait_until_ready()
            yield node
