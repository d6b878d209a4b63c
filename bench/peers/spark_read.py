"""Reads a table in a local Spark, and prints figures as JSON. The one argument is JSON too."""

import json
import sys
import time
from typing import Any

from bench.peers.clock import status_bytes, time_in
from tools.servers import jvm_hosts

_ORDERS = (300_000, 20)
_WARM_UP_SECONDS = 15


def consume(frame: Any) -> None:
    """Every value is put into a row, and dropped."""
    frame.write.format("noop").mode("append").save()


def timed(reader: Any, process: int) -> dict[str, float]:
    warm = time.perf_counter() + _WARM_UP_SECONDS
    frame = reader.load()
    if (frame.count(), len(frame.columns)) != _ORDERS:
        raise SystemExit("this is not the table of orders")
    while time.perf_counter() < warm:
        consume(reader.load())
    return time_in(process, lambda: consume(reader.load()))[1]


def repeated(spark: Any, reader: Any, process: int) -> dict[str, float]:
    """A task for each of 1,000 workbooks. The heap is resident from the start."""
    spark.conf.set("spark.sql.files.maxPartitionBytes", "1")
    frame = reader.load()
    if frame.rdd.getNumPartitions() != 1000:
        raise SystemExit("there are not 1,000 tasks")
    sizes = []
    for _ in range(5):
        consume(frame)
        sizes.append(status_bytes(process, "VmRSS"))
    return {"growth_bytes": sizes[-1] - sizes[-2]}


def at_scale(spark: Any, reader: Any, process: int) -> dict[str, float]:
    def heap_in_use() -> int:
        runtime = spark._jvm.Runtime.getRuntime()
        runtime.gc()
        return int(runtime.totalMemory() - runtime.freeMemory())

    consume(spark.range(1))
    resident, heap, start = status_bytes(process, "VmRSS"), heap_in_use(), time.perf_counter()
    frame = reader.load()
    facts = {"seconds to plan": time.perf_counter() - start}
    facts["MiB of heap for the plan"] = (heap_in_use() - heap) / 2**20
    facts["MiB outside the heap at most"] = (status_bytes(process, "VmHWM") - resident) / 2**20
    start = time.perf_counter()
    consume(frame)
    return facts | {
        "seconds to read": time.perf_counter() - start,
        "tasks": frame.rdd.getNumPartitions(),
    }


def main() -> None:
    request = json.loads(sys.argv[1])
    jvm_hosts.use_pyspark("3.5")
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": request["classpath"],
        "spark.driver.extraJavaOptions": f"{request['java']} -Xms4g -XX:+AlwaysPreTouch",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    process = spark.sparkContext._gateway.proc.pid
    reader = spark.read.format(request["format"]).options(**request["options"])
    if request["task"] == "time":
        print(json.dumps(timed(reader, process)))
    else:
        task = repeated if request["task"] == "repeat" else at_scale
        print(json.dumps(task(spark, reader, process)))
    spark.stop()


if __name__ == "__main__":
    main()
