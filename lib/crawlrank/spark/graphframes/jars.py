"""Adding GraphFrames to a running session, so that runs which do not need it never fetch it."""

import shutil
from importlib.metadata import version
from pathlib import Path
from threading import Lock

from py4j.protocol import Py4JError
from pyspark import SparkFiles
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from crawlrank.errors import CrawlrankError

GROUP = "io.graphframes"
ARTIFACTS = ("graphframes-graphx-spark4_2.13", "graphframes-spark4_2.13")
VERSION = version("graphframes-py")


_loading = Lock()


def load_graphframes(spark: SparkSession, folder: str | None) -> None:
    """Use the jars in `folder`, or those that Spark has, or Maven's local copies, or have Spark fetch them."""
    if not folder and _is_loaded(spark):
        return
    try:
        with _loading:
            for artifact in ARTIFACTS:
                spark.sql(f'ADD JAR "{_locate(artifact, folder)}"')
    except (Py4JError, PySparkException) as error:
        raise _unavailable("could not be fetched") from error
    if not _is_loaded(spark):
        raise _unavailable("could not be loaded")


def _locate(artifact: str, folder: str | None) -> str:
    in_maven = Path("~", ".m2", "repository", *GROUP.split("."), artifact, VERSION)
    jar = Path(folder or in_maven).expanduser() / f"{artifact}-{VERSION}.jar"
    if not jar.is_file():
        if folder:
            raise _unavailable(f"are not in {folder}")
        return f"ivy://{GROUP}:{artifact}:{VERSION}?transitive=false"
    # Spark cannot load from a path with a space in it, so it gets a copy in its own temporary folder.
    copy = Path(SparkFiles.getRootDirectory(), GROUP, jar.name)
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(jar, copy)
    return str(copy)


def _is_loaded(spark: SparkSession) -> bool:
    from graphframes import GraphFrame

    try:
        GraphFrame(spark.range(0), spark.range(0).selectExpr("id AS src", "id AS dst"))
    except Py4JError:
        return False
    return True


def _unavailable(why: str) -> CrawlrankError:
    names = " and ".join(f"{GROUP}:{artifact}:{VERSION}" for artifact in ARTIFACTS)
    return CrawlrankError(
        f"The GraphFrames jars {why}: put {names} in a folder and set graph.jars to it, or set graph.engine=memory."
    )
