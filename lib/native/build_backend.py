"""maturin as the build backend, with one sentence in place of a compiler's errors where a tool is missing.

Run as a script, it only checks the tools.
"""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

_RUST = tomllib.loads(Path(__file__).with_name("Cargo.toml").read_text(encoding="utf-8"))["package"]["rust-version"]
_NEEDS_RUST = f"Building crawlrank needs Rust {_RUST} or later"
_GET_RUST = "install it with rustup (https://rustup.rs) or `brew install rust`, and put `cargo` on your PATH"


def check_tools() -> None:
    """Exit if the C++ compiler is missing or Rust is too old. Where there is no Rust at all, maturin fetches it."""
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    if _output_of(*compiler, "-std=c++20", "-x", "c++", "-E", os.devnull) is None:
        sys.exit(
            "Building crawlrank needs a C++20 compiler: install one with `apt install g++` or `xcode-select --install`."
        )
    if shutil.which("cargo") and _numbers(found := _output_of("cargo", "--version") or "") < _numbers(_RUST):
        state = f"this is {found.strip()}" if found else "`cargo` does not run"
        sys.exit(f"{_NEEDS_RUST}, and {state}: run `rustup default stable && rustup update`, or {_GET_RUST}.")


def _output_of(*command: str) -> str | None:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def _hook(name: str) -> Callable[..., Any]:
    def hook(*arguments: Any, **options: Any) -> Any:
        check_tools()
        os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
        maturin = importlib.import_module("maturin")
        try:
            return getattr(maturin, name)(*arguments, **options)
        except Exception:
            # A failed build exits, so this is maturin's download of Rust.
            if not shutil.which("cargo"):
                sys.exit(f"{_NEEDS_RUST}, which could not be fetched: {_GET_RUST}.")
            raise

    return hook


get_requires_for_build_wheel = _hook("get_requires_for_build_wheel")
get_requires_for_build_editable = _hook("get_requires_for_build_editable")
get_requires_for_build_sdist = _hook("get_requires_for_build_sdist")
prepare_metadata_for_build_wheel = _hook("prepare_metadata_for_build_wheel")
prepare_metadata_for_build_editable = _hook("prepare_metadata_for_build_editable")
build_wheel = _hook("build_wheel")
build_editable = _hook("build_editable")
build_sdist = _hook("build_sdist")

if __name__ == "__main__":
    check_tools()
