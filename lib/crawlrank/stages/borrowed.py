"""Working on a Spark session that is the caller's."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from crawlrank.errors import CrawlrankError
from crawlrank.stages.session import own_session

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Session: TypeAlias = "SparkSession"


def any_session(given: "Session | None", log: Path) -> AbstractContextManager[Callable[[], Session]]:
    """Lend the given session or this process's own, and start one only if there is neither."""
    session = given or _running()
    if session is None:
        return own_session(None, log)
    if type(session).__module__.startswith("pyspark.sql.connect"):
        raise CrawlrankError("The pipeline needs a SparkContext, which Spark Connect lacks: pass a classic session.")
    return nullcontext(lambda: session)


def _running() -> "Session | None":
    if "pyspark" not in sys.modules:
        return None
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    return SparkSession.builder.getOrCreate() if SparkContext._active_spark_context else None
