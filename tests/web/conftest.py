import pytest

from tests.web.services import serving


@pytest.fixture(scope="session")
def sample(sample_corpus):
    with serving(sample_corpus.root) as client:
        yield client
