import pytest

from tests.cli.verbs import call
from tests.crawler.sites import Site


@pytest.fixture
def serve():
    sites = []

    def start(routes, host="127.0.0.1"):
        try:
            sites.append(Site(routes, host))
        except OSError:
            pytest.skip(f"this system has no {host}")
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "crawl"


@pytest.fixture
def crawl(capsys, out):
    """Run the verb into `out`. Of a repeated flag the last counts. Give all that it prints."""

    def run(*flags, code=0, private=True):
        usual = ["--topic", "honey bees", "--budget", 100, "--delay", 0, "--out", out] + ["--allow-private"] * private
        ended, printed, said = call(capsys, "crawl", *usual, *flags)
        assert ended == code, said
        return printed + said

    return run
