"""Release 0.1.0, taken from git, as a peer."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from bench.processes import cost_of

COMMIT = "fcd7300"


def install_release(folder: Path) -> list[str]:
    """Give the command that runs the release. It shares this environment's packages, and adds those that it lacks."""
    environment, source = folder / "environment", folder / "source"
    python = environment / "bin/python"
    if not (environment / "bin/crawlrank").exists():
        source.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["git", "archive", "-o", folder / "source.tar", COMMIT], cwd=Path(__file__).parents[1], check=True
        )
        shutil.unpack_archive(folder / "source.tar", source)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
        (packages / "shared.pth").write_text(sysconfig.get_path("purelib"))
        install: list[str | Path] = [python, "-m", "pip", "install", "-q", "-c", source / "constraints.txt", source]
        subprocess.run(
            install, env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"}, check=True
        )
    return ["env", "-u", "PYTHONPATH", str(python), "-m", "crawlrank"]


def release_corpus(command: Sequence[str], archives: Sequence[Path], corpus: Path) -> Path:
    """Have the release build a corpus. It is kept between runs, and a second `run` finds nothing to do."""
    cost_of([*command, "run", *archives, "--corpus", corpus])
    return corpus
