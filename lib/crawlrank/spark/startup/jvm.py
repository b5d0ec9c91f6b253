"""Starting Spark's JVM, without waiting for it and before pyspark is imported."""

import atexit
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING

from crawlrank.spark import internals
from crawlrank.spark.daemon import STANDBY_VARIABLE
from crawlrank.spark.memory import ALLOCATOR_VARIABLES
from crawlrank.spark.startup.class_archive import ClassArchive

if TYPE_CHECKING:
    from pyspark import SparkContext

# The JVM only schedules tasks, so a quick start is worth more than peak speed.
_QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
_LOCAL_OPTIONS = [
    *_QUICK_START,
    *("-Xms256m", "-XX:MetaspaceSize=128m", "-XX:+UseTransparentHugePages"),
    *("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
]
_LOCAL_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    "spark.ui.enabled": "false",
    "spark.shuffle.compress": "false",
    # Spark's writer for few partitions sets up a serialiser for each of them in every task, at 2 ms each.
    "spark.shuffle.sort.bypassMergeThreshold": "0",
    "spark.buffer.pageSize": "2m",
    "spark.locality.wait": "0",
    "spark.python.daemon.module": "crawlrank.spark.daemon",
}
_LOCAL_ATTEMPTS = 3
_MAX_SOCKET_FOLDER = 60
"""The longest path under which Spark can make Unix sockets."""
# As Spark sets them for its workers. Both are read before a standby could be told.
_WORKER_VARIABLES = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
_STAND_BY = "import sys; from crawlrank.spark.daemon import stand_by; stand_by(sys.argv[1:])"


def with_retries(master: str) -> str:
    """Add task retries to a local master, which would otherwise give up at the first killed worker."""
    local = re.fullmatch(r"local(?:\[(\d+|\*)\])?", master)
    return f"local[{local[1] or 1},{_LOCAL_ATTEMPTS}]" if local else master


def settings_for(master: str) -> dict[str, str]:
    common = {
        "spark.app.name": "crawlrank",
        "spark.master": with_retries(master),
        "spark.ui.showConsoleProgress": "false",
    }
    return common | (_LOCAL_SETTINGS if master.startswith("local") else {})


class Jvm:
    """Spark's JVM as a child process. It ends when this process does, because its standard input is then closed."""

    def __init__(self, master: str, modules: Sequence[str] = (), *, may_cache: bool = False) -> None:
        """`modules` are those that tasks will import. With `may_cache`, a missing class archive is made afterwards."""
        self._folder = tempfile.TemporaryDirectory(prefix="crawlrank-")
        self._address, self._classes = Path(self._folder.name, "address"), Path(self._folder.name, "classes")
        self._modules, self._connected = modules, False
        home, settings = _spark_home(), settings_for(master)
        self._archive = ClassArchive.of(home)
        environment = {"SPARK_LAUNCHER_OPTS": " ".join(_QUICK_START), **os.environ, "SPARK_HOME": home}
        environment |= {"SPARK_CONNECT_MODE": "0", internals.ADDRESS_FILE_VARIABLE: str(self._address)}
        if master.startswith("local"):
            environment.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
            environment[STANDBY_VARIABLE] = os.path.join(self._folder.name, "standby")
            if len(self._folder.name) <= _MAX_SOCKET_FOLDER:
                # Over TCP, every task waits 40 ms for a delayed acknowledgement. Spark 4.0 has no other way.
                settings["spark.python.unix.domain.socket.enabled"] = "true"
                settings["spark.python.unix.domain.socket.dir"] = self._folder.name
            settings["spark.driver.extraJavaOptions"] = shlex.join([*_LOCAL_OPTIONS, *self._sharing(may_cache)])

        command = [os.path.join(home, "bin", "spark-submit")]
        command += [word for name, value in settings.items() for word in ("--conf", f"{name}={value}")]
        command += shlex.split(os.environ.get("PYSPARK_SUBMIT_ARGS", "pyspark-shell"))
        self._process = _spawn(command, environment, subprocess.PIPE)
        if STANDBY_VARIABLE in environment:
            standby = [sys.executable, "-c", _STAND_BY, *modules]
            self._standby = _spawn(standby, _WORKER_VARIABLES | ALLOCATOR_VARIABLES | environment, subprocess.DEVNULL)
        atexit.register(self._end)

    def connect(self, log: Path) -> None:
        """Wait until the JVM listens. From now on, what it and the workers print goes to `log`."""
        assert self._process.stdout is not None
        copying = threading.Thread(target=_copy, args=(self._process.stdout, log.open("wb", 0)), daemon=True)
        copying.start()
        while not self._address.exists():
            if self._process.poll() is not None:
                copying.join(1)
                raise RuntimeError("The JVM ended.")
            time.sleep(0.005)
        internals.connect(self._address.read_bytes())
        self._connected = True
        # The driver will need them too, and has nothing to do while Spark sets itself up.
        threading.Thread(target=_import_all, args=(self._modules,)).start()

    def cache_classes(self, spark: "SparkContext") -> None:
        """Call this when the work is done, so that all the classes which it needs have been loaded."""
        if self._classes.exists() and self._archive.is_wanted:
            java_home, class_path = (internals.java_property(spark, name) for name in ("java.home", "java.class.path"))
            self._archive.write_in_background(self._classes.read_text(), java_home, class_path)

    def _sharing(self, may_cache: bool) -> list[str]:
        if self._archive.is_usable:
            return [f"-XX:SharedArchiveFile={self._archive.file}"]
        return [f"-XX:DumpLoadedClassList={self._classes}"] if may_cache and self._archive.is_wanted else []

    def _end(self) -> None:
        """Stop a JVM that was never needed. One that is still starting would not notice this process ending."""
        if not self._connected and self._process.poll() is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGTERM)
        self._folder.cleanup()


def _spark_home() -> str:
    spec = find_spec("pyspark")
    assert spec is not None
    return os.environ.get("SPARK_HOME") or os.path.dirname(str(spec.origin))


def _spawn(command: Sequence[str], environment: dict[str, str], output: int) -> "subprocess.Popen[bytes]":
    """Start a process in a group of its own, so that Ctrl-C does not reach it and it can be stopped cleanly."""
    return subprocess.Popen(
        command, 0, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.STDOUT, env=environment, process_group=0
    )


def _import_all(modules: Sequence[str]) -> None:
    with suppress(ImportError):
        for name in modules:
            import_module(name)


def _copy(source: IO[bytes], log: IO[bytes]) -> None:
    with log:
        while printed := source.read(1 << 16):
            # Go on reading when the disk is full, or the JVM would wait for ever.
            with suppress(OSError):
                log.write(printed)
