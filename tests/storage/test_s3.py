import pytest
from pyarrow import fs

from crawlrank.archive.inputs.discovery import find_archives, read_paths
from crawlrank.errors import CrawlrankError
from crawlrank.storage import open_input
from tests.archive.builders import bodies, problems, read
from tests.storage.archives import ARCHIVE, PAGES, found


@pytest.fixture(scope="module")
def s3_server():
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def s3(s3_server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", s3_server)
    filesystem = fs.S3FileSystem(
        access_key="made-up",
        secret_key="made-up",
        region="us-east-1",
        endpoint_override=s3_server,
        allow_bucket_creation=True,
    )
    filesystem.create_dir("crawls")
    for key, data in {"2020/a [1] é%41.gz": ARCHIVE, "2020/deep/b.gz": ARCHIVE, "2020/paths": b"deep/b.gz\n"}.items():
        with filesystem.open_output_stream(f"crawls/{key}", compression=None) as file:
            file.write(data)
    return s3_server


def test_an_archive_on_s3_is_read_in_ranges(s3):
    items = read("s3://crawls/2020/a [1] é%41.gz", len(ARCHIVE) // 2)
    assert (bodies(items), problems(items)) == (PAGES, [])


def test_s3_folders_globs_and_lists_find_the_same_files(s3):
    first, deep = "s3://crawls/2020/a [1] é%41.gz", "s3://crawls/2020/deep/b.gz"
    assert found("s3://crawls") == found("s3://crawls/2020/", "s3a://crawls/2020") == [first, deep]
    assert found("s3://crawls/**/*.gz") == [first, deep]
    assert found("s3://crawls/20?0/*.gz") == [first]
    assert found(*read_paths("s3://crawls/2020/paths", "s3://crawls/2020")) == [deep]


def test_s3_keys_and_endpoint_may_be_in_the_location(s3):
    inputs = find_archives([f"s3://key:sec/ret@crawls/2020/deep?endpoint_override={s3}&region=us-east-1"])
    assert [archive.location for archive in inputs.archives] == ["s3://crawls/2020/deep/b.gz"]
    assert "sec/ret" not in repr(inputs)


def test_anonymous_access_to_s3_signs_nothing(web, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", web.url.rpartition("/")[0])
    seen = []
    monkeypatch.setattr(
        web.RequestHandlerClass,
        "do_HEAD",
        lambda self: (seen.append(self.headers), self.send_error(404)),
        raising=False,
    )
    for location in ("s3://crawls/a", "s3://crawls/a?anonymous=true"):
        with pytest.raises(FileNotFoundError):
            open_input(location)
    assert ["Authorization" in headers for headers in seen] == [True, False]


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("s3://crawls/none.gz", "does not exist"),
        ("s3://crawls/*.x", "No file matches"),
        ("s3://crawls?a=b", "unknown option"),
    ],
)
def test_mistakes_in_an_s3_location_are_named(s3, location, message):
    with pytest.raises(CrawlrankError, match=message):
        found(location)
