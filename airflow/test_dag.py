"""The DAG, run by a real Airflow on the sample crawl. `make airflow-test` builds the environment for this."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.stages import STAGES
from crawlrank.sample.crawl import TOPICS, write_sample
from tests.warcs import record, write_warc


class Airflow:
    def __init__(self, folder):
        self.archives, self.corpus, self.home = folder / "new archives", folder / "corpus", folder / "airflow"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__CORE__DAGS_FOLDER": str(Path(__file__).parent / "dags"),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW_CONN_SPARK_DEFAULT": json.dumps({"conn_type": "spark", "host": "local[2]"}),
            "CRAWLRANK_ARCHIVES": str(self.archives),
            "CRAWLRANK_CORPUS": str(self.corpus),
            "CRAWLRANK_WAIT_HOURS": "0",
        }

    def call(self, *arguments):
        command = [Path(os.environ["AIRFLOW_VENV"], "bin", "airflow"), *arguments]
        return subprocess.run(command, env=self.environment, cwd=self.archives.parent, timeout=900).returncode

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.home / "airflow.db")) as database:
            return database.execute(sql).fetchall()

    def run(self, **params):
        """Run the DAG once, and give each task's state and number of tries."""
        self.call("dags", "test", "crawlrank_daily", "--conf", json.dumps({"topics": str(TOPICS)} | params))
        last = "select run_id from dag_run order by id desc limit 1"
        tasks = self.query(f"select task_id, state, try_number from task_instance where run_id = ({last})")
        return {task: (state, tries) for task, state, tries in tasks}

    def deliver(self, path, name):
        arrived = shutil.move(path, self.archives / name)
        os.utime(arrived, (time.time() - 3600,) * 2)


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    airflow = Airflow(tmp_path_factory.mktemp("airflow"))
    airflow.archives.mkdir()
    assert airflow.call("db", "migrate") == 0
    return airflow


@pytest.fixture(scope="module")
def first_run(airflow, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("sample")
    airflow.deliver(write_sample(scratch), "monday.warc.gz")
    airflow.deliver(write_warc(scratch / "w.gz", {"http://open.example/": "Unfinished"}), "tuesday.warc.gz.open")
    return airflow.run()


def test_run_builds_every_stage_from_the_finished_archives_and_announces_the_corpus(airflow, first_run):
    assert first_run == dict.fromkeys(["wait_for_archives", *STAGES], ("success", 1))
    assert all(Corpus.open(str(airflow.corpus)).has(stage) for stage in STAGES)
    assert duckdb.sql(f"select count(*) from '{airflow.corpus}/pages/*.parquet'").fetchall() == [(50,)]
    topics = duckdb.sql(f"select distinct topic from '{airflow.corpus}/topic_pages/*.parquet'").fetchall()
    assert sorted(topics) == [("bees",), ("bread",), ("sky",)]
    assert airflow.query("select source_task_id from asset_event") == [("communities",)]


@pytest.mark.usefixtures("first_run")
def test_run_with_nothing_new_is_skipped(airflow):
    assert {state for state, _ in airflow.run().values()} == {"skipped"}
    assert len(airflow.query("select id from asset_event")) == 1


@pytest.mark.usefixtures("first_run")
def test_failed_check_is_not_retried_and_the_former_corpus_stays(airflow, tmp_path):
    before = (airflow.corpus / "manifest.json").read_bytes()
    urls = duckdb.sql(f"select url from '{airflow.corpus}/pages/*.parquet' limit 20").fetchall()
    gone = [record(url, status=404, date="2099-01-01T00:00:00Z") for (url,) in urls]
    airflow.deliver(write_warc(tmp_path / "gone.warc.gz", gone), "wednesday.warc.gz")
    try:
        tasks = airflow.run()
    finally:
        (airflow.archives / "wednesday.warc.gz").unlink()
    assert tasks["ingest"] == ("failed", 1)
    assert tasks["communities"][0] == "upstream_failed"
    assert (airflow.corpus / "manifest.json").read_bytes() == before
