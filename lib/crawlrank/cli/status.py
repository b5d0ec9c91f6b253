"""`crawlrank status`."""

import json
import shlex
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from crawlrank.cli.console import show, size
from crawlrank.cli.options import CorpusOption
from crawlrank.plurals import counted


def status(corpus: CorpusOption, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show each table's rows, size and age, and what is out of date.

    Example: crawlrank status --corpus my-corpus
    """
    from crawlrank.corpus.catalog import read_catalog
    from crawlrank.corpus.reader import Corpus
    from crawlrank.corpus.stages import STAGES

    opened = Corpus.open(corpus)
    entries = opened.manifest.stages
    tables: dict[str, dict[str, Any]] = {
        table.name: {
            "stage": name,
            "state": "current" if opened.has(name) else "out_of_date" if name in entries else "missing",
            "rows": opened.rows(table),
            "bytes": sum(part.bytes for part in opened.parts(table)),
            "built_at": entries[name].finished_at if name in entries else None,
        }
        for name, stage in STAGES.items()
        for table in stage.tables
        if not table.name.startswith("_")
    }
    catalog = read_catalog(opened)
    earlier = sorted(catalog.read_by_earlier_reader())
    if as_json:
        archives = {"count": len(catalog.archives), "read_by_earlier_reader": earlier}
        report = {"format_version": opened.manifest.format_version, "tables": tables, "archives": archives}
        print(json.dumps(report, indent=2, default=datetime.isoformat))
        return
    show(f"{'table':<18}{'stage':<13}{'rows':>13}{'size':>11}{'age':>9}")
    for name, table in tables.items():
        figures = f"{'not built':>13}"
        if table["built_at"]:
            figures = f"{table['rows']:>13,}{size(table['bytes']):>11}{_age(table['built_at']):>9}"
        show(f"{name:<18}{table['stage']:<13}{figures}{'  out of date' * (table['state'] == 'out_of_date')}")
    if earlier:
        share = f"{len(earlier):,} of {counted(len(catalog.archives), 'archive')}"
        show(f"\nAn earlier page reader read {share}, such as {earlier[0]}.")
        show("This release finds main text and dates better. To read them again, run with your --config and --topics:")
        show(f"  crawlrank run ARCHIVE... --add --corpus {shlex.quote(str(opened.root))}")
        show("If archives have moved, give all of the corpus's archives, and --replace in place of --add.")


def _age(moment: datetime) -> str:
    seconds = max((datetime.now(UTC) - moment).total_seconds(), 0)
    length, unit = next(((n, unit) for n, unit in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= n), (1, "s"))
    return f"{seconds // length:.0f} {unit}"
