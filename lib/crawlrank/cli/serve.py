"""`crawlrank serve`."""

import os
from typing import Annotated

import typer

from crawlrank.cli.console import counted, say
from crawlrank.cli.options import ConfigOption, CorpusOption, SetOption
from crawlrank.cli.ranking import SynonymsOption


def serve(
    corpus: CorpusOption,
    host: Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option("--port", metavar="N", help="The port to listen on; 0 takes a free one.")] = 8000,
    synonyms: SynonymsOption = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
) -> None:
    """Serve search pages and a JSON API.

    When a run publishes new tables, the service moves to them by itself.

    Example: crawlrank serve --corpus my-corpus --port 8000
    """
    # Arrow's own allocator keeps what each thread once used, which a long-lived process would never get back.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from crawlrank.settings.load import load_settings
    from crawlrank.web.app import create_app
    from crawlrank.web.backend import Backend
    from crawlrank.web.server import address_of, listen, run

    settings = load_settings(config, assignments or ())
    ranking = settings.search.model_copy(update={"synonyms": synonyms}) if synonyms else settings.search
    backend = Backend(corpus, ranking, say)
    app = create_app(backend, settings.serve)
    with listen(host, port) as listener, backend.following():
        say(f"Serving {counted(backend.status().pages, 'page')} at {address_of(listener)} (Ctrl+C stops it)")
        run(app, listener)
