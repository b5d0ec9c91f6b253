"""One typed model that holds every default, with a section for each stage and for search."""

from crawlrank.settings.communities import CommunitiesSettings
from crawlrank.settings.crawl import CrawlSettings
from crawlrank.settings.duplicates import DuplicatesSettings
from crawlrank.settings.graph import GraphSettings
from crawlrank.settings.ingest import IngestSettings
from crawlrank.settings.search import SearchSettings
from crawlrank.settings.section import Section
from crawlrank.settings.serve import ServeSettings
from crawlrank.settings.terms import IdfSettings, TermsSettings


class Settings(Section):
    """Every setting. A stage is built again when the section with its name changes."""

    ingest: IngestSettings = IngestSettings()
    terms: TermsSettings = TermsSettings()
    idf: IdfSettings = IdfSettings()
    graph: GraphSettings = GraphSettings()
    duplicates: DuplicatesSettings = DuplicatesSettings()
    communities: CommunitiesSettings = CommunitiesSettings()
    search: SearchSettings = SearchSettings()
    serve: ServeSettings = ServeSettings()
    crawl: CrawlSettings = CrawlSettings()
