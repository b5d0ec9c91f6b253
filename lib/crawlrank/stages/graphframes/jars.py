"""Adding GraphFrames to a running session, so that runs which do not need it never fetch it."""

from importlib.metadata import version
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from crawlrank.errors import CrawlrankError

GROUP = "io.graphframes"
ARTIFACTS = ("graphframes-graphx-spark4_2.13", "graphframes-spark4_2.13")
VERSION = version("graphframes-py")


def load_graphframes(spark: SparkSession, folder: str) -> None:
    """Use the jars in `folder`, or those that Spark has, or Maven's local copies, or have Spark fetch them."""
    if folder:
        jars = jars_in(Path(folder).expanduser())
    elif _is_loaded(spark):
        return
    else:
        jars = [
            _maven_copy(artifact) or f"ivy://{GROUP}:{artifact}:{VERSION}?transitive=false" for artifact in ARTIFACTS
        ]
    try:
        for jar in jars:
            spark.sql(f'ADD JAR "{jar}"')
    except (Py4JError, PySparkException) as error:
        raise _unavailable("could not be fetched") from error
    if not _is_loaded(spark):
        raise _unavailable("could not be loaded")


def jars_in(folder: Path) -> list[str]:
    jars = [folder.resolve() / f"{artifact}-{VERSION}.jar" for artifact in ARTIFACTS]
    if not all(jar.is_file() for jar in jars):
        raise _unavailable(f"are not in {folder}")
    return [jar.as_uri() for jar in jars]


def _maven_copy(artifact: str) -> str | None:
    jar = Path.home().joinpath(".m2", "repository", *GROUP.split("."), artifact, VERSION, f"{artifact}-{VERSION}.jar")
    return jar.as_uri() if jar.is_file() else None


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
