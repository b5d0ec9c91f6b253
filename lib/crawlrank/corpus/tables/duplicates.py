"""The tables that `duplicates` writes."""

from crawlrank.corpus.tables.table import Table

TABLES: tuple[Table, ...] = ()
