"""Packing crawlrank and what it needs, for executors that have only Python.

Native extensions cannot be imported from a zip file, so this is a tar file for `spark-submit --archives`.
"""

import io
import os
import sys
import tarfile
from collections.abc import Iterator
from importlib import metadata
from importlib.util import cache_from_source, find_spec
from pathlib import Path, PurePath

from isal import igzip
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import crawlrank
from crawlrank.errors import CrawlrankError

_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_LAUNCHER = f"""#!/bin/sh
# This machine's {_PYTHON}, with the packed libraries ahead of its own.
python=$(command -v {_PYTHON}) || {{ echo "crawlrank was packed for {_PYTHON}, which is not on PATH." >&2; exit 1; }}
PYTHONPATH="$(cd "$(dirname "$0")/../lib" && pwd)${{PYTHONPATH:+:$PYTHONPATH}}" exec "$python" "$@"
""".encode()


def write_pack(out: Path) -> int:
    """Write `bin/python` and `lib/`, and give the number of packages."""
    packages = _packages()
    files = {name: path for package in packages for name, path in _files(package)}
    draft = out.with_name(f".{out.name}.draft")
    try:
        with (
            igzip.open(draft, "wb") as zipped,  # type: ignore[no-untyped-call]
            tarfile.open(fileobj=zipped, mode="w", dereference=True) as tar,
        ):
            launcher = tarfile.TarInfo("bin/python")
            launcher.size, launcher.mode = len(_LAUNCHER), 0o755
            tar.addfile(launcher, io.BytesIO(_LAUNCHER))
            for name, path in sorted(files.items()):
                tar.add(path, f"lib/{name}", filter=_unowned)
        os.replace(draft, out)
    finally:
        draft.unlink(missing_ok=True)
    return len(packages)


def _packages() -> list[metadata.Distribution]:
    """Follow crawlrank's requirements through what is installed. Spark brings its own pyspark."""
    found: dict[str, metadata.Distribution] = {}
    waiting = [("crawlrank", "russian" if find_spec("pymorphy3") else "")]
    seen = set()
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen or name == "pyspark":
            continue
        seen.add(wanted)
        try:
            found[name] = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise CrawlrankError(f"{name} is needed and is not installed: install crawlrank again.") from None
        for needed in map(Requirement, found[name].requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), each) for each in ("", *needed.extras)]
    return list(found.values())


def _files(package: metadata.Distribution) -> Iterator[tuple[PurePath, Path]]:
    """Give a package's files by their names under `lib`, each with its byte code if it has been compiled."""
    if not package.files:
        raise CrawlrankError(f"{package.name} does not list its files: pack where pip has installed crawlrank.")
    files = {PurePath(file): Path(str(file.locate())) for file in package.files if file.parts[0] != ".."}
    if package.name == "crawlrank":
        # An editable install lists no code.
        code = Path(crawlrank.__file__).parent
        files = {name: path for name, path in files.items() if name.name == "METADATA"}
        files |= {path.relative_to(code.parent): path for path in code.rglob("*")}
    for name, path in files.items():
        if path.is_file():
            yield name, path
        if path.suffix == ".py" and (compiled := Path(cache_from_source(str(path)))).is_file():
            yield name.parent / "__pycache__" / compiled.name, compiled


def _unowned(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Let an executor's user read it. Byte code is checked against whole seconds."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode, member.mtime = member.mode | 0o444, int(member.mtime)
    return member
