"""The `duplicates` stage: groups of pages with nearly the same text."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crawlrank.arrays import Ints, find, run_starts
from crawlrank.corpus.output import Output
from crawlrank.corpus.part import Part
from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.corpus.tables.ingest import LINKS, PAGES
from crawlrank.duplicates.candidates import bucket_pairs, components
from crawlrank.duplicates.groups import CANDIDATES, TEXTS, group
from crawlrank.duplicates.minhash import band_keys, signatures
from crawlrank.duplicates.shingles import MIN_SHINGLES, shingle
from crawlrank.plurals import counted
from crawlrank.spark.graph_files import choose_engine
from crawlrank.spark.shuffle import Inbox, Message, Stream, partition_of
from crawlrank.spark.stage import Built, Context

_SCRATCH = "_duplicates_scratch"
_BATCH_PAGES = 4096
_BATCH_BYTES = 4 << 20

_PRINTS = Stream("prints", pa.schema({"page_id": pa.int64(), "fingerprint": pa.int64()}))
_BANDS = Stream("bands", pa.schema({"key": pa.int64(), "page_id": pa.int64()}))
_CANDIDATES = Stream("candidates", CANDIDATES)
_TEXTS = Stream("texts", TEXTS)
_MEMBERS = Stream("members", DUPLICATES.schema)


def build(context: Context) -> Built:
    """One job ties together the pages that share a band. A second gathers each component of ties and verifies it."""
    cluster, output, threshold = context.cluster, context.output, context.settings.duplicates.threshold
    pages, links = context.corpus.parts(PAGES), context.corpus.parts(LINKS)
    partitions = len(pages)
    flow = cluster.scatter(list(enumerate(pages)), partial(_send_bands, threshold, partitions), partitions)
    prints, pairs = zip(*flow.finish(partial(_tie, output)), strict=True)

    engine = choose_engine(context.settings.graph, sum(part.rows for part in pairs))
    if engine == "memory":
        found = _components_in_memory(output, pairs)
    else:
        from crawlrank.spark.graphframes.engine import components_on_cluster

        found = components_on_cluster(context, pairs)

    files = list(zip(pages, links, prints, found, strict=True))
    flow = cluster.scatter(files, partial(_send_candidates, partitions), partitions)
    parts, groups = zip(
        *flow.then(partial(_verify, threshold, partitions)).finish(partial(_write, output)), strict=True
    )
    members = sum(part.rows for part in parts)
    counts = {
        "groups": sum(groups),
        "pages": members,
        "too_short": context.corpus.rows(PAGES) - sum(part.rows for part in prints),
        "candidate_pairs": sum(part.rows for part in pairs),
        "engine": engine,
    }
    return Built(parts, counts, [f"{members:,} pages in {counted(sum(groups), 'group')}"])


def _texts(pages: Part, wanted: Ints | None = None) -> Iterator[pa.RecordBatch]:
    """Read the pages, or those wanted, a few megabytes at a time."""
    for batch in pages.batches(["page_id", "text"], _BATCH_PAGES):
        if wanted is not None:
            batch = batch.filter(find(batch["page_id"].to_numpy(), wanted)[1])
        starts = run_starts(np.cumsum(pc.binary_length(batch["text"]).to_numpy(), dtype=np.int64) // _BATCH_BYTES)
        yield from map(batch.slice, starts, np.diff(starts, append=len(batch)))


def _send_bands(threshold: float, partitions: int, file: tuple[int, Part]) -> Iterator[Message]:
    """Of a partition's pages with the same shingles, the first goes into buckets for all."""
    partition, pages = file
    found = []
    for batch in _texts(pages):
        texts = pc.dictionary_encode(batch["text"])
        shingles = shingle(texts.dictionary)
        rows = texts.indices.to_numpy()
        telling = shingles.sizes[rows] >= MIN_SHINGLES
        keys, rows = band_keys(signatures(shingles), threshold), rows[telling]
        found.append((batch["page_id"].to_numpy()[telling], shingles.fingerprints()[rows], keys[rows]))
    if not found:
        return
    page_ids, fingerprints, keys = map(np.concatenate, zip(*found, strict=True))
    yield from _PRINTS.send({"page_id": page_ids, "fingerprint": fingerprints}, partition)
    firsts = np.unique(fingerprints, return_index=True)[1]
    bands = {"key": keys[firsts].ravel(), "page_id": np.repeat(page_ids[firsts], keys.shape[1])}
    yield from _BANDS.send(bands, partition_of(bands["key"], partitions))


def _tie(output: Output, inbox: Inbox) -> tuple[Part, Part]:
    bands = inbox[_BANDS]
    pairs = bucket_pairs(bands["key"].to_numpy(), bands["page_id"].to_numpy())
    return output.write_mapped(_SCRATCH, "prints", inbox[_PRINTS]), output.write_mapped(_SCRATCH, "pairs", pairs)


def _components_in_memory(output: Output, pairs: Sequence[Part]) -> list[Part]:
    found = components(pa.concat_tables(part.map_table() for part in pairs))
    homes = partition_of(found["id"], len(pairs))
    return [output.write_mapped(_SCRATCH, "components", found.filter(homes == number)) for number in range(len(pairs))]


def _send_candidates(partitions: int, files: tuple[Part, Part, Part, Part]) -> Iterator[Message]:
    """Send each page that is tied to another, or has a twin here, to its component. Twins' shingles go once."""
    pages, links, prints, tied = files
    page_ids, fingerprints = (column.to_numpy() for column in prints.map_table().columns)
    _, firsts, text_of, twins = np.unique(fingerprints, return_index=True, return_inverse=True, return_counts=True)
    tied_ids, tied_components = (column.to_numpy() for column in tied.map_table().columns)
    rows, is_tied = find(page_ids[firsts], tied_ids)
    component = page_ids[firsts]
    component[is_tied] = tied_components[rows[is_tied]]
    is_candidate, homes = (is_tied | (twins > 1))[text_of], partition_of(component, partitions)[text_of]

    wanted = page_ids[is_candidate]
    about = pages.read(["page_id", "url", "captured_at"])
    about = about.take(np.searchsorted(about["page_id"].to_numpy(), wanted))
    about = about.append_column("in_links", [_in_links(links, wanted)])
    yield from _CANDIDATES.send(about.append_column("fingerprint", [fingerprints[is_candidate]]), homes[is_candidate])
    for batch in _texts(pages, np.sort(page_ids[firsts[is_candidate[firsts]]])):
        rows = np.searchsorted(page_ids, batch["page_id"].to_numpy())
        texts = {"fingerprint": fingerprints[rows], "shingles": shingle(batch["text"]).to_arrow()}
        yield from _TEXTS.send(texts, homes[rows])


def _in_links(links: Part, page_ids: Ints) -> Ints:
    targets = links.read(["target_id", "nofollow"]).filter(~pc.field("nofollow"))["target_id"].to_numpy()
    return np.searchsorted(targets, page_ids, side="right") - np.searchsorted(targets, page_ids)


def _verify(threshold: float, partitions: int, inbox: Inbox) -> Iterator[Message]:
    members = group(inbox[_CANDIDATES], inbox[_TEXTS], threshold)
    yield from _MEMBERS.send(members, partition_of(members["page_id"], partitions))


def _write(output: Output, inbox: Inbox) -> tuple[Part, int]:
    members = inbox[_MEMBERS].sort_by("page_id")
    groups = len(members.filter(pc.field("page_id") == pc.field("canonical_id")))
    return output.write(DUPLICATES, members, inbox.partition), groups
