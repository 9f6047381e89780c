"""Any MediaWiki, through its Action API. The API has its own etiquette, which stands in for robots.txt.

Wikimedia's robot policy wants page HTML taken from the site, whose caches hold it, so there the API only searches.
"""

from __future__ import annotations

import io
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode, urljoin

from selectolax.lexbor import LexborHTMLParser

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions, read_stream
from harvester.readers.html import parse_fragment
from harvester.web.client import OUT_OF_BUDGET, Client
from harvester.web.errors import QueryError
from harvester.web.messages import Answer, Request
from harvester.web.options import CONTACT_VARIABLE, WebOptions
from harvester.web.pages import SEEN, Pages, markup_of
from harvester.web.services.articles import Article, from_api, from_site
from harvester.web.services.base import Cursor, Hit, Service, rows_at, value_at
from harvester.web.urls import host_of, is_wikimedia, normalise, origin_of

# Wikimedia allows 200 requests a minute to a client that gives a contact, and 10 to one that does not.
_DELAY = 0.35
_ANONYMOUS_DELAY = 6.5
_REACHABLE_RESULTS = 10_000
_EXPORT_BATCH = 20  # the API cuts off an answer at 8 MB
_MOST_NAMESPACES = 50  # the API's limit on the values of a parameter
_FAILURES_IN_A_ROW = 3
_BUSY = re.compile(r"maxlag|ratelimited|readonly|too-busy|backend-error|^internal_api_error")
_REFUSED = re.compile(r"readapidenied|permissiondenied|search-text-disabled")
_LIST_NAMESPACES = {"meta": "siteinfo", "siprop": "namespaces"}  # asked along with the first search
_PARSE = {"prop": "text|categories", "redirects": 1, "disableeditsection": 1, "disabletoc": 1, "disablelimitreport": 1}

_log = logging.getLogger(__name__)


