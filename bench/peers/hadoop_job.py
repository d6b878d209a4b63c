"""Runs a job twice in one JVM, and prints the figures of the second run as JSON."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from bench.peers.clock import time_in
from tools.servers import jvm_hosts, maven


def main() -> None:
    name, native, cells, request = *sys.argv[1:4], json.loads(sys.argv[4])
    artifacts = [*jvm_hosts.HADOOP_OFFICE] if name == "HadoopOffice" else []
    classpath = maven.classpath([*artifacts, jvm_hosts.HADOOP_CLIENT])
    output = request["conf"].get("mapreduce.output.fileoutputformat.outputdir")
    with (
        tempfile.TemporaryDirectory() as folder,
        jvm_hosts.host(
            "MapReduceJobs", "hadoop", classpath, Path(folder), native, "-Xmx4g"
        ) as host,
    ):
        host(**request)
        if output:
            shutil.rmtree(output)
        counted, figures = time_in(host.process_id, lambda: host(**request))
        if not output and counted != int(cells):
            raise SystemExit(f"{name} read {counted} cells of {cells}")
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
