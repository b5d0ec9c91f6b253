"""A run that adds an archive to a corpus in service, and is killed, interrupted or left without disk space."""

import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.stages import STAGES
from crawlrank.corpus.writer import Writer
from crawlrank.sample.crawl import TOPICS
from tests.corpus.builds import files_in, leftovers
from tests.production.processes import CRAWLRANK, contents, started, wait_until
from tests.warcs import write_warc

pytestmark = [pytest.mark.cluster, pytest.mark.usefixtures("spark")]


class Growth:
    def __init__(self, old, archive):
        self.old, self.archive = old, archive
        self.before, self.after = contents(old), None

    def command(self, corpus):
        return ["run", self.archive, "--add", "--topics", TOPICS, "--corpus", corpus]

    def assert_whole(self, corpus):
        """crawlrank's readers see one run, and other tools see each public table of one run or the other."""
        assert contents(corpus) in (self.before, self.after)
        for name in (name for name in self.before if not name.startswith("_")):
            found = sum(pq.read_table(path).num_rows for path in (corpus / name).glob("*.parquet"))
            assert found in (len(self.before[name]), len(self.after[name])), name

    def assert_resumes(self, crawlrank, corpus):
        published = Corpus.open(str(corpus)).entry("ingest").counts["archives"] == 2
        finished = {path.parent.name.split("-")[0] for path in corpus.glob("_staging/*/entry.json")}
        code, _, err = crawlrank(*self.command(corpus))
        assert code == 0, err
        built = {stage for stage in STAGES if f"{stage}: started" in err}
        assert built == (set() if published else set(STAGES) - finished)
        assert contents(corpus) == self.after
        assert not leftovers(corpus)


@pytest.fixture(scope="module")
def growth(build_corpus, sample_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("growth")
    page = '<title>Mead</title><p>Honey, water and yeast. <a href="https://hive-handbook.example/varroa">Mites</a></p>'
    growth = Growth(str(sample_corpus.root), write_warc(folder / "new.warc.gz", {"https://mead.example/": page}))
    publish, growth.unpublished = Writer.publish, folder / "unpublished"

    def copy_and_publish(writer, entries):
        shutil.copytree(folder / "grown", growth.unpublished)
        return publish(writer, entries)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Writer, "publish", copy_and_publish)
        grown = build_corpus(growth.archive, topics=TOPICS, add=True, at=shutil.copytree(growth.old, folder / "grown"))
    growth.after = contents(grown)
    assert len(growth.after["pages"]) == 51
    return growth


def staged_files(corpus):
    return sum(len(files) for _, _, files in os.walk(corpus / "_staging"))


@pytest.mark.parametrize("seed", range(5))
def test_run_killed_while_building_is_resumed(crawlrank, growth, tmp_path, seed):
    corpus = shutil.copytree(growth.old, tmp_path / "corpus")
    # Each seed has its own sixth of the files that a whole run writes.
    files = 1 + int(staged_files(growth.unpublished) * (seed + random.Random(seed).random()) / 6)
    with started([*CRAWLRANK, *growth.command(corpus)]) as process:
        wait_until(lambda: staged_files(corpus) >= files, process)
        # The driver alone, so that its tasks go on writing, or its JVM as well.
        jvms = [child for child in psutil.Process(process.pid).children() if seed % 2 and child.name() == "java"]
        for each in (process, *jvms):
            each.kill()
        assert process.wait() == -signal.SIGKILL
        growth.assert_whole(corpus)
        growth.assert_resumes(crawlrank, corpus)


@pytest.mark.parametrize("seed", range(5))
def test_run_killed_while_publishing_is_completed(crawlrank, growth, tmp_path, seed):
    corpus = shutil.copytree(growth.unpublished, tmp_path / "corpus")
    # The manifest takes three steps, and then each table at least one.
    step = 3 + int(len(growth.after) * (seed + random.Random(seed).random()) / 5)
    with started([sys.executable, "-m", "tests.production.doomed", step, corpus, *growth.command(corpus)]) as process:
        assert process.wait() == -signal.SIGKILL
    assert Corpus.open(str(corpus)).entry("ingest").staged_in
    growth.assert_whole(corpus)
    growth.assert_resumes(crawlrank, corpus)


def test_ctrl_c_ends_a_run_without_a_traceback_and_keeps_its_finished_stages(crawlrank, growth, tmp_path):
    corpus = shutil.copytree(growth.old, tmp_path / "corpus")
    # A shell that starts the tests in the background has them ignore this signal.
    options = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with started([*CRAWLRANK, *growth.command(corpus)], **options) as process:
        wait_until(lambda: any(corpus.glob("_staging/ingest-*/entry.json")), process)
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate(timeout=120)[1]
    assert (process.returncode, "Traceback" in said) == (130, False), said
    assert contents(corpus) == growth.before
    assert any(corpus.glob("_staging/ingest-*/entry.json"))
    growth.assert_resumes(crawlrank, corpus)


@pytest.fixture
def small_disk(tmp_path):
    """Give a disk of 8 MB. It is mounted for one process only, and goes when that does."""
    script = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && exec cat'
    if not shutil.which("unshare"):
        pytest.skip("this system has no unshare")
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    with started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != "mounted\n":
            pytest.skip("this system lets no user mount a tmpfs")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")


def test_full_disk_is_one_sentence_and_the_former_corpus_stays(crawlrank, growth, small_disk):
    corpus = shutil.copytree(growth.old, small_disk / "corpus")
    needed = sum(-(-path.stat().st_size // 4096) * 4096 for path in growth.unpublished.glob("_staging/**/*.*"))
    for room in (0, needed // 10, needed * 2 // 3):
        (small_disk / "filler").write_bytes(b"")
        (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        code, _, err = crawlrank(*growth.command(corpus))
        assert (code, err.splitlines()[-1][:16]) == (2, "The disk is full"), err
        assert contents(corpus) == growth.before
    (small_disk / "filler").unlink()
    growth.assert_resumes(crawlrank, corpus)


def test_first_run_on_input_with_no_pages_leaves_no_folder(crawlrank, tmp_path):
    archive = write_warc(tmp_path / "robots.warc", {"http://a.example/robots.txt": "User-agent: *"})
    code, _, err = crawlrank("run", archive, "--corpus", tmp_path / "corpus")
    assert (code, "no HTML or text pages" in err) == (2, True)
    assert files_in(tmp_path) == {archive.name}
    assert not (tmp_path / "corpus").exists()
