"""spark-submit [SPARK OPTIONS] jobs/communities.py --corpus DIR, with the arguments of `crawlrank communities`."""

import sys

from crawlrank.cli import main

if __name__ == "__main__":
    main(["communities", *sys.argv[1:]])
