"""`python -m crawlrank`."""

from crawlrank.cli import main

main()
