"""The parent of Spark's Python workers on this machine.

Spark puts its zip files and a jar on the workers' path, and Python reads their whole directories again before every
task, which takes longer than a small task itself. The installed pyspark is the same code, and is compiled already.
"""

import sys

if __name__ == "__main__":
    archives = (".zip", ".jar")
    sys.path[:] = [entry for entry in sys.path if not entry.endswith(archives)]
    for entry in [entry for entry in sys.path_importer_cache if entry.endswith(archives)]:
        del sys.path_importer_cache[entry]

    from pyspark import daemon

    daemon.manager()  # type: ignore[no-untyped-call]
