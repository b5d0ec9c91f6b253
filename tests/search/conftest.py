from functools import partial

import pytest

from tests.search.corpora import searcher_of


@pytest.fixture
def index(tmp_path):
    """Give a searcher over some pages."""
    return partial(searcher_of, tmp_path)
