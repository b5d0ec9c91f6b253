"""Another Spark or Java is refused in one sentence, before a JVM starts. Folders and scripts stand in for them."""

import os
import subprocess
import zipfile

import pytest

from tests.production.processes import CRAWLRANK


@pytest.fixture
def said(tmp_path, sample_archive):
    """Run `ingest` with a Java that only tells its version, and pyspark in a zip file as spark-submit gives it."""

    def run(*flags, spark="4.1.4", java="17.0.15+6", **variables):
        with zipfile.ZipFile(tmp_path / "pyspark.zip", "w") as archive:
            archive.writestr("pyspark/__init__.py", "raise SystemExit('accepted')")
            archive.writestr("pyspark/version.py", f'__version__: str = "{spark}"')
        (tmp_path / "bin").mkdir(exist_ok=True)
        (tmp_path / "bin/java").write_text(f"#!/bin/sh\necho 'openjdk full version \"{java}\"' >&2\n")
        (tmp_path / "bin/java").chmod(0o755)
        path = os.pathsep.join([str(tmp_path / "pyspark.zip"), *filter(None, [os.environ.get("PYTHONPATH")])])
        environment = {"JAVA_HOME": str(tmp_path), "PYTHONPATH": path} | variables
        command = [*CRAWLRANK, "ingest", sample_archive, "--corpus", tmp_path / "corpus", *flags]
        ended = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
        if ended.stderr.endswith("accepted\n"):
            return "accepted"
        assert (ended.returncode, ended.stderr.count("\n"), (tmp_path / "corpus").exists()) == (2, 1, False)
        return ended.stderr

    return run


@pytest.mark.parametrize(
    ("spark", "java", "expected"),
    [
        ("4.0.0", "21.0.1", "accepted"),
        ("4.3.0", "25.0.3+9-LTS", "accepted"),
        ("3.5.1", "17.0.15", "runs on Spark 4.0 to 4.3, and this is Spark 3.5.1"),
        ("5.0.0.dev0", "17.0.15", "this is Spark 5.0.0"),
        ("4.1.4", "25.0.3+9-LTS", "Spark 4.1.4 needs Java 17 to 22, and this is Java 25"),
        ("4.1.4", "1.8.0_402-b06", "this is Java 8"),
    ],
)
def test_only_supported_pairs_are_accepted(said, spark, java, expected):
    assert expected in said(spark=spark, java=java)


def test_spark_home_must_hold_the_spark_of_this_python(said, tmp_path):
    assert "SPARK_HOME holds no Spark" in said(SPARK_HOME=str(tmp_path))
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars/spark-core_2.13-4.0.1-vendor-2.jar").touch()
    assert "SPARK_HOME holds Spark 4.0.1, and this Python has pyspark 4.1.4" in said(SPARK_HOME=str(tmp_path))
    assert said(spark="4.0.1+vendor", SPARK_HOME=str(tmp_path)) == "accepted"


def test_spark_connect_is_refused(said):
    assert "Spark Connect lacks" in said("--master", "sc://127.0.0.1:1")
    assert "Spark Connect lacks" in said(SPARK_REMOTE="sc://127.0.0.1:1")
