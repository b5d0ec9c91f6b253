"""What a whole command costs, with every process that it starts."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import psutil

_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    """The largest sum of resident memory. Pages that processes share count once for each."""

    def then(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.peak_bytes, other.peak_bytes))


def cost_of(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        watched = psutil.Process(process.pid)
        while process.returncode is None:
            peak = max(peak, _resident(watched))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\n{command} failed.")
    return Cost(seconds, peak)


def crawlrank(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    return cost_of([sys.executable, "-m", "crawlrank", *arguments], environment)


def _resident(process: psutil.Process) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += each.memory_info().rss
    return total
