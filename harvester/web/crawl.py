"""Best-first crawling within the sites that the user named."""

from __future__ import annotations

import heapq
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from harvester.model.document import Document, Skipped
from harvester.web.client import Client
from harvester.web.links import page_links, read_sitemap
from harvester.web.messages import Answer, Request
from harvester.web.pages import SEEN, Pages
from harvester.web.transport import TOO_LARGE
from harvester.web.urls import names_sitemap, normalise, origin_of, site_of

_NOT_DOCUMENT = re.compile(
    r"\.(?:7z|apk|avi|avif|bmp|bz2|css|deb|dmg|exe|flac|gif|gz|ico|iso|jar|jpe?g|js|m4a|mkv|mov|mp[34]|msi|og[gv]|"
    r"png|rar|rpm|svg|tar|tgz|tiff?|ttf|wav|web[mp]|whl|woff2?|xz|zip|zst)$",
    re.I,
)
# Links that edit, sign in, buy or show an old version. Many sites forget to rule them out in robots.txt.
_ACTION = re.compile(
    r"(?:^|&)(?:(?:(?:ve)?action|do)=(?:edit|history|info|delete|watch|purge|login|logout|register|diff|revisions)\b|"
    r"(?:oldid|diff|printable|returnto|redirect_to|replytocom|add-to-cart)=)",
    re.I,
)
_MOST_QUEUED = 200_000
_MOST_SITEMAPS = 10
_SITEMAP_DEPTH = 2  # after the start page's own links, which come with anchors
_FAILURES_IN_A_ROW = 5


class _Lead(NamedTuple):
    """A link that waits its turn. The smallest goes first."""

    irrelevance: float
    strays: bool  # from the folders of the start addresses
    has_query: bool  # such links are often one page sorted or filtered
    depth: int
    order: int
    url: str


@dataclass(slots=True)
class _Site:
    start: str
    folders: tuple[str, ...] = ()
    sitemaps: list[str] = field(default_factory=list)  # given as start addresses
    queue: list[_Lead] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    failures_in_a_row: int = 0


class Crawl:
    def __init__(self, client: Client, pages: Pages, relevance: Callable[[str], float] | None) -> None:
        self._client = client
        self._pages = pages
        self._relevance = relevance
        self._sites: dict[str, _Site] = {}
        self._went_well = True

    def run(self, starts: Sequence[str]) -> Iterator[Document | Skipped]:
        yield from self._visit_starts(list(filter(self._pages.is_new, dict.fromkeys(starts))))
        for site in self._sites.values():
            yield from self._read_sitemaps(site)
        turns = deque(self._sites.values())
        while turns and self._room:
            # One page a site at a time: sites are fetched side by side, and each choice knows every link so far.
            sites = [turns.popleft() for _ in range(min(len(turns), self._room))]
            leads = [(site, lead) for site in sites if (lead := self._next_lead(site))]
            answers = self._pages.fetch([lead.url for _, lead in leads], self._leaves_sites)
            for (site, lead), answer in zip(leads, answers, strict=True):
                yield from self._take(lead.url, answer, lead.depth)
                site.failures_in_a_row = site.failures_in_a_row + 1 if answer.transient else 0
                if site.failures_in_a_row < _FAILURES_IN_A_ROW:
                    turns.append(site)
                else:
                    self._went_well = False
                    yield Skipped(site.start, "the site keeps failing, so the rest was left; run again to go on")
        self._client.settle_failures(keep=self._went_well)

    @property
    def _room(self) -> int:
        return min(self._pages.left, self._client.left)

    def _visit_starts(self, starts: list[str]) -> Iterator[Document | Skipped]:
        """A start address may redirect anywhere, and where it ends is the site."""
        visited = []
        while starts and self._room:
            size = min(self._pages.left, max(self._client.left // 2, 1))
            batch, starts = starts[:size], starts[size:]
            for url, answer in zip(batch, self._pages.fetch(batch), strict=True):
                if answer.problem == SEEN:
                    continue
                if answer.problem:
                    self._went_well = False
                    yield Skipped(url, answer.problem)
                    continue
                site = self._sites.setdefault(site_of(answer.url), _Site(answer.url))
                site.folders += (urlsplit(answer.url).path.rpartition("/")[0] + "/",)
                if names_sitemap(answer.url):
                    site.sitemaps.append(answer.url)
                else:
                    visited.append(answer)
                    yield from self._pages.read(url, answer)
        yield from (Skipped(url, "the budget was spent before it was reached") for url in starts)
        for answer in visited:
            self._queue_links(answer, 1)

    def _take(self, asked: str, answer: Answer, depth: int) -> Iterator[Document | Skipped]:
        taken = self._pages.taken
        yield from self._pages.read(asked, answer)
        if self._pages.taken > taken:  # the links of a copy lead to more copies
            self._queue_links(answer, depth + 1)

    def _read_sitemaps(self, site: _Site) -> Iterator[Skipped]:
        declared = site.sitemaps or self._pages.robots.sitemaps(site.start)
        guess = "" if declared else f"{origin_of(site.start)}/sitemap.xml"
        waiting = [url for address in declared or [guess] if (url := normalise(address, site.start))]
        fetched: set[str] = set()
        for _ in range(min(_MOST_SITEMAPS, self._client.left // (5 * len(self._sites)) or 1)):
            waiting = [url for url in waiting if url not in fetched]
            if not (waiting and self._room):
                return
            url = max(waiting, key=self._score)
            fetched.add(url)
            answer = self._client.get_all([Request(url, is_sitemap=True)], self._pages.robots.screen)[0]
            if answer.problem:
                if answer.problem.startswith(TOO_LARGE) or (url != guess and (answer.status or answer.transient)):
                    yield Skipped(url, f"this sitemap was not read: {answer.problem}")
                continue
            sitemap = read_sitemap(answer)
            yield from (Skipped(url, f"this sitemap was not read to its end: {flaw}") for flaw in sitemap.flaws)
            waiting += sitemap.sitemaps
            for page in sitemap.pages:
                self._queue(page, "", _SITEMAP_DEPTH)

    def _queue_links(self, answer: Answer, depth: int) -> None:
        for url, anchor in page_links(answer):
            self._queue(url, anchor, depth)

    def _queue(self, url: str, anchor: str, depth: int) -> None:
        site, parts = self._sites.get(site_of(url)), urlsplit(url)
        if (
            not site
            or len(site.queue) >= _MOST_QUEUED
            or _NOT_DOCUMENT.search(parts.path)
            or _ACTION.search(parts.query)
        ):
            return
        score = self._score(url, anchor)
        if url not in site.scores or score > site.scores[url]:
            site.scores[url] = score
            strays = not parts.path.startswith(site.folders)
            heapq.heappush(site.queue, _Lead(-score, strays, bool(parts.query), depth, len(site.scores), url))

    def _score(self, url: str, anchor: str = "") -> float:
        if self._relevance is None:
            return 0.0
        parts = urlsplit(url)
        words = re.findall(r"[^\W_]+", unquote(f"{parts.path} {parts.query}"))
        return self._relevance(" ".join([anchor, *words]).strip())

    def _next_lead(self, site: _Site) -> _Lead | None:
        while site.queue:
            lead = heapq.heappop(site.queue)
            if self._pages.is_new(lead.url):
                return lead
        return None

    def _leaves_sites(self, url: str) -> str:
        return "" if site_of(url) in self._sites else "it redirects to another site"