class MediaWiki(Service):
    def __init__(self, url: str, client: Client, pages: Pages, options: WebOptions) -> None:
        super().__init__(f"the wiki at {origin_of(url)}", client, pages)
        self._url = url
        self._is_wikimedia = is_wikimedia(host_of(url))
        self._in_bulk = options.wikitext
        self._failures_in_a_row = 0
        self._scope: Cursor | None = None  # the namespaces to search, once the wiki has told them
        client.pacer.suggest(host_of(url), _DELAY)
        if self._is_wikimedia:
            anonymous = not options.contact.strip()
            client.pacer.require(host_of(url), _ANONYMOUS_DELAY if anonymous else _DELAY)
            if anonymous:
                self._in_bulk = True
                _log.warning(
                    "Wikimedia allows 10 requests a minute without a contact. "
                    "For a faster run and fuller pages, set %s to your e-mail address.",
                    CONTACT_VARIABLE,
                )

    def search(self, query: str, cursor: Cursor) -> tuple[list[Hit], Cursor | None]:
        fixed = {"action": "query", "list": "search", "srsearch": query, "srwhat": "text", "srlimit": 50, "srprop": ""}
        answer = self._ask({**cursor, **fixed, **(_LIST_NAMESPACES if self._scope is None else self._scope)})
        data = answer.json()
        if "error" in data and not answer.transient and not _REFUSED.search(answer.problem):
            raise QueryError(f"A search of {self.name} failed: {answer.problem}.")
        if answer.problem:
            raise self._failure(answer, "Give the address of the api.php of a wiki that anyone may read.")
        if self._scope is None:
            self._scope = _content_scope(data)
            if self._scope or value_at(data, "query", "search") is None:
                return self.search(query, cursor)
        rows = [row for row in rows_at(data, "query", "search") if isinstance(row.get("title"), str)]
        hits = [Hit(str(row.get("pageid")), self._address_of(row["title"])) for row in rows]
        offset = value_at(data, "continue", "sroffset")
        return hits, data["continue"] if isinstance(offset, int) and offset < _REACHABLE_RESULTS else None

    def batch_size(self, requests: int) -> int:
        return _EXPORT_BATCH if self._in_bulk else 1

    def read(self, hits: Sequence[Hit]) -> Iterator[Document | Skipped]:
        if self._in_bulk:
            answer = self._ask({"action": "query", "pageids": "|".join(hit.key for hit in hits), "export": 1})
        elif self._is_wikimedia:
            (answer,) = self._pages.fetch([hits[0].url])
        else:
            answer = self._ask({"action": "parse", "pageid": hits[0].key, **_PARSE})
        self._failures_in_a_row = self._failures_in_a_row + 1 if answer.transient else 0
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            raise self._failure(answer, "")
        if answer.problem == SEEN or answer.problem.endswith(OUT_OF_BUDGET):
            return
        if answer.problem:
            yield from (Skipped(hit.url, answer.problem) for hit in hits)
        elif self._in_bulk:
            yield from self._exported(hits, answer.json())
        else:
            article = from_site(markup_of(answer)) if self._is_wikimedia else from_api(answer.json())
            yield from self._rendered(hits[0], article)

    def _rendered(self, hit: Hit, article: Article | None) -> Iterator[Document | Skipped]:
        if article is None:
            yield Skipped(hit.url, "the wiki sent no text for it")
            return
        url = self._address_of(article.title) if article.title else hit.url  # a redirect ends at another title
        if self._pages.admit(url.encode()):
            try:
                document = parse_fragment(article.html, url, article.title, markup=article.html)
            except SourceError as error:
                yield Skipped(url, str(error))
            else:
                yield replace(document, url=url, categories=article.categories)

    def _exported(self, hits: Sequence[Hit], data: dict[str, Any]) -> Iterator[Document | Skipped]:
        dump = str(value_at(data, "query", "export") or "").encode(errors="replace")
        items = read_stream(io.BytesIO(dump), "export.xml", ReadOptions()) if dump else ()
        documents = {
            self._address_of(item.passages[0].text): item
            for item in items
            if isinstance(item, Document) and item.passages
        }
        for hit in hits:
            if (document := documents.get(hit.url)) is None:
                yield Skipped(hit.url, "the wiki sent no text for it")
            elif self._pages.admit(hit.url.encode()):
                document.source = document.url = hit.url
                yield document

    def _ask(self, parameters: Cursor) -> Answer:
        query = urlencode({**parameters, "format": "json", "formatversion": 2, "maxlag": 5})
        return self._call(Request(f"{self._endpoint}?{query}", inspect=_inspect))

    @cached_property
    def _endpoint(self) -> str:
        """The api.php that the user gave, or the one that the given page declares."""
        address = self._url.partition("?")[0]
        if address.endswith("/api.php"):
            return address
        if self._is_wikimedia:
            return f"{origin_of(address)}/w/api.php"
        answer = self._call(Request(self._url))
        if answer.transient:
            raise self._failure(answer, "")
        link = LexborHTMLParser(markup_of(answer)).css_first('link[rel="EditURI"][href*="api.php"]')
        declared = link and normalise(link.attributes["href"] or "", answer.url)
        return declared.partition("?")[0] if declared else f"{address.rstrip('/').removesuffix('/index.php')}/api.php"

    def _address_of(self, title: str) -> str:
        name = quote(title.replace(" ", "_"), safe="/:(),!*@$", errors="replace")
        return urljoin(self._endpoint, "/wiki/" if self._is_wikimedia else "index.php?title=") + name


def _content_scope(data: dict[str, Any]) -> Cursor:
    """A search covers only namespace 0 unless told, but a wiki may keep its lists or recipes in another."""
    listed = value_at(data, "query", "namespaces")
    spaces = listed.values() if isinstance(listed, dict) else ()
    # Old wikis write a flag that is set as "".
    content = [str(value_at(space, "id")) for space in spaces if value_at(space, "content") in (True, "")]
    return {"srnamespace": "|".join(content[:_MOST_NAMESPACES])} if set(content) - {"0"} else {}


def _inspect(answer: Answer) -> Answer:
    """The API reports its errors with status 200."""
    if answer.problem:
        return answer
    data = answer.json()
    if "error" in data:
        code = str(value_at(data, "error", "code"))
        problem = f"{str(value_at(data, 'error', 'info') or 'the API refused').rstrip('.')[:300]} ({code})"
        wait = answer.wait or (5.0 if code == "maxlag" else 0.0)
        return replace(answer, problem=problem, transient=_BUSY.search(code) is not None, wait=wait)
    return answer if data else answer.failing("it does not answer as a MediaWiki API does")
