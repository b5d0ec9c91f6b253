"""Settings of `terms` and `idf`."""

from typing import Literal

from pydantic import Field

from crawlrank.settings.section import Section


class TermsSettings(Section):
    """The `[terms]` section."""

    shards: int | None = Field(default=None, ge=1, le=100_000)
    """How many shards the index has. Unless set: one for each 160 MB of text, and at least two from 24 MB on."""

    shard_by: Literal["hash", "host", "input"] = "hash"
    """Spread pages evenly, keep a host's pages together, or keep an archive's pages together."""

    english: Literal["snowball", "porter"] = "snowball"
    """Stem English with Snowball, or with Porter's original algorithm."""

    russian: Literal["snowball", "lemmas"] = "snowball"
    """Stem Russian with Snowball, or look up its dictionary forms, which needs the extra `russian`."""


class IdfSettings(Section):
    """The `[idf]` section."""

    summary: Literal["top", "counting", "spectral"] = "top"
    """How a shard packs its commonest terms: as a list of fingerprints, or in a counting or spectral Bloom filter."""

    top_share: float = Field(default=0.8, gt=0, le=1)
    """A summary lists the commonest terms that make up this share of the shard's postings."""

    top_terms: int | None = Field(default=None, ge=0)
    """If set, a summary lists this many terms instead."""
