import random
from collections import defaultdict

import pytest

from crawlrank.topics.discovery import NO_COMMUNITY
from crawlrank.topics.labels import label_communities
from tests.topics.crawls import SUBJECTS, grouping_of, planted, store_of, subject_of, text_on


def discovered(pages, links=()):
    """Give each community's label and URLs."""
    store = store_of(pages, links)
    grouping = grouping_of(store)
    labels = label_communities(store.vectors[0], grouping, store.lexicon)
    urls = defaultdict(list)
    for url, number in zip(store.vectors[0]["url"].to_pylist(), grouping.communities, strict=True):
        if number != NO_COMMUNITY:
            urls[labels[number - 1].text].append(url)
    return urls


def subjects(communities):
    return sorted((sorted(set(map(subject_of, urls))), len(urls)) for urls in communities.values())


@pytest.mark.parametrize("each", [5, 30])
def test_subjects_are_found_without_links_and_named_in_their_own_words(each):
    found = discovered(planted(each))
    assert subjects(found) == [([subject], each) for subject in sorted(SUBJECTS)]
    for label, urls in found.items():
        assert set(label.lower().split(", ")) <= set(SUBJECTS[subject_of(urls[0])].split())


def test_links_alone_decide_where_text_tells_nothing():
    camps = [[f"https://{camp}{i}.example/" for i in range(25)] for camp in ("left", "right")]
    draw = random.Random(1)
    links = [(source, target) for camp in camps for source in camp for target in draw.sample(camp, 12)]
    pages = {url: f"Blog {i}" for camp in camps for i, url in enumerate(camp)}
    found = discovered(pages, [*links, *zip(*camps, strict=True)])
    assert subjects(found) == [(["left"], 25), (["right"], 25)]
    assert all(".example" in label for label in found)


def test_label_has_a_phrase_of_the_titles_but_not_what_every_title_says():
    titles = {"bees": "Keeping of Bees", "stars": "Night Sky", "bread": "Home Baking"}
    pages = {
        url: {"title": f"{titles[subject_of(url)]} {i} | The Daily Example", "text": f"{text} Copyright reserved"}
        for i, (url, text) in enumerate(planted().items())
    }
    labels = list(discovered(pages))
    assert sorted(label.partition(",")[0] for label in labels) == sorted(titles.values())
    assert not any(word in " ".join(labels).lower() for word in ("daily", "example", "copyright"))


def test_function_words_of_pages_in_an_unknown_language_stay_out_of_labels():
    pages = {
        url: {"text": f"{text} {'und nicht ' * 5 * ('bees' in url)}", "lang": None} for url, text in planted().items()
    }
    assert not {"und", "nicht"} & set(", ".join(discovered(pages)).lower().split(", "))


def test_communities_that_only_links_tell_apart_have_different_labels():
    rings = [[f"https://a.example/{ring}/{i}" for i in range(6)] for ring in range(3)]
    links = [(source, target) for ring in rings for source in ring for target in ring]
    assert len(discovered({url: "" for ring in rings for url in ring}, links)) == 3


@pytest.mark.parametrize("pages", [{"https://a.example/": text_on("bees", 0)}, {"https://a.example/": ""}])
def test_one_page_is_no_community(pages):
    assert discovered(pages) == {}
