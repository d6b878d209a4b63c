"""What Elasticsearch and OpenSearch have in common: one node, run from a scratch folder."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tools.servers.maven import QUICK_START
from tools.servers.process import LOOPBACK, Process, free_ports


@dataclass
class Node:
    url: str  # As rowferry takes it, less the index: es://127.0.0.1:9200
    port: int
    process: Process

    @property
    def http_url(self) -> str:
        return self.url.replace("es+https", "https", 1).replace("es://", "http://", 1)

    def wait_until_ready(self) -> None:
        self.process.wait_for_line("indices into cluster_state")
        self.process.wait_for_line("] started")

    def start_again(self) -> None:
        """After its process was stopped or killed. It keeps its port and its data."""
        self.process.start()
        self.wait_until_ready()


def configure(
    home: Path, folder: Path, product: str, settings: Mapping[str, object], quick: bool
) -> int:
    """Writes `folder`/config, and returns the HTTP port."""
    http_port, transport_port = free_ports(2)
    config = folder / "config"
    shutil.copytree(home / "config", config, dirs_exist_ok=True)
    (folder / "tmp").mkdir()
    all_settings = {
        "discovery.type": "single-node",
        "network.host": LOOPBACK,
        "http.port": http_port,
        "transport.port": transport_port,
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
        **settings,
    }
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in all_settings.items()]
    (config / f"{product}.yml").write_text("".join(lines))

    # The stock options log to the installation's folder, and choose the heap and its collector.
    unwanted = ("gc.log", "-Xms", "-Xmx", "HeapDump", *(("GC", "G1") if quick else ()))
    options = (config / "jvm.options").read_text().splitlines()
    options = [line for line in options if not any(word in line for word in unwanted)]
    heap = "512m" if quick else "2g"
    options += [f"-Xms{heap}", f"-Xmx{heap}"]
    if quick:
        options += [*QUICK_START, "-XX:-AlwaysPreTouch"]
    (config / "jvm.options").write_text("\n".join(options) + "\n")
    return http_port
