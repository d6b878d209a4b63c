"""HDFS with one name node and one data node."""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.servers import hadoop, maven
from tools.servers.process import LOOPBACK, Process, free_ports, scratch_folder

ARTIFACTS = tuple(f"org.apache.hadoop:hadoop-{name}:3.4.1" for name in ("hdfs", "common", "client"))
_PACKAGE = "org.apache.hadoop.hdfs.server"


@dataclass(frozen=True)
class FileSystem:
    url: str
    web_url: str


@contextlib.contextmanager
def start() -> Iterator[FileSystem]:
    port, web, data, data_web, data_rpc = free_ports(5)
    with scratch_folder("hdfs") as folder:
        # The jars lack the folders of the web pages, without which neither node starts.
        for name in ("hdfs", "datanode", "static"):
            (folder / "webapps" / name).mkdir(parents=True)
        url = f"hdfs://{LOOPBACK}:{port}"
        hadoop.write_logging(folder, f"{_PACKAGE}.datanode.DataNode")
        hadoop.write_site(folder / "core-site.xml", {"fs.defaultFS": url, "hadoop.tmp.dir": folder})
        settings = {
            "dfs.replication": 1,
            "dfs.permissions.enabled": False,
            "dfs.namenode.http-address": f"{LOOPBACK}:{web}",
            "dfs.datanode.address": f"{LOOPBACK}:{data}",
            "dfs.datanode.http.address": f"{LOOPBACK}:{data_web}",
            "dfs.datanode.ipc.address": f"{LOOPBACK}:{data_rpc}",
            "dfs.datanode.hostname": "localhost",
        }
        hadoop.write_site(folder / "hdfs-site.xml", settings)
        java: list[str | Path] = [maven.java(), *maven.QUICK_START, *hadoop.JAVA_OPTIONS]
        java += ["-Xmx512m", "-cp", f"{folder}:{maven.classpath(ARTIFACTS)}"]
        name_node = [*java, f"{_PACKAGE}.namenode.NameNode"]
        subprocess.run([*name_node, "-format", "-force"], check=True, capture_output=True)
        with (
            Process(name_node, folder / "namenode.log"),
            Process([*java, f"{_PACKAGE}.datanode.DataNode"], folder / "datanode.log") as data_node,
        ):
            data_node.wait_for_line("Successfully sent block report")
            yield FileSystem(url, f"webhdfs://{LOOPBACK}:{web}")
