"""The tables that `graph` writes."""

from crawlrank.corpus.tables.table import Table

TABLES: tuple[Table, ...] = ()
