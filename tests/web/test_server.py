import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from crawlrank.cli import main
from tests.search import corpora


def test_the_command_serves_without_spark_and_stops_quietly(tmp_path):
    corpora.build_corpus(tmp_path / "corpus", ["wasp"])
    (tmp_path / "synonyms.txt").write_text("hornet, wasp\n")
    without_spark = "import sys; sys.modules['pyspark'] = None; from crawlrank.cli import main; main()"
    flags = ["--corpus", tmp_path / "corpus", "--port", "0", "--synonyms", tmp_path / "synonyms.txt"]
    command = [sys.executable, "-c", without_spark, "serve", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"Serving 1 page at (http://127\.0\.0\.1:\d+/)", process.stderr.readline())[1]
            assert httpx.get(f"{address}api/search?q=hornet", trust_env=False, timeout=60).json()["total"] == 1
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (0, "")
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--port {taken}", "is in use"),
        ("--port 70000", "from 0 to 65535"),
        ("--corpus {folder}/missing", "holds no corpus"),
        ("--set serve.templates={folder}/missing", "not a folder"),
        ("--set serve.replay_url=http://replay.example/", "with {url}"),
        ("--set serve.replay_url=javascript:{{url}}", "http or https"),
    ],
)
def test_what_the_user_must_mend_is_one_sentence_and_exit_2(tmp_path, capsys, flags, named):
    corpora.build_corpus(tmp_path, ["wasp"])
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(SystemExit) as stopped:
        main(["serve", "--corpus", str(tmp_path), *flags.format(taken=other.getsockname()[1], folder=tmp_path).split()])
    [line] = capsys.readouterr().err.splitlines()
    assert stopped.value.code == 2
    assert named in line
