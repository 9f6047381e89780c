"""Spends a round's share of the budgets across queries."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from harvester.model.document import Document, Skipped
from harvester.web.client import Client
from harvester.web.errors import BudgetSpentError, QueryError, ServiceError
from harvester.web.pages import Pages
from harvester.web.services.base import Cursor, Hit, Service

_ROUNDS = 4
_LEAST_SHARE = 4  # a search, a robots.txt and a page or two
_MOST_QUERIES = 10  # that have hits; their pages are taken in turn
_MOST_SEARCHES = 25
_REQUESTS_PER_QUERY = 4
_FAILURES_IN_A_ROW = 3


@dataclass(slots=True)
class _Results:
    """How far one query has been followed. A later round goes on from here."""

    query: str
    hits: deque[Hit] = field(default_factory=deque)
    cursor: Cursor | None = field(default_factory=dict)  # None once the service has no more
    taken: int = 0


class Search:
    """All the rounds on one service."""

    def __init__(self, service: Service, client: Client, pages: Pages) -> None:
        self._service = service
        self._client = client
        self._pages = pages
        self._results: dict[str, _Results] = {}
        self._seen: set[str] = set()
        self._rounds_left = _ROUNDS
        self._has_given = False

    def run_round(self, queries: Sequence[str]) -> Iterator[Document | Skipped]:
        rounds, self._rounds_left = self._rounds_left, max(self._rounds_left - 1, 1)
        requests = min(self._client.left, max(self._client.left // rounds, _LEAST_SHARE))
        last_page = self._pages.taken + math.ceil(self._pages.left / rounds)
        last_request = self._client.spent + requests
        width = max(min(_MOST_QUERIES, requests // _REQUESTS_PER_QUERY, len(queries)), 1)
        turns = _Turns(self._service, self._line_up(queries), self._seen, width)
        try:
            while (pages := last_page - self._pages.taken) > 0 and (left := last_request - self._client.spent) > 0:
                hits = turns.take(
                    min(pages, self._service.batch_size(left)), lambda: last_request - self._client.spent > 1
                )
                yield from turns.pop_failures()
                if not hits:
                    break
                for item in self._service.read(hits):
                    self._has_given |= isinstance(item, Document)
                    yield item
            if turns.outage:
                raise turns.outage
            if turns.unanswered and not self._has_given:
                raise turns.unanswered
        except BudgetSpentError:
            pass
        except ServiceError as error:
            self._client.settle_failures(keep=False)
            if not self._has_given:
                raise
            yield Skipped(self._service.name, str(error))
        self._client.settle_failures(keep=self._has_given)

    def _line_up(self, queries: Sequence[str]) -> list[_Results]:
        """This round's queries, those that have had no page yet leading; then earlier ones, should these run dry."""
        asked = {text: self._results.setdefault(text, _Results(text)) for text in queries if text.strip()}
        earlier = [results for text, results in self._results.items() if text not in asked and results.hits]
        return sorted(asked.values(), key=lambda results: results.taken > 0) + earlier


class _Turns:
    """Deals hits from a few queries in turn. One that runs dry gives its place to the next best."""

    def __init__(self, service: Service, results: Sequence[_Results], seen: set[str], width: int) -> None:
        self._service = service
        self._active = deque(results[:width])
        self._waiting = deque(results[width:])
        self._seen = seen
        self._searches = 0
        self._failures_in_a_row = 0
        self._failures: list[Skipped] = []
        self.unanswered: QueryError | None = None  # set while every search so far has failed
        self.outage: ServiceError | None = None  # ends the searching, but the hits in hand are still dealt

    def take(self, count: int, may_search: Callable[[], bool]) -> list[Hit]:
        hits: list[Hit] = []
        while self._active and len(hits) < count:
            results = self._active[0]
            if results.hits:
                if (hit := results.hits.popleft()).key not in self._seen:
                    self._seen.add(hit.key)
                    hits.append(hit)
                    results.taken += 1
                    self._active.rotate(-1)
            elif results.cursor is not None and not self.outage and self._searches < _MOST_SEARCHES and may_search():
                self._ask(results, results.cursor)
            elif self._waiting:
                self._active[0] = self._waiting.popleft()
            else:
                self._active.popleft()
        return hits

    def pop_failures(self) -> list[Skipped]:
        failures, self._failures = self._failures, []
        return failures

    def _ask(self, results: _Results, cursor: Cursor) -> None:
        self._searches += 1
        try:
            hits, results.cursor = self._service.search(results.query, cursor)
        except QueryError as error:
            results.cursor = None
            self._failures_in_a_row += 1
            self.unanswered = error if self._failures_in_a_row == self._searches else None
            if self._failures_in_a_row == _FAILURES_IN_A_ROW:
                self.outage = error
            else:
                self._failures.append(Skipped(f"{self._service.name} search for {results.query}", str(error)))
        except ServiceError as error:
            self.outage = error
        else:
            self._failures_in_a_row, self.unanswered = 0, None
            results.hits.extend(hits)
