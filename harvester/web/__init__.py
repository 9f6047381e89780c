"""Pages from search services and sites, fetched politely and cached. Knows nothing of what they are for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harvester.model.document import Document, Skipped
from harvester.web.options import WebOptions

if TYPE_CHECKING:
    from harvester.web.querying import Search

__all__ = ["Web", "WebOptions"]


class Web:
    """One run's dealings with the web. All calls share its budgets, and no page is yielded twice."""

    def __init__(self, cache_folder: Path, options: WebOptions, language: str = "") -> None:
        """Search services are asked for pages in the `language`, if its code is given."""
        # Imported here, so that reading the options does not load an HTTP library.
        from harvester.web.client import Client
        from harvester.web.pages import Pages

        self._options, self._language = options, language
        self._client = Client(cache_folder, options)
        self._pages = Pages(self._client, options.page_budget)
        self._searches: dict[str, Search] = {}

    @property
    def requests_spent(self) -> int:
        """Requests charged to the budget, whether the network or the cache answered them."""
        return self._client.spent

    @property
    def cache_hits(self) -> int:
        return self._client.cache_hits

    def search(self, service: str, queries: Sequence[str]) -> Iterator[Document | Skipped]:
        """One round of up to four: new pages for the queries, which come best first.

        `service` is `wikipedia`, `wikipedia:LANGUAGE`, a MediaWiki's URL, `searxng:URL` or `brave`. If it fails before
        it has given a page, that is raised as a `SourceError`; a later failure ends the round with a `Skipped`.
        """
        from harvester.web.querying import Search
        from harvester.web.services import open_service

        if service not in self._searches:
            opened = open_service(service, self._client, self._pages, self._options, self._language)
            self._searches[service] = Search(opened, self._client, self._pages)
        return self._searches[service].run_round(queries)

    def crawl(
        self, urls: Sequence[str], relevance: Callable[[str], float] | None = None
    ) -> Iterator[Document | Skipped]:
        """The pages at `urls`, then those that links and sitemaps lead to within their sites.

        `relevance` is given a link's anchor and the words of its address; links that score higher come first.
        """
        from harvester.web.crawl import Crawl

        starts = [self._client.name_host(url) for url in urls]
        return Crawl(self._client, self._pages, relevance).run(starts)
