#!/usr/bin/env bash
# Build the wheel, install it into an empty environment outside the checkout, and use it as a new user would.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

"${PYTHON:-python3}" -m venv venv
. venv/bin/activate
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
pip wheel --no-deps "$checkout"
pip install --no-compile --constraint "$checkout/constraints.txt" crawlrank-*.whl

crawlrank --version
crawlrank demo >demo.txt
grep -q 'hive-handbook.example' demo.txt
crawlrank report --corpus demo-corpus
grep -q 'Varroa mites and how to control them' report.html
crawlrank export hosts --out hosts.gexf --corpus demo-corpus
[[ $(crawlrank sql 'select count(*) as n from pages' --format csv --corpus demo-corpus) == $'n\n50' ]]

crawlrank serve --port 0 --corpus demo-corpus >serve.txt 2>&1 &
server=$!
for _ in {1..120}; do
  address=$(grep -Eom1 'http://127\.0\.0\.1:[0-9]+' serve.txt) && break
  sleep 0.5
done
python - "${address:?$(cat serve.txt)}" <<'PYTHON'
import sys
from urllib.request import ProxyHandler, build_opener

for path, expected in {"/?q=varroa": b"hive-handbook", "/overview": b"bow-tie", "/style.css": b"--accent"}.items():
    assert expected in build_opener(ProxyHandler({})).open(sys.argv[1] + path, timeout=60).read(), path
PYTHON
echo "The wheel works."
