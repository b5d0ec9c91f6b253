"""All scores of a graph that fits in memory."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from crawlrank.arrays import Floats, Ints
from crawlrank.graph.bow_tie import bow_tie
from crawlrank.graph.camps import camps
from crawlrank.graph.convergence import Progress, Stopping
from crawlrank.graph.hits import hits
from crawlrank.graph.pagerank import pagerank
from crawlrank.graph.policy import Policy
from crawlrank.graph.salsa import salsa


def rank(ids: Ints, edges: pa.Table, policy: Policy, stopping: Stopping) -> tuple[pa.Table, Mapping[str, Progress]]:
    """Score the nodes, given their sorted ids and the `reduction.EDGES` between them."""
    size = len(ids)
    sources, targets = (_rows(edges[end], pa.array(ids)) for end in ("source", "target"))
    same_site = pc.equal(edges["source_site"], edges["target_site"]).to_numpy()
    counted = policy.counts(same_site, edges["navigation"].to_numpy())
    between = np.flatnonzero(~same_site)

    def weighted(nodes: Ints, sites: pa.ChunkedArray) -> csr_array:
        weights = np.ones(len(edges))
        weights[between] = _one_vote(nodes[between], sites.to_numpy()[between])
        return csr_array((weights[counted], (sources[counted], targets[counted])), shape=(size, size))

    for_authorities, for_hubs = weighted(targets, edges["source_site"]), weighted(sources, edges["target_site"])
    links = csr_array((np.ones(len(edges)), (sources, targets)), shape=(size, size))

    found = hits(for_authorities, for_hubs, stopping)
    vectors, camps_progress = camps((for_authorities * for_hubs).sqrt(), ids, stopping)
    salsa_authority, salsa_hub = salsa(for_authorities, for_hubs)
    surfer, surfer_progress = pagerank(links, stopping)
    scores = {
        "id": ids,
        "authority": found.authority,
        "hub": found.hub,
        "pagerank": surfer,
        "salsa_authority": salsa_authority,
        "salsa_hub": salsa_hub,
        "authority_2": vectors[1],
        "authority_3": vectors[2],
        "in_links": np.bincount(targets, minlength=size),
        "out_links": np.bincount(sources, minlength=size),
        "part": bow_tie(links),
    }
    return pa.table(scores), {"hits": found.progress, "pagerank": surfer_progress, "camps": camps_progress}


def _rows(ends: pa.ChunkedArray, ids: pa.Array) -> Ints:
    rows: Ints = pc.index_in(ends, ids).to_numpy()
    return rows


def _one_vote(nodes: Ints, sites: Ints) -> Floats:
    """Weigh the k links between one node and one site 1/k each (Bharat and Henzinger, 1998)."""
    _, site_numbers = np.unique(sites, return_inverse=True)
    _, pairs, links = np.unique(nodes.astype(np.int64) << 32 | site_numbers, return_inverse=True, return_counts=True)
    return 1 / links[pairs]
