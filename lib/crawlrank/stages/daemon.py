"""The name by which users' Spark settings know `crawlrank.spark.daemon`."""

from crawlrank.spark.daemon import main

if __name__ == "__main__":
    main()
