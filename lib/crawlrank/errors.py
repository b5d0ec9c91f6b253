"""The failures that a user can act on. Anything else is a bug, and keeps its traceback."""


class CrawlrankError(Exception):
    """The user must fix something, which the message names in one sentence."""

    exit_code = 2


class CheckError(CrawlrankError):
    """The data failed a check that the user asked for."""

    exit_code = 3
