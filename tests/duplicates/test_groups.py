import numpy as np
import pyarrow as pa
import pytest

from crawlrank.duplicates.candidates import bucket_pairs, components
from crawlrank.duplicates.groups import assign
from crawlrank.duplicates.minhash import band_keys, signatures
from crawlrank.duplicates.shingles import shingle
from tests.duplicates.texts import jaccard, prose


def shingled(*texts):
    return shingle(pa.array([" ".join(words) for words in texts]))


def test_shingles_ignore_case_punctuation_and_repeats_and_stay_within_their_text():
    found = shingle(pa.array(["a b c d e f", "", "x y", "A, b.\nC d e — F!", "a a a a a a a", "b a c d e f"]))
    assert found.sizes.tolist() == [2, 0, 0, 2, 1, 2]
    prints = found.fingerprints()
    assert prints[0] == prints[3] != prints[5]


@pytest.mark.parametrize("words", [20, 200, 2000])
def test_signatures_agree_as_often_as_the_sets_do(words):
    pairs = [(prose(seed, words), prose(seed, words * 3 // 4) + prose(-seed, words // 4)) for seed in range(1, 101)]
    signed = signatures(shingled(*(text for pair in pairs for text in pair)))
    assert (signed[::2] == signed[1::2]).mean() == pytest.approx(jaccard(*pairs[0]), abs=0.02)


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.8, 0.95])
def test_bands_find_pairs_at_the_threshold_and_no_unrelated_ones(threshold):
    texts = [prose(seed, 204) for seed in range(300)]
    keys = band_keys(signatures(shingled(*texts)), threshold)
    cut = band_keys(signatures(shingled(*(text[: 4 + round(200 * threshold)] for text in texts))), threshold)
    assert (keys == cut).any(axis=1).mean() >= 0.95
    assert len(np.unique(keys)) == keys.size


def test_a_bucket_of_n_pages_gives_n_less_one_pairs_that_connect_it():
    pairs = bucket_pairs(np.append(np.full(1000, 7), 8), np.arange(1001)[::-1])
    assert len(pairs) == 999
    assert components(pairs).to_pydict() == {"id": list(range(1, 1001)), "component": [1] * 1000}


def test_similar_neighbours_do_not_chain_and_those_left_out_form_their_own_group():
    words = prose(1, 400)
    texts = [words[start : start + 200] for start in (0, 15, 30, 45)]
    assert jaccard(texts[0], texts[2]) < 0.8 < jaccard(texts[1], texts[2])
    leaders, similarities = assign(shingled(*texts), 0.8)
    assert leaders.tolist() == [0, 0, 2, 2]
    assert similarities.tolist() == [1, jaccard(*texts[:2]), 1, jaccard(*texts[2:])]


def test_copies_are_found_among_many_pages_of_one_template():
    pages = [prose(0, 150) + prose(seed, 40) for seed in range(1, 501)]
    leaders, _ = assign(shingled(*pages, *([*page, "printed"] for page in pages)), 0.8)
    assert leaders.tolist() == [*range(500), *range(500)]
