"""Web archives to Parquet tables and search."""

__all__: list[str] = []
