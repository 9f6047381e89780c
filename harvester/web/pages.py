"""Pages of the open web: fetched as robots.txt allows, read once each, and counted against the page budget."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from xxhash import xxh3_128_digest

from harvester.model.document import Document, Skipped
from harvester.model.errors import SourceError
from harvester.readers import ReadOptions, read_stream
from harvester.readers.embedded import media_type, suffix_of_type, type_of_suffix
from harvester.readers.html import decode_html, decode_page, parse_html
from harvester.web.client import OUT_OF_BUDGET, Client
from harvester.web.messages import Answer, Request
from harvester.web.robots import Robots
from harvester.web.urls import names_sitemap

_UNTYPED = frozenset({"", "application/octet-stream", "binary/octet-stream"})
SEEN = "it was fetched before"


class Pages:
    def __init__(self, client: Client, budget: int) -> None:
        self.robots = Robots(client)
        self.taken = 0
        self._client = client
        self._budget = budget
        self._requested: set[str] = set()
        self._digests: set[bytes] = set()

    @property
    def left(self) -> int:
        return self._budget - self.taken

    def is_new(self, url: str) -> bool:
        return url not in self._requested

    def fetch(self, urls: Sequence[str], objection: Callable[[str], str] = lambda _: "") -> list[Answer]:
        """One answer for each address. `objection` gives the reason, if any, not to follow a redirect."""

        def screen(hops: Sequence[str]) -> list[str]:
            reasons = {url: objection(url) if self.is_new(url) else SEEN for url in hops}
            wanted = [url for url, reason in reasons.items() if not reason]
            reasons.update(zip(wanted, self.robots.screen(wanted), strict=True))
            return [reasons[url] for url in hops]

        answers = self._client.get_all([Request(url, is_sitemap=names_sitemap(url)) for url in urls], screen)
        self._requested.update(urls, (answer.url for answer in answers))
        return answers

    def read(self, asked: str, answer: Answer) -> Iterator[Document | Skipped]:
        """The documents in an answer; nothing for a page that has been read before, under whatever address."""
        if answer.problem:
            if answer.problem != SEEN and not answer.problem.endswith(OUT_OF_BUDGET):
                yield Skipped(asked, answer.problem)
        elif (suffix := _suffix_of(answer)) is None:
            yield Skipped(asked, f"it is not a document ({_stated_type(answer) or 'no type given'})")
        elif suffix != ".html":
            yield from _read_file(answer, suffix) if self.admit(answer.body) else ()
        else:
            markup, flaws = decode_page(answer.body, answer.headers.get("content-type"), answer.url)
            try:
                document = parse_html(markup, answer.url, answer.url)
            except SourceError as error:
                yield Skipped(asked, str(error))
                return
            # Copies differ in their scripts and tokens, so a page is known by its text.
            if self.admit("\n".join(passage.text for passage in document.passages).encode() or answer.body):
                yield document
                yield from flaws

    def admit(self, content: bytes) -> bool:
        """Count a page against the budget, unless the same content came before."""
        digest = xxh3_128_digest(content)
        if digest in self._digests:
            return False
        self._digests.add(digest)
        self.taken += 1
        return True


def markup_of(answer: Answer) -> str:
    """The text of an HTML page, and "" for anything else."""
    if answer.problem or _suffix_of(answer) != ".html":
        return ""
    return decode_html(answer.body, answer.headers.get("content-type"))


def _stated_type(answer: Answer) -> str:
    return media_type(answer.headers.get("content-type", ""))


def _suffix_of(answer: Answer) -> str | None:
    """The suffix of the format that the server states or, where it states none, that the address has."""
    kind = _stated_type(answer)
    if kind in _UNTYPED:
        suffix = PurePosixPath(urlsplit(answer.url).path).suffix.lower()
        kind = type_of_suffix(suffix) or kind or "text/html"
    return suffix_of_type(kind)


def _read_file(answer: Answer, suffix: str) -> Iterator[Document | Skipped]:
    name = f"download{suffix}"  # readers go by a file's name, which an address need not have
    for item in read_stream(io.BytesIO(answer.body), name, ReadOptions()):
        source = answer.url + item.source.removeprefix(name)
        if isinstance(item, Skipped):
            yield item._replace(source=source)
        else:
            item.source, item.url = source, answer.url
            yield item
