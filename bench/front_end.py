"""What a `crawlrank serve` process costs in front of very many shards, each with two replicas."""

import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import httpx
import psutil

from bench.markdown import table
from bench.stand_ins import StandIns, serving
from crawlrank.corpus.reader import Corpus

SHARDS = 10_000
_SHARDS_A_SERVER = 20
_LISTED_TERMS = 8_000
_QUERIES = 20


def front_end_rows(model: Path, shards: int = SHARDS) -> list[str]:
    """Count the front end's processor time, since the stand-ins share its machine."""
    stand_ins = StandIns(Corpus.open(str(model)), shards, max(shards // _SHARDS_A_SERVER, 1), _LISTED_TERMS)
    with serving(stand_ins, replicas=2) as servers:
        command = [sys.executable, "-m", "crawlrank", "serve", "--port=0", "--set=serve.shard_timeout=60"]
        command += [f"--shard-server={server}" for server in servers]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as started:
            try:
                greeting, process = next(started.stderr or iter(()), ""), psutil.Process(started.pid)
                if not (address := re.search(r"^Serving .* at (\S+)", greeting)):
                    sys.exit(f"The front end did not start: {greeting}")
                ready, times = sum(process.cpu_times()[:2]), []
                with httpx.Client(base_url=address[1], trust_env=False, timeout=120) as client:
                    for _ in range(_QUERIES):
                        start = time.perf_counter()
                        found = client.get("/api/search?q=oak").json()
                        times.append(time.perf_counter() - start)
                        if (found["partial"], found["total"]) != (False, shards):
                            sys.exit(f"Not every shard answered once: {found}")
                searching, resident = sum(process.cpu_times()[:2]) - ready, process.memory_info().rss
            finally:
                started.terminate()
    rows = [
        ["summaries", f"{sum(map(len, stand_ins.summaries)) / 1e6:,.0f} MB"],
        ["processor time to start", f"{ready:.1f} s"],
        ["processor time a search", f"{1000 * searching / _QUERIES:.0f} ms"],
        ["median search, with the stand-ins' own work", f"{1000 * median(times):.0f} ms"],
        ["largest call to a server", f"{stand_ins.largest_call:,} bytes"],
        ["resident memory", f"{resident / 1e6:,.0f} MB"],
    ]
    return table([f"a front end of {shards:,} shards on {len(servers):,} stand-in servers", "measured"], rows)
