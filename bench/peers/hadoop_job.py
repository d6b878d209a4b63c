"""Runs a job twice in one JVM, and prints the figures of the second run as JSON."""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

from bench.peers.spark_read import cpu_seconds, status_bytes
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
        start, cpu = time.perf_counter(), cpu_seconds(host.process_id)
        counted = host(**request)
        seconds, cpu = time.perf_counter() - start, cpu_seconds(host.process_id) - cpu
        if not output and counted != int(cells):
            raise SystemExit(f"{name} read {counted} cells of {cells}")
        print(
            json.dumps(
                {
                    "seconds": seconds,
                    "cpu": cpu,
                    "peak_bytes": status_bytes(host.process_id, "VmHWM"),
                }
            )
        )


if __name__ == "__main__":
    main()
