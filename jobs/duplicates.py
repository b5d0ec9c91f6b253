"""spark-submit [SPARK OPTIONS] jobs/duplicates.py --corpus DIR, with the arguments of `crawlrank duplicates`."""

import sys

from crawlrank.cli import main

if __name__ == "__main__":
    main(["duplicates", *sys.argv[1:]])
