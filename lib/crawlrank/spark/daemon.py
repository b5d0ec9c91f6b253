"""The parent of Spark's Python workers on this machine.

Spark puts its zip files and a jar on the workers' path, and Python reads their whole directories again before every
task, which takes longer than a small task itself. The installed pyspark is the same code, and is compiled already.

A worker also collects garbage after every task. What survives that is modules and caches, and is not looked at again.
"""

import gc
import sys
from typing import Any


def main() -> None:
    archives = (".zip", ".jar")
    sys.path[:] = [entry for entry in sys.path if not entry.endswith(archives)]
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
