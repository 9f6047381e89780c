"""What every search service offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from harvester.model.document import Document, Skipped
from harvester.web.client import OUT_OF_BUDGET, Client
from harvester.web.errors import BudgetSpentError, ServiceError
from harvester.web.messages import Answer, Request
from harvester.web.pages import Pages
from harvester.web.urls import normalise

_OPEN_WEB_BATCH = 16

Cursor = Mapping[str, Any]  # the parameters that ask for a later page of results; empty for the first


class Hit(NamedTuple):
    key: str  # the same for the same page
    url: str


class Service(ABC):
    def __init__(self, name: str, client: Client, pages: Pages) -> None:
        self.name = name
        self._client = client
        self._pages = pages

    @abstractmethod
    def search(self, query: str, cursor: Cursor) -> tuple[list[Hit], Cursor | None]:
        """One page of results, and the cursor of the next if there is one."""

    @abstractmethod
    def batch_size(self, requests: int) -> int:
        """How many hits to read at once with this many requests in hand; at least one."""

    @abstractmethod
    def read(self, hits: Sequence[Hit]) -> Iterator[Document | Skipped]: ...

    def _call(self, request: Request) -> Answer:
        answer = self._client.get(request)
        if answer.problem == OUT_OF_BUDGET:
            raise BudgetSpentError
        return answer

    def _failure(self, answer: Answer, fix: str) -> ServiceError:
        if answer.transient:
            fix = (
                "Try again later; what was fetched is kept." if answer.status else "Check the address and the network."
            )
        return ServiceError(f"Cannot use {self.name}: {answer.problem}. {fix}")


class OpenWebService(Service):
    """Finds addresses on any site, whose pages are then fetched from there."""

    def batch_size(self, requests: int) -> int:
        return max(min(_OPEN_WEB_BATCH, requests // 2), 1)  # a new host costs a robots.txt too

    def read(self, hits: Sequence[Hit]) -> Iterator[Document | Skipped]:
        urls = [url for hit in hits if (url := normalise(hit.url))]
        yield from (Skipped(hit.url, "it is not a plain http(s) address") for hit in hits if not normalise(hit.url))
        for url, answer in zip(urls, self._pages.fetch(urls), strict=True):
            yield from self._pages.read(url, answer)


def hits_at(data: object, *path: str) -> list[Hit]:
    urls = [url for row in rows_at(data, *path) if isinstance(url := row.get("url"), str)]
    return [Hit(normalise(url) or url, url) for url in urls]


def value_at(data: object, *path: str) -> Any:
    """A value in nested JSON objects, or None where the reply has another shape."""
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def rows_at(data: object, *path: str) -> list[dict[str, Any]]:
    rows = value_at(data, *path)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
