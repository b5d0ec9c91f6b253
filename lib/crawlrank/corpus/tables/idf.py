"""The tables that `idf` writes."""

import pyarrow as pa

from crawlrank.corpus.tables.table import Column, Table
from crawlrank.corpus.tables.terms import FIRST_TERM, PHRASE, SECOND_TERM, SHARD, TERM

SHARDS = Table(
    "shards",
    "shard",
    (
        SHARD,
        Column("pages", pa.int64(), "Its pages."),
        Column("words", pa.int64(), "Their words, in all fields."),
        Column("terms", pa.int64(), "Its distinct terms."),
        Column("summary_bytes", pa.int64(), "The size of the summary that it publishes."),
    ),
)

IDF = Table(
    "idf",
    "term",
    (
        TERM,
        Column("word", pa.string(), "Its commonest spelling, in lower case."),
        Column("df", pa.int64(), "Pages that hold it, in any field or in the text of incoming links."),
        Column("idf", pa.float64(), "ln(1 + (N − df + 0.5) / (df + 0.5)), where N is the number of pages."),
        Column("smoothed_df", pa.float64(), "`df` as estimated from the shards' summaries alone."),
        Column("smoothed_idf", pa.float64(), "`idf` from that estimate."),
    ),
)

COLLOCATIONS = Table(
    "collocations",
    "set phrase of two words, 20,000 at most",
    (
        PHRASE,
        FIRST_TERM,
        SECOND_TERM,
        Column("count", pa.int64(), "How often the two terms stand side by side in the pages' text."),
        Column("pages", pa.int64(), "On how many pages."),
        Column("pmi", pa.float64(), "Pointwise mutual information, in bits: high for words that seldom part."),
        Column("likelihood_ratio", pa.float64(), "Dunning's log-likelihood ratio: high where the evidence is strong."),
    ),
)

SUMMARIES = Table("_summaries", "shard", (SHARD, Column("summary", pa.binary(), "Its summary, packed.")))

TABLES = (SHARDS, IDF, COLLOCATIONS, SUMMARIES)
