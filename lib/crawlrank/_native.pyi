"""The native core, built from lib/native. Its calls take and give Arrow data, and release the GIL."""

__version__: str
