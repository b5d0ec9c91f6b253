"""spark-submit [SPARK OPTIONS] jobs/graph.py --corpus DIR, with the arguments of `crawlrank graph`."""

import sys

from crawlrank.cli import main

if __name__ == "__main__":
    main(["graph", *sys.argv[1:]])
