"""What the operator can set."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field

from harvester.model.errors import UsageError

CONTACT_VARIABLE = "HARVESTER_CONTACT"
DEFAULT_PAGES = 200
SITEMAP_BYTES = 50 * 1024 * 1024  # the protocol's own limit
_PAGE_BYTES = 32_000_000


@dataclass(frozen=True, slots=True)
class WebOptions:
    """Limits and manners for one run. Where only one budget is given, the other follows from it."""

    contact: str = field(default_factory=lambda: os.environ.get(CONTACT_VARIABLE, ""))  # e-mail address or URL
    requests: int | None = None  # retries, redirects, robots.txt and cached answers all count
    pages: int | None = None
    delay: float | None = None  # seconds between requests to one host; a host's own, slower pace still holds
    timeout: float = 30.0  # seconds for a whole answer
    max_bytes: int = _PAGE_BYTES  # of one answer, decompressed
    private_hosts: tuple[str, ...] = ()  # may have private addresses, like the hosts named in a call
    refresh: bool = False  # fetch again what the cache holds
    retry_failed: bool = False  # fetch again only what failed
    wikitext: bool = False  # read a wiki's source, many pages a request, instead of its rendered pages
    store_brave_results: bool = False  # needs a plan with storage rights

    def __post_init__(self) -> None:
        for name in ("requests", "pages", "timeout", "max_bytes"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise UsageError(f"The web option '{name}' must be above 0, not {value}.")
        if self.delay is not None and not 0 <= self.delay < math.inf:
            raise UsageError(f"The web option 'delay' must be 0 or more seconds, not {self.delay}.")
        if not self.contact.isprintable():
            raise UsageError("The contact must be one line of text, such as an e-mail address or a URL.")

    @property
    def max_sitemap_bytes(self) -> int:
        """All that the protocol allows, unless the operator has lowered `max_bytes`."""
        return self.max_bytes if self.max_bytes < _PAGE_BYTES else max(self.max_bytes, SITEMAP_BYTES)

    @property
    def page_budget(self) -> int:
        return self.pages or self.requests or DEFAULT_PAGES

    @property
    def request_budget(self) -> int:
        # A page on a new host costs two requests, and searches and sitemaps come on top.
        return self.requests or 2 * self.page_budget + 20
