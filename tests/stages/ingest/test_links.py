import pytest

from crawlrank.corpus.tables.ingest import LINKS, PAGES
from tests.warcs import record, write_warc


def redirect(url, to):
    return record(url, status=301, http={"Location": to})


def page(url, *links):
    return record(url, "<p>Read " + " and ".join(f'<a href="{href}">{text}</a>' for href, text in links) + ".</p>")


RECORDS = [
    page("http://one.example/", ("http://old.example/", "moved")),
    redirect("http://old.example/", "https://www.new.example/"),
    page("https://www.new.example/", ("http://old.example/", "myself")),
    page("http://chain.example/", ("/0", "far")),
    *(redirect(f"http://chain.example/{hop}", f"/{hop + 1}") for hop in range(12)),
    page("http://loop.example/", ("/a", "round")),
    redirect("http://loop.example/a", "/b"),
    redirect("http://loop.example/b", "/a"),
    page("http://twice.example/", ("http://old.example/", "first"), ("http://new.example", "second")),
    page("http://upgrade.example/", ("/a", "secure")),
    redirect("http://upgrade.example/a", "https://upgrade.example/a"),
    page("http://paper.example/", ("/a.pdf", "paper")),
    redirect("http://paper.example/a.pdf", "/login"),
    record("http://paper.example/a.pdf", b"%PDF-1.4", mime="application/pdf", date="2025-01-01T00:00:00Z"),
    page("http://kept.example/", ("/a", "still a page")),
    page("http://kept.example/a"),
    redirect("http://kept.example/a", "/login"),
    *(
        page(f"http://site.example/{number}", ("/login", "log in"), *[("/good", "good")] * (number < 5))
        for number in range(12)
    ),
]


@pytest.fixture(scope="module", params=[1, 3], ids="{} partitions".format)
def corpus(request, build_corpus, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crawlrank.stages.ingest.build._partitions", lambda weight: request.param)
        return build_corpus(write_warc(tmp_path_factory.mktemp("links") / "links.warc", RECORDS), stages=["ingest"])


def links_from(corpus, url, *columns):
    rows = corpus.read(LINKS).sort_by("target_url").to_pylist()
    return [tuple(row[name] for name in columns) for row in rows if row["source_url"] == url]


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        ("http://one.example/", [("https://www.new.example/", True)]),
        ("https://www.new.example/", []),
        ("http://chain.example/", [("http://chain.example/12", False)]),
        ("http://loop.example/", [("http://loop.example/a", False)]),
        ("http://upgrade.example/", [("http://upgrade.example/a", False)]),
        ("http://paper.example/", [("http://paper.example/a.pdf", False)]),
        ("http://kept.example/", [("http://kept.example/a", True)]),
    ],
)
def test_links_follow_recorded_redirects(corpus, source, targets):
    assert links_from(corpus, source, "target_url", "captured") == targets


def test_links_that_redirects_bring_together_are_one_link_with_both_texts(corpus):
    assert links_from(corpus, "http://twice.example/", "target_host", "target_domain", "anchor") == [
        ("www.new.example", "new.example", "first | second")
    ]


def test_link_that_most_of_a_hosts_pages_repeat_is_navigation(corpus):
    assert links_from(corpus, "http://site.example/0", "anchor", "navigation") == [("good", False), ("log in", True)]


def test_links_are_filed_with_their_targets(corpus):
    partitions = len(corpus.parts(PAGES))
    for number, (pages, links) in enumerate(zip(corpus.parts(PAGES), corpus.parts(LINKS), strict=True)):
        ids = pages.read()["page_id"].to_pylist() + links.read()["target_id"].to_pylist()
        assert {each % partitions for each in ids} <= {number}
