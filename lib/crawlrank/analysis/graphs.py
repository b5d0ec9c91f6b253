"""The graphs of hosts and of communities, as nodes and edges with their attributes."""

from dataclasses import dataclass

import pyarrow as pa

from crawlrank.analysis.database import database, require_current
from crawlrank.corpus.reader import Corpus

_HOSTS = """
with members as (select host, community, count(*) as held from community_pages join pages using (page_id) group by all),
main as (select host, first(community order by held desc, community) as community from members group by host)
select host as id, host as label, host_ranks.* exclude (host), community, communities.label as community_label
from host_ranks left join main using (host) left join communities using (community)
order by host
"""
_HOSTS_ALONE = "select host as id, host as label, * exclude (host) from host_ranks order by host"
_HOST_LINKS = """
select source_host as source, target_host as target, links as weight, followed_links, content_links, same_site
from host_links order by source, target
"""
_COMMUNITIES = """
with ranks as (select community, sum(pagerank order by page_id) as pagerank
               from community_pages join page_ranks using (page_id) group by community)
select community::varchar as id, label, community, size as pages, pagerank, cohesion, inside_share, links_inside,
       links_outside, array_to_string(terms, ', ') as terms, hosts[1].host as main_host
from communities left join ranks using (community)
order by community
"""
_COMMUNITY_LINKS = """
select source_community::varchar as source, target_community::varchar as target, links as weight
from community_links order by source_community, target_community
"""


@dataclass(frozen=True)
class Network:
    nodes: pa.Table
    """`id`, `label`, and then attributes, `pagerank` among them."""
    edges: pa.Table
    """`source`, `target`, `weight`, and then attributes."""


def host_network(corpus: Corpus) -> Network:
    """A host's community is the one with most of its pages."""
    require_current(corpus, "graph")
    with database(corpus) as tables:
        return Network(tables.table(_HOSTS if corpus.has("communities") else _HOSTS_ALONE), tables.table(_HOST_LINKS))


def community_network(corpus: Corpus) -> Network:
    """A community's PageRank is the sum of its pages'."""
    require_current(corpus, "communities", "graph")
    with database(corpus) as tables:
        return Network(tables.table(_COMMUNITIES), tables.table(_COMMUNITY_LINKS))
