"""The parent of Spark's Python workers on this machine.

Spark puts its zip files and a jar on the workers' path, and Python reads their whole directories again before every
task, which takes longer than a small task itself. Where the installed pyspark is the same version, it is used alone.

A worker also collects garbage after every task. What survives that is modules and caches, and is not looked at again.
"""

import gc
import sys
from typing import Any

from crawlrank.spark.versions import pyspark_on


def main() -> None:
    archives = (".zip", ".jar")
    installed = [entry for entry in sys.path if not entry.endswith(archives)]
    if pyspark_on(installed) == pyspark_on(sys.path):
        sys.path[:] = installed
        for entry in [entry for entry in sys.path_importer_cache if entry.endswith(archives)]:
            del sys.path_importer_cache[entry]

    from pyspark import daemon

    serve_task = daemon.worker

    def serve_and_freeze(*arguments: Any) -> Any:
        code = serve_task(*arguments)  # type: ignore[no-untyped-call]
        gc.collect()
        gc.freeze()
        return code

    daemon.worker = serve_and_freeze
    daemon.manager()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    main()
