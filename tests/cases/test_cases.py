"""Small inputs with their right results. All go through one run, each on a host of its own."""

from pathlib import Path

import pytest

import crawlrank
from tests.cases.records import fill, read_cases, warc_records

CASES = [case for path in sorted(Path(__file__).parent.glob("*.toml")) for case in read_cases(path)]


@pytest.fixture(scope="module")
def corpus(build_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    records = (raw for case in CASES for own in case["records"] for raw in warc_records(case | own))
    (folder / "cases.warc").write_bytes(b"".join(records))
    build_corpus(folder / "cases.warc", at=folder / "corpus")
    return crawlrank.open_corpus(folder / "corpus")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_has_its_right_result(corpus, case):
    for written in case["checks"]:
        check = {key: fill(value, case) for key, value in written.items()}
        if "search" in check:
            hits = corpus.search(check["search"], limit=1000, fold=False).hits
            found = [hit.url for hit in hits if f"//{case['host']}/" in hit.url]
        else:
            found = corpus.sql(check["sql"]).column(0).to_pylist()
            assert found, case["right"]
        text = "\n".join(map(str, found))
        assert [part for part in check.get("has", ()) if part not in text] == [], case["right"]
        assert [part for part in check.get("lacks", ()) if part in text] == [], case["right"]
        assert check.get("first", "") in text.partition("\n")[0], case["right"]
        if "equals" in check:
            assert found == [check["equals"]], case["right"]
