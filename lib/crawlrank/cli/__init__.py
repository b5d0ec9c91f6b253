"""The command line: one module for each verb, which imports what is heavy only when it runs."""

import errno
import os
import sys
from collections.abc import Sequence

from crawlrank.errors import CrawlrankError


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a verb, and turn what the user can mend into one sentence and an exit code."""
    from crawlrank.cli.app import app
    from crawlrank.cli.console import say

    # The driver shares its cores with the tasks, and BLAS threads that wait by spinning would slow both.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(arguments, prog_name="crawlrank")
    except CrawlrankError as error:
        say(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            say("The disk is full: free some space and run the same command again.")
        elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR):
            say(f"{error.strerror}{f': {error.filename}' if error.filename else ''}.")
        else:
            raise
        sys.exit(CrawlrankError.exit_code)
