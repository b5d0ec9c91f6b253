"""`crawlrank pending`."""

import os
import time
from typing import Annotated

import typer

from crawlrank.cli.console import show
from crawlrank.cli.options import CorpusOption

# Heritrix and warcprox write to `.open` files. Browsers and copying tools use the other endings, or a hidden name.
_UNFINISHED = (".open", ".part", ".partial", ".tmp", ".crdownload", "._COPYING_")


def pending(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Folders, globs or files of archives.")],
    corpus: CorpusOption,
    quiet: Annotated[
        int, typer.Option("--quiet-for", metavar="SECONDS", min=0, help="Leave out local files changed this recently.")
    ] = 300,
) -> None:
    """List the finished archives that a corpus lacks or that have changed, one a line, for --paths.

    Example: crawlrank pending incoming/ --corpus my-corpus > new.txt
    """
    from crawlrank.archive.inputs import ArchiveFile, find_archives
    from crawlrank.corpus.catalog import read_catalog
    from crawlrank.corpus.folder import Folder
    from crawlrank.corpus.manifest import Manifest, read_manifest
    from crawlrank.corpus.reader import Corpus
    from crawlrank.storage import scheme

    def is_finished(archive: ArchiveFile) -> bool:
        if archive.location.endswith(_UNFINISHED) or os.path.basename(archive.location).startswith("."):
            return False
        # An object appears only when it is whole.
        return scheme(archive.source) != "file" or time.time() - os.path.getmtime(archive.source) >= quiet

    root = Folder.at(corpus)
    stored = read_catalog(Corpus(root, read_manifest(root) or Manifest())).archives
    for archive in find_archives(inputs).archives:
        is_stored = archive.location in stored and stored[archive.location].version == archive.version
        if not is_stored and is_finished(archive):
            show(archive.location)
