"""Starting Spark: quietly on this machine, or as spark-submit has set it up.

Only a SparkContext is started. A SparkSession takes as long again, and only the GraphFrames engine needs one.
"""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from crawlrank.errors import CrawlrankError
from crawlrank.spark.versions import is_submitted, require_runtime

if TYPE_CHECKING:
    from pyspark import SparkContext

_LOCAL = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    # The JVM only passes blocks on, so a quick start is worth more than peak speed.
    "spark.driver.extraJavaOptions": (
        "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms128m "
        "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
    ),
    "spark.ui.enabled": "false",
    "spark.shuffle.compress": "false",
    "spark.locality.wait": "0",
    "spark.python.daemon.module": "crawlrank.spark.daemon",
}


@contextmanager
def own_spark(master: str | None, log: Path) -> Iterator[Callable[[], "SparkContext"]]:
    """Give a function that starts Spark, and stop Spark afterwards if it was started."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(_stopping(_start(master, log)))


@contextmanager
def _stopping(spark: "SparkContext") -> Iterator["SparkContext"]:
    try:
        yield spark
    finally:
        # The server for accumulators sleeps up to a second before it sees that it is to stop. Nothing need wait for it.
        server = vars(spark).pop("_accumulatorServer", None)
        spark.stop()
        if server:
            threading.Thread(target=server.shutdown, daemon=True).start()


def _start(master: str | None, log: Path) -> "SparkContext":
    """Start Spark. Unless spark-submit did, the JVM and the workers write to `log`."""
    require_runtime(master)
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    if is_submitted():
        SparkContext._ensure_initialized()
        conf = SparkConf().setMaster(master) if master else SparkConf()
        if conf.get("spark.master", "local").startswith("local"):
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        return SparkContext.getOrCreate(conf)

    master = master or "local[*]"
    conf = SparkConf(loadDefaults=False).setAppName("crawlrank").setMaster(master)
    conf.set("spark.ui.showConsoleProgress", "false")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if master.startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        conf.setAll(list(_LOCAL.items()))
    log.parent.mkdir(parents=True, exist_ok=True)
    try:
        with log.open("wb") as file:
            streams = {"stdout": file, "stderr": file}
            gateway = SparkContext._gateway or launch_gateway(conf, streams)  # type: ignore[no-untyped-call]
        return SparkContext(conf=conf, gateway=gateway)
    except Exception as error:
        said = f"{error}\n{log.read_text(errors='replace')[-20_000:]}"
        reason = re.search(r"(?:Exception|Error): (.+)", said)
        # A corpus whose first run fails is removed, and its log with it.
        with tempfile.NamedTemporaryFile("w", prefix="crawlrank-", suffix=".log", delete=False) as kept:
            kept.write(said)
        raise CrawlrankError(
            f"Spark did not start on {master}{f' ({reason[1].strip()})' if reason else ''}: see {kept.name}."
        ) from error
