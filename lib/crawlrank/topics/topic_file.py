"""The file in which a user lists topics: `id<TAB>words` or just the words, with example URLs among them."""

from dataclasses import dataclass

from crawlrank.errors import CrawlrankError
from crawlrank.lines import read_lines


@dataclass(frozen=True)
class Topic:
    """A subject, described by words, by the URLs of example pages, or by both."""

    id: str
    words: str
    examples: tuple[str, ...] = ()


def parse_topic(description: str, topic_id: str = "") -> Topic:
    """Part a description into words and example URLs. A topic without an id is known by its words."""
    parts = description.split()
    examples = tuple(dict.fromkeys(part for part in parts if part.lower().startswith(("http://", "https://"))))
    words = " ".join(part for part in parts if part not in examples)
    return Topic(topic_id or words or " ".join(examples), words, examples)


def read_topics(location: str) -> list[Topic]:
    """Read a file of topics, in the order of its lines."""
    topics = []
    first_line: dict[str, int] = {}
    for line in read_lines(location):
        topic_id, tab, description = line.text.partition("\t")
        topic = parse_topic(description, topic_id.strip()) if tab else parse_topic(line.text)
        where = f"{location}, line {line.number}"
        if not topic.words and not topic.examples:
            raise CrawlrankError(f"{where}: topic {topic.id!r} has no words; write `id<TAB>words`, or just the words.")
        if topic.id in first_line:
            raise CrawlrankError(
                f"{where}: {topic.id!r} is already the id of line {first_line[topic.id]}; give each topic its own."
            )
        first_line[topic.id] = line.number
        topics.append(topic)
    if not topics:
        raise CrawlrankError(f"{location} holds no topics; write one a line, as `id<TAB>words` or just the words.")
    return topics
