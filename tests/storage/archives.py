"""The archive that the servers of these tests hold."""

from crawlrank.archive.inputs.discovery import find_archives
from tests.archive.builders import gzipped, http, random_pages, warc

PAGES = random_pages(0)
ARCHIVE = b"".join(gzipped(warc(http(body), url)) for url, body in PAGES.items())


def found(*inputs):
    return [archive.location for archive in find_archives(inputs).archives]
