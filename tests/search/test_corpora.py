"""Several corpora searched as one."""

import json
from collections import Counter

import pytest

from crawlrank.cli import main
from crawlrank.search.request import Request
from crawlrank.search.searcher import open_searcher
from crawlrank.settings.search import SearchSettings
from crawlrank.text.stems import Stemming
from tests.remote.servers import forest
from tests.search.corpora import build_corpus, scores
from tests.web.services import api, serving


def together(*corpora):
    return open_searcher(corpora, SearchSettings())


def test_two_corpora_score_as_their_pages_would_in_one(tmp_path):
    first, second = forest(30), forest(50, seed=1, first_id=30)
    a, b, both = (build_corpus(tmp_path / str(n), pages) for n, pages in enumerate([first, second, first + second]))
    assert scores(together(a, b), "oak birch") == scores(together(both), "oak birch")
    assert scores(together(a, a), "oak birch") == scores(together(a), "oak birch")


def test_a_url_in_two_corpora_is_shown_once_however_each_folds_it(tmp_path):
    a = build_corpus(tmp_path / "a", ["oak", "oak x x", "oak x x x"], canonical={0: 1, 1: 1})
    b = build_corpus(tmp_path / "b", ["oak x", "oak x x x x"])
    for fold, expected in ((True, [0, 2]), (False, [0, 1, 2])):
        results = together(a, b).search(Request(query="oak", fold=fold))
        assert [hit.page_id for hit in results.hits] == expected
        assert (results.total, results.upper_bounds) == (len(expected), True)


def test_facets_are_never_below_the_true_counts(tmp_path):
    hosts = [[f"h{n}.example" for n in range(120)] * 2 + ["rare.example"], ["rare.example"] * 5]
    corpora = [
        build_corpus(
            tmp_path / str(n), [{"page_id": 1000 * n + i, "text": "oak", "host": h} for i, h in enumerate(its)]
        )
        for n, its in enumerate(hosts)
    ]
    shown = together(*corpora).search(Request(query="oak", facets=True)).facets.hosts
    true = Counter(hosts[0] + hosts[1])
    assert (len(shown), shown[0].value) == (10, "rare.example")
    assert all(each.count >= true[each.value] for each in shown)


def test_community_numbers_are_those_of_the_first_corpus(tmp_path):
    a = build_corpus(tmp_path / "a", ["oak"], community={0: 1})
    b = build_corpus(tmp_path / "b", [{"page_id": 5, "text": "oak"}], community={5: 1})
    searcher = together(a, b)
    assert (list(scores(searcher, "oak community:1")), list(scores(searcher, "oak -community:1"))) == ([0], [5])
    assert [each.count for each in searcher.search(Request(query="oak", facets=True)).facets.communities] == [1]


def test_search_evaluate_and_serve_take_several_corpora(tmp_path, capsys):
    build_corpus(tmp_path / "a", ["oak"])
    build_corpus(tmp_path / "b", [{"page_id": 1, "url": "https://b.example/", "text": "oak elm"}])
    build_corpus(tmp_path / "porter", ["oak"], stemming=Stemming(english="porter"))
    (tmp_path / "queries").write_text("1\toak\n")
    (tmp_path / "qrels").write_text("1 0 https://b.example/ 1\n")

    def run(command, second="b"):
        with pytest.raises(SystemExit):
            main([*command.split(), "--json", f"--corpus={tmp_path}/a", f"--corpus={tmp_path}/{second}"])
        return capsys.readouterr()

    assert json.loads(run("search oak").out)["total"] == 2
    assert json.loads(run(f"evaluate --queries {tmp_path}/queries --qrels {tmp_path}/qrels").out)["MAP"] == 0.5
    assert "terms.english is porter against snowball" in run("search oak", "porter").err
    with serving([tmp_path / "a", tmp_path / "b"]) as client:
        assert (api(client, "search", q="oak")["total"], api(client, "pages/1")["text"]) == (2, "oak elm")
        assert client.get("/healthz").json()["pages"] == 2
