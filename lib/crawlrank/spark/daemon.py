"""The parent of Spark's Python workers on this machine.

Spark starts it at the first task, and each worker that it forks would then import Arrow and NumPy: a second in which
nothing else runs. So crawlrank starts a standby beside the JVM, which does those imports meanwhile. The process that
Spark starts hands the standby its streams and its environment. If there is none, it does the job itself.
"""

import gc
import importlib
import json
import os
import select
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from crawlrank.spark.internals import load_daemon
from crawlrank.spark.memory import collect_garbage_rarely
from crawlrank.spark.startup.versions import pyspark_on

STANDBY_VARIABLE = "CRAWLRANK_STANDBY_SOCKET"
"""Names the standby's socket, in a folder that only this user can open, and that lasts as long as the JVM."""

_ALWAYS = ("crawlrank.spark.cluster", "crawlrank.corpus.output")
_STREAMS = (0, 1, 2)


def main() -> None:
    # Spark also starts daemons for other kinds of worker, which it names in the first argument.
    if sys.argv[1:] not in ([], ["pyspark.worker"]) or not _hand_over():
        _load()()


def stand_by(modules: Sequence[str]) -> None:
    """Import modules until Spark's own process calls, and take its place. End if standard input is closed first."""
    path = os.environ[STANDBY_VARIABLE]
    # PySpark reads its kind of worker from the arguments.
    del sys.argv[1:]
    try:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(path)
            listener.listen()
            serve, awaited = _load(), [listener.fileno(), sys.stdin.fileno()]
            for name in modules:
                if select.select(awaited, [], [], 0)[0]:
                    break
                importlib.import_module(name)
            if listener.fileno() not in select.select(awaited, [], [])[0]:
                return
            caller = listener.accept()[0]
    finally:
        with suppress(OSError):
            os.unlink(path)
    for given, own in zip(socket.recv_fds(caller, 1, len(_STREAMS))[1], _STREAMS, strict=True):
        os.dup2(given, own)
        os.close(given)
    os.environ.update(json.loads(caller.makefile("rb").readline()))
    caller.sendall(b"taken")
    os.register_at_fork(after_in_child=caller.close)
    gc.freeze()
    serve()


def _hand_over() -> bool:
    """Let the standby do the job, and return when it has ended."""
    with suppress(KeyError, OSError), socket.socket(socket.AF_UNIX) as standby:
        standby.connect(os.environ[STANDBY_VARIABLE])
        socket.send_fds(standby, [b"\0"], _STREAMS)
        standby.sendall(f"{json.dumps(dict(os.environ))}\n".encode())
        return bool(standby.makefile("rb").read())
    return False


def _load() -> Callable[[], None]:
    """Import PySpark's daemon and the modules that every worker needs, and give the daemon's main function.

    Spark puts its zip files and a jar on the path, and Python reads their directories again before every task, which
    takes longer than a small task itself. So if the installed pyspark is the same version, they are taken off the path.
    """
    collect_garbage_rarely()
    archives = (".zip", ".jar")
    installed = [entry for entry in sys.path if not entry.endswith(archives)]
    if pyspark_on(installed) == pyspark_on(sys.path):
        sys.path[:] = installed
        for entry in [entry for entry in sys.path_importer_cache if entry.endswith(archives)]:
            del sys.path_importer_cache[entry]
    serve = load_daemon()
    for name in _ALWAYS:
        importlib.import_module(name)
    return serve


if __name__ == "__main__":
    main()
