"""spark-submit [SPARK OPTIONS] jobs/run.py INPUT... --corpus DIR, with the arguments of `crawlrank run`."""

import sys

from crawlrank.cli import main

if __name__ == "__main__":
    main(["run", *sys.argv[1:]])
