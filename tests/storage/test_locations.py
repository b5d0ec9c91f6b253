import pytest
from pyarrow import fs

from crawlrank.errors import CrawlrankError
from crawlrank.storage import resolve, without_secrets


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("/data/a:b@c?d=e#f", "/data/a:b@c?d=e#f"),
        ("https://user:p@ss@a.example/b?X-Amz-Signature=c", "https://a.example/b"),
        ("https://a.example:8080/b@c?d@e", "https://a.example:8080/b@c"),
        ("https://[2001:db8::1]/b@c", "https://[2001:db8::1]/b@c"),
        ("S3://KEY:se/cr+et@bucket/a?.gz?region=x", "s3://bucket/a?.gz"),
        ("s3://bucket/12:30/a@b#c", "s3://bucket/12:30/a@b#c"),
    ],
)
def test_a_public_location_has_no_credentials_or_query(location, expected):
    assert without_secrets(location) == expected


def test_local_paths_and_file_urls_resolve_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "a b%41?#é"
    for location in (path.name, str(path), path.as_uri(), path.as_uri().replace("file://", "file://localhost")):
        assert resolve(location) == (fs.LocalFileSystem(), str(path))


@pytest.mark.parametrize("location", ["nonsense://user:secret@place/a", "https://user:secret@a.example/corpus"])
def test_a_place_that_is_no_file_system_is_refused_without_its_secret(location):
    with pytest.raises(CrawlrankError) as caught:
        resolve(location)
    assert "secret" not in str(caught.value)
