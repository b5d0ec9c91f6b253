"""Every use of a part of PySpark that its manual does not offer. tests/spark/test_internals.py tries each."""

import gc
import os
import socket
import struct
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawlrank.spark.memory import release_if_idle

if TYPE_CHECKING:
    from pyspark import SparkContext

ADDRESS_FILE_VARIABLE = "_PYSPARK_DRIVER_CONN_INFO_PATH"
"""Names the file in which `spark-submit pyspark-shell` says where its JVM listens."""


def connect(address: bytes | None = None) -> None:
    """Connect to the JVM that wrote `address` in that file, or else to the one that started this process."""
    from pyspark import SparkContext

    given = {}
    if address:
        port, length = struct.unpack_from(">ii", address)
        given = {"PYSPARK_GATEWAY_PORT": str(port), "PYSPARK_GATEWAY_SECRET": address[8 : 8 + length].decode()}
    os.environ.update(given)
    try:
        SparkContext._ensure_initialized()
    finally:
        for name in given:
            del os.environ[name]


def is_connected() -> bool:
    return "pyspark" in sys.modules and sys.modules["pyspark"].SparkContext._gateway is not None


def active_context() -> "SparkContext | None":
    """Give the running context. Unlike `SparkContext.getOrCreate`, start none."""
    return sys.modules["pyspark"].SparkContext._active_spark_context if "pyspark" in sys.modules else None


def java_property(spark: "SparkContext", name: str) -> str:
    assert spark._jvm is not None
    return str(spark._jvm.java.lang.System.getProperty(name))


def stop(spark: "SparkContext") -> None:
    """Stop Spark without waiting for the accumulator server, which takes up to a second to notice."""
    server = vars(spark).pop("_accumulatorServer", None)
    spark.stop()
    if server:
        if isinstance(server.server_address, str):
            Path(server.server_address).unlink(missing_ok=True)
        threading.Thread(target=server.shutdown, daemon=True).start()


def load_daemon() -> Callable[[], None]:
    """Import PySpark's parent of workers, and give the function that runs it.

    A worker collects garbage after every task. What survives is modules and caches, and is not looked at again.
    """
    from pyspark import daemon

    serve_task = daemon.worker

    def serve_and_freeze(tasks: socket.socket, *arguments: Any) -> Any:
        release_if_idle(tasks)
        code = serve_task(tasks, *arguments)  # type: ignore[no-untyped-call]
        gc.collect()
        gc.freeze()
        return code

    daemon.worker = serve_and_freeze
    return daemon.manager
