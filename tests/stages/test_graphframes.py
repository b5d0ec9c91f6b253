import random
import subprocess

import pyarrow as pa
import pytest

from crawlrank.corpus.folder import Folder
from crawlrank.corpus.output import Output
from crawlrank.corpus.reader import Corpus
from crawlrank.corpus.tables.duplicates import DUPLICATES
from crawlrank.corpus.tables.graph import DEGREES, HOST_RANKS, PAGE_RANKS
from crawlrank.errors import CrawlrankError
from crawlrank.graph.bow_tie import PARTS
from crawlrank.spark.graphframes import frames
from crawlrank.spark.graphframes.jars import load_graphframes
from crawlrank.spark.graphframes.structure import components
from tests.duplicates.texts import prose
from tests.production.processes import CRAWLRANK
from tests.warcs import write_warc

STAGES = ["ingest", "graph", "duplicates"]


def crawl():
    """A dense core on a few sites, with every other part of the bow-tie around it, and a chain of similar texts."""
    chance = random.Random(0)
    core = [f"s{number % 6}.example/{number}" for number in range(24)]
    links = {page: chance.sample(core, 8) for page in core}
    links[core[0]] += ["out.example/", "gone.example/"]
    links[core[1]] += ["gone.example/"]
    links |= {
        "in.example/": [core[2], "tube.example/", "tendril.example/"],
        "tube.example/": ["out.example/"],
        "alone.example/": ["alone.example/too"],
        **{page: [] for page in ("out.example/", "tendril.example/", "alone.example/too")},
    }
    words = prose(0, 400)
    texts = [words[start : start + 200] for start in (0, 15, 30, 45, 45)] + [prose(seed) for seed in range(1, 26)]
    return {
        f"https://{page}": f"<p>{' '.join(text)}" + "".join(f"<a href='https://{url}'></a>" for url in targets)
        for (page, targets), text in zip(links.items(), texts, strict=True)
    }


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return write_warc(tmp_path_factory.mktemp("engines") / "in.warc", crawl())


@pytest.fixture(scope="module")
def corpora(build_corpus, archive):
    """Both engines run the same rounds, so they must agree after any number of them."""
    return [
        build_corpus(archive, "graph.max_rounds=6", size, stages=STAGES)
        for size in ("graph.max_in_memory=1000", "graph.max_in_memory=0")
    ]


@pytest.mark.cluster
def test_auto_chooses_by_size_and_says_which(corpora):
    assert [corpus.entry("duplicates").counts["engine"] for corpus in corpora] == ["memory", "cluster"]
    assert corpora[0].entry("graph").notes[0].endswith("in memory")
    assert corpora[1].entry("graph").notes[0].endswith("with GraphFrames")


@pytest.mark.cluster
@pytest.mark.parametrize("table", [PAGE_RANKS, HOST_RANKS, DEGREES, DUPLICATES], ids=lambda table: table.name)
def test_both_engines_write_the_same_table(corpora, table):
    expected, found = (corpus.read(table).to_pylist() for corpus in corpora)
    assert expected
    assert found == [pytest.approx(row, abs=1e-9) for row in expected]


@pytest.mark.cluster
def test_both_engines_report_the_same_rounds_and_every_part_of_the_bow_tie(corpora):
    expected, found = (corpus.entry("graph").counts["pages"] for corpus in corpora)
    assert all(found["bow_tie"][part] for part in PARTS)
    for ranking in ("hits", "pagerank", "camps"):
        assert found[ranking] == pytest.approx(expected[ranking], abs=1e-9)


@pytest.mark.cluster
def test_command_loads_graphframes_for_two_stages_and_ranks_a_crawl_without_links_or_copies(tmp_path):
    archive, at = write_warc(tmp_path / "in.warc", {"https://a.example/": "Text"}), tmp_path / "corpus"
    subprocess.run([*CRAWLRANK, "run", archive, "--corpus", at, "--set", "graph.engine=graphframes"], check=True)
    corpus = Corpus.open(str(at))
    assert corpus.read(PAGE_RANKS, ["hub", "pagerank"]).to_pylist() == [{"hub": 0, "pagerank": 1}]
    assert corpus.rows(DUPLICATES) == 0


@pytest.mark.cluster
def test_results_from_several_files_are_filed_by_id_as_pages_are(spark, tmp_path):
    spark = spark.newSession()
    spark.conf.set("spark.sql.shuffle.partitions", 2)
    load_graphframes(spark, None)
    output, schema = Output(Folder.at(str(tmp_path))), pa.schema({"src": pa.int64(), "dst": pa.int64()})
    pairs = [[[9, -5], [4, 4]], [[], []], [[3], [0]]]
    edges = frames.read(
        spark, [output.write_mapped("_x", "in", pa.table(each, schema=schema)) for each in pairs], schema
    )
    assert [part.map_table().to_pydict() for part in frames.write(components(edges), output, "_x", 3)] == [
        {"id": [0, 3, 9], "component": [0, 0, -5]},
        {"id": [-5, 4], "component": [-5, -5]},
        {"id": [], "component": []},
    ]


def test_missing_jars_are_one_sentence(build_corpus, archive, tmp_path):
    with pytest.raises(CrawlrankError, match=r"The GraphFrames jars are not in .* or set graph\.engine=memory\.$"):
        build_corpus(archive, "graph.engine=graphframes", f"graph.jars={tmp_path}", stages=["ingest", "graph"])
