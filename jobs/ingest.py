"""spark-submit [SPARK OPTIONS] jobs/ingest.py INPUT... --corpus DIR, with the arguments of `crawlrank ingest`."""

import sys

from crawlrank.cli import main

if __name__ == "__main__":
    main(["ingest", *sys.argv[1:]])
