"""Starting Spark: quietly on this machine, or as spark-submit has set it up."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from crawlrank.errors import CrawlrankError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_INSTALL_JAVA = "install it with `apt install openjdk-17-jre-headless` or `brew install openjdk@17`, or set JAVA_HOME"

_LOCAL = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    # The JVM only passes blocks on, so a quick start is worth more than peak speed.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms128m",
    "spark.ui.enabled": "false",
    "spark.shuffle.compress": "false",
    "spark.locality.wait": "0",
    "spark.python.daemon.module": "crawlrank.stages.daemon",
}


def is_submitted() -> bool:
    """Tell whether spark-submit started this process, and so chose the master and the resources."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if not is_submitted() and not shutil.which(os.path.join(home, "bin", "java") if home else "java"):
        raise CrawlrankError(f"Spark needs Java 17 or later, and none was found: {_INSTALL_JAVA}.")


def start_session(master: str | None, log: Path) -> "SparkSession":
    """Start Spark. Unless spark-submit did, the JVM and the workers write to `log`."""
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.config("spark.ui.showConsoleProgress", "false")
    if is_submitted():
        return (builder.master(master) if master else builder).getOrCreate()

    require_java()
    master = master or "local[*]"
    builder = builder.appName("crawlrank").master(master)
    if master.startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        builder = builder.config(map=dict(_LOCAL))
    try:
        with _output_to(log):
            return builder.getOrCreate()
    except Exception as error:
        said = f"{error}\n{log.read_text(errors='replace')}"
        if re.search("UnsupportedClassVersionError|Unable to locate a Java Runtime", said):
            raise CrawlrankError(f"Spark needs Java 17 or later: {_INSTALL_JAVA}.") from error
        reason = re.search(r"(?:Exception|Error): (.+)", said)
        raise CrawlrankError(
            f"Spark did not start on {master}{f' ({reason[1].strip()})' if reason else ''}: see {log}."
        ) from error


@contextmanager
def _output_to(log: Path) -> Iterator[None]:
    """Point standard output and error at a file, for a child process to inherit."""
    log.parent.mkdir(parents=True, exist_ok=True)
    sys.stdout.flush()
    sys.stderr.flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with log.open("ab") as file:
            for descriptor in saved:
                os.dup2(file.fileno(), descriptor)
        yield
    finally:
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)
