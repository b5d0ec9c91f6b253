"""python peer_igraph.py FOLDER NODES: igraph's PageRank and HITS of FOLDER/edges.bin. Loading is not timed."""

import json
import sys
import time
from pathlib import Path

import igraph
import numpy as np


def main(folder: Path, nodes: int) -> None:
    graph = igraph.Graph(nodes, np.fromfile(folder / "edges.bin", np.int64).reshape(-1, 2), directed=True)
    start, processor = time.perf_counter(), time.process_time()
    pagerank = graph.pagerank()
    # One call works out hubs and authorities together.
    graph.authority_score()
    times = {"PageRank and HITS": [time.perf_counter() - start, time.process_time() - processor]}
    (folder / "igraph.json").write_text(json.dumps(times))
    np.save(folder / "pagerank.npy", pagerank)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
