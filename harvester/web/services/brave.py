"""The Brave Search API."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from urllib.parse import urlencode

from harvester.model.errors import UsageError
from harvester.web.client import Client
from harvester.web.errors import QueryError
from harvester.web.messages import Answer, Request
from harvester.web.pages import Pages
from harvester.web.services.base import Cursor, Hit, OpenWebService, hits_at, value_at

ENDPOINT = "https://api.search.brave.com/res/v1/web/search"
KEY_VARIABLE = "BRAVE_API_KEY"
_LONGEST_QUERY = 400
_MOST_WORDS = 50
_LAST_OFFSET = 9
_FIXED = {"count": 20, "spellcheck": "false", "text_decorations": "false"}
# Brave refuses a search in any other language.
_CODES = "ar bg bn ca cs da de el en es et eu fi fr he hi hr hu it ko lt lv nl pl ro ru sk sl sr sv ta th tr uk vi"
_LANGUAGES = {code: code for code in _CODES.split()} | {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}


class Brave(OpenWebService):
    """To store Brave's results takes a plan with storage rights. The pages that they lead to are not Brave's."""

    def __init__(self, client: Client, pages: Pages, language: str, *, store_results: bool) -> None:
        super().__init__("Brave Search", client, pages)
        self._store_results = store_results
        self._fixed = _FIXED | ({"search_lang": _LANGUAGES[language]} if language in _LANGUAGES else {})
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", self._key):
            raise UsageError(f"Brave Search needs a key. Set {KEY_VARIABLE} to it, with nothing before or after.")

    def search(self, query: str, cursor: Cursor) -> tuple[list[Hit], Cursor | None]:
        if len(query) > _LONGEST_QUERY or len(query.split()) > _MOST_WORDS:
            raise QueryError(f"Brave Search takes at most {_LONGEST_QUERY} characters and {_MOST_WORDS} words.")
        offset = cursor.get("offset", 0)
        request = Request(
            f"{ENDPOINT}?{urlencode({'q': query, 'offset': offset, **self._fixed})}",
            secret_headers={"X-Subscription-Token": self._key, "Accept": "application/json"},
            storable=self._store_results,
            inspect=_inspect,
        )
        answer = self._call(request)
        if answer.problem:
            raise self._failure(answer, f"Check the key in {KEY_VARIABLE} and its plan.")
        data = answer.json()
        has_more = value_at(data, "query", "more_results_available") and offset < _LAST_OFFSET
        return hits_at(data, "web", "results"), {"offset": offset + 1} if has_more else None


def _inspect(answer: Answer) -> Answer:
    # Each header has one value for each window: a second, a month. A limit of 0 means none.
    limits, remaining, resets = (
        map(float, re.findall(r"\d+(?:\.\d+)?", answer.headers.get(f"x-ratelimit-{name}", "")))
        for name in ("limit", "remaining", "reset")
    )
    waits = [reset for limit, left, reset in zip(limits, remaining, resets, strict=False) if limit and not left]
    answer = replace(answer, wait=max([answer.wait, *waits]))
    if answer.problem:
        return replace(answer, body=b"")  # an error may quote the key
    return answer if answer.json() else answer.failing("it did not answer in JSON")
