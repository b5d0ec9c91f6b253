from crawlrank.search.recent import Recent


def test_the_least_recently_used_value_makes_room():
    recent, made = Recent(capacity=2_500), []
    for key in "abacab":
        recent.get(key, lambda key=key: made.append(key) or [0] * 1_000)
    assert made == list("abcb")


def test_a_value_beyond_the_capacity_is_given_but_not_kept():
    recent = Recent(capacity=10)
    assert recent.get("a", lambda: [0] * 99) == [0] * 99
    assert recent.get("a", lambda: [1]) == [1]
