"""spark-submit [SPARK OPTIONS] jobs/terms.py --corpus DIR, with the arguments of `crawlrank terms`."""

import sys

from crawlrank.cli import main

if __name__ == "__main__":
    main(["terms", *sys.argv[1:]])
