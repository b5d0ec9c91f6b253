"""`crawlrank status`."""

import json
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlrank.cli.console import format_bytes, print_result
from crawlrank.cli.options import CorpusOption
from crawlrank.errors import CheckError
from crawlrank.plurals import counted

if TYPE_CHECKING:
    from crawlrank.corpus.integrity.checks import Damage
    from crawlrank.corpus.reader import Corpus

_REMARKS = {"out_of_date": "  out of date", "damaged": "  damaged"}


def status(corpus: CorpusOption, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Show each table's rows, size and age, and what is out of date.

    Exit 3 if a file is missing or has the wrong size. `crawlrank verify` checks the contents too.

    Example: crawlrank status --corpus my-corpus
    """
    from crawlrank.corpus.integrity.checks import open_checked

    opened, found = open_checked(corpus)
    _report(opened, found, as_json)
    if found:
        others = f", and {counted(len(found) - 1, 'other file')} too" if len(found) > 1 else ""
        raise CheckError(str(found[0]._replace(fault=found[0].fault + others).error()))


def _report(opened: "Corpus", found: Sequence["Damage"], as_json: bool) -> None:
    from crawlrank.corpus.manifest import FORMAT_VERSION
    from crawlrank.corpus.parsed.catalog import CATALOG, Catalog, read_catalog

    damaged = {damage.part.folder for damage in found}
    tables = _table_states(opened, damaged)
    catalog = Catalog() if CATALOG in damaged else read_catalog(opened)
    earlier = sorted(catalog.read_by_earlier_reader())
    if as_json:
        archives = {"count": len(catalog.archives), "read_by_earlier_reader": earlier}
        report = {"format_version": opened.manifest.format_version, "tables": tables, "archives": archives}
        files = {"damaged_files": [damage.part.path for damage in found]}
        print(json.dumps(report | files, indent=2, default=datetime.isoformat))
        return
    _show_tables(tables)
    where = f"--corpus {shlex.quote(str(opened.root))}"
    if opened.manifest.format_version < FORMAT_VERSION:
        print_result("\nThe corpus has an earlier format, so the newer tables and columns are empty. To fill them:")
        print_result(f"  crawlrank run {where}")
    if earlier:
        share = f"{len(earlier):,} of {counted(len(catalog.archives), 'archive')}"
        print_result(f"\nAn earlier page reader read {share}, such as {earlier[0]}.")
        print_result(
            "This release finds main text and dates better. To read them again, run with your --config and --topics:"
        )
        print_result(f"  crawlrank run ARCHIVE... --add {where}")


def _table_states(opened: "Corpus", damaged: set[str]) -> dict[str, dict[str, Any]]:
    from crawlrank.corpus.stages import STAGES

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
    for name in damaged & tables.keys():
        tables[name]["state"] = "damaged"
    return tables


def _show_tables(tables: dict[str, dict[str, Any]]) -> None:
    print_result(f"{'table':<18}{'stage':<13}{'rows':>13}{'size':>11}{'age':>9}")
    for name, table in tables.items():
        figures = f"{'not built':>13}"
        if table["built_at"]:
            figures = f"{table['rows']:>13,}{format_bytes(table['bytes']):>11}{_age(table['built_at']):>9}"
        print_result(f"{name:<18}{table['stage']:<13}{figures}{_REMARKS.get(table['state'], '')}")


def _age(moment: datetime) -> str:
    seconds = max((datetime.now(UTC) - moment).total_seconds(), 0)
    length, unit = next(((n, unit) for n, unit in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= n), (1, "s"))
    return f"{seconds // length:.0f} {unit}"
