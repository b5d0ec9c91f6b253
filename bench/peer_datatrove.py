"""The peer for text and near-duplicates: datatrove's WARC reader, Trafilatura and MinHash, on their defaults.

Usage: python peer_datatrove.py ARCHIVE...
Needs libmagic, and an environment of its own: pip install -r peer-datatrove.txt
It stops when it knows the groups, and does not write the texts again without them.
"""

import os
import sys
import tempfile
from pathlib import Path

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup.minhash import (
    MinhashConfig,
    MinhashDedupBuckets,
    MinhashDedupCluster,
    MinhashDedupSignature,
)
from datatrove.pipeline.extractors import Trafilatura
from datatrove.pipeline.readers import WarcReader
from datatrove.pipeline.writers import JsonlWriter


def main() -> None:
    archives = [Path(name).resolve() for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        Path("archives").mkdir()
        for archive in archives:
            Path("archives", archive.name).symlink_to(archive)
        signing = [WarcReader("archives"), Trafilatura(), JsonlWriter("texts"), MinhashDedupSignature("signatures")]
        LocalPipelineExecutor(signing, tasks=len(archives), workers=os.cpu_count()).run()
        # The last two steps are so short that starting workers would only slow them.
        pairing = [MinhashDedupBuckets("signatures", "pairs")]
        LocalPipelineExecutor(pairing, tasks=MinhashConfig().num_buckets, workers=1).run()
        LocalPipelineExecutor([MinhashDedupCluster("pairs", "groups")]).run()
        if not any(Path("groups").iterdir()):
            sys.exit("datatrove found no near-duplicates, so it cannot have read the archives.")


if __name__ == "__main__":
    main()
