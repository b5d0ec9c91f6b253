"""Running a verb in this process."""

import pytest

from crawlrank.cli import main


def call(capsys, *arguments):
    """Give the exit code, standard output and standard error."""
    with pytest.raises(SystemExit) as ended:
        main([str(each) for each in arguments])
    return ended.value.code, *capsys.readouterr()
