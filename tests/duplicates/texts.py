"""Made-up texts, and their similarity by Python's own sets."""

import random


def prose(seed, words=200):
    return [f"w{number}" for number in random.Random(seed).choices(range(100_000), k=words)]


def jaccard(one, other):
    one, other = ({tuple(words[start : start + 5]) for start in range(len(words) - 4)} for words in (one, other))
    return len(one & other) / len(one | other)
