import contextlib
import os

import pytest

from crawlrank.cli import main
from tests.production.servers import Bucket


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    """A bucket on a server of its own. Nothing of this machine's AWS set-up is in force."""
    for name in [name for name in os.environ if name.startswith("AWS_") and name != "AWS_EC2_METADATA_DISABLED"]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    with Bucket().served() as bucket:
        yield bucket


@pytest.fixture
def crawlrank(request, capsys, monkeypatch):
    """Run a command in this process, on the shared session if it needs one: exit code, output and errors."""

    def session(*_):
        spark = request.getfixturevalue("spark") if "spark" in request.fixturenames else None
        return contextlib.nullcontext(lambda: spark.sparkContext)

    monkeypatch.setattr("crawlrank.cli.build.own_spark", session)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return run
