"""spark-submit against a standalone master and two workers on loopback, whose Python lacks crawlrank."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from crawlrank.corpus.stages import STAGES
from crawlrank.sample.crawl import TOPICS
from tests.corpus.builds import leftovers
from tests.production.processes import (
    CRAWLRANK,
    REPOSITORY,
    SPARK_HOME,
    contents,
    spark_environment,
    started,
    submit_command,
    wait_until,
)

pytestmark = pytest.mark.cluster

SMALL = {
    "spark.executor.cores": 1,
    "spark.executor.memory": "512m",
    "spark.driver.memory": "512m",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}


@dataclass
class Standalone:
    url: str
    workers: list
    python: Path

    def options(self, **more):
        return ["--master", self.url, *(f"--conf={name}={value}" for name, value in (SMALL | more).items())]


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("standalone")
    venv.create(folder / "bare", symlinks=True)
    environment = spark_environment(
        PATH=f"{folder / 'bare' / 'bin'}{os.pathsep}{os.environ['PATH']}",
        SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false",
        SPARK_LOCAL_DIRS=str(folder),
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, log = f"spark://127.0.0.1:{port}", folder / "daemons.log"
    with contextlib.ExitStack() as stack:

        def daemon(name, *arguments):
            command = [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{name}", "--host", "127.0.0.1"]
            output = {"stdout": stack.enter_context(log.open("a")), "stderr": subprocess.STDOUT}
            command += ["--webui-port", 0, *arguments]
            return stack.enter_context(started(command, env=environment, cwd=folder, **output))

        master = daemon("master.Master", "--port", port)
        wait_until(lambda: "ALIVE" in log.read_text(), master)
        workers = [daemon("worker.Worker", "-c", 1, "-m", "1g", "-d", folder / name, url) for name in "ab"]
        wait_until(lambda: log.read_text().count("Successfully registered") == 2, master)
        for process in (master, *workers):
            assert all("127.0.0.1" in each.laddr.ip for each in psutil.Process(process.pid).net_connections())
        yield Standalone(url, workers, folder / "bare" / "bin" / "python")
    shutil.rmtree(folder, ignore_errors=True)


def submit(job, *arguments, options):
    command = submit_command(job, *arguments, options=options)
    ended = subprocess.run(command, env=spark_environment(), capture_output=True, text=True, timeout=600)
    return ended.returncode, ended.stdout


def test_packed_run_outlives_a_lost_executor_and_equals_a_local_one(
    standalone, sample_archive, sample_corpus, tmp_path
):
    assert subprocess.run([standalone.python, "-c", "import crawlrank"], capture_output=True).returncode == 1
    subprocess.run([*CRAWLRANK, "pack"], cwd=tmp_path, check=True)
    packed = subprocess.check_output(["tar", "tf", tmp_path / "crawlrank.tar.gz"], text=True)
    names = set(re.findall(r"^lib/(\w+)/", packed, re.MULTILINE))
    assert names >= {"crawlrank", "pyarrow", "numpy"}
    assert "lib/crawlrank/_native.abi3.so" in packed.splitlines()
    assert not names & {"pyspark", "py4j", "pytest", "mypy", "moto"}

    corpus, log = tmp_path / "corpus", tmp_path / "submit.log"
    profile = ["--properties-file", REPOSITORY / "conf" / "spark-cluster.conf"]
    options = [*profile, *standalone.options(**{"spark.pyspark.driver.python": sys.executable})]
    command = submit_command("run", sample_archive, "--corpus", corpus, "--topics", TOPICS, options=options)
    with (
        log.open("w") as output,
        started(command, env=spark_environment(), cwd=tmp_path, stdout=output, stderr=output) as driver,
    ):
        wait_until(lambda: any(corpus.glob("_staging/ingest-*/entry.json")), driver)
        workers = [psutil.Process(worker.pid) for worker in standalone.workers]

        def with_python():
            return [executor for worker in workers for executor in worker.children() if executor.children()]

        wait_until(with_python, driver)
        with_python()[0].kill()
        assert driver.wait(600) == 0, log.read_text()
    assert "Lost executor" in log.read_text()
    assert contents(corpus) == contents(sample_corpus)
    assert not leftovers(corpus)
    (tmp_path / "crawlrank.tar.gz").unlink()


def test_executors_without_the_pack_are_exit_2_and_leave_no_corpus(standalone, sample_archive, tmp_path):
    options = standalone.options(**{"spark.cores.max": 1, "spark.task.maxFailures": 1})
    code, said = submit("ingest", sample_archive, "--corpus", tmp_path / "corpus", options=options)
    assert code == 2
    assert "`crawlrank pack`" in said.splitlines()[-1]
    assert not (tmp_path / "corpus").exists()


def test_failed_check_is_exit_3(standalone, sample_corpus, tmp_path):
    corpus = shutil.copytree(str(sample_corpus.root), tmp_path / "corpus")
    code, said = submit("ingest", "--strict", "--corpus", corpus, options=standalone.options())
    assert (code, "--strict allows no problems" in said) == (3, True)


def test_each_job_takes_the_arguments_of_its_verb():
    for job in ("run", *STAGES):
        usage = subprocess.check_output([sys.executable, REPOSITORY / "jobs" / f"{job}.py", "--help"], text=True)
        assert usage.startswith(f"Usage: crawlrank {job} ")
