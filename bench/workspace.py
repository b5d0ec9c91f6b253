"""The benchmarks' inputs. Crawls and peers are kept between runs, and corpora are built anew in each."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bench import web_crawl
from bench.docs_crawl import FILES, make_docs_crawl
from bench.processes import Cost, crawlrank
from bench.variants import make_variants


@dataclass
class Workspace:
    folder: Path
    rounds: int
    size: int | None = None
    """For the benchmarks that make up their input, if it is not to have their full size."""
    _built: dict[str, Cost] = field(default_factory=dict)

    @cached_property
    def docs_archives(self) -> list[Path]:
        crawl = self.folder / "docs-crawl"
        if len(list(crawl.glob("*.warc.gz"))) < FILES:
            make_docs_crawl(crawl)
        return sorted(crawl.glob("*.warc.gz"))

    @cached_property
    def web_archives(self) -> list[Path]:
        crawl = self.folder / "web-crawl"
        if len(list(crawl.glob("*.warc.gz"))) < web_crawl.COPIES:
            web_crawl.make_web_crawl(self.collections / "wcxb", crawl)
        return sorted(crawl.glob("*.warc.gz"))

    def docs_times(self, copies: int) -> list[Path]:
        """Give the archives of the docs crawl and its variants."""
        crawl = self.folder / f"docs-crawl-times-{copies}"
        if len(list(crawl.glob("*.warc.gz"))) < copies * FILES:
            make_variants(self.docs_archives, crawl, copies)
        return sorted(crawl.glob("*.warc.gz"))

    def peer(self, name: str) -> Path:
        """Give the Python of a peer's own environment, which has what `peer-NAME.txt` lists."""
        environment = self.folder / "peers" / name
        if not environment.exists():
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        pins = Path(__file__).with_name(f"peer-{name}.txt")
        subprocess.run([environment / "bin/python", "-m", "pip", "install", "-qr", pins], check=True)
        return environment / "bin/python"

    @property
    def collections(self) -> Path:
        """The folder of judged collections."""
        return Path(os.environ["CRAWLRANK_TEST_DATA"])

    def path(self, name: str) -> Path:
        return self.folder / "corpora" / name

    def build(
        self, name: str, *arguments: object, verb: str = "run", environment: Mapping[str, str] | None = None
    ) -> Cost:
        """Build a corpus from nothing."""
        shutil.rmtree(self.path(name), ignore_errors=True)
        self._built[name] = crawlrank(verb, *arguments, "--corpus", self.path(name), environment=environment)
        return self._built[name]

    def cost(self, name: str, *inputs: Path) -> Cost:
        """Give what the corpus's last build cost, and build it if there was none."""
        return self._built.get(name) or self.build(name, *inputs)

    def corpus(self, name: str, *inputs: Path) -> Path:
        self.cost(name, *inputs)
        return self.path(name)

    def docs(self) -> Path:
        return self.corpus("docs", *self.docs_archives)

    def tenfold(self) -> Path:
        return self.corpus("tenfold", *self.docs_times(10))

    def judged(self, name: str) -> Path:
        return self.corpus(name, *(self.collections / name).glob("*.warc.gz"))
