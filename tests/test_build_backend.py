"""A missing tool stops a build with one sentence. The tools and maturin are stand-ins."""

import subprocess
import sys
from pathlib import Path

import pytest

BACKEND = Path(__file__).parents[1] / "lib" / "native"


def build(folder, tools):
    for name, script in tools.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (folder / "maturin.py").write_text(
        "import shutil\n"
        "def build_wheel(folder):\n"
        "    if not shutil.which('cargo'):\n"
        "        raise ConnectionError\n"
        "    print('built in', folder)\n"
    )
    command = [sys.executable, "-Bc", "import build_backend; build_backend.build_wheel('dist')"]
    environment = {"PATH": str(folder), "PYTHONPATH": f"{folder}:{BACKEND}"}
    return subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("tools", "said"),
    [
        ({"cargo": "echo cargo 1.100.0"}, "needs a C++20 compiler"),
        ({"cargo": "echo cargo 1.100.0", "c++": "exit 1"}, "needs a C++20 compiler"),
        ({"cargo": "echo cargo 1.65.0", "c++": ""}, "this is cargo 1.65.0: run `rustup"),
        ({"cargo": "exit 1", "c++": ""}, "`cargo` does not run"),
        ({"c++": ""}, "could not be fetched: install it with rustup"),
    ],
)
def test_missing_tool_is_named_in_one_line(tmp_path, tools, said):
    ended = build(tmp_path, tools)
    [line] = ended.stderr.splitlines()
    assert ended.returncode == 1
    assert said in line


def test_with_the_tools_maturin_builds(tmp_path):
    assert build(tmp_path, {"cargo": "echo cargo 1.100.0", "c++": ""}).stdout == "built in dist\n"
