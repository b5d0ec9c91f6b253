"""The command line. `app.py` lists the commands, `commands/` has a module for each, and the rest is shared by them."""

import errno
import os
import sys
from collections.abc import Sequence

from crawlrank.errors import CrawlrankError

_STAGE_MODULES = {
    "ingest": "ingest.build",
    "terms": "terms",
    "duplicates": "duplicates.build",
    "graph": "graph.build",
    "idf": "idf",
    "communities": "communities.build",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. An error that the user can fix becomes one sentence and an exit code."""
    # The driver shares its cores with the tasks, and BLAS threads that wait by spinning would slow both.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is None:
        _start_spark_early(sys.argv[1:])
    from crawlrank.cli.app import app
    from crawlrank.cli.console import print_message

    try:
        app(arguments, prog_name="crawlrank")
    except CrawlrankError as error:
        print_message(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            print_message("The disk is full: free some space and run the same command again.")
        elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR):
            print_message(f"{error.strerror}{f': {error.filename}' if error.filename else ''}.")
        else:
            raise
        sys.exit(CrawlrankError.exit_code)


def _start_spark_early(words: Sequence[str]) -> None:
    """Start Java before the arguments are parsed, since that takes seconds. It is stopped if it is not needed."""
    command = words[0] if words else None
    modules = [module for stage, module in _STAGE_MODULES.items() if command in ("run", "demo", stage)]
    if modules and not any(word.startswith(("--master", "--help")) for word in words):
        from crawlrank.spark.memory import collect_garbage_rarely
        from crawlrank.spark.startup.session import start_early

        collect_garbage_rarely()
        start_early([f"crawlrank.stages.{module}" for module in modules])
