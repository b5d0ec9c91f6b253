"""How many of the near-duplicates that brute force finds are in the `duplicates` table of a built corpus."""

from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from bench.markdown import table
from crawlrank._native import MIN_SHINGLES, SHINGLE_WORDS
from crawlrank.arrays import Floats
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.corpus.tables.ingest import PAGES
from crawlrank.text.words import words_of

SAMPLE = 3000
CLOSE = 0.9


def duplicate_rows(folder: Path) -> list[str]:
    """Compare all pairs among the pages with the lowest ids, which are hashes. Give the rows of a Markdown table."""
    corpus = Corpus.open(str(folder))
    sample = corpus.read(PAGES, ["page_id"]).sort_by("page_id")["page_id"][:SAMPLE].to_pylist()
    canonicals = dict(zip(*corpus.read(DUPLICATES, ["page_id", "canonical_id"]).to_pydict().values(), strict=True))
    members = [page for page in sample if canonicals.get(page, page) != page]
    wanted = pc.field("page_id").isin([*sample, *(canonicals[page] for page in members)])
    sets = {row["page_id"]: _grams(row["text"]) for row in corpus.read(PAGES, ["page_id", "text"], wanted).to_pylist()}

    telling = [page for page in sample if len(sets[page]) >= MIN_SHINGLES]
    close = np.array(telling)[_nearest([sets[page] for page in telling]) >= CLOSE]
    grouped = sum(page in canonicals for page in close.tolist())
    pairs = [(sets[page], sets[canonicals[page]]) for page in members]
    least = min((len(own & theirs) / len(own | theirs) for own, theirs in pairs), default=1)
    rows = [
        ("too short to compare", f"{len(sample) - len(telling):,}"),
        (f"with a neighbour among them at Jaccard {CLOSE}", f"{len(close):,}"),
        ("of those, in a group", f"{grouped:,} ({grouped / max(len(close), 1):.1%})"),
        ("least similarity of a member to its canonical page", f"{least:.3f}"),
    ]
    return table((f"{len(sample):,} pages, against brute force", "result"), rows)


def _grams(text: str) -> set[str]:
    words = words_of(text)
    return {" ".join(words[start : start + SHINGLE_WORDS]) for start in range(len(words) - SHINGLE_WORDS + 1)}


def _nearest(sets: list[set[str]]) -> Floats:
    """Give each set's greatest Jaccard similarity to another."""
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(gram, len(numbers)) for grams in sets for gram in grams]
    sizes = np.array([len(grams) for grams in sets])
    holds = csr_array((np.ones(len(columns)), columns, np.append(0, np.cumsum(sizes))))
    shared = (holds @ holds.T).toarray()
    np.fill_diagonal(shared, 0)
    nearest: Floats = (shared / (sizes[:, None] + sizes - shared)).max(axis=1)
    return nearest
