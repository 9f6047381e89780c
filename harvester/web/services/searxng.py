"""A SearXNG server."""

from __future__ import annotations

import logging
import re
from functools import partial
from urllib.parse import urlencode

from harvester.web.client import Client
from harvester.web.errors import QueryError
from harvester.web.messages import Answer, Request
from harvester.web.pages import Pages
from harvester.web.services.base import Cursor, Hit, OpenWebService, hits_at

_COMMAND_MARKS = re.compile(r"(?<!\S)[!:<]+")  # these would choose an engine, a language or a redirect
_LAST_PAGE = 5  # nothing marks the end, and some engines repeat their first page for ever
_OUTAGE = "its engines did not answer"
_NO_HITS = "the engines that answered found nothing"
# Its limiter refuses a request without these. The language is that of its messages, one of which is read below.
_HEADERS = {"Accept": "application/json, text/html;q=0.9", "Accept-Language": "en"}

_log = logging.getLogger(__name__)


class SearXNG(OpenWebService):
    def __init__(self, url: str, client: Client, pages: Pages, language: str) -> None:
        base = client.name_host(url).partition("?")[0].rstrip("/").removesuffix("/search")
        super().__init__(f"SearXNG at {base}", client, pages)
        self._endpoint = f"{base}/search"
        self._language = {"language": language} if language else {}
        self._has_warned = False

    def search(self, query: str, cursor: Cursor) -> tuple[list[Hit], Cursor | None]:
        page = cursor.get("pageno", 1)
        parameters = {"q": _COMMAND_MARKS.sub("", query), "format": "json", "pageno": page, **self._language}
        inspect = partial(_inspect, is_first_page=page == 1)
        answer = self._call(Request(f"{self._endpoint}?{urlencode(parameters)}", headers=_HEADERS, inspect=inspect))
        if answer.problem == _NO_HITS:
            if page == 1 and not self._has_warned:
                self._has_warned = True
                _log.warning("%s found nothing for %s. Some of its engines are suspended.", self.name, query)
            return [], None
        if answer.problem.startswith(_OUTAGE) or answer.status == 400:
            raise QueryError(f"{self.name} could not search: {answer.problem}.")
        if answer.problem:
            raise self._failure(answer, "Check the address, and that settings.yml lists json under search.formats.")
        hits = hits_at(answer.json(), "results")
        return hits, {"pageno": page + 1} if hits and page < _LAST_PAGE else None


def _inspect(answer: Answer, is_first_page: bool) -> Answer:
    if answer.status == 429:
        return answer.failing("HTTP 429; its limiter allows few JSON searches an hour", transient=True)
    if answer.problem:
        return answer
    data = answer.json()
    if "results" not in data:
        return answer.failing("it did not answer with search results in JSON")
    if not data["results"] and (engines := data.get("unresponsive_engines")):
        # A suspended engine is listed in every reply for days, and a later page may well be empty.
        if is_first_page and not (isinstance(engines, list) and all("suspended" in str(e).lower() for e in engines)):
            return answer.failing(f"{_OUTAGE} ({str(engines)[:200]})", transient=True)
        return answer.failing(_NO_HITS)  # as a failure, it is cached only if the server gives pages too
    return answer
