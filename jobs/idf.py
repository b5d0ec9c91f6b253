"""spark-submit [SPARK OPTIONS] jobs/idf.py --corpus DIR, with the arguments of `crawlrank idf`."""

import sys

from crawlrank.cli import main

if __name__ == "__main__":
    main(["idf", *sys.argv[1:]])
