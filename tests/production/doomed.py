"""`python -m tests.production.doomed STEP CORPUS ARGUMENT...` is crawlrank, killed after that many changes on disk."""

import itertools
import os
import signal
import sys

from crawlrank.cli import main
from tests.corpus.builds import after_each_change

if __name__ == "__main__":
    last, corpus, *arguments = sys.argv[1:]
    steps = itertools.count(1)
    with after_each_change(corpus, lambda: next(steps) == int(last) and os.kill(os.getpid(), signal.SIGKILL)):
        main(arguments)
