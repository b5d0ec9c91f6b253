"""Hadoop's name node, data node, resource manager and node manager, each a process that listens on loopback."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
import venv
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

import httpx
import psutil

from tests.production.processes import QUICK_JVM, started, wait_until

_LISTENERS = [
    "dfs.namenode.rpc-address",
    "dfs.namenode.http-address",
    "dfs.datanode.address",
    "dfs.datanode.ipc.address",
    "dfs.datanode.http.address",
    "yarn.resourcemanager.address",
    "yarn.resourcemanager.admin.address",
    "yarn.resourcemanager.scheduler.address",
    "yarn.resourcemanager.resource-tracker.address",
    "yarn.resourcemanager.webapp.address",
    "yarn.nodemanager.address",
    "yarn.nodemanager.localizer.address",
    "yarn.nodemanager.webapp.address",
]
_DAEMONS = [
    "hdfs.server.namenode.NameNode",
    "hdfs.server.datanode.DataNode",
    "yarn.server.resourcemanager.ResourceManager",
    "yarn.server.nodemanager.NodeManager",
]
_BLAS = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")}
"""These choose BLAS's kernel, which decides the last digits of scores. Containers get them as a local run does."""


@dataclass(frozen=True)
class Hadoop:
    configuration: Path
    name_node: str
    resource_manager: str
    """The hosts and HTTP ports of these two."""


def ask(server, path, method="GET", **options):
    """Ask a daemon's HTTP interface, with none of crawlrank's code."""
    answer = httpx.request(
        method, f"http://{server}{path}", trust_env=False, follow_redirects=True, timeout=60, **options
    )
    return answer.raise_for_status()


@contextlib.contextmanager
def running_hadoop(folder, classpath):
    """The containers' Python is a bare one, which lacks crawlrank."""
    with contextlib.ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in _LISTENERS]
        addresses = {name: f"127.0.0.1:{each.getsockname()[1]}" for name, each in zip(_LISTENERS, free, strict=True)}
    hadoop = Hadoop(
        folder / "conf", addresses["dfs.namenode.http-address"], addresses["yarn.resourcemanager.webapp.address"]
    )
    _configure(hadoop.configuration, addresses | _settings(folder, addresses["dfs.namenode.rpc-address"]))
    venv.create(folder / "bare", symlinks=True)
    java = Path(shutil.which("java")).resolve()
    environment = {
        "PATH": f"{folder / 'bare' / 'bin'}{os.pathsep}{os.defpath}",
        "JAVA_HOME": str(java.parents[1]),
        "HADOOP_HOME": str(folder),
        "CLASSPATH": f"{hadoop.configuration}{os.pathsep}{classpath}",
        "JAVA_TOOL_OPTIONS": QUICK_JVM,
        "SPARK_LOCAL_IP": "127.0.0.1",
        **_BLAS,
    }
    command = [java, "-Xmx512m", "--add-opens=java.base/java.lang=ALL-UNNAMED"]
    with contextlib.ExitStack() as stack:

        def start(name, *arguments):
            log = stack.enter_context((folder / f"{name.rpartition('.')[2]}.log").open("a"))
            options = {"env": environment, "cwd": folder, "stdout": log, "stderr": subprocess.STDOUT}
            return stack.enter_context(started([*command, f"org.apache.hadoop.{name}", *arguments], **options))

        assert start(_DAEMONS[0], "-format", "-nonInteractive").wait() == 0
        daemons = list(map(start, _DAEMONS))
        stack.callback(_end_containers, daemons[-1])
        wait_until(lambda: any(daemon.poll() is not None for daemon in daemons) or _is_ready(hadoop), daemons[0], 900)
        for daemon in daemons:
            assert daemon.poll() is None, f"see the logs in {folder}"
            assert all("127.0.0.1" in each.laddr.ip for each in psutil.Process(daemon.pid).net_connections())
        yield hadoop


def _settings(folder, name_node):
    return {
        "fs.defaultFS": f"hdfs://{name_node}",
        "hadoop.tmp.dir": folder / "data",
        "dfs.replication": 1,
        "dfs.datanode.hostname": "127.0.0.1",
        "yarn.resourcemanager.hostname": "127.0.0.1",
        "yarn.resourcemanager.connect.retry-interval.ms": 1000,
        "yarn.nodemanager.hostname": "127.0.0.1",
        "yarn.nodemanager.log-dirs": folder / "containers",
        "yarn.nodemanager.env-whitelist": ",".join(["JAVA_HOME,PATH,JAVA_TOOL_OPTIONS,SPARK_LOCAL_IP", *_BLAS]),
        "yarn.nodemanager.resource.memory-mb": 8192,
        "yarn.nodemanager.vmem-check-enabled": "false",
        "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
        "yarn.scheduler.capacity.root.queues": "default",
        "yarn.scheduler.capacity.root.default.capacity": 100,
    }


def _configure(folder, settings):
    folder.mkdir()
    listed = "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>"
        for name, value in settings.items()
    )
    for name in ("core-site", "hdfs-site", "yarn-site", "capacity-scheduler"):
        (folder / f"{name}.xml").write_text(f"<configuration>{listed}</configuration>")
    (folder / "log4j.properties").write_text(
        "log4j.rootLogger=INFO,out\n"
        "log4j.appender.out=org.apache.log4j.ConsoleAppender\n"
        "log4j.appender.out.layout=org.apache.log4j.SimpleLayout\n"
    )


def _is_ready(hadoop):
    with contextlib.suppress(httpx.HTTPError, LookupError):
        hdfs = ask(hadoop.name_node, "/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState").json()["beans"][0]
        yarn = ask(hadoop.resource_manager, "/ws/v1/cluster/metrics").json()["clusterMetrics"]
        return hdfs["CapacityTotal"] and yarn["activeNodes"]
    time.sleep(1)
    return False


def _end_containers(node_manager):
    """Each has a process group of its own."""
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(node_manager.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                process.kill()
