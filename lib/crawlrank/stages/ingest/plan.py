"""What a run does with each archive: keep what is stored, parse it, or drop it."""

from collections.abc import Sequence
from dataclasses import dataclass

from crawlrank.archive.inputs import HEAD_BYTES, ArchiveFile, Inputs
from crawlrank.corpus.catalog import PARSER, Catalog, StoredArchive
from crawlrank.errors import CrawlrankError


@dataclass(frozen=True)
class Intake:
    """The archives given, and what to do about those that the corpus has already."""

    inputs: Inputs
    add: bool = False
    replace: bool = False
    strict: bool = False


@dataclass(frozen=True)
class Plan:
    kept: dict[str, StoredArchive]
    to_parse: list[ArchiveFile]
    versions: dict[str, list[str]]
    """Every archive that the corpus will hold: its version, its parser, and lifted exclusions whose text it lacks."""


def plan_archives(catalog: Catalog, intake: Intake, exclusions: Sequence[str], force: bool) -> Plan:
    given = {archive.location: archive for archive in intake.inputs.archives}
    absent = sorted(catalog.archives.keys() - given.keys())
    if absent and not intake.add and not intake.replace:
        others = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
        raise CrawlrankError(
            f"The corpus holds {absent[0]}{others}, which these inputs lack: "
            "pass --add to keep what it holds, or --replace to drop it."
        )

    for location in sorted(catalog.archives.keys() & given.keys()) if intake.add else ():
        if not _continues(given[location], catalog.archives[location]):
            raise CrawlrankError(
                f"{location} is not the archive that the corpus has stored under that name, whose captures --add would "
                "lose: give it a new name, or run without --add to replace them."
            )

    def state(stored: StoredArchive) -> list[str]:
        return [stored.version, str(stored.parser), *sorted(set(stored.erased_by) - set(exclusions))]

    whole = {location: [archive.version, str(PARSER)] for location, archive in given.items()}
    kept = {
        location: stored
        for location, stored in catalog.archives.items()
        if (intake.add if location not in given else not force and state(stored) == whole[location])
    }
    to_parse = [archive for location, archive in given.items() if location not in kept]
    return Plan(kept, to_parse, whole | {location: state(stored) for location, stored in kept.items()})


def _continues(archive: ArchiveFile, stored: StoredArchive) -> bool:
    return archive.size >= stored.size and (archive.head == stored.head or stored.size < HEAD_BYTES)
