"""What a corpus takes on disk, against the archives that it was built from."""

from collections.abc import Sequence
from pathlib import Path

from bench.markdown import table

_NAMED_FROM_BYTES = 2_000_000


def disk_rows(corpus: Path, archives: Sequence[Path]) -> list[str]:
    """Give a table of the larger folders, and of the whole corpus."""
    archive_bytes = sum(path.stat().st_size for path in archives)
    sizes = {f"`{folder.name}`": _bytes_in(folder) for folder in corpus.iterdir() if folder.is_dir()}
    named = sorted((each for each in sizes.items() if each[1] >= _NAMED_FROM_BYTES), key=lambda each: -each[1])
    whole = _bytes_in(corpus)
    parts = [*named, ("all else", whole - sum(size for _, size in named)), ("the corpus", whole)]
    rows = [[name, f"{size / 1e6:,.0f} MB", f"{size / archive_bytes:.2f}×"] for name, size in parts]
    return table(["on disk", "size", f"against {archive_bytes / 1e6:,.0f} MB of archives"], rows)


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
