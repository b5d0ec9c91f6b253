"""Follow every link with Scrapy, as politely as crawlrank does, and keep nothing: PAGES SEED..."""

import sys
from collections.abc import Iterator
from typing import Any

from scrapy import Spider
from scrapy.crawler import CrawlerProcess


class Everything(Spider):
    name = "everything"

    def parse(self, response: Any) -> Iterator[Any]:
        yield from response.follow_all(response.xpath("//a/@href").getall())


if __name__ == "__main__":
    process = CrawlerProcess(
        {
            "CLOSESPIDER_PAGECOUNT": int(sys.argv[1]),
            "CONCURRENT_REQUESTS": 64,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
            "DOWNLOAD_DELAY": 0,
            "ROBOTSTXT_OBEY": True,
            "COOKIES_ENABLED": False,
            "HTTPPROXY_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
            "LOG_LEVEL": "WARNING",
        }
    )
    process.crawl(Everything, start_urls=sys.argv[2:])
    process.start()
