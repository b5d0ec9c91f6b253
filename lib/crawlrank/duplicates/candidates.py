"""Which pages are worth comparing."""

import numpy as np
import pyarrow as pa

from crawlrank.arrays import Ints, run_starts


def bucket_pairs(keys: Ints, page_ids: Ints) -> pa.Table:
    """Tie each page to the first of its bucket: n - 1 pairs for n pages, which is enough to connect them."""
    order = np.lexsort((page_ids, keys))
    keys, page_ids = keys[order], page_ids[order]
    starts = run_starts(keys)
    firsts = np.repeat(page_ids[starts], np.diff(starts, append=len(keys)))
    pairs = pa.table({"source": page_ids, "target": firsts}).filter(page_ids != firsts)
    return pairs.group_by(["source", "target"], use_threads=False).aggregate([])


def components(pairs: pa.Table) -> pa.Table:
    """Give each id in the pairs its component, named by the least id in it."""
    # Tasks import this module too, and have no use for SciPy.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ids, rows = np.unique([pairs["source"].to_numpy(), pairs["target"].to_numpy()], return_inverse=True)
    ties = coo_array((np.ones(len(pairs), dtype=bool), tuple(rows.reshape(2, -1))), shape=(len(ids), len(ids)))
    _, labels = connected_components(ties, directed=False)
    return pa.table({"id": ids, "component": ids[np.unique(labels, return_index=True)[1]][labels]})
