"""Real processes, and what they leave behind."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyspark

from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.stages import STAGES

REPOSITORY = Path(__file__).parents[2]
SPARK_HOME = Path(pyspark.__file__).parent
CRAWLRANK = [sys.executable, "-m", "crawlrank"]
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@contextlib.contextmanager
def started(command, **options):
    """Start a process in a group of its own, and kill the group afterwards."""
    options = {"cwd": REPOSITORY, "text": True} | options
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def writer_process(location):
    """Have another process hold the lock of `ingest`, and die with it."""
    code = """import sys, crawlrank.corpus.writer as w
with w.writing(sys.argv[1], ["ingest"]):
    input("held\\n")"""
    with started([sys.executable, "-c", code, location], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "held\n"
        yield


def wait_until(condition, process, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None, "the process ended first"
        assert time.monotonic() < deadline
        time.sleep(0.02)


def submit_command(job, *arguments, options=()):
    return [SPARK_HOME / "bin" / "spark-submit", *options, REPOSITORY / "jobs" / f"{job}.py", *arguments]


def spark_environment(**more):
    """Give an environment that binds Spark to loopback, and names no Python for executors."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYSPARK_", "PYTHONPATH"))}
    spark = {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13"}
    return inherited | spark | {"PYSPARK_DRIVER_PYTHON": sys.executable, "JAVA_TOOL_OPTIONS": QUICK_JVM} | more


def contents(corpus, without=()):
    """Read all tables of a corpus or a location."""
    corpus = corpus if isinstance(corpus, Corpus) else Corpus.open(str(corpus))
    return {
        table.name: corpus.read(table, [name for name in table.schema.names if name not in without])
        for stage in STAGES.values()
        for table in stage.tables
    }
