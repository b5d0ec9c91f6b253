"""A made-up web graph of any size, in the files that the graph stage hands to its engines."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Ints
from crawlrank.corpus.output import Output
from crawlrank.graph.reduction import EDGES
from crawlrank.spark.graph_files import Slice
from crawlrank.stages.graph.tasks import SCRATCH

LINKS_A_NODE = 10
_LINKS_A_FILE = 1_000_000
_IN_EXPONENT, _OUT_EXPONENT = 2.1, 2.7
"""Those that Broder and others found for the web's degrees."""
_NODES_A_SITE = 50


class PowerLawGraph:
    """Nodes are numbered site by site. Half of the links stay in their site, and the others favour popular nodes."""

    def __init__(self, links: int) -> None:
        self.links, self.nodes, self._files = links, links // LINKS_A_NODE, 1 + links // _LINKS_A_FILE
        chance = np.random.default_rng(0)
        self.ids = chance.integers(-(2**63), 2**63, self.nodes)
        self._sites = np.sort(_ranks(chance, self.nodes, self.nodes // _NODES_A_SITE, _OUT_EXPONENT))
        self._by_in_links, self._by_out_links = chance.permutation(self.nodes), chance.permutation(self.nodes)

    def edges(self) -> Iterator[tuple[Ints, Ints]]:
        """Give distinct links as node numbers, in random order, one file's worth at a time."""
        starts = np.searchsorted(self._sites, np.arange(self._sites[-1] + 2))
        for file in range(self._files):
            chance, wanted = np.random.default_rng(file + 1), len(range(file, self.links, self._files))
            drawn = wanted * 5 // 4
            # Each file has sources of its own, so no link is in two.
            sources = self._by_out_links[file :: self._files]
            sources = sources[_ranks(chance, drawn, len(sources), _OUT_EXPONENT)]
            nearby = chance.integers(starts[self._sites[sources]], starts[self._sites[sources] + 1])
            popular = self._by_in_links[_ranks(chance, drawn, self.nodes, _IN_EXPONENT)]
            targets = np.where(chance.random(drawn) < 0.5, nearby, popular)
            pairs = np.sort((sources << 32 | targets)[sources != targets])
            pairs = chance.permutation(pairs[np.diff(pairs, prepend=-1) > 0])[:wanted]
            yield pairs >> 32, pairs & 0xFFFFFFFF

    def write(self, output: Output) -> list[Slice]:
        order = np.argsort(self.ids)
        homes, slices = self.ids[order] % self._files, []
        for file, (sources, targets) in enumerate(self.edges()):
            own = order[homes == file]
            nodes = pa.table({"id": self.ids[own], "site": self._sites[own]})
            columns = [self.ids[sources], self.ids[targets], self._sites[sources], self._sites[targets]]
            edges = pa.table([*columns, np.zeros(len(sources), dtype=bool)], schema=EDGES)
            parts = output.write_mapped(SCRATCH, "nodes", nodes), output.write_mapped(SCRATCH, "edges", edges)
            slices.append(Slice(*parts, crawled=len(own), cited=0, counted={}))
        return slices


def _ranks(chance: np.random.Generator, count: int, among: int, exponent: float) -> Ints:
    """Draw numbers below `among`, so that how often each is drawn follows a power law."""
    power, offset = 1 - 1 / (exponent - 1), 10
    drawn = chance.uniform(offset**power, (among + offset) ** power, count) ** (1 / power) - offset
    ranks: Ints = np.clip(drawn.astype(np.int64), 0, among - 1)
    return ranks
