"""The benchmarks' inputs. Crawls and the peer are kept between runs, and corpora are built anew in each."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bench.docs_crawl import FILES, make_docs_crawl
from bench.processes import Cost, crawlrank


@dataclass
class Workspace:
    folder: Path
    rounds: int
    _built: set[str] = field(default_factory=set)

    @cached_property
    def docs_archives(self) -> list[Path]:
        crawl = self.folder / "docs-crawl"
        if len(list(crawl.glob("*.warc.gz"))) < FILES:
            make_docs_crawl(crawl)
        return sorted(crawl.glob("*.warc.gz"))

    @cached_property
    def peer(self) -> Path:
        """The `bin` folder of the peer's own environment."""
        environment = self.folder / "peer"
        if not environment.exists():
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        pins = Path(__file__).with_name("peer-requirements.txt")
        subprocess.run([environment / "bin/python", "-m", "pip", "install", "-qr", pins], check=True)
        return environment / "bin"

    @property
    def collections(self) -> Path:
        """The folder of judged collections."""
        return Path(os.environ["CRAWLRANK_TEST_DATA"])

    def path(self, name: str) -> Path:
        return self.folder / "corpora" / name

    def build(self, name: str, *arguments: object, verb: str = "run") -> Cost:
        """Build a corpus from nothing."""
        shutil.rmtree(self.path(name), ignore_errors=True)
        self._built.add(name)
        return crawlrank(verb, *arguments, "--corpus", self.path(name))

    def corpus(self, name: str, *inputs: Path) -> Path:
        if name not in self._built:
            self.build(name, *inputs)
        return self.path(name)

    def docs(self) -> Path:
        return self.corpus("docs", *self.docs_archives)

    def judged(self, name: str) -> Path:
        return self.corpus(name, *(self.collections / name).glob("*.warc.gz"))
